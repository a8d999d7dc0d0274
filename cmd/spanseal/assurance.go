package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/audit"
)

// assurances are what an audit has shown, and what it has not.
type assurances struct{ shown, unshown []string }

func (a *assurances) say(holds bool, yes, no string) {
	if holds && yes != "" {
		a.shown = append(a.shown, yes)
	} else if !holds && no != "" {
		a.unshown = append(a.unshown, no)
	}
}

// assurance says what is known of the runs that passed, and what is not.
func (s *screen) assurance(report *audit.Report, options audit.Options) {
	passed := slices.DeleteFunc(slices.Clone(report.Runs), func(r audit.Result) bool { return r.Verdict != audit.Passed })
	if len(passed) == 0 && (len(report.Runs) > 0 || !report.Passed()) {
		return
	}
	var a assurances
	if len(passed) > 0 {
		a.ofRuns(passed, options)
	}
	a.ofDates(passed, options)
	a.ofLogs(report)
	a.say(false, "", "that nobody asked elsewhere, or that each question was put to the right corpus")
	a.say(false, "", "that a source is true, or that nothing relevant was missed")

	heading := "Shown"
	if len(passed) < len(report.Runs) {
		heading += " only of the " + count(len(passed), "run") + " that passed"
	}
	s.line("\n%s", s.bold(heading))
	for _, line := range a.shown {
		s.paragraph("  "+s.good("✓")+" ", line)
	}
	s.line("%s", s.bold("Not shown"))
	for _, line := range a.unshown {
		s.paragraph("  "+s.dim("·")+" ", line)
	}
}

func (a *assurances) ofRuns(passed []audit.Result, options audit.Options) {
	var effects, outside, withheld int
	pins, signers := map[string]bool{}, map[string]bool{}
	for _, checked := range passed {
		effects, outside = effects+checked.Summary.Effects, outside+checked.NotReexecuted
		pins[checked.Pin], signers[checked.Signer] = true, true
		if checked.CorpusWithheld {
			withheld++
		}
	}
	a.say(true, "the files are whole and agree with each other", "")
	a.say(withheld == 0, "every citation matches its bytes and its source", "that the cited passages come from the corpus, which was left out of, or erased from, "+count(withheld, "run"))
	a.say(options.Depth == audit.ReplayFrozen, "the recorded results, fed back, give the same trace", "")
	a.say(options.Depth == audit.Replay, "the recorded modules give each of their results and its fuel again", "that the modules give these results (not re-executed: use replay)")
	a.say(len(options.Pins) > 0, "plugins, config, grants and limits are as in "+list(pins), "that the plugins are approved ones (unpinned: use --pin)")
	a.say(len(options.Keys) > 0, "signed by "+list(signers), "who vouches for this (unsigned: use --key)")
	a.say(effects == 0, "", "that the outside really sent the replies of "+count(effects, "recorded effect"))
	a.say(outside == 0, "", "the results of "+count(outside, "call")+" to an agent, an MCP server or Go code, which were not re-executed")
}

// ofDates ticks only a date that an authority gave.
func (a *assurances) ofDates(passed []audit.Result, options audit.Options) {
	if len(passed) == 0 && len(options.TSACerts) > 0 {
		return // the log's own lines give its time stamps
	}
	var stamped int
	var latest time.Time
	for _, checked := range passed {
		if !checked.StampedAt.IsZero() {
			stamped++
		}
		if checked.StampedAt.After(latest) {
			latest = checked.StampedAt
		}
	}
	a.say(stamped > 0, fmt.Sprintf("%s existed by %s, as a time stamp shows", count(stamped, "run"), latest.Format(time.RFC3339)),
		"when this was made: every date is the operator's own word (no time stamp: use --tsa-cert)")
	a.say(stamped == 0 || stamped == len(passed), "", "the dates of "+count(len(passed)-stamped, "run")+" that no time stamp covers")
}

func (a *assurances) ofLogs(report *audit.Report) {
	const complete = "that no run was left out, or picked from several tries"
	if len(report.Logs) == 0 {
		a.say(false, "", complete+" (no log: use the export of a period)")
	}
	for _, log := range report.Logs {
		of := "the log"
		if len(report.Logs) > 1 {
			of += " in " + nearby(log.Location)
		}
		if log.Verdict != audit.Passed {
			a.say(false, "", complete+", since "+of+" did not pass")
			continue
		}
		gaps := len(log.Absent) + log.Unfinished
		switch {
		case gaps > 0:
			a.say(false, "", complete+": "+of+" has "+count(gaps, "asking")+" whose run is not here"+firstFew(log.Absent))
		case len(log.Unlogged) > 0:
			a.say(false, "", complete+": "+of+" lacks entries")
		case log.Whole && log.Size > 0 && max(log.Signed, log.Fixed) == log.Size:
			a.say(true, of+" has "+count(log.Askings, "asking")+period(log)+", and none is left out", "")
		default:
			a.say(false, "", complete+" (use --key on the export of a period)")
		}
		a.say(len(log.Continues) > 0, fmt.Sprintf("%s begins with the %s of %s", of, count(int(log.Fixed), "entry"), strings.Join(log.Continues, ", ")),
			"that "+of+" was not rewritten before you saw it (use --checkpoint with one that you kept)")
		between := int(log.First - log.Fixed)
		a.say(log.Fixed == 0 || between <= 0, "", "what was asked in the "+count(between, "entry")+" between that checkpoint and this period")
		a.say(len(log.Unlogged) == 0, "", "who asked for "+count(len(log.Unlogged), "run")+" that no entry names"+firstFew(log.Unlogged))
		a.say(log.Postdated == 0, "", "the times of "+count(log.Postdated, "entry")+" made after the clock had gone back")
		a.say(log.Imported == 0, "", "who made "+count(log.Imported, "imported asking")+", or that none was lost before the import")
		for _, runs := range log.Varied[:min(len(log.Varied), mostNamed)] {
			a.say(false, "", fmt.Sprintf("which answer was used: one question gave %s%s", count(len(runs), "different run"), firstFew(runs)))
		}
		if more := len(log.Varied) - mostNamed; more > 0 {
			a.say(false, "", "the same of "+count(more, "more question")+", which --json lists")
		}
	}
}

func period(log audit.LogResult) (text string) {
	if !log.Since.IsZero() {
		text += " from " + log.Since.Format(time.RFC3339)
	}
	if !log.Until.IsZero() {
		text += " until " + log.Until.Format(time.RFC3339)
	}
	return text
}

// mostNamed bounds a list within a sentence.
const mostNamed = 5

// firstFew names runs in brackets.
func firstFew(ids []string) string {
	var names []string
	for _, id := range ids[:min(len(ids), mostNamed)] {
		names = append(names, short(id))
	}
	if len(ids) > mostNamed {
		names = append(names, "…")
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

func list(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }
