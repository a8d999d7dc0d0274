package rewrite_test

import (
	"encoding/binary"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/plugins/builds"
)

func number(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// eachLocal repeats some code for the locals from 1 to n, with the index for #.
func eachLocal(n int, code string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(code, "#", number(i+1)))
	}
	return all.String()
}

// shaped returns a module with copies of a function that has a parameter and so many more locals.
func shaped(copies, locals, globals int, code string) []byte {
	wide := number(wasm.MaxArity) + strings.Repeat("\x7f", wasm.MaxArity)
	return build(sections{
		wasm.SectionType:     "\x03\x60\x01\x7f\x00" + "\x60\x00" + wide + "\x60" + wide + "\x00",
		wasm.SectionFunction: number(2+copies) + "\x01\x02" + strings.Repeat("\x00", copies),
		wasm.SectionGlobal:   number(globals) + strings.Repeat("\x7f\x01\x41\x00\x0b", globals),
	}, append([]string{"\x00\x00", "\x00"}, slices.Repeat([]string{"\x01" + number(locals) + "\x7f" + code}, copies)...)...)
}

// worstShapes are small functions that take wazero long or much memory, with a
// size at which each takes it a minute or several gigabytes.
var worstShapes = func() map[string]worstShape {
	const (
		get, end, block, loop = "\x20\x00", "\x0b", "\x02\x40", "\x03\x40"
		load, when, leave     = get + "\x28\x02\x00", get + "\x04\x40", get + "\x0d\x00"
		call, set, use        = get + "\x10\x02", load + "\x21#", get + "\x20#\x36\x02\x00"
	)
	times := strings.Repeat
	plain := func(code string) []byte { return shaped(1, 0, 0, code) }
	return map[string]worstShape{
		"ifs":          {70_000, func(n int) []byte { return plain(times(when+call+end, n)) }},
		"nested ifs":   {50_000, func(n int) []byte { return plain(times(when, n) + times(call+end, n)) }},
		"exits":        {70_000, func(n int) []byte { return plain(block + times(leave, n) + end) }},
		"loops":        {25_000, func(n int) []byte { return plain(times(loop+leave+end, n)) }},
		"nested loops": {15_000, func(n int) []byte { return plain(times(loop, n) + times(leave+end, n)) }},
		"fills":        {30_000, func(n int) []byte { return plain(times(get+get+get+"\xfc\x0b\x00", n)) }},
		"divisions":    {600_000, func(n int) []byte { return plain(get + times(get+"\x6d", n) + "\x10\x02") }},
		"wide calls":   {4_000, func(n int) []byte { return plain(times("\x10\x00\x10\x01", n)) }},
		"globals":      {4_000, func(n int) []byte { return shaped(1, 0, n, times(call, n)) }},
		"operands across ifs": {8_000, func(n int) []byte {
			return plain(times(load, n) + times(when+call+end, n) + times("\x6a", n-1) + "\x10\x02")
		}},
		"locals across ifs": {5_000, func(n int) []byte {
			return shaped(1, n, 0, eachLocal(n, set)+times(when+call+end, n)+eachLocal(n, use))
		}},
		"locals across exits": {2_500, func(n int) []byte {
			return shaped(1, n, 0, block+eachLocal(n, set+leave)+end+eachLocal(n, use))
		}},
		"locals in nested ifs": {2_000, func(n int) []byte {
			return shaped(1, n, 0, times(when, n)+eachLocal(n, set)+times(end, n)+eachLocal(n, use))
		}},
		"locals in nested loops": {350, func(n int) []byte {
			return shaped(1, n, 0, times(loop, n)+eachLocal(n, use)+eachLocal(n, set)+times(leave+end, n))
		}},
		"many locals in a few loops": {20_000, func(n int) []byte {
			return shaped(1, n, 0, times(loop, 16)+eachLocal(n, use)+eachLocal(n, set)+times(leave+end, 16))
		}},
	}
}()

type worstShape struct {
	tooMany int
	module  func(n int) []byte
}

func wantTooComplex(t *testing.T, name string, module []byte) {
	t.Helper()
	if _, err := rewrite.Rewrite(module); err == nil || !strings.Contains(err.Error(), "too complex") || hint.Of(err) == "" {
		t.Errorf("%s: got %v, want a refusal with a hint", name, err)
	}
}

func TestCostlyFunctionsAreRefused(t *testing.T) {
	for name, shape := range worstShapes {
		wantTooComplex(t, name, shape.module(shape.tooMany))
		if _, err := rewrite.Rewrite(shape.module(50)); err != nil {
			t.Errorf("%s, small: %v", name, err)
		}
	}
}

func TestCostlyFunctionsAddUp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	code := strings.Repeat("\x20\x00\x0d\x00", 30_000)
	if _, err := rewrite.Rewrite(shaped(2, 0, 0, code)); err != nil {
		t.Fatal(err)
	}
	for _, cores := range []int{1, 16} {
		runtime.GOMAXPROCS(cores)
		wantTooComplex(t, "sixteen of them", shaped(16, 0, 0, code))
	}
}

func TestRealCodeIsAdmitted(t *testing.T) {
	largest, _ := builds.Module("extract")
	// Without optimisation, clang gives each value a local of its own.
	unoptimised := shaped(1, 20_000, 0, "\x02\x40"+eachLocal(20_000, "\x20\x00\x21#\x20#\x1a")+strings.Repeat("\x20\x00\x04\x40\x0b", 2_000)+"\x0b")
	for _, module := range [][]byte{largest, unoptimised} {
		if _, err := rewrite.Rewrite(module); err != nil {
			t.Error(err)
		}
	}
}

// BenchmarkWorstFunction compiles the largest function of each shape that is
// admitted. Run it after any change to wazero or to the estimate.
func BenchmarkWorstFunction(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(worstShapes)) {
		b.Run(name, func(b *testing.B) {
			shape := worstShapes[name]
			n := sort.Search(shape.tooMany, func(n int) bool {
				_, err := rewrite.Rewrite(shape.module(n + 1))
				return err != nil
			})
			rewritten, err := rewrite.Rewrite(shape.module(n))
			if err != nil {
				b.Fatal(err)
			}
			debug.FreeOSMemory()
			b.ReportAllocs()
			for b.Loop() {
				engine := wazero.NewRuntime(b.Context())
				if _, err := engine.CompileModule(b.Context(), rewritten.Binary); err != nil {
					b.Fatal(err)
				}
				engine.Close(b.Context())
			}
			b.ReportMetric(float64(n), "n")
		})
	}
}
