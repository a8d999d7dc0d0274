package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Args: needs(),
		Short:   "Print the version",
		Example: "  spanseal version",
		Run: func(*cobra.Command, []string) {
			a.show(map[string]any{"version": host.Version(), "run_format": record.Format, "abi": abi.Version}, func(s *screen) {
				s.line("spanseal %s (run format %d, plugin ABI %d)", host.Version(), record.Format, abi.Version)
			})
		},
	}
}
