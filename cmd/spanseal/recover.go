package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
)

func recoverCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "recover", GroupID: groupReview, Args: needs(),
		Short: "Seal the runs that a crash left unfinished",
		Long: `Seal, as interrupted, each run whose process died after it had reached outside.

The run keeps every effect that it had. Nothing is sent again, and runs that are
still under way are left alone.

A run that was killed before its first outside effect leaves no record at all.
Nothing outside saw it, so make it again.`,
		Example: "  spanseal recover",
	}
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		recovered, err := h.Recover(cmd.Context())
		a.show(map[string]any{"recovered": recovered}, func(s *screen) {
			for _, result := range recovered {
				s.line("%s  %s, %s", nearby(result.RunDir), count(result.Summary.Calls, "call"), count(result.Summary.Effects, "effect"))
			}
			s.line("Recovered %s.", count(len(recovered), "run"))
			s.line("%s", s.dim("A run killed before its first outside effect leaves no record: make it again."))
		})
		return err
	})
	return cmd
}
