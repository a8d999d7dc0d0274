package main

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func logCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "log [EXPORT]", GroupID: groupReview, Args: cobra.MaximumNArgs(1),
		Short: "List who asked what and when, oldest first",
		Long: `List the log of the artifacts folder, or of a period's export, oldest first: each
asking, repeat, failure and removal, and each change of the lock or the users.
--json gives JSON Lines.`,
		Example: `  spanseal log --since 2027-01-01 --caller alice
  spanseal log january.zip --csv > january.csv`,
	}
	var query host.LogQuery
	flags := cmd.Flags()
	flags.Func("since", "only entries on or after this `date`, or RFC 3339 time", dateFlag(&query.Since, 0))
	flags.Func("until", "only entries on or before this `date`, or before this RFC 3339 time", dateFlag(&query.Until, 1))
	flags.StringVar(&query.Caller, "caller", "", "only the entries of the caller with this `name`")
	flags.StringVar((*string)(&query.Event), "event", "", "only the entries of this `event`, such as asked, failed or removed")
	flags.Int64Var(&query.From, "from", 0, "begin at this `index`")
	csv := flags.Bool("csv", false, "print CSV that a spreadsheet opens as text")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		if err := query.Validate(); err != nil {
			return usageError(cmd, err)
		}
		entries := h.Log().Entries(query)
		if len(args) > 0 {
			entries = audit.Entries(args[0], query)
		}
		switch {
		case *csv && a.json:
			return usageError(cmd, errors.New("choose either --csv or --json"))
		case *csv:
			return audit.WriteCSV(a.out, entries)
		case a.json:
			return a.out.jsonLines(entries)
		}
		return a.out.entries(entries)
	})
	return cmd
}

func (s *screen) jsonLines(entries iter.Seq2[host.LogEntry, error]) error {
	for entry, err := range entries {
		if err != nil || s.failed != nil {
			return err
		}
		s.json(entry)
	}
	return nil
}

// rowsPerTable keeps the memory that a long log takes flat.
const rowsPerTable = 10_000

func (s *screen) entries(entries iter.Seq2[host.LogEntry, error]) (failure error) {
	header := []string{"ENTRY", "TIME", "CALLER", "EVENT", "RUN", "DETAILS"}
	var rows [][]styled
	for entry, err := range entries {
		if failure = err; err != nil || s.failed != nil {
			break
		}
		if len(rows) == rowsPerTable {
			s.table(header, rows)
			rows = nil
		}
		rows = append(rows, []styled{
			compose("%d", entry.Index), compose("%s", entry.Time.Local().Format(time.DateTime)), compose("%s", entry.Caller),
			compose("%s", entry.Event), compose("%s", short(entry.RunID)), compose("%s", details(entry)),
		})
	}
	if len(rows) > 0 {
		s.table(header, rows)
	} else if failure == nil {
		s.line("No entries.")
	}
	return failure
}

func details(entry host.LogEntry) string {
	parts := []string{string(entry.Outcome), entry.Corpus}
	switch entry.Event {
	case host.EventLocked:
		parts = append(parts, short(entry.Lock))
	case host.EventUsers:
		parts = append(parts, entry.Subject)
	}
	if entry.Repeat {
		parts = append(parts, "repeat")
	}
	if entry.Imported {
		parts = append(parts, "imported")
	}
	if !entry.Clock.IsZero() {
		parts = append(parts, "the clock said "+entry.Clock.Local().Format(time.DateTime))
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Labels)) {
		parts = append(parts, fmt.Sprintf("%s=%s", name, entry.Labels[name]))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
