package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

func withdrawCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "withdraw DOC_ID", GroupID: groupReview, Args: needs("DOC_ID"),
		Short: "Erase a document's text, and remove only the runs that retrieved it",
		Long: `Erase every version of a document, and its attachments, from the artifacts folder
and the cache, and log that. Without --yes it only says what it would do.

The runs that retrieved it are removed. The other runs whose corpus held it lose
their copy of that corpus: they still verify, but can no longer be replayed.

First delete the document from its corpus, and stop any server that has read it.`,
		Example: "  spanseal withdraw contracts/acme.pdf --yes",
	}
	yes := cmd.Flags().Bool("yes", false, "really erase")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		withdrawal, err := runs.Withdraw(cmd.Context(), h, args[0], !*yes)
		if withdrawal != nil {
			a.show(withdrawal, func(s *screen) { s.withdrawal(withdrawal) })
		}
		return err
	})
	return cmd
}

func (s *screen) withdrawal(w *runs.Withdrawal) {
	remove, keep := "Removed", "Kept"
	if w.Preview {
		remove, keep = "Would remove", "Would keep"
	}
	if len(w.Documents) > 0 {
		s.line("Found %s:", count(len(w.Documents), "document"))
		s.some(w.Documents)
	}
	s.line("%s %s that retrieved it.", remove, count(len(w.Removed), "run"))
	s.some(w.Removed)
	if len(w.Kept) > 0 {
		s.line("%s %s that did not, without the corpus that held it. Such a run still verifies, but cannot be replayed.", keep, count(len(w.Kept), "run"))
	}
	if len(w.Copies) > 0 {
		s.line("%s", s.careful("The same text has other ids, which you must withdraw too:"))
		s.some(w.Copies)
	}
	if len(w.Journals) > 0 {
		s.line("%s", s.careful("Unfinished runs hold it too:"))
		s.some(w.Journals)
	}
	if w.Preview {
		s.line("Nothing was erased: add --yes.")
		return
	}
	s.pruned(&w.Pruned)
	if w.Entry != nil {
		s.line("The withdrawal is entry %d of the log.", *w.Entry)
	}
	if len(w.Files) > 0 {
		s.line("%s", s.careful("Now delete "+strings.Join(w.Files, " and ")+", or the next question will read it again."))
	}
	s.line("%s", s.dim("Not erased: the document's own file, exports, reports, backups, and what a fleet's workers and servers keep."))
}
