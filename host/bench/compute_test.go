package bench

import (
	"fmt"
	"maps"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite/metertest"
)

// computeGuest runs a workload for some rounds, and returns its checksum.
type computeGuest func(workload string, rounds uint32) uint64

const unmetered = "unmetered wazero"

// computePeers are what the metered guest is compared with.
var computePeers = map[string]func(*testing.B, []byte) computeGuest{
	unmetered: func(b *testing.B, module []byte) computeGuest {
		return computeOnWazero(b, wazero.NewRuntime(b.Context()), module, func() {})
	},
}

// BenchmarkCompute prints what fuel, depth and canonical NaNs cost guests that
// do nothing but compute. A ratio is our time over the peer's.
func BenchmarkCompute(b *testing.B) {
	peers := slices.Sorted(maps.Keys(computePeers))
	t := newTable(b, "guest\tworkload\tspanseal\t"+strings.Join(peers, "\t"))
	ratios := make([][]float64, len(peers))
	for _, source := range [][2]string{{"C", "clang"}, {"Rust", "rustc"}, {"Go", "go"}} {
		language := source[0]
		if !t.has(source[1]) {
			continue
		}
		module := buildComputeGuest(b, language)
		guests := []computeGuest{computeMetered(b, module)}
		for _, peer := range peers {
			guests = append(guests, computePeers[peer](b, module))
		}
		for _, workload := range []string{"hash", "matmul", "sort", "recurse", "scan"} {
			best, cells := raceGuests(b, guests, workload), ""
			for i, theirs := range best[1:] {
				ratios[i] = append(ratios[i], ratio(best[0], theirs))
				cells += fmt.Sprintf("\t%.2f", ratio(best[0], theirs))
			}
			t.row("%s\t%s\t%v%s", language, workload, best[0], cells)
		}
	}
	means := ""
	for i, peer := range peers {
		if means += fmt.Sprintf("\t%.2f", geometricMean(ratios[i])); peer == unmetered {
			means += " (target 1.2)"
		}
	}
	t.row("all\tgeometric mean\t%s", means)
}

// raceGuests returns each guest's best time.
func raceGuests(b *testing.B, guests []computeGuest, workload string) []time.Duration {
	const turns, rounds = 50, 2
	sums, measurements := make([]uint64, len(guests)), make([]func() time.Duration, len(guests))
	for i, guest := range guests {
		measurements[i] = func() time.Duration { return timed(func() { sums[i] = guest(workload, rounds) }) }
	}
	best := bestTimes(turns, measurements...)
	if slices.Min(sums) != slices.Max(sums) {
		b.Fatalf("the engines disagree on %s: %v", workload, sums)
	}
	return best
}

func computeMetered(b *testing.B, module []byte) computeGuest {
	rewritten, err := rewrite.Rewrite(module)
	must.OK(b, err)
	runtime := wazero.NewRuntime(b.Context())
	meter := metertest.Install(b, runtime)
	return computeOnWazero(b, runtime, rewritten.Binary, func() { meter.Start(math.MaxInt64) })
}

func computeOnWazero(b *testing.B, runtime wazero.Runtime, module []byte, beforeCall func()) computeGuest {
	ctx := b.Context()
	b.Cleanup(func() { runtime.Close(ctx) })
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	beforeCall()
	instance, err := runtime.InstantiateWithConfig(ctx, module, wazero.NewModuleConfig().WithStartFunctions("_initialize"))
	must.OK(b, err)
	return func(workload string, rounds uint32) uint64 {
		beforeCall()
		results, err := instance.ExportedFunction(workload).Call(ctx, uint64(rounds))
		must.OK(b, err)
		return results[0]
	}
}

func buildComputeGuest(b *testing.B, language string) []byte {
	switch language {
	case "C":
		return compileModule(b, exec.Command("clang", "--target=wasm32", "-O2", "-mbulk-memory", "-nostdlib",
			"-Wl,--no-entry", "testdata/compute/compute.c"))
	case "Rust":
		return compileModule(b, exec.Command("rustc", "--edition=2021", "--target=wasm32-unknown-unknown",
			"--crate-type=cdylib", "-Copt-level=3", "-Cstrip=symbols", "testdata/compute/compute.rs"))
	default:
		return testkit.BuildGuest(b, "testdata/compute/go")
	}
}
