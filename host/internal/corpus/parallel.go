package corpus

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// workers is capped because each holds a file or a shard in memory.
func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// inParallel does a job for each item until one fails. It returns the error of
// the earliest item, so that a message does not depend on scheduling.
func inParallel[T any](ctx context.Context, items iter.Seq[T], do func(T) error) error {
	type job struct {
		number int
		item   T
	}
	var (
		jobs     = make(chan job, workers())
		group    sync.WaitGroup
		failed   atomic.Bool
		mu       sync.Mutex
		earliest int
		first    error
	)
	for range workers() {
		group.Go(func() {
			for job := range jobs {
				if err := do(job.item); err != nil {
					mu.Lock()
					if !failed.Swap(true) || job.number < earliest {
						earliest, first = job.number, err
					}
					mu.Unlock()
				}
			}
		})
	}
	number := 0
	for item := range items {
		if failed.Load() || ctx.Err() != nil {
			break
		}
		jobs <- job{number, item}
		number++
	}
	close(jobs)
	group.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return first
}

// upTo counts from zero to just below n.
func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}
