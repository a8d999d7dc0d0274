package bench

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

func sandboxProgram(module []byte) vm.Program {
	return vm.Program{
		Module: vm.Code{Digest: string(record.Sum(module)), Bytes: module},
		Limits: vm.DefaultLimits(),
	}
}

func loadPool(b *testing.B, engine *vm.Engine, program vm.Program) *vm.Pool {
	pool, err := engine.Load(b.Context(), program)
	must.OK(b, err)
	return pool
}

func callPool(b *testing.B, pool *vm.Pool, call vm.Call) {
	if result, err := pool.Call(b.Context(), call); err != nil || result.Fault != nil {
		b.Fatal(result.Fault, err)
	}
}

// BenchmarkSandbox times what surrounds a call.
func BenchmarkSandbox(b *testing.B) {
	t := newTable(b, "what\tfigure\ttarget")
	program, options := sandboxProgram(buildCountWords(b)), vm.Options{CacheDir: b.TempDir()}
	start := func() {
		engine := vm.NewEngine(options)
		defer engine.Close()
		callPool(b, loadPool(b, engine, program), vm.Call{Function: "count_words", Input: wordsOfSize(64)})
	}
	size := float64(len(program.Module.Bytes)) / 1e6
	t.row("load a %.1f MB Go guest and call it, first time\t%v\t", size, timed(start))
	t.row("the same with its code cached\t%v\t", median(times(21, func() time.Duration { return timed(start) })))

	engine := vm.NewEngine(options)
	defer engine.Close()
	pool := loadPool(b, engine, program)
	t.row("a call whose heap grows by 100 MiB\t%v\t", median(times(11, func() time.Duration {
		return timed(func() { callPool(b, pool, vm.Call{Function: "hoard"}) })
	})))

	loop := loadPool(b, engine, sandboxProgram(testkit.Module(b, "loop")))
	t.row("an endless loop outlives its deadline, worst of 100\t%v\t50ms", slices.Max(times(100, func() time.Duration {
		deadline := time.Now().Add(5 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		defer cancel()
		if _, err := loop.Call(ctx, vm.Call{Function: "run"}); !errors.Is(err, context.DeadlineExceeded) {
			b.Fatal(err)
		}
		return time.Since(deadline)
	})))
	measureRewriting(b, t)
}

// measureRewriting gives what metering adds to the first load of the default plugin.
func measureRewriting(b *testing.B, t table) {
	original, _ := builds.Module("lexical")
	var rewritten *rewrite.Module
	compile := func(module []byte) time.Duration {
		runtime := wazero.NewRuntime(b.Context())
		defer runtime.Close(b.Context())
		return timed(func() {
			_, err := runtime.CompileModule(b.Context(), module)
			must.OK(b, err)
		})
	}
	best := bestTimes(2,
		func() time.Duration {
			return timed(func() {
				var err error
				rewritten, err = rewrite.Rewrite(original)
				must.OK(b, err)
			})
		},
		func() time.Duration { return compile(original) },
		func() time.Duration { return compile(rewritten.Binary) })
	t.row("add metering to lexical\t%v\t", best[0])
	t.row("its size and time to compile, over the original's\t%.2f, %.2f\t", float64(len(rewritten.Binary))/float64(len(original)), ratio(best[2], best[1]))
}
