// Package manual_test does what the README and the pages in docs say. Each page
// gets an empty folder and one shell, with the real program on its PATH.
//
//	sh          is run, and must succeed
//	text        is what the commands before it print; see prints
//	yaml, json  is given to its reader, and saved if it opens with "# FILE"
//	ts          is saved, for a later command to build; it opens with "// FILE"
//
// Any other block fails, unless exceptions_test.go gives a reason.
package manual_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const root = "../../.."

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

func TestPages(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-C", root, "-buildvcs=false", "-ldflags=-s", "-o", bin, "./cmd/spanseal", "github.com/nats-io/nats-server/v2")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, page := range append([]string{"examples/plugins/README.md", "README.md"}, docs(t)...) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			s := newSession(t, page)
			for _, b := range blocksOf(t, page) {
				if err := s.follow(b); err != nil {
					t.Fatalf("%s:%d: %v", page, b.line, err)
				}
			}
		})
	}
}

// A block is fenced text, without the indentation of its fence.
type block struct {
	language, text string
	line           int
}

func blocksOf(t *testing.T, page string) (blocks []block) {
	var open *block
	var indent string
	for i, line := range strings.Split(read(t, page), "\n") {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{language: language, line: i + 1}
			indent, _, _ = strings.Cut(line, "`")
		case fence:
			blocks, open = append(blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		}
	}
	if open != nil {
		t.Fatalf("%s:%d: the block does not end", page, open.line)
	}
	return blocks
}

var fileName = regexp.MustCompile(`^(?:#|//) (\S+\.\w+)\n`)

func (s *session) follow(b block) error {
	switch b.language {
	case "sh":
		return s.run(b.text)
	case "text":
		return s.expect(b.text)
	case "yaml", "json":
		if err := readExample(b); err != nil {
			return err
		}
		if name := fileName.FindStringSubmatch(b.text); name != nil {
			return s.save(name[1], b.text)
		}
		return nil
	case "ts":
		if name := fileName.FindStringSubmatch(b.text); name != nil {
			return s.save(name[1], b.text)
		}
	}
	if checkedElsewhere[blockKind{s.page, b.language}] == "" {
		return fmt.Errorf("nothing tests a block of the language %q", b.language)
	}
	return nil
}

func docs(t *testing.T) (pages []string) {
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if paths == nil {
		t.Fatal("there are no pages")
	}
	for _, path := range paths {
		pages = append(pages, "docs/"+filepath.Base(path))
	}
	return pages
}

func read(t *testing.T, page string) string {
	text, err := os.ReadFile(filepath.Join(root, page))
	must.OK(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// TestAWrongPageFails keeps TestPages from passing whatever a page says.
func TestAWrongPageFails(t *testing.T) {
	sh := func(text string) block { return block{language: "sh", text: text} }
	shown := func(text string) block { return block{language: "text", text: text} }
	for name, blocks := range map[string][]block{
		"a command fails":          {sh("false\ntrue\n")},
		"a pipe fails":             {sh("false | cat\n")},
		"other output":             {sh("echo one two\n"), shown("one\n")},
		"output in another order":  {sh("echo one; echo two\n"), shown("two\none\n")},
		"output of no command":     {shown("one\n")},
		"an address of no mock":    {sh("echo https://example.net/\n")},
		"an unknown key":           {{language: "yaml", text: "plugins: {web: {grant: {}}}\n"}},
		"a bad second message":     {{language: "json", text: `{"hits": []} {"hits": 7}`}},
		"an example of no reader":  {{language: "json", text: `{"colour": "red"}`}},
		"a block with no language": {{text: "spanseal version\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, last := newSession(t, "docs/wrong.md"), len(blocks)-1
			for _, b := range blocks[:last] {
				must.OK(t, s.follow(b))
			}
			if s.follow(blocks[last]) == nil {
				t.Error("it passed")
			}
		})
	}
}
