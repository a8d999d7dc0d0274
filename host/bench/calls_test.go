package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"text/tabwriter"
	"time"
)

var callSizes = []struct {
	name  string
	bytes int
}{{"64 B", 64}, {"4 KiB", 4 << 10}, {"1 MiB", 1 << 20}}

// BenchmarkCalls prints the time of one call on spanseal and on Extism. A ratio
// is Extism's time over ours.
func BenchmarkCalls(b *testing.B) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nguest\tinput\tspanseal\tExtism, fresh\tratio\tExtism, reused\tratio\t")
	var fresh, freshSmall, reused []float64
	for _, guest := range callGuests {
		module, function := guest.build(b), guest.function.Name
		ours, onFresh, onReused := onSpanseal(b, module, guest.function), onFreshExtism(b, module, function), onReusedExtism(b, module, function)
		for i, size := range callSizes {
			input := guest.input(size.bytes)
			got, err := ours(input)
			if want, _ := onFresh(input); err != nil || !bytes.Equal(got, want) {
				b.Fatalf("%s at %s: the hosts disagree (%v)", guest.language, size.name, err)
			}
			times := bestTimes(
				func() float64 { return timeCalls(b, ours, input, 1) },
				func() float64 { return timeCalls(b, onFresh, input, 1) },
				func() float64 { return timeCalls(b, onReused, input, 1) })
			fresh, reused = append(fresh, times[1]/times[0]), append(reused, times[2]/times[0])
			if i == 0 {
				freshSmall = append(freshSmall, times[1]/times[0])
			}
			fmt.Fprintf(table, "%s\t%s\t%.1f µs\t%.1f µs\t%.1f\t%.1f µs\t%.2f\t\n",
				guest.language, size.name, times[0], times[1], times[1]/times[0], times[2], times[2]/times[0])
		}
	}
	fmt.Fprintf(table, "geometric mean\tall\t\t\t%.1f\t\t%.2f\t\n", geometricMean(fresh), geometricMean(reused))
	fmt.Fprintf(table, "geometric mean\t64 B\t\t\t%.1f\t\t\t\n", geometricMean(freshSmall))
	fmt.Fprintf(table, "least\tall\t\t\t%.1f\t\t%.2f\t\n", slices.Min(fresh), slices.Min(reused))
	table.Flush()
	b.ReportMetric(0, "ns/op")
}

// BenchmarkCallsOnTwoCores prints calls per second with one core and with two.
func BenchmarkCallsOnTwoCores(b *testing.B) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nguest\tinput\tone core\ttwo cores\tratio\t")
	var ratios []float64
	for _, guest := range callGuests {
		ours := onSpanseal(b, guest.build(b), guest.function)
		for _, size := range callSizes {
			input := guest.input(size.bytes)
			on := func(cores int) func() float64 {
				return func() float64 {
					defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
					return timeCalls(b, ours, input, cores)
				}
			}
			times := bestTimes(on(1), on(2))
			ratios = append(ratios, times[0]/times[1])
			fmt.Fprintf(table, "%s\t%s\t%.0f/s\t%.0f/s\t%.2f\t\n", guest.language, size.name, 1e6/times[0], 1e6/times[1], times[0]/times[1])
		}
	}
	fmt.Fprintf(table, "geometric mean\tall\t\t\t%.2f\t\n", geometricMean(ratios))
	table.Flush()
	b.ReportMetric(0, "ns/op")
}

// bestTimes returns the least result of each measurement. They take turns, so
// that a busy machine slows all alike.
func bestTimes(measurements ...func() float64) []float64 {
	const turns = 5
	best := slices.Repeat([]float64{math.Inf(1)}, len(measurements))
	for range turns {
		for i, measure := range measurements {
			runtime.GC() // so that none pays for another's garbage
			best[i] = min(best[i], measure())
		}
	}
	return best
}

// timeCalls keeps some goroutines calling for long enough to take in the
// collector's work, and returns the microseconds from one call to the next.
func timeCalls(b *testing.B, call caller, input []byte, goroutines int) float64 {
	const span = 200 * time.Millisecond
	rates := make([]float64, goroutines)
	var callers sync.WaitGroup
	start := time.Now()
	for i := range rates {
		callers.Go(func() {
			calls := 0.0
			for ; calls == 0 || time.Since(start) < span; calls++ {
				if _, err := call(input); err != nil {
					b.Error(err)
					return
				}
			}
			rates[i] = calls / time.Since(start).Seconds()
		})
	}
	callers.Wait()
	total := 0.0
	for _, rate := range rates {
		total += rate
	}
	return 1e6 / total
}

func geometricMean(values []float64) float64 {
	logs := 0.0
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}
