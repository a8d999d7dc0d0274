package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/workspace"
)

func pluginAddCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add SOURCE", Args: needs("SOURCE"),
		Short: "Add a plugin to spanseal.yaml and pin it in spanseal.lock",
		Long: `Add a plugin to spanseal.yaml and pin it in spanseal.lock.

SOURCE is a .wasm file, an Extism manifest (.json), an https URL, an OCI
reference, or the name of a plugin. The module is checked, and is granted
nothing. It is not run, except that a hyper-mcp plugin is asked for its tools.`,
		Example: `  spanseal plugin add rates.wasm
  spanseal plugin add registry.example.com/team/rates:1.2
  spanseal plugin add registry.example.com/team/rates:2.0 --name rates2
  spanseal plugin add --upgrade rates`,
	}
	var addition workspace.Addition
	cmd.Flags().StringVar(&addition.Name, "name", "", "the plugin's `name` in this project (default: its own)")
	cmd.Flags().StringVar(&addition.Description, "description", "", "a JSON `file` that describes a module which carries no description")
	cmd.Flags().BoolVar(&addition.Command, "command", false, "run a WASI command with arguments, variables and a scratch folder")
	addLinkFlag(cmd, &addition.Links)
	cmd.Flags().BoolVar(&addition.Upgrade, "upgrade", false, "replace a plugin with what SOURCE gives now, and show what changes")
	config := cmd.Flags().StringArray("config", nil, "a config entry, as `KEY=VALUE` (may repeat)")
	cmd.RunE = a.withWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) (err error) {
		addition.Source = args[0]
		if addition.Config, err = parseConfig(*config); err != nil {
			return err
		}
		added, err := w.Add(cmd.Context(), addition)
		if err != nil {
			return err
		}
		a.show(added, func(s *screen) { s.added(added) })
		a.warnEdited(added.Edited)
		return nil
	})
	return cmd
}

func pluginRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Args: needs("NAME"),
		Short:   "Take a plugin out of spanseal.yaml and spanseal.lock",
		Example: "  spanseal plugin remove rates",
		RunE: a.withWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
			edited, err := w.Remove(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			a.show(edited, func(s *screen) { s.line("Removed %s from %s.", s.bold(args[0]), nearby(edited.ProjectFile)) })
			a.warnEdited(edited)
			return nil
		}),
	}
}

// withWorkspace returns a command's body, which gets the open workspace.
func (a *app) withWorkspace(body func(*cobra.Command, *workspace.Workspace, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		w, err := workspace.Open(host.Options{ArtifactsDir: a.artifactsDir})
		if err != nil {
			return err
		}
		return errors.Join(body(cmd, w, args), w.Close())
	}
}

func (s *screen) added(added *workspace.Added) {
	version := func(text string) string { return cmp.Or(text, "(no version)") }
	from := "from " + added.Source.String()
	if added.Source.Builtin != "" {
		from = "(first-party)"
	}
	switch upgrade := added.Upgrade; {
	case upgrade == nil:
		s.line("Added %s %s %s", s.bold(added.Name), version(added.Version), from)
	case upgrade.From.Module == added.Module && upgrade.From.Description == added.Description && slices.Equal(upgrade.From.Links, added.Links):
		s.line("%s %s %s is up to date", s.bold(added.Name), version(added.Version), from)
	default:
		s.line("Upgraded %s %s → %s %s", s.bold(added.Name), version(upgrade.From.Version), version(added.Version), from)
		s.line("  %s  %s", s.dim("was      "), upgrade.From.Module)
	}
	s.line("  %s  %s", s.dim("sha-256  "), added.Module)
	var functions []string
	for _, function := range added.Functions {
		functions = append(functions, function.Name+" ("+string(function.Kind)+")")
	}
	s.paragraph(compose("  %s  ", s.dim("functions")), strings.Join(functions, ", "))
	s.paragraph(compose("  %s  ", s.dim("asks for ")), cmp.Or(strings.Join(record.Capabilities(added.Wants), ", "), "nothing"))
	if added.Upgrade != nil {
		s.upgrade(added.Upgrade)
	}
	s.lockChanges("approved", added.Approved)
	s.line("Pinned in %s.", nearby(added.LockFile))
	if len(added.Paste) > 0 {
		s.line("\nThis is not granted. To grant it, merge these lines into plugins.%s in %s\nand run `spanseal lock`. Words in angle brackets are yours to choose.\n", added.Name, nearby(added.ProjectFile))
		for _, line := range added.Paste {
			s.line("%s", line)
		}
	}
}

func (s *screen) upgrade(upgrade *workspace.Upgrade) {
	if !upgrade.Compared {
		s.line("%s the earlier module is neither in the cache nor at its source", s.careful("not compared:"))
	}
	each := func(label styled, names []string) {
		for _, name := range names {
			s.line("%s %s", label, name)
		}
	}
	each(s.good("new function"), upgrade.Functions.Added)
	each(s.bad("lost function"), upgrade.Functions.Removed)
	s.lockChanges("changed", upgrade.Changes)
	each(s.careful("now asks for"), upgrade.Capabilities.Added)
	each(s.good("no longer asks for"), upgrade.Capabilities.Removed)
}

func (a *app) warnEdited(edited workspace.Edited) {
	a.warnOf(edited.Warnings)
	if len(edited.Unapproved) > 0 {
		a.warnOf([]string{"the project differs from its lock in other ways, which are not approved until you run `spanseal lock`"})
		a.err.lockChanges("unapproved", edited.Unapproved)
	}
}
