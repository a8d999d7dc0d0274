package bench

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

var callSizes = []struct {
	name  string
	bytes int
}{{"64 B", 64}, {"4 KiB", 4 << 10}, {"1 MiB", 1 << 20}}

// BenchmarkCalls times one call through host/sandbox and on Extism, whose time a
// ratio divides by ours. It also compares our rate on two cores with that on
// one, and gives the time of the same call as a sealed run.
func BenchmarkCalls(b *testing.B) {
	t := newTable(b, "guest\tinput\tsandbox\tExtism, fresh\tratio\tExtism, reused\tratio\ttwo cores\tsealed")
	var fresh, freshSmall, reused, scaling []float64
	for _, guest := range callGuests {
		if !t.has(guest.tool) {
			continue
		}
		module := guest.build(b)
		ours := onSandbox(b, module, guest.function)
		sealed := onHost(b, module, guest.function)
		onFresh := onFreshExtism(b, module, guest.function.Name)
		onReused := onReusedExtism(b, module, guest.function.Name)
		for i, size := range callSizes {
			input := guest.input(size.bytes)
			wantAgreement(b, input, onFresh, ours, sealed)
			alone := func(call caller) func() time.Duration {
				return func() time.Duration { return timeCalls(b, call, input, 1) }
			}
			best := bestTimes(4, alone(ours), alone(onFresh), alone(onReused), onCores(b, 1, ours, input), onCores(b, 2, ours, input), alone(sealed))
			overFresh, overReused, overOne := ratio(best[1], best[0]), ratio(best[2], best[0]), ratio(best[3], best[4])
			fresh, reused, scaling = append(fresh, overFresh), append(reused, overReused), append(scaling, overOne)
			if i == 0 {
				freshSmall = append(freshSmall, overFresh)
			}
			t.row("%s\t%s\t%v\t%v\t%.1f\t%v\t%.2f\t%.2f\t%v", guest.language, size.name, best[0], best[1], overFresh, best[2], overReused, overOne, best[5])
		}
	}
	t.row("geometric mean\tall\t\t\t%.1f\t\t%.2f (target 3)\t%.2f (target 1.8)\t", geometricMean(fresh), geometricMean(reused), geometricMean(scaling))
	t.row("geometric mean\t64 B\t\t\t%.1f (target 100)\t\t\t\t", geometricMean(freshSmall))
	t.row("least\tall\t\t\t%.1f (target 8)\t\t%.2f\t%.2f\t", slices.Min(fresh), slices.Min(reused), slices.Min(scaling))

	// The control shares and allocates nothing, so it scales as well as the machine
	// allows: far less than twice where the cores are busy, or are threads of one.
	control := func(input []byte) ([]byte, error) { return bytes.TrimFunc(input, unicode.IsPrint), nil }
	best := bestTimes(4, onCores(b, 1, control, proseOfSize(4<<10)), onCores(b, 2, control, proseOfSize(4<<10)))
	t.row("control, no sandbox\t4 KiB\t\t\t\t\t\t%.2f", ratio(best[0], best[1]))
}

// wantAgreement requires all hosts to give the first one's output.
func wantAgreement(b *testing.B, input []byte, first caller, others ...caller) {
	want, err := first(input)
	must.OK(b, err)
	for _, call := range others {
		got, err := call(input)
		must.OK(b, err)
		if !bytes.Equal(got, want) {
			b.Fatalf("the hosts disagree on %d bytes: %.80q and %.80q", len(input), got, want)
		}
	}
}

func onCores(b *testing.B, cores int, call caller, input []byte) func() time.Duration {
	return func() time.Duration {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return timeCalls(b, call, input, cores)
	}
}

// timeCalls keeps some goroutines calling for long enough to take in the
// collector's work, and returns the time from one call to the next.
func timeCalls(b *testing.B, call caller, input []byte, goroutines int) time.Duration {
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
	return time.Duration(1e9 / total)
}
