package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/record"
)

func pluginNewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "new NAME", Args: needs("NAME"),
		Short: "Start a plugin: a folder with working code, test cases and the kit",
		Example: `  spanseal plugin new words
  spanseal plugin new policy --lang rust --kind check`,
	}
	language := cmd.Flags().String("lang", "go", "the `language`: go, rust, c, or ts for TypeScript and JavaScript")
	kind := cmd.Flags().String("kind", "tool", "the `kind`: tool, retriever, reasoner or check")
	for flag, choices := range map[string][]string{"lang": {"go", "rust", "c", "ts"}, "kind": {"tool", "retriever", "reasoner", "check"}} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		files, err := author.New(args[0], *language, abi.Kind(*kind))
		if err != nil {
			return err
		}
		a.show(map[string]any{"dir": args[0], "files": files}, func(s *screen) {
			s.line("Wrote %s: %s.", args[0], strings.Join(files, ", "))
			s.line("%s spanseal plugin test %s", s.dim("Next:"), args[0])
		})
		return nil
	}
	return cmd
}

func pluginBuildCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "build DIR", Args: needs("DIR"),
		Short: "Compile a plugin reproducibly, and pack it as DIR/NAME.wasm",
		Long: `Compile a plugin in Go, Rust, C or TypeScript, and pack it with its plugin.json as
DIR/NAME.wasm.

The same sources and compiler give the same digest in any folder. A module that
no host could load is refused.`,
		Example: "  spanseal plugin build words\n  spanseal plugin build words --portable",
	}
	var options author.BuildOptions
	addBuildFlags(cmd, &options)
	addModuleOutput(cmd, &options.Output)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		module, err := a.building(func() (*author.Module, error) { return author.Build(cmd.Context(), args[0], options) })
		if err == nil {
			a.show(module, func(s *screen) { s.wroteModule(module) })
		}
		return err
	}
	return cmd
}

func addBuildFlags(cmd *cobra.Command, options *author.BuildOptions) {
	cmd.Flags().BoolVar(&options.Debug, "debug", false, "keep the names and lines of Rust or C in the module, for stacks and profiles")
	cmd.Flags().BoolVar(&options.Portable, "portable", false, "use only Extism's imports, so that the plugin runs on stock Extism too")
}

func addModuleOutput(cmd *cobra.Command, output *string) {
	cmd.Flags().StringVarP(output, "output", "o", "", "the `file` to write (default NAME.wasm beside the description)")
}

func (a *app) building(build func() (*author.Module, error)) (*author.Module, error) {
	a.progress.update(host.Progress{Task: "Building", Total: 1})
	defer a.progress.update(host.Progress{Task: "Building", Done: 1, Total: 1})
	return build()
}

func (s *screen) wroteModule(module *author.Module) {
	s.line("Wrote %s (%s)", filepath.Clean(module.Path), humanize.IBytes(uint64(module.Size)))
	s.line("%s %s", s.dim("sha-256"), module.Digest)
	if len(module.Links) > 0 {
		s.line("It runs only with these modules linked to it: %s.", strings.Join(module.Links, ", "))
	}
}

func pluginPackCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "pack MODULE", Args: needs("MODULE"),
		Short:   "Add a description to a module from any toolchain",
		Example: "  spanseal plugin pack build/out.wasm --description plugin.json",
	}
	var output string
	description := cmd.Flags().String("description", "plugin.json", "the `file` that describes the plugin")
	addModuleOutput(cmd, &output)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		module, err := author.Pack(cmd.Context(), args[0], *description, output)
		if err == nil {
			a.show(module, func(s *screen) { s.wroteModule(module) })
		}
		return err
	}
	return cmd
}

func pluginInspectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "inspect MODULE", Args: needs("MODULE"),
		Short:   "Show a module's functions, schemas, wants and digest, without running it",
		Example: "  spanseal plugin inspect words/words.wasm",
		RunE: func(cmd *cobra.Command, args []string) error {
			module, err := author.Inspect(cmd.Context(), args[0])
			if err == nil {
				a.show(module, func(s *screen) { s.inspected(module) })
			}
			return err
		},
	}
}

func (s *screen) inspected(module *author.Module) {
	field := func(indent, name, value string) {
		if value != "" {
			s.line("%s%s %s", indent, s.dim(fmt.Sprintf("%-8s", name)), value)
		}
	}
	description := module.Description
	switch {
	case module.HyperMCP:
		s.line("%s was built for hyper-mcp. plugin add lists its tools.", s.bold(module.Path))
	case description == nil:
		s.line("%s has no description, so each export is a text tool with no schema.", s.bold(module.Path))
		field("", "exports", strings.Join(module.Exports, ", "))
	default:
		s.line("%s %s", s.bold(description.Name), strings.TrimSpace(description.Version+"  "+description.Summary))
		field("", "licence", description.License)
	}
	field("", "sha-256", string(module.Digest))
	field("", "size", humanize.IBytes(uint64(module.Size)))
	field("", "links", strings.Join(module.Links, ", "))
	if module.Portable {
		field("", "portable", "yes, it uses only what stock Extism has")
	} else {
		field("", "portable", "no, it imports "+strings.Join(module.BeyondExtism, ", "))
	}
	if description == nil {
		return
	}
	field("", "asks for", cmp.Or(strings.Join(record.Capabilities(description.Wants), ", "), "nothing"))
	field("", "config", string(description.Config))
	for _, function := range description.Functions {
		s.line("\n%s (%s)  %s", s.bold(function.Name), function.Kind, function.Summary)
		field("  ", "input", messageShape(function.InputFormat, function.Input))
		field("  ", "output", messageShape(function.OutputFormat, function.Output))
		field("  ", "index", function.Index)
		field("  ", "extracts", strings.Join(function.Extracts, " "))
	}
}

func messageShape(format abi.Format, schema abi.JSON) string {
	if format == abi.FormatText {
		return strings.TrimSpace("text " + string(schema))
	}
	return string(schema)
}
