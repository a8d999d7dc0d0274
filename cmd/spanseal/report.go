package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/report"
)

func reportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "report [RUN]", GroupID: groupReview, Args: cobra.MaximumNArgs(1),
		Short: "Verify a sealed run, or all of a period, and write one HTML page",
		Long: `Verify a sealed run and write it as one HTML page, which needs no network.

RUN is a run's folder, its id or the start of that, or an export (FILE#ID picks
one of its runs). Without -o the page goes to standard output, or to
report-ID.html if that is a terminal or --json is given. The page quotes the
passages that the run cites.

Given a filter such as --since, a folder of runs or the export of several, the
page has a row for each asking: time, caller, question, answer, sources, verdict.`,
		Example: "  spanseal report 3f9a1c -o retention.html\n  spanseal report --since 2027-01-01 --until 2027-01-31 -o january.html",
	}
	output := cmd.Flags().StringP("output", "o", "", "the `file` to write; - is standard output")
	period := addPeriodFlags(cmd)
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		many, err := period.wanted(cmd, h, args)
		if err != nil {
			return err
		}
		if many {
			return a.periodAsPage(cmd, h, args, period.Query, *output)
		}
		review, err := h.Review(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer review.Close()
		entries, err := review.Entries()
		if err != nil {
			return err
		}
		if *output == "-" || (*output == "" && !a.out.terminal && !a.json) {
			return report.Write(a.out, review, entries...)
		}
		path := cmp.Or(*output, "report-"+short(review.RunID)+".html")
		if err := report.WriteFile(path, review, entries...); err != nil {
			return err
		}
		a.show(map[string]string{"run_id": review.RunID, "file": path}, func(s *screen) { s.line("Wrote %s", path) })
		return nil
	})
	return cmd
}
