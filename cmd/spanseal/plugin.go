package main

import "github.com/spf13/cobra"

var pluginCommands = []func(*app) *cobra.Command{
	pluginNewCommand, pluginBuildCommand, pluginPackCommand, pluginInspectCommand, pluginTestCommand,
	pluginAddCommand, pluginRemoveCommand, pluginListCommand, pluginPushCommand,
}

func pluginCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "plugin", GroupID: groupProject,
		Short: "Write, test, publish and add plugins",
		Example: `  spanseal plugin new words --lang go --kind tool
  spanseal plugin test words
  spanseal plugin add words/words.wasm`,
	}
	return a.group(cmd, pluginCommands...)
}

// group completes a command that only holds others.
func (a *app) group(cmd *cobra.Command, commands ...func(*app) *cobra.Command) *cobra.Command {
	// Without a body of its own, cobra would answer a mistyped sub-command with help and status 0.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := cobra.NoArgs(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	for _, command := range commands {
		cmd.AddCommand(command(a))
	}
	return cmd
}
