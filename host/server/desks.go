package server

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/mcp"
)

const (
	// deskIdle outlasts the time for which an MCP server keeps an idle session.
	deskIdle = time.Hour
	// sweepEvery is how soon the open sessions of a removed user end. Their
	// requests are refused at once.
	sweepEvery = 500 * time.Millisecond
)

// desks gives each caller an MCP server of their own. So nobody can name, count
// or crowd out the sessions of another, whatever the protocol makes of sessions.
type desks struct {
	users *access.Users

	mu     sync.Mutex
	open   map[deskKey]*desk
	closed bool
	// ending counts the desks whose conversations are being sealed.
	ending sync.WaitGroup
}

type deskKey struct{ caller, preset, corpus string }

type desk struct {
	agents *mcp.Server
	// who opened it.
	who access.Identity
	// requests are under way, and the last ended at used.
	requests int
	used     time.Time
}

// use runs work with a caller's MCP server, which create makes if there is none.
func (d *desks) use(key deskKey, who access.Identity, create func() (*mcp.Server, error), work func(*mcp.Server)) error {
	found := d.take(key, nil)
	if found == nil {
		agents, err := create()
		if err != nil {
			return err
		}
		// Another request may have been quicker.
		if found = d.take(key, &desk{agents: agents, who: who}); found == nil || found.agents != agents {
			_ = agents.Close() // it never had a session
		}
	}
	if found == nil {
		return errStopping
	}
	defer d.leave(found)
	work(found.agents)
	return nil
}

// take returns the desk under key, which is fresh if there was none.
func (d *desks) take(key deskKey, fresh *desk) *desk {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil
	}
	// A name that is given a new token does not inherit the old one's sessions.
	if known := d.open[key]; known != nil && d.users.Revoked(known.who) {
		d.end(key)
	}
	if d.open[key] == nil && fresh != nil {
		d.open[key] = fresh
	}
	found := d.open[key]
	if found != nil {
		found.requests++
	}
	return found
}

func (d *desks) leave(used *desk) {
	d.mu.Lock()
	defer d.mu.Unlock()
	used.requests--
	used.used = time.Now()
}

// end seals a desk's open conversations as interrupted. The caller holds d.mu.
func (d *desks) end(key deskKey) {
	agents := d.open[key].agents
	delete(d.open, key)
	d.ending.Go(func() { _ = agents.Close() }) // a run that cannot be sealed is logged as it fails
}

// sweep ends the desks that are idle or whose callers have lost a right, until ctx ends.
func (d *desks) sweep(ctx context.Context) {
	for ticks := time.Tick(sweepEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		d.mu.Lock()
		for key, open := range d.open {
			if (open.requests == 0 && time.Since(open.used) > deskIdle) || d.users.Revoked(open.who) {
				d.end(key)
			}
		}
		d.mu.Unlock()
	}
}

// close ends every desk, and opens no more.
func (d *desks) close() error {
	d.mu.Lock()
	open := slices.Collect(maps.Values(d.open))
	d.open, d.closed = nil, true
	d.mu.Unlock()
	failures := make([]error, len(open))
	for i, desk := range open {
		d.ending.Go(func() { failures[i] = desk.agents.Close() })
	}
	d.ending.Wait()
	return errors.Join(failures...)
}
