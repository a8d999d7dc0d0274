package rewrite_test

import (
	"math/rand/v2"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

func TestMarksChangeNoResult(t *testing.T) {
	for _, m := range bothEngines(t) {
		var last uint64
		marks := 0
		mark := func(counter, _ int64, _ uint32) {
			spent := m.meter.SpentAt(counter)
			if spent < last {
				t.Errorf("a mark at %d fuel follows one at %d", spent, last)
			}
			last, marks = spent, marks+1
		}
		_, err := m.runtime.NewHostModuleBuilder(rewrite.TracerModule).NewFunctionBuilder().WithFunc(mark).Export("mark").Instantiate(t.Context())
		must.OK(t, err)
		for seed := range uint64(100) {
			draw := rand.New(rand.NewPCG(seed, 0)).IntN
			original := generateIn(draw, dialect{standard: seed%4 > 1, legacy: seed%8 > 5}).encode()
			if seed%2 == 0 {
				original, err = wasm.WithCustomSection(original, ".debug_line", []byte{0})
				must.OK(t, err)
			}
			_, plain, err := m.compile(original)
			must.OK(t, err)
			rewritten, err := rewrite.Options{Marks: []rewrite.Marks{rewrite.AllMarks, rewrite.AllMarks, rewrite.FewMarks}[seed%3]}.Rewrite(original)
			must.OK(t, err)
			traced, err := m.runtime.CompileModule(t.Context(), rewritten.Binary)
			must.OK(t, err)
			for _, budget := range []uint64{10_000, uint64(draw(300))} {
				last = 0
				if got, want := m.runMain(t, traced, 0, budget), m.runMain(t, plain, 0, budget); got != want {
					t.Fatalf("seed %d, budget %d: got %v, want %v", seed, budget, got, want)
				}
			}
		}
		if marks == 0 {
			t.Error("there were no marks")
		}
	}
}
