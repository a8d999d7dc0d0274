package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var updateReference = flag.Bool("update", false, "rewrite the commands in docs/cli.md")

// tree returns a command and all that are under it.
func tree(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, tree(child)...)
	}
	return all
}

func TestEachCommandHasAnExample(t *testing.T) {
	for _, cmd := range tree(newApp().root()) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s needs a summary, and an example of itself", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			if err := parse(line); err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
	for _, wrong := range []string{"spanseal ask Why? --korpus x", "spanseal ask Why not?", "spanseal search x --top-k many", "spanseal worker", "spanseal plugin nwe x"} {
		if parse(wrong) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}

// A command's words end at a pipe, a redirection or a closing bracket.
var (
	shellWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s"'|>)]+`)
	shellCommand = regexp.MustCompile(`spanseal((?: +(?:` + shellWord.String() + `))+)`)
)

// parse does all that the command line does with a line of shell, short of running it.
func parse(line string) error {
	command := shellCommand.FindStringSubmatch(line)
	if command == nil {
		return errors.New("there is no command")
	}
	words := shellWord.FindAllString(command[1], -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"'`)
	}
	cmd, rest, err := newApp().root().Find(words)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestReferenceIsCurrent(t *testing.T) {
	const path, marker = "../../docs/cli.md", "<!-- go test ./cmd/spanseal -run Reference -update writes the rest. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	start, _, _ := strings.Cut(string(page), marker)
	want := start + marker + reference(newApp().root())
	if *updateReference {
		err = os.WriteFile(path, []byte(want), 0o600)
	} else if string(page) != want {
		t.Error("docs/cli.md is stale; run go test ./cmd/spanseal -run Reference -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

// reference describes each command. A flag that several share is described once.
func reference(root *cobra.Command) string {
	commands := slices.DeleteFunc(tree(root)[1:], func(cmd *cobra.Command) bool { return cmd.Parent().Name() == "completion" })
	users := map[string]int{}
	for _, cmd := range commands {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { users[flagRow(f)]++ })
	}
	const header = "\n| flag | meaning |\n|---|---|\n"
	var page strings.Builder
	var shared []string
	for _, cmd := range commands {
		var own, borrowed []string
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if row := flagRow(f); users[row] > 2 {
				shared, borrowed = append(shared, row), append(borrowed, "`--"+f.Name+"`")
			} else if !f.Hidden {
				own = append(own, row)
			}
		})
		fmt.Fprintf(&page, "\n### %s\n\n`%s %s`: %s.\n\n```\n%s\n```\n", strings.TrimPrefix(cmd.CommandPath(), "spanseal "),
			cmd.Parent().CommandPath(), cmd.Use, strings.ToLower(cmd.Short[:1])+cmd.Short[1:], strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		if len(own) > 0 {
			page.WriteString(header + strings.Join(own, ""))
		}
		if len(borrowed) > 0 {
			fmt.Fprintf(&page, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(borrowed, ", "))
		}
	}
	slices.Sort(shared)
	var global string
	root.PersistentFlags().VisitAll(func(f *pflag.Flag) { global += flagRow(f) })
	return "\n## Flags of every command\n" + header + global +
		"\n## Shared flags\n" + header + strings.Join(slices.Compact(shared), "") + "\n## Commands\n" + page.String()
}

func flagRow(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
		usage += " (default `" + f.DefValue + "`)"
	}
	escape := strings.NewReplacer("|", `\|`)
	return fmt.Sprintf("| `%s` | %s |\n", escape.Replace(name), escape.Replace(usage))
}
