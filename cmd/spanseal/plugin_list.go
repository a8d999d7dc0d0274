package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/workspace"
)

func pluginListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Args: needs(),
		Short:   "List the project's plugins and the first-party ones",
		Example: "  spanseal plugin list\n  spanseal plugin list --check",
	}
	check := cmd.Flags().Bool("check", false, "hold each pin against its source and the cache; exit with status 2 if one has changed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *check {
			return a.withWorkspace(a.checkPlugins)(cmd, args)
		}
		return a.withHost(a.listPlugins)(cmd, args)
	}
	return cmd
}

func (a *app) listPlugins(cmd *cobra.Command, h *host.Host, _ []string) error {
	plugins, err := h.Plugins(cmd.Context())
	if err != nil {
		return err
	}
	a.show(map[string]any{"plugins": plugins}, func(s *screen) {
		var rows [][]styled
		for _, plugin := range plugins {
			var functions []string
			for _, function := range plugin.Functions {
				functions = append(functions, function.Name)
			}
			pin := s.dim("no")
			if plugin.Pinned {
				pin = compose("%s", cmp.Or(short(plugin.Module), "yes"))
			}
			source, grants := sourceOf(plugin.Source), cmp.Or(strings.Join(record.Capabilities(plugin.Grants), ", "), "-")
			if plugin.Server.URL != "" || plugin.Server.Command != nil {
				source, grants = "MCP server", "no sandbox"
			}
			rows = append(rows, []styled{
				compose("%s", plugin.Name), compose("%s", cmp.Or(plugin.Version, "-")), source, pin,
				compose("%s", grants), compose("%s", strings.Join(functions, ", ")),
			})
		}
		s.table([]string{"PLUGIN", "VERSION", "SOURCE", "PINNED", "GRANTS", "FUNCTIONS"}, rows)
	})
	for _, plugin := range plugins {
		if plugin.Problem != "" {
			a.warnOf([]string{plugin.Problem})
		}
	}
	return nil
}

func (a *app) checkPlugins(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
	plugins, err := w.Check(cmd.Context())
	if err != nil {
		return err
	}
	a.show(map[string]any{"plugins": plugins}, func(s *screen) {
		var rows [][]styled
		for _, plugin := range plugins {
			state := s.bad(plugin.State)
			if plugin.State == workspace.Current {
				state = s.good(plugin.State)
			}
			rows = append(rows, []styled{compose("%s", plugin.Name), sourceOf(plugin.Source), state})
		}
		s.table([]string{"PLUGIN", "SOURCE", "STATE"}, rows)
		for _, plugin := range plugins {
			if plugin.Detail != "" {
				s.paragraph(compose("%s: ", s.bold(plugin.Name)), inFlags(plugin.Detail))
			}
		}
	})
	var status error
	for _, plugin := range plugins {
		switch plugin.State {
		case workspace.Current:
		case workspace.Unknown:
			status = couldNot
		default:
			return untrusted
		}
	}
	return status
}

func sourceOf(source record.PluginSource) styled {
	if source.Builtin != "" {
		return "first-party"
	}
	return compose("%s", cmp.Or(source.String(), "-"))
}
