package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

func recoverCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "recover", GroupID: groupReview, Args: needs(),
		Short: "Seal the runs that a crash left unfinished, and mend shared files",
		Long: `Seal, as interrupted, each run whose process died after it had reached outside.

The run keeps every effect that it had. Nothing is sent again, and runs that are
still under way are left alone.

A run that was killed before its first outside effect leaves no record at all.
Nothing outside saw it, so make it again.

A module or a corpus that was edited or lost is restored from any run that has a
good copy, such as a new one on the same plugins and documents.`,
		Example: "  spanseal recover",
	}
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		recovered, err := h.Recover(cmd.Context())
		mending, mendErr := runs.Mend(cmd.Context(), h)
		if mendErr != nil {
			mending = new(runs.Mending)
		}
		a.show(map[string]any{"recovered": recovered, "mended": mending.Mended, "lacking": mending.Lacking}, func(s *screen) {
			for _, result := range recovered {
				s.line("%s  %s, %s", nearby(result.RunDir), count(result.Summary.Calls, "call"), count(result.Summary.Effects, "effect"))
			}
			s.line("Recovered %s.", count(len(recovered), "run"))
			s.line("%s", s.dim("A run killed before its first outside effect leaves no record: make it again."))
			s.mending(mending)
		})
		return errors.Join(err, mendErr)
	})
	return cmd
}

func (s *screen) mending(m *runs.Mending) {
	if len(m.Mended) > 0 {
		s.line("Mended the shared files of %s:", count(len(m.Mended), "run"))
		s.some(m.Mended)
	}
	if len(m.Lacking) > 0 {
		s.line("%s", s.careful("No good copy was found for "+count(len(m.Lacking), "run")+". Ask a question of the same documents, or copy in a sound run, and recover again:"))
		s.some(m.Lacking)
	}
}
