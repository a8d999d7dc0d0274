package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/record"
)

const aboutRuns = `RUN is a run's folder, its id or the start of that, an export, or a whole
artifacts folder. The exit status is 2 if a run fails, and 1 if one could not be
checked.`

func verifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify RUN...", GroupID: groupReview,
		Short: "Check that runs are whole and that every citation matches its source",
		Long:  "Check that runs are whole and that every citation matches its source.\nNone of their plugins is run.\n\n" + aboutRuns,
		Example: `  spanseal verify 3f9a1c
  spanseal verify runs.zip --pin spanseal.lock --key operator.pub`,
	}
	options := audit.Options{Depth: audit.Verify}
	cmd.Flags().StringArrayVar(&options.Checks, "check", nil, "also apply the checks of this `plugin`, a name or a .wasm file (may repeat)")
	return a.auditing(cmd, &options)
}

func replayCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay RUN...", GroupID: groupReview,
		Short: "Verify runs, then make them again offline and compare",
		Long:  "Verify runs, then run their own modules again, offline, and compare every\nresult and its fuel.\n\n" + aboutRuns,
		Example: `  spanseal replay 3f9a1c
  spanseal replay --frozen artifacts`,
	}
	options := audit.Options{Depth: audit.Replay}
	frozen := cmd.Flags().Bool("frozen", false, "feed the recorded results back instead of running any plugin")
	cmd.Flags().Var((*fuelAmount)(&options.MaxFuel), "max-fuel", "the highest recorded `fuel` limit to accept (default: 20 times a plugin's)")
	cmd.Flags().Var((*byteSize)(&options.MaxMemory), "max-memory", "the highest recorded memory limit to accept (default: 4 times a plugin's)")
	cmd.PreRun = func(*cobra.Command, []string) {
		if *frozen {
			options.Depth = audit.ReplayFrozen
		}
	}
	a.submitting(a.auditing(cmd, &options), &options.Workers)
	cmd.MarkFlagsMutuallyExclusive("frozen", "nats")
	return cmd
}

// auditing completes a command that audits runs.
func (a *app) auditing(cmd *cobra.Command, options *audit.Options) *cobra.Command {
	var failOnVerify bool
	addFailOnVerify(cmd, &failOnVerify)
	cmd.Flags().StringArrayVar(&options.Pins, "pin", nil, "require the plugins, config, grants and limits of this `lock` (may repeat)")
	cmd.Flags().StringArrayVar(&options.Keys, "key", nil, "require a signature by this public `key` (may repeat)")
	cmd.Args = needs("RUN...")
	body := func(cmd *cobra.Command, h *host.Host, args []string) error {
		audits, err := audit.Runs(cmd.Context(), h, args, *options)
		if err != nil {
			return err
		}
		var status error
		for _, checked := range audits {
			if checked.Verdict.Failed() || (failOnVerify && checked.VerifyFailures > 0) {
				status = untrusted
			} else if checked.Verdict == audit.CouldNotCheck && status == nil {
				status = couldNot
			}
		}
		a.show(map[string]any{"ok": status == nil, "runs": audits}, func(s *screen) { s.audits(audits, *options) })
		return status
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Depth == audit.Replay || len(options.Checks) > 0 {
			return a.withHost(body)(cmd, args)
		}
		return a.withRuns(body)(cmd, args)
	}
	return cmd
}

// audits prints what there is to say of each run, one table of them all, and
// what that does and does not show.
func (s *screen) audits(audits []audit.Result, options audit.Options) {
	var rows [][]styled
	modules, verdicts := map[string]bool{}, map[audit.Verdict]int{}
	for _, checked := range audits {
		s.auditDetail(checked, len(audits) == 1)
		var names []string
		for _, plugin := range checked.Plugins {
			names = append(names, strings.TrimSuffix(plugin.Name+"@"+short(plugin.Module), "@"))
			modules[identify(plugin)] = true
		}
		verdicts[checked.Verdict]++
		rows = append(rows, []styled{
			compose("%s", auditName(checked)), s.verdict(checked.Verdict), compose("%s", checked.Outcome),
			compose("%d", checked.VerifyFailures), compose("%s", strings.Join(names, " ")), abridged(checked.Question),
		})
	}
	s.table([]string{"RUN", "VERDICT", "OUTCOME", "BLOCKING", "MODULES", "QUESTION"}, rows)
	var tally []string
	for _, verdict := range slices.Sorted(maps.Keys(verdicts)) {
		tally = append(tally, fmt.Sprintf("%d %s", verdicts[verdict], strings.ReplaceAll(string(verdict), "_", " ")))
	}
	s.line("\n%s: %s", s.bold(count(len(audits), "run")), strings.Join(tally, ", "))
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		s.line("  %s", s.dim(module))
	}
	s.assurance(audits, options)
}

func auditName(checked audit.Result) string {
	if checked.RunID == "" {
		return nearby(checked.Location)
	}
	return short(checked.RunID)
}

func (s *screen) verdict(verdict audit.Verdict) styled {
	switch word := strings.ReplaceAll(string(verdict), "_", " "); {
	case verdict == audit.Passed:
		return s.good(word)
	case verdict.Failed():
		return s.bad(word)
	default:
		return s.careful(word)
	}
}

// auditDetail prints why a run did not pass, and its findings. Among many runs,
// only blocking findings earn a place.
func (s *screen) auditDetail(checked audit.Result, alone bool) {
	findings := slices.DeleteFunc(slices.Clone(checked.Findings), func(f record.Finding) bool {
		return f.Damage || (!alone && f.Severity != record.Blocking)
	})
	if len(checked.Reasons)+len(findings) == 0 {
		return
	}
	s.line("%s %s", s.bold(auditName(checked)), s.verdict(checked.Verdict))
	for _, reason := range checked.Reasons {
		s.paragraph("  "+s.bad("✗")+" ", inFlags(reason))
	}
	if checked.Divergence != nil {
		s.differences(checked.Divergence.Differences, "recorded", "replayed")
	}
	if len(findings) > 0 {
		s.line("  %s", s.dim("Findings, which do not change the verdict:"))
		s.findings("    ", findings)
	}
	s.line("")
}

// assurance says what is known of the runs that passed, and what is not.
func (s *screen) assurance(audits []audit.Result, options audit.Options) {
	passed := slices.DeleteFunc(slices.Clone(audits), func(a audit.Result) bool { return a.Verdict != audit.Passed })
	if len(passed) == 0 {
		return
	}
	var effects, outside, withheld int
	pins, signers := map[string]bool{}, map[string]bool{}
	for _, checked := range passed {
		effects, outside = effects+checked.Summary.Effects, outside+checked.NotReexecuted
		pins[checked.Pin], signers[checked.Signer+" on "+checked.SignedAt.Format(time.DateOnly)] = true, true
		if checked.CorpusWithheld {
			withheld++
		}
	}
	var shown, unshown []string
	say := func(holds bool, yes, no string) {
		if holds && yes != "" {
			shown = append(shown, yes)
		} else if !holds && no != "" {
			unshown = append(unshown, no)
		}
	}
	say(true, "the files are whole and agree with each other", "")
	say(withheld == 0, "every citation matches its bytes and its source", "that the cited passages come from the corpus, which was left out of "+count(withheld, "run"))
	say(options.Depth == audit.ReplayFrozen, "the recorded results, fed back, give the same trace", "")
	say(options.Depth == audit.Replay, "the recorded modules give each of their results and its fuel again", "that the modules give these results (not re-executed: use replay)")
	say(len(options.Pins) > 0, "plugins, config, grants and limits are as in "+list(pins), "that the plugins are approved ones (unpinned: use --pin)")
	say(len(options.Keys) > 0, "signed by "+list(signers), "who vouches for this (unsigned: use --key)")
	say(effects == 0, "", "that the outside really sent the replies of "+count(effects, "recorded effect"))
	say(outside == 0, "", "the results of "+count(outside, "call")+" to an agent, an MCP server or Go code, which were not re-executed")
	say(false, "", "that a source is true, or that nothing relevant was missed")

	heading := "Shown"
	if len(passed) < len(audits) {
		heading += " only of the " + count(len(passed), "run") + " that passed"
	}
	s.line("\n%s", s.bold(heading))
	for _, line := range shown {
		s.paragraph("  "+s.good("✓")+" ", line)
	}
	s.line("%s", s.bold("Not shown"))
	for _, line := range unshown {
		s.paragraph("  "+s.dim("·")+" ", line)
	}
}

func list(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }
