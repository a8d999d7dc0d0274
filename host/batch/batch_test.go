package batch_test

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/record"
)

// numbered gives n jobs, each of which asks its own line's number.
func numbered(n int) iter.Seq[batch.Job] {
	return func(yield func(batch.Job) bool) {
		for line := 1; line <= n; line++ {
			if !yield(batch.Job{Line: line, Spec: record.Spec{Description: strconv.Itoa(line)}}) {
				return
			}
		}
	}
}

// fleet makes runs that take virtual time, and watches how they overlap.
type fleet struct {
	takes  func(line int) time.Duration
	tokens int

	mu                     sync.Mutex
	started, running, peak int
}

func (f *fleet) run(ctx context.Context, spec record.Spec) (*host.Result, error) {
	f.mu.Lock()
	f.started, f.running, f.peak = f.started+1, f.running+1, max(f.peak, f.running+1)
	f.mu.Unlock()
	line, _ := strconv.Atoi(spec.Description)
	result := &host.Result{Question: spec.Description, Outcome: record.Answered, Summary: record.Summary{Tokens: f.tokens}}
	select {
	case <-time.After(f.takes(line)):
	case <-ctx.Done():
		result.Outcome = record.Interrupted
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running--
	return result, nil
}

func aSecond(int) time.Duration { return time.Second }
func ignore(batch.Job) error    { return nil }

func TestResultsComeInOrderUnderTheCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, next := &fleet{takes: func(line int) time.Duration { return time.Duration(line*7919%101+1) * time.Second }}, 1
		summary, err := batch.Run(t.Context(), numbered(1000), f.run, batch.Options{Concurrency: 5}, func(job batch.Job) error {
			if job.Line != next || job.Result.Question != strconv.Itoa(next) {
				t.Errorf("got line %d with the result of %s, want line %d", job.Line, job.Result.Question, next)
			}
			next++
			return nil
		})
		if err != nil || summary != (batch.Summary{Answered: 1000}) || f.peak != 5 {
			t.Errorf("got %+v and %v, with %d at once", summary, err, f.peak)
		}
	})
}

func TestASlowRunBoundsThoseThatWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fleet{takes: func(line int) time.Duration { return map[int]time.Duration{1: time.Hour}[line] + time.Second }}
		_, err := batch.Run(t.Context(), numbered(5000), f.run, batch.Options{Concurrency: 4}, func(job batch.Job) error {
			f.mu.Lock()
			defer f.mu.Unlock()
			if ahead := f.started - job.Line; ahead > 300 || (job.Line == 1 && ahead < 100) {
				t.Errorf("at line %d, %d runs had started", job.Line, f.started)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestFailuresDoNotStopTheRest(t *testing.T) {
	bad := errors.New("bad")
	jobs := slices.Collect(numbered(4))
	jobs[0].Err = bad
	run := func(_ context.Context, spec record.Spec) (*host.Result, error) {
		switch spec.Description {
		case "2":
			return nil, bad
		case "3":
			return &host.Result{Outcome: record.Failed, VerifyFailures: 1, Findings: []record.Finding{{Severity: record.Blocking, Message: "it trapped"}}}, nil
		}
		return &host.Result{Outcome: record.Insufficient}, nil
	}
	var failures []string
	summary, err := batch.Run(t.Context(), slices.Values(jobs), run, batch.Options{}, func(job batch.Job) error {
		if err := job.Failure(); err != nil {
			failures = append(failures, err.Error())
		}
		return nil
	})
	if want := (batch.Summary{NotRun: 2, Failed: 1, Blocked: 1, Insufficient: 1}); err != nil || summary != want || summary.Done() {
		t.Errorf("got %+v and %v", summary, err)
	}
	if !slices.Equal(failures, []string{"bad", "bad", "it trapped"}) {
		t.Errorf("the failures are %q", failures)
	}
}

func TestAnInterruptionStartsNoRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		f := &fleet{takes: aSecond}
		summary, err := batch.Run(ctx, numbered(100), f.run, batch.Options{Concurrency: 3}, ignore)
		if !errors.Is(err, batch.ErrInterrupted) || summary != (batch.Summary{Answered: 6, Interrupted: 3}) || f.started != 9 {
			t.Errorf("got %+v and %v, with %d started", summary, err, f.started)
		}
	})
}

func TestAnInterruptionDoesNotWaitForInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		closed := make(chan struct{})
		defer close(closed)
		stalled := func(yield func(batch.Job) bool) { numbered(2)(yield); <-closed }
		summary, err := batch.Run(ctx, stalled, (&fleet{takes: aSecond}).run, batch.Options{}, ignore)
		if !errors.Is(err, batch.ErrInterrupted) || summary.Answered != 2 {
			t.Errorf("got %+v and %v", summary, err)
		}
	})
}

func TestAFailedReportEndsTheBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full, f := errors.New("the disk is full"), &fleet{takes: aSecond}
		_, err := batch.Run(t.Context(), numbered(1000), f.run, batch.Options{Concurrency: 2}, func(batch.Job) error { return full })
		if !errors.Is(err, full) || f.started > 4 || f.running != 0 {
			t.Errorf("got %v, with %d started and %d still running", err, f.started, f.running)
		}
	})
}

func TestOnlyTheLastRunGoesOverTheTokens(t *testing.T) {
	for limit, runs := range map[int]int{1: 1, 100: 1, 101: 2, 2050: 21} {
		synctest.Test(t, func(t *testing.T) {
			f := &fleet{takes: aSecond, tokens: 100}
			summary, err := batch.Run(t.Context(), numbered(100), f.run, batch.Options{Concurrency: 16, MaxTokens: limit}, ignore)
			if !errors.Is(err, batch.ErrTokens) || summary.Tokens != 100*runs || f.started != runs || f.peak != min(16, max(runs-1, 1)) {
				t.Errorf("under %d, got %+v and %v, with %d started and %d at once", limit, summary, err, f.started, f.peak)
			}
		})
	}
}

func TestPaceSpacesRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := batch.Pace(time.Second)
		time.Sleep(time.Hour)
		ctx, cancel := context.WithTimeout(t.Context(), 4500*time.Millisecond)
		defer cancel()
		var passed atomic.Int32
		var group sync.WaitGroup
		start := time.Now()
		for range 20 {
			group.Go(func() {
				if pace(ctx) == nil && time.Since(start) != time.Duration(passed.Add(1)-1)*time.Second {
					t.Errorf("request %d passed after %v", passed.Load(), time.Since(start))
				}
			})
		}
		group.Wait()
		// Those that gave up have used no turn.
		if err := pace(t.Context()); err != nil || passed.Load() != 5 || time.Since(start) != 5*time.Second {
			t.Errorf("%d passed, and the next after %v with %v", passed.Load(), time.Since(start), err)
		}
	})
}

func TestRunsThatWaitForTheDiskMakeWayForAFewMore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // the room grows with the cores
	synctest.Test(t, func(t *testing.T) {
		working, sealing := &fleet{takes: func(int) time.Duration { return time.Millisecond }}, &fleet{takes: func(int) time.Duration { return time.Hour }}
		summary, err := batch.Run(t.Context(), numbered(500), func(ctx context.Context, spec record.Spec) (*host.Result, error) {
			_, _ = working.run(ctx, spec)
			execute.Sealing(ctx)
			return sealing.run(ctx, spec)
		}, batch.Options{Concurrency: 2}, nil)
		if err != nil || summary.Answered != 500 || working.peak != 2 || sealing.peak < 64 || sealing.peak > 66 {
			t.Errorf("%d worked and %d were sealed at once: %+v %v", working.peak, sealing.peak, summary, err)
		}
	})
}
