package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
)

func init() { commands = append(commands, lockCommand) }

func lockCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lock", GroupID: groupProject, Args: needs(),
		Short: "Pin the project's modules, config, grants and limits in spanseal.lock",
		Long: `Pin the project's modules, config, grants and limits in spanseal.lock.

A module that differs from its pin is then refused, and an auditor can hold runs
to the lock with --pin.`,
		Example: "  spanseal lock\n  spanseal verify artifacts --pin spanseal.lock",
	}
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		locked, err := h.Lock(cmd.Context())
		if err != nil {
			return err
		}
		a.show(locked, func(s *screen) {
			var rows [][]styled
			for _, name := range slices.Sorted(maps.Keys(locked.Lock.Plugins)) {
				plugin := locked.Lock.Plugins[name]
				rows = append(rows, []styled{compose("%s", name), compose("%s", plugin.Version), compose("%s", plugin.Module)})
			}
			s.table([]string{"PLUGIN", "VERSION", "SHA-256"}, rows)
			for _, change := range locked.Changes {
				s.line("%s %s: %s → %s", s.careful("changed"), change.Pointer, cmp.Or(change.Want, "nothing"), cmp.Or(change.Got, "nothing"))
			}
			s.line("Wrote %s, with %s.", nearby(locked.Path), count(len(locked.Lock.Presets), "preset"))
		})
		return nil
	})
	return cmd
}
