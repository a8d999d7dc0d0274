package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host/workspace"
)

func pluginPushCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "push FILE REFERENCE", Args: needs("FILE", "REFERENCE"),
		Short:   "Publish a module in an OCI registry, with Docker's credentials",
		Example: "  spanseal plugin push rates/rates.wasm registry.example.com/team/rates:1.2",
		RunE: func(cmd *cobra.Command, args []string) error {
			pushed, err := workspace.Push(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			a.show(pushed, func(s *screen) {
				s.line("Pushed %s", s.bold(pushed.Reference))
				s.line("  %s  %s", s.dim("sha-256"), pushed.Module)
				s.line("  %s  %s", s.dim("exactly"), pushed.Exact)
			})
			return nil
		},
	}
}
