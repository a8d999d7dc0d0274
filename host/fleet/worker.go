package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// maxDeliveries is how often a job is tried before it is reported.
	maxDeliveries = 5
	jobsPerCore   = 16
	// gatherTime is how long a free place waits for others, to be filled by one
	// request.
	gatherTime = 20 * time.Millisecond
	// fetchTime is how long a request for jobs stays open, and so how long an
	// idle worker takes to stop.
	fetchTime = time.Second
	// defaultKept is as much as the server's store of blobs holds.
	defaultKept = maxBlobBytes
)

// Tally counts the jobs to which a worker has replied.
type Tally struct {
	Done    int `json:"done"`
	Refused int `json:"refused"`
	Failed  int `json:"failed"`
}

type worker struct {
	*link
	name string
	do   remote.Delegate
	// places has an element for each job that is under way or asked for.
	places chan struct{}

	mu    sync.Mutex
	tally Tally
	// held has the latest delivery of each job under way, by its subject.
	held map[string]jetstream.Msg
}

// Work takes jobs from the queue, and does those that are within an allowance,
// in h's folders and under its project. Once ctx ends it finishes those under way, and returns.
//
// The host's artifacts folder keeps the blobs that it is sent, up to
// [Allowance.Kept], and of its runs only those that may have reached outside.
func Work(ctx context.Context, h *host.Host, allowance Allowance, options Options) (Tally, error) {
	do, runtime, err := allowance.worker(h.Options())
	if err != nil {
		return Tally{}, err
	}
	tally, err := work(ctx, options, do)
	return tally, errors.Join(err, runtime.Close())
}

// worker returns what does the jobs, and the runtime to close after the last.
func (a Allowance) worker(options host.Options) (_ remote.Delegate, _ *execute.Runtime, err error) {
	p := new(project.Project)
	if !options.NoProject {
		if p, err = project.Find(options.ProjectDir); err != nil {
			return nil, nil, err
		}
	}
	gate, err := newGate(p, a)
	if err != nil {
		return nil, nil, err
	}
	runtime, err := execute.NewRuntime(execute.Options{
		ArtifactsDir: options.ArtifactsDir, CacheDir: options.CacheDir, Capacity: p.Host, Interpreter: options.Interpreter,
		Progress: func(task string, done, total int64) {
			options.Progress(host.Progress{Task: task, Done: done, Total: total})
		},
	})
	if err != nil {
		return nil, nil, err
	}
	// After an upgrade, the folder may have the only copy of a module that a lock pins.
	runtime.Store.Spare(slices.Concat(project.PinnedNear(options.ProjectDir), project.PinnedNear(options.ArtifactsDir)))
	do, err := remote.NewWorker(runtime, gate.admit, cmp.Or(a.Kept, defaultKept))
	return do, runtime, err
}

func work(ctx context.Context, options Options, do remote.Delegate) (Tally, error) {
	if options.Concurrency <= 0 {
		options.Concurrency = jobsPerCore * runtime.GOMAXPROCS(0)
	}
	machine, _ := os.Hostname() // the process id is still of use without it
	w := &worker{name: fmt.Sprintf("%s:%d", machine, os.Getpid()), do: do, places: make(chan struct{}, options.Concurrency), held: map[string]jetstream.Msg{}}
	var err error
	if w.link, err = dial(ctx, options, "spanseal worker "+w.name); err != nil {
		return Tally{}, err
	}
	defer w.conn.Close()
	if _, err := w.conn.Subscribe(rollCall, func(msg *nats.Msg) { _ = msg.Respond(nil) }); err != nil {
		return Tally{}, err
	}
	_ = w.conn.Flush() // if the server has gone, the loop below says so
	w.notify("worker %s takes jobs from %s, %d at a time", w.name, w.servers, options.Concurrency)

	// The end of ctx must not interrupt a job.
	steady, stop := context.WithCancel(context.WithoutCancel(ctx))
	var jobs, pulse sync.WaitGroup
	pulse.Go(func() { w.keepAlive(steady) })
	for complaint := ""; ctx.Err() == nil && !w.conn.IsClosed(); {
		err := w.fetch(steady, w.reserve(ctx), &jobs)
		if err == nil {
			complaint = ""
			continue
		}
		w.session().layout.Clear()
		if w.conn.IsConnected() && err.Error() != complaint {
			complaint = err.Error()
			w.notify("asking for jobs: %s", complaint)
		}
		sleep(ctx, pause)
	}
	jobs.Wait()
	stop()
	pulse.Wait()
	if w.conn.IsClosed() {
		return w.tally, fmt.Errorf("NATS at %s: %w", w.servers, errors.Join(nats.ErrConnectionClosed, w.conn.LastError()))
	}
	_ = w.conn.FlushTimeout(requestTime) // a job whose acknowledgement is lost has its reply
	return w.tally, nil
}

// reserve takes the free places, and returns how many. A worker never holds a
// job that it cannot start, which another might.
func (w *worker) reserve(ctx context.Context) (n int) {
	select {
	case w.places <- struct{}{}:
	case <-ctx.Done():
		return 0
	}
	gathered := time.After(gatherTime)
	for n = 1; n < cap(w.places)/2; n++ {
		select {
		case w.places <- struct{}{}:
		case <-gathered:
			return n
		}
	}
	return n
}

// fetch starts a job in each reserved place, or frees it.
func (w *worker) fetch(ctx context.Context, reserved int, jobs *sync.WaitGroup) error {
	if reserved == 0 {
		return nil
	}
	defer func() {
		for range reserved {
			<-w.places
		}
	}()
	return w.within(ctx, requestTime, func(_ context.Context, layout *layout) error {
		batch, err := layout.queue.Fetch(reserved, jetstream.FetchMaxWait(fetchTime))
		if err != nil {
			return err
		}
		for msg := range batch.Messages() {
			if w.hold(msg) {
				reserved--
				jobs.Go(func() {
					w.handle(ctx, msg)
					<-w.places
				})
			}
		}
		return batch.Error()
	})
}

// hold reports whether a job is new here. After an outage, one that is still
// under way may be delivered again.
func (w *worker) hold(msg jetstream.Msg) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, held := w.held[msg.Subject()]
	w.held[msg.Subject()] = msg
	return !held
}

func (w *worker) release(subject string) jetstream.Msg {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer delete(w.held, subject)
	return w.held[subject]
}

// keepAlive tells the server that the jobs under way are, so that it gives them
// to nobody else.
func (w *worker) keepAlive(ctx context.Context) {
	for {
		interval := pause
		_ = w.within(ctx, requestTime, func(_ context.Context, layout *layout) error {
			interval = layout.ackWait / 5
			return nil
		})
		if !sleep(ctx, interval) {
			return
		}
		w.mu.Lock()
		for _, msg := range w.held {
			_ = msg.InProgress() // the next may get through
		}
		w.mu.Unlock()
	}
}

// handle does a job, stores its reply, and only then acknowledges it. Whatever
// is lost on the way leads to another delivery.
func (w *worker) handle(ctx context.Context, msg jetstream.Msg) {
	key, delivery := strings.TrimPrefix(msg.Subject(), jobPrefix), uint64(1)
	if metadata, err := msg.Metadata(); err == nil {
		delivery = metadata.NumDelivered
	}
	reply, final, cause := w.try(ctx, msg, key, delivery)
	err := cause
	if final {
		err = w.reply(ctx, key, reply, cause)
	}
	msg = w.release(msg.Subject())
	if err != nil {
		w.notify("job %s goes back to the queue: %v", key, err)
		_ = msg.NakWithDelay(time.Duration(min(delivery, 60)) * pause)
		return
	}
	_ = msg.Ack()
	if cause != nil {
		w.notify("job %s: %v", key, cause)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case cause == nil:
		w.tally.Done++
	case errors.Is(cause, remote.ErrRefused):
		w.tally.Refused++
	default:
		w.tally.Failed++
	}
}

// try does a job once. Its outcome is final unless another try may do better.
func (w *worker) try(ctx context.Context, msg jetstream.Msg, key string, delivery uint64) (reply []byte, final bool, err error) {
	if delivery > maxDeliveries {
		return nil, true, hint.Wrap(fmt.Errorf("%d deliveries of the job ended with no reply", maxDeliveries),
			"see the workers' logs: the job may be killing them, for instance by its use of memory")
	}
	var order []byte
	err = w.persist(ctx, func() (err error) {
		order, err = w.body(ctx, msg.Headers(), msg.Data())
		return err
	})
	if err == nil {
		reply, err = w.do(ctx, remote.Job{
			Order: order,
			Open: func(ctx context.Context, digest record.Digest) (content io.ReadCloser, err error) {
				err = w.persist(ctx, func() (err error) {
					content, err = w.open(ctx, string(digest))
					return err
				})
				return content, err
			},
			Begin: func(ctx context.Context) (err error) {
				final, err = w.begin(ctx, key)
				return err
			},
		})
	}
	switch {
	case err == nil, final, errors.Is(err, remote.ErrRefused):
		return reply, true, err
	case delivery == maxDeliveries:
		return nil, true, fmt.Errorf("gave up after %d deliveries: %w", maxDeliveries, err)
	}
	return nil, false, err
}

// begin asks a job's submitter for leave to have effects, and reports whether it
// answered. If it did, either way, no later delivery will get leave.
func (w *worker) begin(ctx context.Context, key string) (answered bool, err error) {
	own := attempt{Worker: w.name, Token: rand.Text()}
	request, err := json.Marshal(own)
	if err != nil {
		return false, err
	}
	var answer *nats.Msg
	err = w.persist(ctx, func() (err error) {
		answer, err = w.ask(ctx, beginPrefix+key, request)
		return err
	})
	switch {
	case err != nil:
		return false, fmt.Errorf("the job may have effects, and its submitter does not answer: %w", err)
	case len(answer.Data) == 0:
		return true, errors.New("the job's submitter has withdrawn it")
	case string(answer.Data) != own.Token:
		return true, errors.New("the job was delivered again, with no reply from the worker that began it")
	}
	return true, nil
}

// reply stores a job's reply, or else why it has none.
func (w *worker) reply(ctx context.Context, key string, body []byte, cause error) error {
	if cause != nil {
		text := strings.ToValidUTF8(fmt.Sprintf("worker %s: %v", w.name, cause), "\ufffd")
		body, _ = json.Marshal(failure{text, strings.ToValidUTF8(hint.Of(cause), "\ufffd"), errors.Is(cause, ErrRefused)}) // valid strings cannot fail
	}
	err := w.persist(ctx, func() error {
		msg := &nats.Msg{Subject: replyPrefix + key, Header: nats.Header{}, Data: body}
		if cause != nil {
			msg.Header.Set(failedHeader, "true")
		}
		_, err := w.store(ctx, msg)
		return err
	})
	if err != nil && cause == nil && !errors.Is(err, errOutage) {
		// There may be room for a few words where there is none for a run.
		err = errors.Join(err, w.reply(ctx, key, nil, fmt.Errorf("the reply cannot be stored: %w", err)))
	}
	return err
}
