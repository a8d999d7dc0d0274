package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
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

// reference has a line for each command. Their flags are in their help.
func reference(root *cobra.Command) string {
	page := "\n"
	for _, cmd := range tree(root)[1:] {
		if cmd.Parent().Name() != "completion" {
			use := strings.TrimPrefix(cmd.Parent().CommandPath()+" "+cmd.Use, "spanseal ")
			page += fmt.Sprintf("- `%s`: %s.\n", use, strings.ToLower(cmd.Short[:1])+cmd.Short[1:])
		}
	}
	return page
}
