package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Section returns the part of a Markdown page under a heading, such as
// "## Install", up to the next heading of that level.
func Section(t testing.TB, path, heading string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, section, found := strings.Cut("\n"+strings.ReplaceAll(string(page), "\r\n", "\n"), "\n"+heading+"\n")
	if !found {
		t.Fatalf("%s has no heading %q", path, heading)
	}
	level, _, _ := strings.Cut(heading, " ")
	section, _, _ = strings.Cut(section, "\n"+level+" ")
	return section
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)(?: title=(\\S+))?\n(.*?)^```$")

// Follow does in dir what a reader of some Markdown would, with more variables in
// the environment. It runs each sh block, where the last one left off, and saves
// each block marked title=FILE. A text block is what the commands before it print:
// its lines must appear in order, and "…" in one stands for anything.
func Follow(t testing.TB, markdown, dir string, environment ...string) {
	t.Helper()
	shell, trail := Tool(t, "sh"), filepath.Join(t.TempDir(), "folder")
	var script, printed string
	for _, block := range fenced.FindAllStringSubmatch(markdown, -1) {
		switch language, file, text := block[1], block[2], block[3]; {
		case file != "":
			if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		case language == "sh":
			command := exec.CommandContext(t.Context(), shell, "-ec", text+`printf %s "$PWD" >"$0"`, trail)
			command.Dir, command.Env = dir, append(os.Environ(), environment...)
			output, err := command.CombinedOutput()
			if script, printed = text, string(output); err != nil {
				t.Fatalf("%s%v\n%s", script, err, printed)
			}
			folder, err := os.ReadFile(trail)
			if err != nil {
				t.Fatal(err)
			}
			dir = string(folder)
		case language == "text":
			rest := printed
			for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '…' }) {
				var found bool
				if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
					t.Fatalf("%sdid not print %q:\n%s", script, part, printed)
				}
			}
		}
	}
	if script == "" {
		t.Fatal("there are no commands to run")
	}
}
