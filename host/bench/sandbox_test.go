package bench

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

func sandboxProgram(module []byte) sandbox.Program {
	return sandbox.Program{
		Module: sandbox.Code{Digest: string(record.Sum(module)), Bytes: module},
		Limits: sandbox.DefaultLimits(),
	}
}

func loadPool(b *testing.B, engine *sandbox.Engine, program sandbox.Program) *sandbox.Pool {
	pool, err := engine.Load(b.Context(), program)
	if err != nil {
		b.Fatal(err)
	}
	return pool
}

func callPool(b *testing.B, pool *sandbox.Pool, call sandbox.Call) {
	if result, err := pool.Call(b.Context(), call); err != nil || result.Fault != nil {
		b.Fatal(result.Fault, err)
	}
}

// BenchmarkWarmStart is what a new process does to call a Go guest once.
func BenchmarkWarmStart(b *testing.B) {
	program, options := sandboxProgram(buildCountWords(b)), sandbox.Options{CacheDir: b.TempDir()}
	start := func() {
		engine := sandbox.NewEngine(options)
		defer engine.Close()
		callPool(b, loadPool(b, engine, program), sandbox.Call{Function: "count_words", Input: wordsOfSize(64)})
	}
	start()
	for b.Loop() {
		start()
	}
	b.ReportMetric(float64(len(program.Module.Bytes))/1e6, "MB-module")
}

// BenchmarkLargeHeap is a call in which a Go guest's heap grows by 100 MiB.
func BenchmarkLargeHeap(b *testing.B) {
	engine := sandbox.NewEngine(sandbox.Options{})
	defer engine.Close()
	pool := loadPool(b, engine, sandboxProgram(buildCountWords(b)))
	for b.Loop() {
		callPool(b, pool, sandbox.Call{Function: "hoard"})
	}
}

// BenchmarkCancellation reports how long an endless loop outlives its deadline.
func BenchmarkCancellation(b *testing.B) {
	engine := sandbox.NewEngine(sandbox.Options{})
	defer engine.Close()
	pool := loadPool(b, engine, sandboxProgram(testkit.Module(b, "loop")))
	var worst time.Duration
	for b.Loop() {
		deadline := time.Now().Add(5 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		if _, err := pool.Call(ctx, sandbox.Call{Function: "run"}); !errors.Is(err, context.DeadlineExceeded) {
			b.Fatal(err)
		}
		worst = max(worst, time.Since(deadline))
		cancel()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}
