package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

// recentRuns is how many of the newest runs a shell is offered.
const recentRuns = 100

// addCompletions adds the completion command, and teaches the shell the names
// that each command takes.
func (a *app) addCompletions(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print the script that lets a shell complete commands, runs, presets, corpora and plugins"
	completion.Example = "  source <(spanseal completion bash)\n  spanseal completion fish | source"
	for _, shell := range completion.Commands() {
		shell.Example = "  " + shell.CommandPath()
	}
	a.complete(root)
}

func (a *app) complete(cmd *cobra.Command) {
	// A run and a corpus may also be paths, which the shell offers if no name fits.
	const orFiles, noFiles = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveNoFileComp
	names := func(list func(host.Names) []string, directive cobra.ShellCompDirective) cobra.CompletionFunc {
		return a.offer(directive, func(_ *cobra.Command, h *host.Host) []string { return list(h.Names()) })
	}
	switch {
	case strings.Contains(cmd.Use, "RUN") || cmd.Name() == "diff":
		cmd.ValidArgsFunction = a.offer(orFiles|cobra.ShellCompDirectiveKeepOrder, newestRuns)
	case cmd.Name() == "call" || cmd.CommandPath() == "spanseal plugin remove":
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			switch {
			case len(args) == 0:
				return names(func(n host.Names) []string { return n.Plugins }, orFiles)(cmd, args, prefix)
			case len(args) == 1 && cmd.Name() == "call":
				return a.offer(noFiles, functionsOf(args[0]))(cmd, args, prefix)
			}
			return nil, noFiles
		}
	}
	// These fail only for a command that lacks the flag.
	_ = cmd.RegisterFlagCompletionFunc("corpus", names(func(n host.Names) []string { return n.Corpora }, orFiles))
	_ = cmd.RegisterFlagCompletionFunc("preset", names(func(n host.Names) []string { return n.Presets }, noFiles))
	for _, child := range cmd.Commands() {
		a.complete(child)
	}
}

// offer completes from a list. A host that does not open has nothing to offer.
func (a *app) offer(directive cobra.ShellCompDirective, list func(*cobra.Command, *host.Host) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) (choices []string, _ cobra.ShellCompDirective) {
		_ = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
			choices = slices.DeleteFunc(list(cmd, h), func(choice string) bool { return !strings.HasPrefix(choice, prefix) })
			return nil
		})(cmd, args)
		return choices, directive
	}
}

func functionsOf(plugin string) func(*cobra.Command, *host.Host) []string {
	return func(cmd *cobra.Command, h *host.Host) (choices []string) {
		listed, _ := h.Plugins(cmd.Context(), plugin)
		for _, plugin := range listed {
			for _, function := range plugin.Functions {
				choices = append(choices, string(compose("%s", function.Name)))
			}
		}
		return choices
	}
}

func newestRuns(cmd *cobra.Command, h *host.Host) (choices []string) {
	listed, _, _ := runs.List(cmd.Context(), h, runs.Query{Limit: recentRuns})
	for _, run := range listed {
		choice := cobra.CompletionWithDesc(string(compose("%s", run.RunID)), string(compose("%.60s", run.Question)))
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}
