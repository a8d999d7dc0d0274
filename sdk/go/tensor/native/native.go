// Package native computes the tensor imports with the bits that package spec
// defines, on every core and with the processor's vector instructions. The host
// and package guesttest use it; a plugin uses package tensor.
//
// The functions expect shapes that agree, and results that overlap no operand.
// They fail only if their context ends.
package native

//go:generate go run -C generate . -pkg native -out ../kernels_amd64.s -stubs ../kernels_amd64.go

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// scratch is one goroutine's working memory. What it holds between jobs has no
// effect on a result.
type scratch struct {
	levels, panels                     []byte
	stretches                          [jobRows / tileRows][]byte
	row, queries, keys, values, scores []float32

	steps  [jobRows]float32
	excess [jobRows]uint32
	// tile takes results that would not fit their place whole.
	tile           [tileRows * maxTileColumns]float32
	scales, shares [maxBlock]float32
	ints           [run]uint32
	floats         [run]float32
	scalar         float32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// sized returns a buffer of n elements, which it keeps for the next time.
func sized[T any](buffer *[]T, n int) []T {
	if len(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n]
}

// spread does jobs on every core. No result may depend on their order.
func spread(ctx context.Context, jobs int, do func(job int, s *scratch)) error {
	var next atomic.Int64
	work := func() {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for job := next.Add(1) - 1; job < int64(jobs) && ctx.Err() == nil; job = next.Add(1) - 1 {
			do(int(job), s)
		}
	}
	var helpers sync.WaitGroup
	for range min(jobs, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return context.Cause(ctx)
}

// parts returns how many parts of a size it takes to hold n.
func parts(n, size int) int { return (n + size - 1) / size }

func roundUp(n, size int) int { return parts(n, size) * size }
