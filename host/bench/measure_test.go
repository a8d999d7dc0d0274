package bench

import (
	"cmp"
	"flag"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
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
