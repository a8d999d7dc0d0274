// Package batch makes many runs at once, and reports them in the order given.
//
// One [host.Runner] gives every run the same snapshot of the corpus.
package batch

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/record"
)

// Job is one line of a batch.
type Job struct {
	Line int
	Spec record.Spec
	// Result is the job's run, once that is sealed. Err is why there is none.
	Result *host.Result
	Err    error
	// run, if set, takes the place of the batch's.
	run Func
}

// Failure returns why a reported job is not done, or nil if it is.
func (j Job) Failure() error {
	if j.Err != nil || j.Result.Done() {
		return j.Err
	}
	for _, finding := range j.Result.Findings {
		if finding.Severity == record.Blocking {
			return errors.New(finding.Message)
		}
	}
	return fmt.Errorf("the run's outcome is %q", j.Result.Outcome)
}

// Func makes one run, as [host.Runner.Run] does. It is called concurrently.
type Func func(context.Context, record.Spec) (*host.Result, error)

// Options cap a batch. [Pace] caps its rate.
type Options struct {
	// Concurrency is the most runs under way. The default is several for each core.
	// A run that only waits for the disk does not count, so that many share a flush.
	Concurrency int
	// MaxTokens, if positive, stops the batch once its runs have spent so many.
	// A run's cost is known only at its end, so the last may go over.
	MaxTokens int
}

// Summary counts the jobs that were reported.
type Summary struct {
	Answered     int `json:"answered"`
	Insufficient int `json:"insufficient"`
	Failed       int `json:"failed"`
	Interrupted  int `json:"interrupted"`
	// NotRun counts the jobs that have an error.
	NotRun int `json:"not_run"`
	// Resumed counts the runs that were made earlier, and Tokens leaves them out.
	Resumed int `json:"resumed"`
	Tokens  int `json:"tokens"`
	// Blocked counts the runs that have a blocking finding.
	Blocked int `json:"blocked"`
}

// Jobs returns how many there were.
func (s Summary) Jobs() int {
	return s.Answered + s.Insufficient + s.Failed + s.Interrupted + s.NotRun
}

// Done reports whether every job has a run that is [host.Result.Done].
func (s Summary) Done() bool { return s.Answered+s.Insufficient == s.Jobs() }

// Why a batch may stop before its end.
var (
	ErrInterrupted = errors.New("interrupted")
	ErrTokens      = errors.New("the cap on tokens is reached")
)

const (
	runsPerCore = 8
	// sealingPerCore is how many runs may wait for the disk before no other starts.
	sealingPerCore = 32
	// sealEvery is the beat on which runs are sealed. Those that start together
	// share their flushes, and most of a flush's cost is fixed.
	sealEvery = 25 * time.Millisecond
	// lookAhead is how many finished jobs may wait for a slow one before them.
	lookAhead = 256
)

// Run makes a run for each job that has no error, and reports every job in
// order, from the calling goroutine, unless report is nil. Its memory does not
// grow with the batch.
//
// A job that fails does not stop the rest. [ErrInterrupted] (the end of ctx)
// and [ErrTokens] do: no further run starts, and those under way are reported.
// An error from report ends the batch too. Run waits for every run that it
// started, but not for jobs, which may be blocked on its input.
func Run(ctx context.Context, jobs iter.Seq[Job], run Func, options Options, report func(Job) error) (summary Summary, err error) {
	if options.Concurrency <= 0 {
		options.Concurrency = runsPerCore * runtime.GOMAXPROCS(0)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options.Concurrency = min(options.Concurrency, 1<<16)
	queue := options.Concurrency + lookAhead
	d := dispatcher{
		Options: options, run: run, maxSealing: sealingPerCore * runtime.GOMAXPROCS(0),
		ended: make(chan *host.Result), worked: make(chan struct{}, queue),
	}
	var stopped error
	order := make(chan chan Job, queue)
	go func() {
		defer close(order)
		stopped = d.dispatch(ctx, feed(ctx, jobs), order)
	}()
	for pending := range order {
		if job := <-pending; err == nil {
			summary.add(job)
			if report == nil {
				continue
			}
			if err = report(job); err != nil {
				cancel()
			}
		}
	}
	if err == nil {
		err = stopped
	}
	return summary, err
}

// feed reads jobs aside, so that waiting for one delays no interruption. It
// closes the channel only at their end.
func feed(ctx context.Context, jobs iter.Seq[Job]) <-chan Job {
	fed := make(chan Job)
	go func() {
		for job := range jobs {
			select {
			case fed <- job:
			case <-ctx.Done():
				return
			}
		}
		close(fed)
	}()
	return fed
}

// dispatcher starts runs while the caps allow.
type dispatcher struct {
	Options
	run        Func
	maxSealing int
	ended      chan *host.Result
	// worked hears from each run as it begins to be sealed, or ends without that.
	worked chan struct{}

	// running counts the runs that have not ended, and working those not yet heard from.
	running, working int
	// spent is the tokens of all ended runs, and dearest those of one.
	spent, dearest int
}

// dispatch sends to order, for each job, a channel that will give its end.
func (d *dispatcher) dispatch(ctx context.Context, jobs <-chan Job, order chan<- chan Job) error {
	defer func() {
		for d.running > 0 {
			d.await()
		}
	}()
	for {
		var job Job
		var more bool
		select {
		case job, more = <-jobs:
		case <-ctx.Done():
			return ErrInterrupted
		}
		if !more {
			return nil
		}
		pending := make(chan Job, 1)
		if job.Err != nil {
			pending <- job
			order <- pending
			continue
		}
		if err := d.admit(ctx); err != nil {
			return fmt.Errorf("stopped before line %d: %w", job.Line, err)
		}
		d.running, d.working = d.running+1, d.working+1
		go d.perform(ctx, job, pending)
		order <- pending
	}
}

// admit waits until another run may start.
func (d *dispatcher) admit(ctx context.Context) error {
	for d.working >= d.Concurrency || d.running-d.working >= d.maxSealing || (d.running > 0 && d.mayOverspend()) {
		d.await()
	}
	switch {
	case ctx.Err() != nil:
		return ErrInterrupted
	case d.MaxTokens > 0 && d.spent >= d.MaxTokens:
		return fmt.Errorf("%w, with %d spent", ErrTokens, d.spent)
	}
	return nil
}

// mayOverspend reports whether the runs under way could use up the tokens, if
// each cost as much as the dearest so far. Until one has a cost, any could.
func (d *dispatcher) mayOverspend() bool {
	return d.MaxTokens > 0 && (d.dearest == 0 || d.spent+d.running*d.dearest >= d.MaxTokens)
}

func (d *dispatcher) perform(ctx context.Context, job Job, pending chan<- Job) {
	run := d.run
	if job.run != nil {
		run = job.run
	}
	worked := sync.OnceFunc(func() { d.worked <- struct{}{} })
	sealing := func() {
		worked()
		time.Sleep(time.Until(time.Now().Truncate(sealEvery).Add(sealEvery)))
	}
	if job.Result, job.Err = run(execute.WhenSealing(ctx, sealing), job.Spec); job.Err != nil {
		job.Result = nil
		if ctx.Err() != nil && (errors.Is(job.Err, ctx.Err()) || errors.Is(job.Err, context.Cause(ctx))) {
			job.Err = ErrInterrupted
		}
	}
	pending <- job
	worked()
	d.ended <- job.Result
}

// await takes the next news of a run.
func (d *dispatcher) await() {
	select {
	case <-d.worked:
		d.working--
	case result := <-d.ended:
		d.running--
		d.spent, d.dearest = d.spent+cost(result), max(d.dearest, cost(result))
	}
}

func cost(result *host.Result) int {
	if result == nil || result.Resumed {
		return 0
	}
	return result.Summary.Tokens
}

func (s *Summary) add(job Job) {
	result := job.Result
	if result == nil {
		s.NotRun++
		return
	}
	switch result.Outcome {
	case record.Answered:
		s.Answered++
	case record.Insufficient:
		s.Insufficient++
	case record.Interrupted:
		s.Interrupted++
	default:
		s.Failed++
	}
	s.Tokens += cost(result)
	if result.Resumed {
		s.Resumed++
	}
	if result.VerifyFailures > 0 {
		s.Blocked++
	}
}
