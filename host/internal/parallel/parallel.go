// Package parallel spreads work over the cores, with results and errors that do
// not depend on scheduling.
package parallel

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"
)

// maxWorkers is low because each may hold a file or a shard in memory.
const maxWorkers = 8

// Each does a job for each item until one fails, and returns the error of the
// earliest item that has one. Items are taken in order, each only once a worker
// is free.
func Each[T any](ctx context.Context, items iter.Seq[T], do func(T) error) error {
	next, stop := iter.Pull(items)
	defer stop()
	var (
		mu              sync.Mutex // guards next, and the rest of these
		taken, failedAt int
		failure         error
		workers         sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			mu.Lock()
			for failure == nil && ctx.Err() == nil {
				item, ok := next()
				if !ok {
					break
				}
				number := taken
				taken++
				mu.Unlock()
				err := do(item)
				mu.Lock()
				if err != nil && (failure == nil || number < failedAt) {
					failure, failedAt = err, number
				}
			}
			mu.Unlock()
		})
	}
	workers.Wait()
	return cmp.Or(ctx.Err(), failure)
}

// Map is [Each] for work that has results, which it returns in the order of the items.
func Map[T, Result any](items iter.Seq[T], work func(T) (Result, error)) ([]Result, error) {
	type job struct {
		item   T
		result *Result
	}
	var places []*Result
	jobs := func(yield func(job) bool) {
		for item := range items {
			place := new(Result)
			places = append(places, place)
			if !yield(job{item, place}) {
				return
			}
		}
	}
	err := Each(context.Background(), jobs, func(j job) (err error) {
		*j.result, err = work(j.item)
		return err
	})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(places))
	for i, place := range places {
		results[i] = *place
	}
	return results, nil
}

// UpTo counts from zero to just below n.
func UpTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}
