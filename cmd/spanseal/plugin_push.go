package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host/workspace"
)

func pluginPushCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "push FILE REFERENCE", Args: needs("FILE", "REFERENCE"),
		Short: "Publish a module in an OCI registry, with Docker's credentials",
		Long: `Publish a module in an OCI registry, with Docker's credentials.

The tag must be the plugin's version, which is also the default. A tag that
already names other bytes is refused.`,
		Example: `  spanseal plugin push rates/rates.wasm registry.example.com/team/rates
  spanseal plugin push rates/rates.wasm registry.example.com/team/rates:stable --force`,
	}
	force := cmd.Flags().Bool("force", false, "push to a tag that is not the version, or that names other bytes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		push := workspace.Push
		if *force {
			push = workspace.ForcePush
		}
		pushed, err := push(cmd.Context(), args[0], args[1])
		if err != nil {
			return err
		}
		a.show(pushed, func(s *screen) {
			s.line("Pushed %s", s.bold(pushed.Reference))
			s.line("  %s  %s", s.dim("sha-256"), pushed.Module)
			s.line("  %s  %s", s.dim("exactly"), pushed.Exact)
		})
		return nil
	}
	return cmd
}
