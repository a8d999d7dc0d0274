package main

import (
	"cmp"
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
artifacts folder. The exit status is 2 if a run or a log fails, and 1 if one could not be
checked.`

func verifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify RUN...", GroupID: groupReview,
		Short: "Check that runs are whole and that every citation matches its source",
		Long:  "Check that runs are whole and that every citation matches its source.\nNone of their plugins is run.\n\n" + aboutRuns,
		Example: `  spanseal verify 3f9a1c
  spanseal verify runs.zip --pin spanseal.lock --key operator.pub
  spanseal verify february.zip --key operator.pub --checkpoint january.checkpoint`,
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
	addCeilings(cmd, &options.MaxFuel, &options.MaxMemory)
	cmd.PreRun = func(*cobra.Command, []string) {
		if *frozen {
			options.Depth = audit.ReplayFrozen
		}
	}
	a.submitting(a.auditing(cmd, &options), &options.Workers)
	cmd.MarkFlagsMutuallyExclusive("frozen", "nats")
	return cmd
}

func addCeilings(cmd *cobra.Command, fuel, memory *uint64) {
	cmd.Flags().Var((*fuelAmount)(fuel), "max-fuel", "the highest recorded `fuel` limit to accept (default: 20 times a plugin's)")
	cmd.Flags().Var((*byteSize)(memory), "max-memory", "the highest recorded memory limit to accept (default: 4 times a plugin's)")
}

// auditing completes a command that audits runs.
func (a *app) auditing(cmd *cobra.Command, options *audit.Options) *cobra.Command {
	var failOnVerify bool
	addFailOnVerify(cmd, &failOnVerify)
	cmd.Flags().StringArrayVar(&options.Pins, "pin", nil, "require the plugins, config, grants and limits of this `lock` (may repeat)")
	cmd.Flags().StringArrayVar(&options.Keys, "key", nil, "require a signature by this public `key` (may repeat)")
	cmd.Flags().StringArrayVar(&options.Checkpoints, "checkpoint", nil, "require that the log begins as it did at the checkpoint or the earlier export in this `file`, and has all its runs (may repeat)")
	cmd.Flags().StringArrayVar(&options.TSACerts, "tsa-cert", nil, "require time stamps by an authority in this PEM `file`, or certified by one (may repeat)")
	cmd.Flags().BoolVar(&options.AllowRemoved, "allow-removed", false, "pass although runs are gone, if the log says who removed them")
	cmd.Args = needs("RUN...")
	body := func(cmd *cobra.Command, h *host.Host, args []string) error {
		report, err := audit.Inspect(cmd.Context(), h, args, *options)
		if err != nil {
			return err
		}
		var status error
		blocked := slices.ContainsFunc(report.Runs, func(run audit.Result) bool { return run.VerifyFailures > 0 })
		if slices.ContainsFunc(report.Verdicts(), audit.Verdict.Failed) || (failOnVerify && blocked) {
			status = untrusted
		} else if !report.Passed() {
			status = couldNot
		}
		a.show(map[string]any{"ok": status == nil, "runs": report.Runs, "logs": report.Logs}, func(s *screen) { s.audits(report, *options) })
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
func (s *screen) audits(report *audit.Report, options audit.Options) {
	audits := report.Runs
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
	if len(rows) > 0 {
		s.table([]string{"RUN", "VERDICT", "OUTCOME", "BLOCKING", "MODULES", "QUESTION"}, rows)
	}
	var tally []string
	for _, verdict := range slices.Sorted(maps.Keys(verdicts)) {
		tally = append(tally, fmt.Sprintf("%d %s", verdicts[verdict], strings.ReplaceAll(string(verdict), "_", " ")))
	}
	s.line("\n%s: %s", s.bold(count(len(audits), "run")), cmp.Or(strings.Join(tally, ", "), "none to check"))
	if verdicts[audit.Removed] > 0 {
		s.line("  %s", s.dim("A removed run cannot be checked. If you accept the reasons above, add --allow-removed."))
	}
	for _, module := range slices.Sorted(maps.Keys(modules)) {
		s.line("  %s", s.dim(module))
	}
	for _, log := range report.Logs {
		s.logDetail(log)
	}
	s.assurance(report, options)
}

// logDetail prints the verdict on a log that is more than the folder's own.
func (s *screen) logDetail(log audit.LogResult) {
	if log.Verdict == audit.Passed && log.Until.IsZero() && log.Fixed+log.Signed == 0 {
		return
	}
	s.line("\n%s: %s", s.bold("The log in "+nearby(log.Location)+period(log)), s.verdict(log.Verdict))
	for _, reason := range log.Reasons {
		s.paragraph("  "+s.bad("✗")+" ", inFlags(reason))
	}
	if log.Entries > 0 {
		s.line("  %s", s.dim(fmt.Sprintf("%s, with %s and %s", count(log.Entries, "entry"), count(log.Askings, "asking"), count(log.Failures, "failure"))))
	}
	if len(log.Stamps) > 0 {
		last := log.Stamps[len(log.Stamps)-1]
		s.line("  %s", s.dim(fmt.Sprintf("%s, the last at %s by %s", count(len(log.Stamps), "time stamp"), last.Time.Format(time.RFC3339), last.Authority)))
	}
}

func auditName(checked audit.Result) string {
	if checked.Verdict == audit.Unfinished {
		return fmt.Sprint("entry ", checked.Entries[0])
	}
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
