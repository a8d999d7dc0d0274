package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func lockCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lock", GroupID: groupProject, Args: needs(),
		Short: "Pin the project's modules, config, grants and limits in spanseal.lock",
		Long: `Pin the project's modules, config, grants and limits, and the include and exclude
globs of its corpora, in spanseal.lock.

A module that differs from its pin is then refused, and an auditor can hold runs
to the lock with --pin. Each MCP server of the project is started, outside the
sandbox, to pin its tools; --check starts only those that you have approved.`,
		Example: "  spanseal lock\n  spanseal lock --check\n  spanseal verify artifacts --pin spanseal.lock",
	}
	check := cmd.Flags().Bool("check", false, "write nothing; exit with status 2 unless the lock is up to date")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		lock := h.Lock
		if *check {
			lock = h.PreviewLock
		}
		locked, err := lock(cmd.Context())
		if err != nil {
			return err
		}
		stale := *check && (locked.First || len(locked.Changes) > 0)
		a.show(locked, func(s *screen) {
			var rows [][]styled
			for _, name := range slices.Sorted(maps.Keys(locked.Lock.Plugins)) {
				plugin := locked.Lock.Plugins[name]
				rows = append(rows, []styled{compose("%s", name), compose("%s", plugin.Version), compose("%s", plugin.Module)})
			}
			for _, name := range slices.Sorted(maps.Keys(locked.Lock.Servers)) {
				server := locked.Lock.Servers[name]
				rows = append(rows, []styled{compose("%s", name), compose("MCP, %s", count(len(server.Tools), "tool")), compose("%s", server.Digest())})
			}
			s.table([]string{"PLUGIN", "VERSION", "SHA-256"}, rows)
			s.lockChanges("changed", locked.Changes)
			switch {
			case stale:
				s.line("%s does not approve the project as it stands; `spanseal lock` would.", nearby(locked.Path))
			case *check:
				s.line("%s is up to date.", nearby(locked.Path))
			default:
				s.line("Wrote %s, with %s.", nearby(locked.Path), count(len(locked.Lock.Presets), "preset"))
			}
		})
		a.warnOf(locked.Warnings)
		if stale {
			return untrusted
		}
		return nil
	})
	return cmd
}

func (s *screen) lockChanges(label string, changes []record.Difference) {
	for _, change := range changes {
		s.line("%s %s: %s → %s", s.careful(label), change.Pointer, cmp.Or(change.Want, "nothing"), cmp.Or(change.Got, "nothing"))
	}
}

func (a *app) warnOf(warnings []string) {
	for _, warning := range warnings {
		a.err.paragraph(compose("%s ", a.err.careful("warning:")), inFlags(warning))
	}
}
