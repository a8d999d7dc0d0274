package record

import (
	"iter"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// inParallel works on parts on all cores. It returns the results in the order
// of the parts, or the error of the earliest part that has one.
func inParallel[Part, Result any](parts iter.Seq[Part], work func(Part) (Result, error)) ([]Result, error) {
	type outcome struct {
		result Result
		err    error
	}
	var (
		outcomes []*outcome
		failed   atomic.Bool
		group    errgroup.Group
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for part := range parts {
		if failed.Load() {
			break
		}
		done := new(outcome)
		outcomes = append(outcomes, done)
		group.Go(func() error {
			if done.result, done.err = work(part); done.err != nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // it would give whichever error came soonest
	results := make([]Result, len(outcomes))
	for i, done := range outcomes {
		if done.err != nil {
			return nil, done.err
		}
		results[i] = done.result
	}
	return results, nil
}
