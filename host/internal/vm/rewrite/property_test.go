package rewrite_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// judge applies the package's rules to the end of a call.
func (m *machine) judge(err error) verdict {
	switch {
	case m.meter.Overspent():
		return outOfFuel
	case errors.Is(err, rewrite.ErrStackOverflow):
		return stackOverflow
	case errors.Is(err, rewrite.ErrUncaught):
		return uncaught
	case err != nil:
		return trapped
	}
	return returned
}

// runMain calls a generated program on a fresh instance.
func (m *machine) runMain(t rapid.TB, compiled wazero.CompiledModule, arg uint32, budget uint64) outcome {
	ctx := m.t.Context()
	module, err := m.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
	if err != nil {
		t.Fatal(err)
	}
	defer module.Close(ctx)
	results, err := m.invoke(module.ExportedFunction("main"), budget, uint64(arg))
	out := outcome{verdict: m.judge(err)}
	if out.verdict == returned {
		memory, _ := module.Memory().Read(0, uint32(len(out.memory)))
		copy(out.memory[:], memory)
		out.result, out.trace = api.DecodeU32(results[0]), api.DecodeU32(module.ExportedGlobal("trace").Get())
		out.fuel = m.meter.Spent()
	}
	return out
}

// checkProgram holds both engines, with slices of every size, to the oracle. It
// also runs the original if wazero can, which shows that the oracle itself is right.
func checkProgram(t rapid.TB, machines []*machine, p program, draw func(int) int) verdict {
	const ample = 60_000
	original, arg := p.encode(), uint32(draw(3)/2*draw(16))
	full, spent := predict(p, arg, ample)
	budgets := []uint64{ample, spent, max(spent, 1) - 1, max(spent, 30) - uint64(draw(30)), uint64(draw(int(spent) + 1))}
	agreed := map[uint64]outcome{}
	for _, m := range machines {
		_, compiled, err := m.compile(original)
		if err != nil {
			t.Fatal(err)
		}
		for _, budget := range budgets {
			want, used := predict(p, arg, budget)
			for _, m.meter.Slice = range []uint32{0, uint32(1 + draw(60))} {
				got := m.runMain(t, compiled, arg, budget)
				if first, ok := agreed[budget]; ok && got != first {
					t.Fatalf("budget %d, slice %d: got %v, but earlier %v", budget, m.meter.Slice, got, first)
				}
				agreed[budget] = got
				if got != want && (!p.dispatches || used <= budget || got.verdict != outOfFuel) {
					t.Fatalf("budget %d, slice %d: got %v, want %v\n%x", budget, m.meter.Slice, got, want, original)
				}
			}
		}
		compiled.Close(m.t.Context())
	}
	if m := machines[0]; !p.legacy && (full.verdict == returned || full.verdict == trapped) {
		compiled, err := m.runtime.CompileModule(m.t.Context(), original)
		if err != nil {
			t.Fatal(err)
		}
		defer compiled.Close(m.t.Context())
		full.fuel = 0
		if got := m.runMain(t, compiled, arg, 0); got != full {
			t.Fatalf("the original gave %v, the oracle %v", got, full)
		}
	}
	return full.verdict
}

// allFeatures are those that an original module may need.
const allFeatures = api.CoreFeaturesV2 | experimental.CoreFeaturesExtendedConst |
	experimental.CoreFeaturesExceptionHandling | experimental.CoreFeaturesTailCall

func bothEngines(t testing.TB) []*machine {
	return []*machine{newMachine(t, engines["interpreter"].WithCoreFeatures(allFeatures)), newMachine(t, engines["compiler"])}
}

func TestFuelIsAPlainCount(t *testing.T) {
	machines := bothEngines(t)
	rapid.Check(t, func(t *rapid.T) {
		draw := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
		checkProgram(t, machines, generateIn(draw, dialect{standard: draw(2) == 1, legacy: draw(3) == 2}), draw)
	})
}

// Even draws give larger programs than rapid's, which favour small numbers.
func TestFuelIsAPlainCountOnLargePrograms(t *testing.T) {
	machines, seen := bothEngines(t), map[verdict]int{}
	for seed := range uint64(600) {
		draw := rand.New(rand.NewPCG(seed, 0)).IntN
		seen[checkProgram(t, machines, generate(draw), draw)]++
	}
	t.Log(seen)
	if len(seen) < 4 {
		t.Errorf("the programs miss a verdict: %v", seen)
	}
}

func TestFuelIsAPlainCountWithExceptionsAndTailCalls(t *testing.T) {
	machines, seen := bothEngines(t), map[verdict]int{}
	var caught, chained int
	for seed := range uint64(300) {
		draw := rand.New(rand.NewPCG(seed, 4)).IntN
		p := generateIn(draw, dialect{standard: true})
		seen[checkProgram(t, machines, p, draw)]++
		o := newOracle(p, 60_000)
		o.main(0)
		caught, chained = caught+min(o.catches, 1), chained+min(o.replaced, 1)
	}
	t.Log(seen, caught, chained)
	if len(seen) < 5 || caught < 40 || chained < 20 {
		t.Errorf("the programs are too tame: %v, %d that catch, %d that replace a frame", seen, caught, chained)
	}
}

// A cache that is keyed by the version would otherwise serve stale code.
func TestVersionFollowsOutput(t *testing.T) {
	hash, draw := sha256.New(), rand.New(rand.NewPCG(1, 1)).IntN
	originals := [][]byte{floatProgram(0xa0), floatProgram(0xfde4)}
	for i := range 350 {
		originals = append(originals, generateIn(draw, dialect{standard: i >= 200, legacy: i >= 300}).encode())
	}
	for _, original := range originals {
		rewritten, err := rewrite.Rewrite(original)
		if err != nil {
			t.Fatal(err)
		}
		hash.Write(rewritten.Binary)
	}
	if got, want := fmt.Sprintf("%d %.8x", rewrite.Version, hash.Sum(nil)), "10 54f0abd64240de32"; got != want {
		t.Errorf("version and output are %q, and were %q: raise Version if the rewriter changed", got, want)
	}
}

// Threading a jump drops the checkpoint at the loop's head, which the oracle
// cannot foresee. That decides between a trap and out_of_fuel, so it is pinned.
func TestCheckpointsOfThreadedJumpsArePinned(t *testing.T) {
	m, hash, late := newMachine(t, engines["interpreter"]), sha256.New(), 0
	for seed := range uint64(3000) {
		p := generate(rand.New(rand.NewPCG(seed, 1)).IntN)
		full, spent := predict(p, 0, 5000)
		if !p.dispatches || full.verdict != trapped {
			continue
		}
		_, compiled, err := m.compile(p.encode())
		if err != nil {
			t.Fatal(err)
		}
		least := sort.Search(int(spent), func(budget int) bool { return m.runMain(t, compiled, 0, uint64(budget)).verdict == trapped })
		fmt.Fprintln(hash, least)
		p.dispatches = false // so that the oracle tests the fuel at every pass
		if unthreaded, _ := predict(p, 0, uint64(least)); unthreaded.verdict == outOfFuel {
			late++
		}
	}
	if got, want := fmt.Sprintf("%d %.8x", late, hash.Sum(nil)), "7 f32cc03e1e6d80a5"; got != want {
		t.Errorf("got %q, want %q: unless the programs changed, recorded runs would replay differently, which takes a new profile", got, want)
	}
}
