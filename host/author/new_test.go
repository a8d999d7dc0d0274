package author_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const kept = "Invoices are kept for seven years."

// calls has a function of each kind, an input, and part of what it gives.
var calls = map[string][3]string{
	"tool":      {"count", `{"text": "one two three"}`, `"words":3`},
	"retriever": {"search", `{"query": "invoices", "top_k": 1, "constraints": {}, "shards": []}`, `{"hits":[]}`},
	"reasoner": {"reason", `{"question": "Invoices?", "output_type": "Claim", "constraints": {}, "min_supports": 1,
		"max_citations": 1, "round": 0, "rounds_left": 0, "evidence": [{"id": "e1", "text": "` + kept + `"}]}`, `"quote":"` + kept},
	"check": {"check", `{"question": "", "evidence": [],
		"claims": [{"id": "c1", "kind": "assumed", "statement": "It is confidential.", "supports": []}]}`, `"ruling":"reject"`},
}

func TestEveryLanguageAndKindWorksInAnEmptyFolder(t *testing.T) {
	for _, language := range []string{"go", "rust", "c"} {
		for kind, call := range calls {
			t.Run(language+"/"+kind, func(t *testing.T) {
				testkit.Compiler(t, language)
				if language != "rust" { // whose builds take turns in one target folder
					t.Parallel()
				}
				build := func(dir string) string {
					spanseal(t, dir, 0, "plugin", "new", "mine", "--lang", language, "--kind", kind)
					mentions(t, spanseal(t, dir, 0, "plugin", "build", "mine"), "mine.wasm")
					return read(t, dir, "mine", "mine.wasm")
				}
				here := t.TempDir()
				module := build(here)
				wantNoPaths(t, module, here)
				mentions(t, spanseal(t, here, 0, "plugin", "test", "mine"), " 0 failed")
				mentions(t, spanseal(t, here, 0, "call", "mine/mine.wasm", call[0], "--input", call[1]), call[2])
				if kind == "tool" {
					there := filepath.Join(t.TempDir(), "far [and] wide")
					must.OK(t, os.Mkdir(there, 0o700))
					if build(there) != module {
						t.Error("two folders gave two modules")
					}
					spanseal(t, there, 0, "plugin", "build", "mine", "--portable")
					mentions(t, spanseal(t, there, 0, "plugin", "test", "mine"), "same on Extism", " 0 failed")
					return
				}

				// It plays its part in a run, as its README says to set it up.
				write(t, here, "spanseal.yaml", regexp.MustCompile("(?s)```yaml\n(.*)```").FindStringSubmatch(read(t, here, "mine", "README.md"))[1])
				write(t, here, "records.md", "Paper is shredded on site.\n\n"+kept+" Payroll is kept for six.\n")
				mentions(t, spanseal(t, here, 0, "ask", "How long are invoices kept?", "--corpus", "records.md", "--preset", "mine", "--fail-on-verify"), kept+" [1]")
			})
		}
	}
}

func TestTheCopiedGoKitGeneratesAndTests(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "words")
	_, err := author.New(dir, "go", "tool")
	must.OK(t, err)
	shipped := read(t, dir, "codec_gen.go")
	must.OK(t, os.Remove(filepath.Join(dir, "codec_gen.go")))
	for _, verb := range []string{"generate", "test"} {
		command := exec.Command("go", verb)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off")
		if printed, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", verb, err, printed)
		}
	}
	if read(t, dir, "codec_gen.go") != shipped {
		t.Error("the template's codec_gen.go is stale; run go generate there")
	}
}

func TestNewRefuses(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "notes", "mine")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "."), "not empty")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "notes"), "notes")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "a.b"), "a.b")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "a", "--lang", "zig"), "hint: choose go, rust, c or ts")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "a", "--kind", "judge"), "hint: choose tool")
	mentions(t, spanseal(t, dir, 1, "plugin", "new", "web"), "first-party")
	mentions(t, spanseal(t, dir, 1, "plugin", "nwe"), "unknown command")
	if left, _ := os.ReadDir(dir); len(left) != 1 || read(t, dir, "notes") != "mine" {
		t.Errorf("the folder now has %v", left)
	}
}
