package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Limits say how much a server takes on before it refuses.
type Limits struct {
	// Body is the most bytes in a request's body.
	Body int64
	// Rate is the requests a second, and also the largest burst.
	Rate int
	// Active requests are worked on at once. Queue more wait their turn, each
	// for as long as Wait.
	Active, Queue int
	Wait          time.Duration
	// Transfer is the time to send a body, or to take each part of a reply.
	Transfer time.Duration
	// Stop is the time that runs get to finish when the server stops.
	Stop time.Duration
}

// DefaultLimits are far above what busy, well-behaved clients reach.
func DefaultLimits() Limits {
	return Limits{
		Body: 16 << 20, Rate: 10_000,
		// A run spends much of its time waiting for the disk or a model.
		Active: 32 * runtime.GOMAXPROCS(0), Queue: 1024, Wait: time.Minute,
		Transfer: 30 * time.Second, Stop: 25 * time.Second,
	}
}

func (l Limits) orDefaults() Limits {
	usual := DefaultLimits()
	return Limits{
		Body: cmp.Or(l.Body, usual.Body), Rate: cmp.Or(l.Rate, usual.Rate),
		Active: cmp.Or(l.Active, usual.Active), Queue: cmp.Or(l.Queue, usual.Queue), Wait: cmp.Or(l.Wait, usual.Wait),
		Transfer: cmp.Or(l.Transfer, usual.Transfer), Stop: cmp.Or(l.Stop, usual.Stop),
	}
}

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// lastReplies is how long a stopping server waits once it has interrupted its runs.
	lastReplies = 3 * time.Second
)

// gate decides which requests are worked on, and when. A body is read only
// past the gate, so a request that waits holds next to no memory.
type gate struct {
	limits Limits
	rate   *rate.Limiter
	places chan struct{}
	queued atomic.Int64
}

func newGate(l Limits) (*gate, error) {
	if l.Body < 0 || min(l.Rate, l.Active, l.Queue) < 0 || min(l.Wait, l.Transfer, l.Stop) < 0 {
		return nil, errors.New("a limit of the server is negative")
	}
	return &gate{limits: l, rate: rate.NewLimiter(rate.Limit(l.Rate), l.Rate), places: make(chan struct{}, l.Active)}, nil
}

func (g *gate) pace() error {
	if g.rate.Allow() {
		return nil
	}
	return refuse(http.StatusTooManyRequests, "rate_limited", "the server takes %d requests a second", g.limits.Rate)
}

// enter waits for a place, in order of arrival. The caller leaves it.
func (g *gate) enter(life context.Context) error {
	if life.Err() != nil {
		return errStopping
	}
	select {
	case g.places <- struct{}{}:
		return nil
	default:
	}
	defer g.queued.Add(-1)
	if g.queued.Add(1) > int64(g.limits.Queue) {
		return refuse(http.StatusServiceUnavailable, "busy", "%d requests are waiting already", g.limits.Queue)
	}
	select {
	case g.places <- struct{}{}:
		return nil
	case <-time.After(g.limits.Wait):
		return refuse(http.StatusServiceUnavailable, "busy", "the request's turn did not come within %s", g.limits.Wait)
	case <-life.Done():
		return errStopping
	}
}

func (g *gate) leave() { <-g.places }

// drain waits until every request has left, and lets none in again.
func (g *gate) drain() {
	for range cap(g.places) {
		g.places <- struct{}{}
	}
}

func (g *gate) active() int  { return len(g.places) }
func (g *gate) waiting() int { return int(g.queued.Load()) }
