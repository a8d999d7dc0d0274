package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// Limits say how much a server takes on before it refuses.
type Limits struct {
	// Body is the most bytes in a request's body.
	Body int64
	// Rate is each caller's requests a second, and also the largest burst.
	Rate int
	// Active requests are worked on at once. Queue more wait their turn, each
	// for as long as Wait. Callers take turns, and one who fills the queue leaves
	// room for a few requests of each of the others.
	Active, Queue int
	Wait          time.Duration
	// ActiveBytes bounds the bodies of the active requests together, since a run
	// takes many times its body in memory. Bodies of up to 64 KiB do not count.
	ActiveBytes int64
	// Transfer is the time to send a body, or to take each part of a reply.
	Transfer time.Duration
	// Stop is the time that runs get to finish when the server stops.
	Stop time.Duration
}

// DefaultLimits are far above what busy, well-behaved clients reach.
func DefaultLimits() Limits {
	return Limits{
		Body: 16 << 20, ActiveBytes: 32 << 20, Rate: 10_000,
		// A run spends much of its time waiting for the disk or a model.
		Active: 32 * runtime.GOMAXPROCS(0), Queue: 1024, Wait: time.Minute,
		Transfer: 30 * time.Second, Stop: 25 * time.Second,
	}
}

func (l Limits) orDefaults() Limits {
	usual := DefaultLimits()
	return Limits{
		Body: cmp.Or(l.Body, usual.Body), ActiveBytes: cmp.Or(l.ActiveBytes, usual.ActiveBytes), Rate: cmp.Or(l.Rate, usual.Rate),
		Active: cmp.Or(l.Active, usual.Active), Queue: cmp.Or(l.Queue, usual.Queue), Wait: cmp.Or(l.Wait, usual.Wait),
		Transfer: cmp.Or(l.Transfer, usual.Transfer), Stop: cmp.Or(l.Stop, usual.Stop),
	}
}

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// queueShares is how many callers can still wait when another has filled the queue.
	queueShares = 16
	// lastReplies is how long a stopping server waits once it has interrupted its runs.
	lastReplies = 3 * time.Second
)

// gate decides which requests are worked on, and when. A large body is parsed
// only past the gate, so a request that waits holds next to no memory.
type gate struct {
	limits Limits
	shares *shares
	// places and bytes are each handed out to one caller after another. A small
	// request takes no bytes, and so does not wait behind the large ones.
	places, bytes   *semaphore.Weighted
	entered, queued atomic.Int64
}

func newGate(l Limits) (*gate, error) {
	if min(l.Body, l.ActiveBytes) < 0 || min(l.Rate, l.Active, l.Queue) < 0 || min(l.Wait, l.Transfer, l.Stop) < 0 {
		return nil, errors.New("a limit of the server is negative")
	}
	return &gate{
		limits: l, shares: newShares(l.Rate),
		places: semaphore.NewWeighted(int64(l.Active)), bytes: semaphore.NewWeighted(l.ActiveBytes),
	}, nil
}

func (g *gate) pace(caller *share) error {
	if caller.rate.Allow() {
		return nil
	}
	return refuse(http.StatusTooManyRequests, "rate_limited", "the server takes %d requests a second from each caller", g.limits.Rate)
}

// enter waits for a place, and for room for a body of that size. The caller leaves
// with the same size.
func (g *gate) enter(life context.Context, caller *share, size int64) error {
	if life.Err() != nil {
		return errStopping
	}
	deadline := time.Now().Add(g.limits.Wait)
	if err := g.take(life, deadline, caller, caller.forBytes, g.bytes, g.room(size)); err != nil {
		return err
	}
	if err := g.take(life, deadline, caller, caller.forPlace, g.places, 1); err != nil {
		g.bytes.Release(g.room(size))
		return err
	}
	g.entered.Add(1)
	return nil
}

// room lets a body that is larger than all the room have all of it.
func (g *gate) room(size int64) int64 { return min(size, g.limits.ActiveBytes) }

// take waits in a caller's own line, and then in the server's.
func (g *gate) take(life context.Context, deadline time.Time, caller *share, line, from *semaphore.Weighted, n int64) error {
	if n == 0 || from.TryAcquire(n) {
		return nil
	}
	defer g.queued.Add(-1)
	defer caller.queued.Add(-1)
	if queue := int64(g.limits.Queue); overdrawn(g.queued.Add(1), queue, caller.queued.Add(1), max(queue/queueShares, 1)) {
		return refuse(http.StatusServiceUnavailable, "busy", "%d requests are waiting already", g.limits.Queue)
	}
	patience, cancel := context.WithDeadline(life, deadline)
	defer cancel()
	err := line.Acquire(patience, 1)
	if err == nil {
		err = from.Acquire(patience, n)
		line.Release(1)
	}
	switch {
	case err == nil:
		return nil
	case life.Err() != nil:
		return errStopping
	default:
		return refuse(http.StatusServiceUnavailable, "busy", "the request's turn did not come within %s", g.limits.Wait)
	}
}

func (g *gate) leave(size int64) {
	g.entered.Add(-1)
	g.places.Release(1)
	g.bytes.Release(g.room(size))
}

// drain waits until every request has left, and lets none in again.
func (g *gate) drain() {
	_ = g.places.Acquire(context.Background(), int64(g.limits.Active)) // only a context's end fails it
}

func (g *gate) active() int  { return int(g.entered.Load()) }
func (g *gate) waiting() int { return int(g.queued.Load()) }
