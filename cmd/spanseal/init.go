package main

import (
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host/workspace"
)

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "init", GroupID: groupProject, Args: needs(),
		Short:   "Start a project: write a commented spanseal.yaml in this folder",
		Example: "  spanseal init\n  spanseal plugin add rates.wasm",
		RunE: func(*cobra.Command, []string) error {
			path, err := workspace.Init(".")
			if err != nil {
				return err
			}
			a.show(map[string]string{"project_file": path}, func(s *screen) {
				s.line("Wrote %s. Name your documents in it, or add a plugin with `spanseal plugin add`.", nearby(path))
			})
			return nil
		},
	}
}
