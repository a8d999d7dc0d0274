package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/remote"
)

const (
	// lookAgain is how often a job without a reply is looked for on the server.
	lookAgain = 5 * time.Second
	// maxSends bounds how often a job that the server lost is queued.
	maxSends = 5
	// recheckShared is how long an object is taken to be still on the server.
	recheckShared = time.Minute
)

// Client submits jobs, and is the [host.Workers] of a runner or an audit.
// It is safe for concurrent use.
type Client struct {
	workers
	link *link
	id   string
	stop func()

	mu      sync.Mutex
	count   int
	pending map[string]*ticket
	// absence is why no job can be done, if that is so, and since is when it began.
	absence error
	since   time.Time
}

// workers makes a client a [host.Workers], and adds nothing to its API.
type workers = remote.Delegate

// ticket is a job that awaits its reply.
type ticket struct {
	key     string
	replies chan *nats.Msg
	// header is that of the order, once an attempt has been made to queue it.
	header nats.Header
	sends  int
	// begun is the one attempt that has leave to have effects. The client's lock
	// guards it.
	begun attempt
	// announce, if set, logs the job, before any attempt has that leave.
	announce func(context.Context) error
}

// Connect reaches a fleet's server, and creates its streams if need be.
func Connect(ctx context.Context, options Options) (*Client, error) {
	link, err := dial(ctx, options, "spanseal submitter")
	if err != nil {
		return nil, err
	}
	c := &Client{link: link, id: rand.Text(), pending: map[string]*ticket{}}
	c.workers = c.do
	if _, err = link.conn.Subscribe(donePrefix+c.id+".*", c.deliver); err == nil {
		_, err = link.conn.Subscribe(beginPrefix+c.id+".*", c.permit)
	}
	if err != nil {
		link.conn.Close()
		return nil, err
	}
	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	watcher.Go(func() { c.watch(watching) })
	c.stop = func() { cancel(); watcher.Wait() }
	return c, nil
}

// Close ends the connection, once all that was sent through it has returned.
func (c *Client) Close() {
	c.stop()
	c.link.conn.Close()
}

// do has a worker do a job. If ctx ends, the job is taken off the queue, though
// a worker that has started it goes on.
func (c *Client) do(ctx context.Context, job remote.Job) ([]byte, error) {
	t := c.enter(job.Begin)
	reply, failed, err := c.await(ctx, t, job)
	begun := c.leave(t)
	tidy, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err != nil && t.header != nil {
		c.withdraw(tidy, t)
	}
	c.link.forget(tidy, t.header)
	if failed {
		var cause failure
		if err = json.Unmarshal(reply, &cause); err == nil {
			err = hint.Wrap(cause, "%s", cause.Hint)
		}
	}
	switch {
	case err == nil:
		return reply, nil
	case begun.Worker != "":
		// The cause is not wrapped, lest this pass for a plain interruption or absence.
		return nil, hint.Wrap(fmt.Errorf("the job may have had effects on worker %.100s, and was not repeated: %s", begun.Worker, err.Error()),
			"on that worker, `spanseal recover` and `spanseal runs` show what it did")
	}
	return nil, err
}

func (c *Client) enter(announce func(context.Context) error) *ticket {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	t := &ticket{key: c.id + "." + strconv.Itoa(c.count), replies: make(chan *nats.Msg, 1), announce: announce}
	c.pending[t.key] = t
	return t
}

func (c *Client) leave(t *ticket) attempt {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.pending, t.key)
	return t.begun
}

// await sees to it that the job or its reply is on the server, until the reply
// is here.
func (c *Client) await(ctx context.Context, t *ticket, job remote.Job) (body []byte, failed bool, err error) {
	var reply *nats.Msg
	for missed := (failures{}); ; {
		session := c.link.session()
		if reply == nil {
			reply, err = c.tend(ctx, t, job)
		}
		if reply != nil {
			if body, err = c.link.body(ctx, reply.Header, reply.Data); err == nil {
				c.link.forget(ctx, reply.Header)
				return body, reply.Header.Get(failedHeader) != "", nil
			}
		}
		if absence := c.absent(); absence != nil {
			return nil, false, absence
		}
		wait := lookAgain
		if err == nil {
			missed = failures{}
		} else if c.link.conn.IsConnected() && session.ended.Err() == nil && ctx.Err() == nil {
			wait = pause
			if c.link.giveUp(&missed, err) {
				return nil, false, fmt.Errorf("NATS at %s: %w", c.link.servers, err)
			}
		}
		select {
		case reply = <-t.replies:
		case <-time.After(min(wait, c.link.Patience)):
		case <-session.ended.Done():
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		}
	}
}

// tend returns the job's reply if that is stored. Otherwise it sees that the
// server has the job and its blobs.
func (c *Client) tend(ctx context.Context, t *ticket, job remote.Job) (reply *nats.Msg, err error) {
	queued := false
	if t.header != nil {
		if queued, reply, err = c.find(ctx, t); reply != nil || err != nil {
			return reply, err
		}
	}
	if err := c.absent(); err != nil {
		return nil, err
	}
	for _, digest := range job.Blobs {
		if err := c.link.share(ctx, string(digest), func(ctx context.Context) (io.ReadCloser, error) { return job.Open(ctx, digest) }); err != nil {
			return nil, err
		}
	}
	if queued {
		return nil, nil
	}
	if t.sends == maxSends {
		return nil, fmt.Errorf("the job was lost from the queue %d times", maxSends)
	}
	t.header = nats.Header{}
	first, err := c.link.store(ctx, &nats.Msg{Subject: jobPrefix + t.key, Header: t.header, Data: job.Order})
	if first {
		t.sends++
	}
	return nil, err
}

// find looks for a job and then for its reply. A reply is stored before its job
// leaves the queue, so in that order only a lost job has neither.
func (c *Client) find(ctx context.Context, t *ticket) (queued bool, reply *nats.Msg, err error) {
	err = c.link.within(ctx, requestTime, func(ctx context.Context, layout *layout) error {
		_, err := layout.jobs.GetLastMsgForSubject(ctx, jobPrefix+t.key)
		queued = err == nil
		if !queued && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		stored, err := layout.replies.GetLastMsgForSubject(ctx, replyPrefix+t.key)
		if err == nil {
			reply = &nats.Msg{Header: stored.Header, Data: stored.Data}
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		return nil
	})
	return queued, reply, err
}

// withdraw takes a job off the queue. If that fails, it is done in vain or
// expires; without its submitter it can have no effects.
func (c *Client) withdraw(ctx context.Context, t *ticket) {
	_ = c.link.within(ctx, requestTime, func(ctx context.Context, layout *layout) error {
		return layout.jobs.Purge(ctx, jetstream.WithPurgeSubject(jobPrefix+t.key))
	})
}

func (c *Client) deliver(msg *nats.Msg) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.pending[strings.TrimPrefix(msg.Subject, donePrefix)]; t != nil {
		select {
		case t.replies <- msg:
		default:
		}
	}
}

// attempt is one delivery of a job to a worker.
type attempt struct {
	Worker string `json:"worker"`
	Token  string `json:"token"`
}

// permit answers a worker that wants to have effects with the attempt that may:
// the first to ask, or none if the job is no longer awaited. Since the submitter
// decides, no loss or repetition on the server can make it two.
func (c *Client) permit(msg *nats.Msg) {
	var asking, permitted attempt
	c.mu.Lock()
	t := c.pending[strings.TrimPrefix(msg.Subject, beginPrefix)]
	if t != nil && json.Unmarshal(msg.Data, &asking) == nil {
		t.begun = cmp.Or(t.begun, asking)
		permitted = t.begun
	}
	c.mu.Unlock()
	// Announcements that wait side by side share a flush.
	go func() {
		if permitted.Token != "" && t.announce != nil && t.announce(context.Background()) != nil {
			permitted.Token = ""
		}
		_ = msg.Respond([]byte(permitted.Token)) // the worker asks again
	}()
}

// watch calls the roll until ctx ends.
func (c *Client) watch(ctx context.Context) {
	for rechecked := time.Now(); ; {
		_, err := c.link.ask(ctx, rollCall, nil)
		if err == nil {
			// This costs nothing until an exchange has found a stream gone.
			if unreached := c.link.reach(ctx); errors.Is(unreached, errOutage) {
				err = unreached
			}
		}
		if ctx.Err() != nil {
			return
		}
		c.note(err)
		if time.Since(rechecked) > recheckShared {
			c.link.session().shared.Clear()
			rechecked = time.Now()
		}
		if !sleep(ctx, min(time.Second, c.link.Patience/4)) {
			return
		}
	}
}

// note records why the roll call failed, if it did.
func (c *Client) note(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.absence = nil
		return
	}
	began, servers, patience := c.absence == nil, c.link.servers, c.link.Patience
	if began {
		c.since = time.Now()
	}
	switch {
	case !c.link.conn.IsConnected():
		c.absence = hint.Wrap(fmt.Errorf("%w: the NATS server at %s has been out of reach for %s", ErrNoWorker, servers, patience), "check that nats-server runs there")
	case errors.Is(err, errOutage):
		c.absence = hint.Wrap(fmt.Errorf("%w: the streams at %s have been unavailable for %s", ErrNoWorker, servers, patience), "check that most nodes of the cluster are up")
	default:
		c.absence = hint.Wrap(fmt.Errorf("%w: no worker has been connected to %s for %s", ErrNoWorker, servers, patience), "start one with `spanseal worker`")
		if began {
			c.link.notify("no worker is connected to %s; waiting up to %s for one", servers, patience)
		}
	}
}

// absent returns why no job can be done, once that has outlasted all patience.
func (c *Client) absent() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.since) < c.link.Patience {
		return nil
	}
	return c.absence
}
