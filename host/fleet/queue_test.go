package fleet_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/remote"
)

func echo(_ context.Context, job remote.Job) ([]byte, error) { return job.Order, nil }

// submit sends a job aside, and returns what waits for its error.
func (y *yard) submit(ctx context.Context, client *fleet.Client) <-chan error {
	ended := make(chan error, 1)
	go func() {
		reply, err := fleet.Delegate(client)(ctx, remote.Job{Order: []byte("order")})
		if err == nil && string(reply) != "order" {
			err = errors.New("another reply came")
		}
		ended <- err
	}()
	return ended
}

// queue returns the workers' consumer, with the time that a silent worker has.
func (y *yard) queue(ackWait time.Duration) jetstream.Consumer {
	js := y.jetStream()
	config := must(js.Consumer(y.Context(), "SPANSEAL_JOBS", "workers"))(y).CachedInfo().Config
	config.AckWait = ackWait
	return must(js.UpdateConsumer(y.Context(), "SPANSEAL_JOBS", config))(y)
}

func TestAJobThatKeepsFailingIsReported(t *testing.T) {
	y := newYard(t, &server.Options{})
	var tries atomic.Int32
	stop := y.work(func(context.Context, remote.Job) ([]byte, error) {
		tries.Add(1)
		return nil, errors.New("the disk is full")
	})
	wantError(t, <-y.submit(t.Context(), y.client()), "gave up after 5 deliveries", "the disk is full")
	if tally := stop(); tries.Load() != 5 || tally != (fleet.Tally{Failed: 1}) || y.state("SPANSEAL_JOBS").Msgs != 0 {
		t.Errorf("it was tried %d times, and the worker counts %+v", tries.Load(), tally)
	}
}

func TestARefusalReachesTheSubmitterAsOne(t *testing.T) {
	y := newYard(t, &server.Options{})
	stop := y.work(plainWorker(t))
	if err := <-y.submit(t.Context(), y.client()); !errors.Is(err, fleet.ErrRefused) {
		t.Errorf("an order that is no JSON gave %v", err)
	}
	if tally := stop(); tally != (fleet.Tally{Refused: 1}) {
		t.Errorf("the worker counts %+v", tally)
	}
}

func TestAJobThatSilencesItsWorkersIsReported(t *testing.T) {
	y := newYard(t, &server.Options{})
	ended, queue := y.submit(t.Context(), y.client()), y.queue(50*time.Millisecond)
	for range 5 {
		must(queue.Next())(t)
	}
	y.work(echo)
	wantError(t, <-ended, "5 deliveries of the job ended with no reply")
}

func TestALongJobStaysWithItsWorkerEvenAsThatStops(t *testing.T) {
	y := newYard(t, &server.Options{})
	client, queue, started := y.client(), y.queue(2*time.Second), make(chan struct{}, 2)
	long := func(ctx context.Context, job remote.Job) ([]byte, error) {
		started <- struct{}{}
		time.Sleep(5 * time.Second)
		return job.Order, ctx.Err()
	}
	stop, ended := y.work(long), y.submit(t.Context(), client)
	<-started
	y.work(long)
	if tally := stop(); tally.Done != 1 {
		t.Errorf("the worker stopped with %+v", tally)
	}
	must(0, <-ended)(t)
	if n := must(queue.Info(t.Context()))(t).Delivered.Consumer; n != 1 {
		t.Errorf("the job was delivered %d times", n)
	}
}

func TestASubmitterSaysWhenNobodyIsThere(t *testing.T) {
	y, said := newYard(t, &server.Options{}), make(chan string, 16)
	y.Notify = func(message string) { said <- message }
	ended := y.submit(t.Context(), y.client())
	wantError(t, errors.New(<-said), "no worker is connected")
	stop := y.work(echo)
	must(0, <-ended)(t)
	stop()

	y.Notify, y.Patience = nil, 300*time.Millisecond
	client := y.client()
	wantError(t, <-y.submit(t.Context(), client), fleet.ErrNoWorker.Error(), "no worker has been connected", "spanseal worker")
	if n := y.state("SPANSEAL_JOBS").Msgs; n != 0 {
		t.Errorf("%d jobs are left in the queue", n)
	}
	client = y.client()
	y.stop()
	wantError(t, <-y.submit(t.Context(), client), "out of reach")
}

func TestACancelledJobLeavesTheQueue(t *testing.T) {
	y := newYard(t, &server.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	ended := y.submit(ctx, y.client())
	must(y.queue(time.Minute).Next())(t)
	if cancel(); !errors.Is(<-ended, context.Canceled) || y.state("SPANSEAL_JOBS").Msgs != 0 {
		t.Error("the job was not withdrawn")
	}
}

func TestAServerThatComesBackEmptyLosesNoJobAndRepeatsNoEffect(t *testing.T) {
	y := newYard(t, &server.Options{})
	y.Concurrency = 1
	submitter, client, work := newMachine(t, clerkProject), y.client(), plainWorker(t)
	var effects atomic.Int32
	begun, hung := make(chan struct{}), make(chan struct{})
	defer close(hung)
	do := func(ctx context.Context, job remote.Job) ([]byte, error) {
		if string(job.Order) != "order" {
			return work(ctx, job)
		}
		if err := job.Begin(ctx); err != nil {
			return nil, err
		}
		if effects.Add(1) == 1 {
			close(begun)
			<-hung
		}
		return job.Order, nil
	}
	y.work(do)
	outward, asked := y.submit(t.Context(), client), make(chan error, 1)
	<-begun
	runner, spec := submitter.runner(t, fleet.Delegate(client)), question(t, "How long are invoices kept?")
	go func() {
		_, err := runner.Run(t.Context(), spec)
		asked <- err
	}()
	must(y.queue(time.Minute).Next())(t)

	y.stop()
	y.startEmpty()
	y.work(do)
	must(0, <-asked)(t)
	wantError(t, <-outward, "may have had effects on worker", "spanseal recover")
	if n := effects.Load(); n != 1 {
		t.Errorf("the job had its effect %d times", n)
	}
}

func TestAllThatTheServerKeepsIsBounded(t *testing.T) {
	y := newYard(t, &server.Options{})
	client, js, streams := y.client(), y.jetStream(), 0
	for info := range js.ListStreams(t.Context()).Info() {
		if streams++; info.Config.MaxBytes <= 0 || info.Config.MaxAge <= 0 {
			t.Errorf("%s may hold %d bytes for %s", info.Config.Name, info.Config.MaxBytes, info.Config.MaxAge)
		}
		info.Config.MaxBytes = 100 << 10
		must(js.UpdateStream(t.Context(), info.Config))(t)
	}
	y.work(echo)
	for range 30 {
		must(fleet.Delegate(client)(t.Context(), remote.Job{Order: make([]byte, 10<<10)}))(t)
	}
	if size := y.state("SPANSEAL_REPLIES").Bytes; streams != 3 || size > 100<<10 {
		t.Errorf("there are %d streams, and %d bytes of replies", streams, size)
	}
	_, err := fleet.Delegate(client)(t.Context(), remote.Job{Order: make([]byte, 2<<20)})
	wantError(t, err, "maximum bytes exceeded", "raise its max_bytes")
}
