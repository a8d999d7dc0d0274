package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/record"
)

// account is what a log's entries say there should be.
type account struct {
	// runs are those that were asked for, by id.
	runs map[string]*loggedRun
	// unfinished are the askings that were announced and have no run.
	unfinished map[string]deed
	// jobs has the runs that each job gave.
	jobs   map[record.Digest][]string
	counts Counts
	// withdrawals has the index of the entry that last erased each corpus.
	withdrawals map[record.Digest]*int64
}

// Counts say what a log, or its period, holds.
type Counts struct {
	Entries int `json:"entries"`
	// Askings were given a run, and Failures were not.
	Askings  int `json:"askings"`
	Failures int `json:"failures"`
	// Imported askings have no caller, and were logged after the fact.
	Imported int `json:"imported"`
	// Postdated entries were made after the clock had gone back, and bear a later
	// time than it gave.
	Postdated int `json:"postdated"`
}

// deed is who made an entry, and when.
type deed struct {
	index  int64
	time   time.Time
	caller string
}

func (d deed) String() string {
	return fmt.Sprintf("%s at %s (entry %d)", cmp.Or(d.caller, "an unknown caller"), d.time.Format(time.RFC3339), d.index)
}

type loggedRun struct {
	asked   deed
	entries []int64
	// manifests has the first entry to name each. A run that was removed, and sealed
	// afresh by another version, has a second.
	manifests map[record.Digest]int64
	// removal is nil if the run was asked for again since.
	removal *deed
	// withdrawn means that it was removed for having retrieved a withdrawn document.
	withdrawn bool
}

// first returns the index of the first entry that names the run with this manifest.
func (r *loggedRun) first(manifest record.Digest) (index int64, logged bool) {
	if r == nil {
		return 0, false
	}
	index, logged = r.manifests[manifest]
	return index, logged
}

func newAccount() *account {
	return &account{
		runs: map[string]*loggedRun{}, unfinished: map[string]deed{},
		jobs: map[record.Digest][]string{}, withdrawals: map[record.Digest]*int64{},
	}
}

// add takes the next entry. One from outside the period only says what became of
// the askings within it.
func (a *account) add(entry log.Entry, inPeriod bool) {
	done := deed{entry.Index, entry.Time, entry.Caller}
	if inPeriod {
		a.open(entry, done)
	}
	if entry.Event == log.Asked {
		delete(a.unfinished, entry.Asking)
	}
	if entry.Event == log.Withdrawn {
		for _, corpus := range entry.Corpora {
			a.withdrawals[corpus] = new(entry.Index)
		}
	}
	run := a.runs[entry.RunID]
	switch {
	case run == nil:
	case entry.Event == log.Removed:
		run.removal, run.withdrawn = &done, entry.Labels[log.WithdrawalLabel] != ""
	case entry.Event == log.Asked:
		run.removal = nil
		if _, known := run.manifests[entry.Manifest]; !known {
			run.manifests[entry.Manifest] = entry.Index
		}
	}
}

// open notes what an entry of the period calls for.
func (a *account) open(entry log.Entry, done deed) {
	a.counts.Entries++
	if !entry.Clock.IsZero() {
		a.counts.Postdated++
	}
	switch entry.Event {
	case log.Started:
		a.unfinished[entry.Asking] = done
	case log.Failed:
		a.counts.Failures++
	case log.Asked:
		a.counts.Askings++
		if entry.Imported {
			a.counts.Imported++
		}
		run := a.runs[entry.RunID]
		if run == nil {
			run = &loggedRun{asked: done, manifests: map[record.Digest]int64{}}
			a.runs[entry.RunID], a.jobs[entry.Job] = run, append(a.jobs[entry.Job], entry.RunID)
		}
		run.entries = append(run.entries, entry.Index)
	}
}

// varied returns the runs of each job that gave more than one.
func (a *account) varied() (groups [][]string) {
	for _, job := range slices.Sorted(maps.Keys(a.jobs)) {
		if job != "" && len(a.jobs[job]) > 1 {
			groups = append(groups, a.jobs[job])
		}
	}
	return groups
}

// gaps returns a result for each asking whose run is not there, in the order of the log.
func (a *account) gaps(there func(id string) bool) (gaps []Result) {
	for id, run := range a.runs {
		if there(id) {
			continue
		}
		gap := Result{RunID: id, Verdict: Missing, Entries: run.entries}
		reason := fmt.Sprintf("it was asked for by %s, but is not there", run.asked)
		if run.removal != nil {
			gap.Verdict, reason = Removed, fmt.Sprintf("it was asked for by %s, and removed by %s", run.asked, run.removal)
			if run.withdrawn {
				reason += ", to withdraw a document"
			}
		}
		gap.Reasons = []string{reason}
		gaps = append(gaps, gap)
	}
	for _, started := range a.unfinished {
		reason := fmt.Sprintf("a run reached outside for %s, and was not sealed: it is under way, or was killed, and `spanseal recover` seals it", started)
		gaps = append(gaps, Result{Verdict: Unfinished, Entries: []int64{started.index}, Reasons: []string{reason}})
	}
	slices.SortFunc(gaps, func(a, b Result) int { return cmp.Compare(a.Entries[0], b.Entries[0]) })
	return gaps
}
