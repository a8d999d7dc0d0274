package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// figuresPage has a fenced block for each benchmark, which opens with its title.
const figuresPage = "../../docs/performance.md"

// table is what a benchmark prints when it ends, however that is. A whole table
// also replaces its block of figuresPage.
type table struct {
	cells   *tabwriter.Writer
	partial *bool
}

// newTable takes the names of the columns, with tabs between them.
func newTable(b *testing.B, columns string) table {
	var text strings.Builder
	t := table{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), new(bool)}
	t.row("%s", columns)
	b.Cleanup(func() {
		t.cells.Flush()
		topic, rows := strings.TrimPrefix(b.Name(), "Benchmark"), regexp.MustCompile(" +\n").ReplaceAllString(text.String(), "\n")
		fmt.Printf("\n%s%s", title(topic), rows)
		if b.Skipped() || b.Failed() || *t.partial {
			fmt.Println("(not whole, so not published; go test -v says what it lacked)")
			return
		}
		page, err := withFigures(string(readFile(b, figuresPage)), topic, rows)
		must.OK(b, err)
		must.OK(b, os.WriteFile(figuresPage, []byte(page), 0o600))
	})
	return t
}

func title(topic string) string { return "BENCH=" + topic + "\n" }

// withFigures returns the page with these rows in a topic's block.
func withFigures(page, topic, rows string) (string, error) {
	opening := "```\n" + title(topic)
	before, rest, _ := strings.Cut(page, opening)
	_, after, found := strings.Cut(rest, "```\n")
	if !found {
		return "", fmt.Errorf("%s has no block that opens with %s", figuresPage, title(topic))
	}
	return before + opening + rows + "```\n" + after, nil
}

// row rounds each duration to three digits.
func (t table) row(format string, args ...any) {
	for i, arg := range args {
		if d, ok := arg.(time.Duration); ok {
			args[i] = d.Round(time.Duration(math.Pow10(int(math.Log10(float64(max(d.Abs(), 100)))) - 2)))
		}
	}
	fmt.Fprintf(t.cells, format+"\n", args...)
}

// has reports whether a tool is installed, and says so in the table if it is not.
func (t table) has(tool string) bool {
	_, err := exec.LookPath(tool)
	if err == nil && tool == "rustc" { // which often lacks the target
		tool = "rustc for wasm32"
		libraries, _ := exec.Command("rustc", "--print", "target-libdir", "--target", "wasm32-unknown-unknown").Output()
		_, err = os.Stat(strings.TrimSpace(string(libraries)))
	}
	if err != nil {
		t.lacks(tool)
	}
	return err == nil
}

// lacks says that rows are left out for want of something.
func (t table) lacks(what string) {
	*t.partial = true
	t.row("(no %s)\t", what)
}

func TestFiguresReplaceOnlyTheirOwnBlock(t *testing.T) {
	block := func(topic, rows string) string { return "```\n" + title(topic) + rows + "```\n" }
	page := block("Logs", "1\n") + "Prose.\n" + block("Log", "2\n") + block("Kit", "3\n")
	got, err := withFigures(page, "Log", "4\n5\n")
	if want := strings.Replace(page, "2\n", "4\n5\n", 1); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := withFigures(page, "Calls", "6\n"); err == nil {
		t.Error("a topic without a block passes")
	}
}

func TestEachBenchmarkHasItsBlockAndEachBlockItsBenchmark(t *testing.T) {
	names := func(pattern string, files ...string) (found []string) {
		for _, file := range files {
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(must.Get(os.ReadFile(file)), -1) {
				found = append(found, string(match[1]))
			}
		}
		return slices.Sorted(slices.Values(found))
	}
	benchmarks := names(`(?m)^func Benchmark(\w+)`, must.Get(filepath.Glob("*_test.go"))...)
	blocks := names("\n\n```\n(?:BENCH=)?(.*)", figuresPage)
	if !slices.Equal(benchmarks, blocks) {
		t.Errorf("the benchmarks are\n%q, and the page has\n%q", benchmarks, blocks)
	}
}
