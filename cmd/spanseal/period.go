package main

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/report"
	"github.com/spanseal/spanseal/host/runs"
)

// periodFlags choose the askings of a report on many.
type periodFlags struct{ runs.Query }

func addPeriodFlags(cmd *cobra.Command) *periodFlags {
	f := new(periodFlags)
	addQueryFlags(cmd, &f.Query)
	cmd.Flags().StringVar(&f.Corpus, "corpus", "", "only askings of the corpus with this `name`")
	return f
}

// wanted reports whether the user means many runs rather than one.
func (f *periodFlags) wanted(cmd *cobra.Command, h *host.Host, names []string) (bool, error) {
	if !reflect.ValueOf(f.Query).IsZero() {
		return true, nil
	}
	if len(names) == 0 {
		return false, usageError(cmd, errors.New("RUN is missing; name a run, an export or a folder, or a period with --since"))
	}
	lister, err := runs.OpenLister(h, names...)
	if err != nil {
		return false, err
	}
	defer lister.Close()
	return !lister.IsOneRun(), nil
}

func (a *app) periodAsPage(cmd *cobra.Command, h *host.Host, names []string, query runs.Query, output string) error {
	period, err := report.NewPeriod(cmd.Context(), h, names, query)
	if err != nil {
		return err
	}
	if output == "-" || (output == "" && !a.out.terminal && !a.json) {
		return cmp.Or(period.WriteHTML(a.out), a.periodStatus(period))
	}
	path := cmp.Or(output, "report.html")
	if err := period.WriteFile(path); err != nil {
		return err
	}
	a.show(map[string]any{"askings": len(period.Rows), "file": path}, func(s *screen) {
		s.line("Wrote %s, with %s.", path, count(len(period.Rows), "asking"))
	})
	return a.periodStatus(period)
}

func (a *app) periodAsCSV(cmd *cobra.Command, h *host.Host, names []string, query runs.Query) error {
	if a.json {
		return usageError(cmd, errors.New("choose either --csv or --json"))
	}
	if a.out.terminal {
		// Only a file or a pipe may have a question's control characters as they are.
		return errors.New("CSV is for a spreadsheet: add > FILE.csv")
	}
	if !cmd.Flags().Changed("limit") {
		query.Limit = 0
	}
	period, err := report.NewPeriod(cmd.Context(), h, names, query)
	if err != nil {
		return err
	}
	return cmp.Or(period.WriteCSV(a.out), a.periodStatus(period))
}

// periodStatus ends a command that has written its report. A removal that the log
// explains is part of the period, and no failure.
func (a *app) periodStatus(period *report.Period) (status error) {
	for _, verdict := range period.Verdicts() {
		if verdict.Failed() {
			status = untrusted
		} else if verdict == audit.CouldNotCheck && status == nil {
			status = couldNot
		}
	}
	if status != nil {
		a.err.line("%s", a.err.careful("Not everything passed; `spanseal verify` says why."))
	}
	return status
}
