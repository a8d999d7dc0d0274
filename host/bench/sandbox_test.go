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
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

func newEngine(t testing.TB, options sandbox.Options) *sandbox.Engine {
	engine, err := sandbox.New(t.Context(), options)
	must.OK(t, err)
	t.Cleanup(func() { engine.Close() })
	return engine
}

func loadPlugin(b *testing.B, engine *sandbox.Engine, module []byte) *sandbox.Plugin {
	plugin, err := engine.Load(b.Context(), module, sandbox.Config{})
	must.OK(b, err)
	return plugin
}

func callPlugin(b *testing.B, plugin *sandbox.Plugin, function string, input []byte) {
	_, err := plugin.Call(b.Context(), function, input)
	must.OK(b, err)
}

// BenchmarkSandbox times what surrounds a call.
func BenchmarkSandbox(b *testing.B) {
	t := newTable(b, "what\tfigure\ttarget")
	module, options := buildCountWords(b), sandbox.Options{CacheDir: b.TempDir()}
	start := func() {
		engine := newEngine(b, options)
		defer engine.Close()
		callPlugin(b, loadPlugin(b, engine, module), "count_words", wordsOfSize(64))
	}
	t.row("load a %.1f MB Go guest and call it, first time\t%v\t", float64(len(module))/1e6, timed(start))
	t.row("the same with its code cached\t%v\t", median(times(21, func() time.Duration { return timed(start) })))

	engine := newEngine(b, options)
	plugin := loadPlugin(b, engine, module)
	t.row("a call whose heap grows by 100 MiB\t%v\t", median(times(11, func() time.Duration {
		return timed(func() { callPlugin(b, plugin, "hoard", nil) })
	})))

	loop := loadPlugin(b, engine, testkit.Module(b, "loop"))
	t.row("an endless loop outlives its deadline, worst of 100\t%v\t50ms", slices.Max(times(100, func() time.Duration {
		deadline := time.Now().Add(5 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		defer cancel()
		if _, err := loop.Call(ctx, "run", nil); !errors.Is(err, context.DeadlineExceeded) {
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
