package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

func withdrawCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "withdraw DOC_ID", GroupID: groupReview, Args: needs("DOC_ID"),
		Short: "Erase a document's text, and remove only the runs that retrieved it",
		Long: `Erase every version of a document, and its attachments, from the artifacts folder
and the cache, and log that. At a terminal it says what it would do, and asks.

The runs that retrieved it are removed. The other runs whose corpus held it lose
their copy of that corpus: they still verify, but can no longer be replayed.

First delete the document from its corpus, and stop any server that has read it.`,
		Example: "  spanseal withdraw contracts/acme.pdf --dry-run",
	}
	yes := cmd.Flags().Bool("yes", false, "do not ask")
	preview := cmd.Flags().Bool("dry-run", false, "only say what would be erased")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		if !*yes && !*preview && term.IsTerminal(int(os.Stdin.Fd())) {
			withdrawal, err := runs.Withdraw(cmd.Context(), h, args[0], true)
			if err != nil {
				return err
			}
			a.err.withdrawal(withdrawal)
			if !a.confirmed(cmd.Context(), "This cannot be undone. Erase it?") {
				return errors.New("nothing was erased")
			}
		}
		withdrawal, err := runs.Withdraw(cmd.Context(), h, args[0], *preview)
		if withdrawal != nil {
			a.show(withdrawal, func(s *screen) { s.withdrawal(withdrawal) })
		}
		return err
	})
	return cmd
}

// confirmed reads a reply from the terminal. Ctrl-C is a no.
func (a *app) confirmed(ctx context.Context, question string) bool {
	a.err.line("%s (y/n)", question)
	replies := make(chan string, 1)
	go func() {
		var reply string
		_, _ = fmt.Scanln(&reply) // a failure leaves it empty
		replies <- strings.ToLower(reply)
	}()
	select {
	case reply := <-replies:
		return reply == "y" || reply == "yes"
	case <-ctx.Done():
		return false
	}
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
		return
	}
	s.pruned(&w.Pruned)
	if w.Entry != nil {
		s.line("The withdrawal is entry %d of the log.", *w.Entry)
	}
	if len(w.Files) > 0 {
		s.line("%s", s.careful("Now delete "+strings.Join(w.Files, " and ")+", or the next question will read it again."))
	}
	s.line("%s", s.dim("Not erased: the document's own file, exports, reports, backups, other artifacts folders, and what a fleet's workers and servers keep."))
}
