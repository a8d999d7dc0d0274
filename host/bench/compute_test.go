package bench

import (
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/spanseal/spanseal/host/internal/sandbox/rewrite"
	"github.com/spanseal/spanseal/host/internal/sandbox/rewrite/metertest"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// computeGuest runs a workload for some rounds, and returns its checksum.
type computeGuest func(workload string, rounds uint32) uint64

// computePeers are what the metered guest is compared with.
var computePeers = map[string]func(*testing.B, []byte) computeGuest{
	"unmetered wazero": func(b *testing.B, module []byte) computeGuest {
		return computeOnWazero(b, wazero.NewRuntime(b.Context()), module, func() {})
	},
}

// BenchmarkCompute prints what fuel, depth and canonical NaNs cost guests that
// do nothing but compute. A ratio is our time over the peer's.
func BenchmarkCompute(b *testing.B) {
	peers := slices.Sorted(maps.Keys(computePeers))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\nguest\tworkload\tspanseal\t")
	for _, peer := range peers {
		fmt.Fprintf(table, "%s\tratio\t", peer)
	}
	ratios := map[string][][]float64{} // by language, then workload, then peer
	languages := []string{"C", "Rust", "Go"}
	for _, language := range languages {
		module := buildComputeGuest(b, language)
		guests := []computeGuest{computeMetered(b, module)}
		for _, peer := range peers {
			guests = append(guests, computePeers[peer](b, module))
		}
		for _, workload := range []string{"hash", "matmul", "sort", "recurse", "scan"} {
			times := raceGuests(b, guests, workload)
			fmt.Fprintf(table, "\n%s\t%s\t%.2f ms\t", language, workload, times[0])
			var row []float64
			for _, peerTime := range times[1:] {
				row = append(row, times[0]/peerTime)
				fmt.Fprintf(table, "%.2f ms\t%.2f\t", peerTime, times[0]/peerTime)
			}
			ratios[language], ratios["all"] = append(ratios[language], row), append(ratios["all"], row)
		}
	}
	for _, language := range append(languages, "all") {
		fmt.Fprintf(table, "\n%s\tgeometric mean\t\t", language)
		for peer := range peers {
			logs := 0.0
			for _, row := range ratios[language] {
				logs += math.Log(row[peer])
			}
			fmt.Fprintf(table, "\t%.2f\t", math.Exp(logs/float64(len(ratios[language]))))
		}
	}
	fmt.Fprintln(table)
	table.Flush()
	b.ReportMetric(0, "ns/op")
}

// raceGuests returns each guest's best time in milliseconds. They take turns, so
// that a busy machine slows all alike.
func raceGuests(b *testing.B, guests []computeGuest, workload string) []float64 {
	const turns, rounds = 100, 2
	best := slices.Repeat([]float64{math.Inf(1)}, len(guests))
	for range turns {
		sums := make([]uint64, len(guests))
		for i, guest := range guests {
			start := time.Now()
			sums[i] = guest(workload, rounds)
			best[i] = min(best[i], time.Since(start).Seconds()*1000)
		}
		if slices.Min(sums) != slices.Max(sums) {
			b.Fatalf("the engines disagree on %s: %v", workload, sums)
		}
	}
	return best
}

func computeMetered(b *testing.B, module []byte) computeGuest {
	rewritten, err := rewrite.Rewrite(module)
	if err != nil {
		b.Fatal(err)
	}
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
	if err != nil {
		b.Fatal(err)
	}
	return func(workload string, rounds uint32) uint64 {
		beforeCall()
		results, err := instance.ExportedFunction(workload).Call(ctx, uint64(rounds))
		if err != nil {
			b.Fatal(err)
		}
		return results[0]
	}
}

func buildComputeGuest(b *testing.B, language string) []byte {
	sources, output := filepath.Join("testdata", "compute"), filepath.Join(b.TempDir(), "compute.wasm")
	var build *exec.Cmd
	switch language {
	case "Go":
		return testkit.BuildGuest(b, filepath.Join(sources, "go"))
	case "C":
		build = exec.Command(testkit.Tool(b, "clang"), "--target=wasm32", "-O2", "-mbulk-memory", "-nostdlib",
			"-Wl,--no-entry", "-o", output, filepath.Join(sources, "compute.c"))
	case "Rust":
		build = exec.Command(testkit.Tool(b, "rustc"), "--edition=2021", "--target=wasm32-unknown-unknown",
			"--crate-type=cdylib", "-Copt-level=3", "-Cstrip=symbols", "-o", output, filepath.Join(sources, "compute.rs"))
	}
	if messages, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", build, err, messages)
	}
	module, err := os.ReadFile(output)
	if err != nil {
		b.Fatal(err)
	}
	return module
}
