package plugin

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/record"
)

// program is what the engine runs, with a key that equal programs share.
type program struct {
	sandbox.Program
	key record.Digest
	// warm is the entry that last served it, whose pool may have closed since.
	warm atomic.Pointer[poolEntry]
}

func newProgram(participant record.Plugin, code sandbox.Program) (*program, error) {
	text, err := record.Marshal(record.Plugin{
		Module: participant.Module, Links: participant.Links, Config: participant.Config, Limits: code.Limits,
		Grants: abi.Grants{Folders: participant.Grants.Folders, Clock: code.Clock, Wait: code.Wait},
	})
	return &program{Program: code, key: record.Sum(text)}, err
}

// pools compiles each program once, and closes those longest idle when there
// are too many. A program whose pool was closed is compiled again if called.
type pools struct {
	engine *sandbox.Engine
	// lifetime bounds compilation, which no one caller may cancel for the rest.
	lifetime context.Context
	cancel   context.CancelFunc

	mu      sync.Mutex
	entries map[record.Digest]*poolEntry // nil once closed
	// clock advances at each acquire.
	clock atomic.Uint64
}

type poolEntry struct {
	key   record.Digest
	ready chan struct{} // closed once pool or err is set
	pool  *sandbox.Pool
	err   error

	// users counts the calls that acquired it, the compilation, and being listed in entries.
	users    int
	lastUsed atomic.Uint64
}

var errClosed = errors.New("the host is closed")

func newPools(engine *sandbox.Engine) *pools {
	lifetime, cancel := context.WithCancel(context.Background())
	return &pools{engine: engine, lifetime: lifetime, cancel: cancel, entries: map[record.Digest]*poolEntry{}}
}

func (p *pools) call(ctx context.Context, code *program, call sandbox.Call) (abi.Result, error) {
	// A warm call writes nothing that cores share. It needs no hold on the pool,
	// which either refuses a call at once or lets it finish.
	if entry := code.warm.Load(); entry != nil {
		if now := p.clock.Load(); entry.lastUsed.Load() != now {
			entry.lastUsed.Store(now)
		}
		if result, err := entry.pool.Call(ctx, call); !errors.Is(err, sandbox.ErrClosed) {
			return result, err
		}
	}
	entry, err := p.acquire(code)
	if err != nil {
		return abi.Result{}, err
	}
	defer p.release(entry)
	select {
	case <-entry.ready:
	case <-ctx.Done():
		return abi.Result{}, context.Cause(ctx)
	}
	if entry.err != nil {
		return abi.Result{}, entry.err
	}
	code.warm.Store(entry)
	return entry.pool.Call(ctx, call)
}

// acquire returns a program's entry, which may not be ready, for release.
func (p *pools) acquire(code *program) (*poolEntry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries == nil {
		return nil, errClosed
	}
	entry := p.entries[code.key]
	if entry == nil {
		entry = &poolEntry{key: code.key, ready: make(chan struct{}), users: 2}
		p.entries[code.key] = entry
		go p.compile(entry, code)
	}
	entry.users++
	entry.lastUsed.Store(p.clock.Add(1))
	return entry, nil
}

func (p *pools) compile(entry *poolEntry, code *program) {
	defer p.release(entry)
	defer close(entry.ready)
	for p.unlist(p.surplus) {
	}
	if entry.pool, entry.err = p.engine.Load(p.lifetime, code.Program); entry.err != nil {
		// The cause may pass, so the next call tries again.
		p.unlist(func() *poolEntry { return p.entries[entry.key] })
	}
}

// surplus returns the entry longest idle, if there are too many.
func (p *pools) surplus() (oldest *poolEntry) {
	if len(p.entries) <= maxLoaded {
		return nil
	}
	for _, entry := range p.entries {
		if entry.users == 1 && (oldest == nil || entry.lastUsed.Load() < oldest.lastUsed.Load()) {
			oldest = entry
		}
	}
	return oldest
}

// unlist drops the entry that choose picks under the lock, if it picks one.
func (p *pools) unlist(choose func() *poolEntry) bool {
	p.mu.Lock()
	entry := choose()
	if entry != nil {
		delete(p.entries, entry.key)
	}
	p.mu.Unlock()
	if entry != nil {
		p.release(entry)
	}
	return entry != nil
}

func (p *pools) release(entry *poolEntry) {
	p.mu.Lock()
	entry.users--
	last := entry.users == 0
	p.mu.Unlock()
	if last && entry.pool != nil {
		_ = entry.pool.Close() // it only frees memory, and no caller could do more
	}
}

func (p *pools) close() {
	p.cancel()
	p.mu.Lock()
	entries := p.entries
	p.entries = nil
	p.mu.Unlock()
	for _, entry := range entries {
		p.release(entry)
	}
}
