package bench

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// TestMain has each benchmark run once, since they repeat their own work.
func TestMain(m *testing.M) {
	if err := flag.Set("test.benchtime", "1x"); err != nil {
		panic(err)
	}
	testkit.WithoutModels()
	m.Run()
}

// table is what a benchmark prints when it ends, however that is.
type table struct{ cells *tabwriter.Writer }

// newTable takes the names of the columns, with tabs between them.
func newTable(b *testing.B, columns string) table {
	var text strings.Builder
	t := table{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	t.row("%s", columns)
	b.Cleanup(func() {
		if t.cells.Flush(); b.Skipped() {
			text.WriteString("(cut short, for lack of a tool or of data; go test -v says which)\n")
		}
		fmt.Printf("\n== %s\n%s", strings.TrimPrefix(b.Name(), "Benchmark"), regexp.MustCompile(" +\n").ReplaceAllString(text.String(), "\n"))
	})
	return t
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
		t.row("(no %s)\t", tool)
	}
	return err == nil
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// times returns what a measurement gives each of n times.
func times[T any](n int, once func() T) []T {
	results := make([]T, n)
	for i := range results {
		results[i] = once()
	}
	return results
}

// bestTimes returns the least result of each measurement. They take turns, so
// that a busy machine slows all alike.
func bestTimes(turns int, measurements ...func() time.Duration) []time.Duration {
	best := slices.Repeat([]time.Duration{math.MaxInt64}, len(measurements))
	for range turns {
		for i, measure := range measurements {
			runtime.GC() // so that none pays for another's garbage
			best[i] = min(best[i], measure())
		}
	}
	return best
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func ratio(x, y time.Duration) float64 { return float64(x) / float64(y) }

func geometricMean(values []float64) float64 {
	logs := 0.0
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

// compileModule runs a compiler, to which it adds -o, and returns what that wrote.
func compileModule(b *testing.B, compiler *exec.Cmd) []byte {
	output := b.TempDir() + "/module.wasm"
	compiler.Args = append(compiler.Args, "-o", output)
	if messages, err := compiler.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", compiler, err, messages)
	}
	return readFile(b, output)
}

func readFile(b *testing.B, path string) []byte {
	data, err := os.ReadFile(path)
	must.OK(b, err)
	return data
}
