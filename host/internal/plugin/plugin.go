package plugin

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Plugin is a recorded plugin that can be called. It is compiled when it is
// first needed, and again if its loader has had to make room since. It is safe
// for concurrent use, needs no closing, and works while its loader is open.
type Plugin struct {
	Record   record.Plugin
	Contract *contract.Contract
	// Profile is the lowest sandbox profile that its modules need.
	Profile int

	loader *Loader
	// key is Record as JSON, which names the plugin in the loader's caches.
	key      string
	identity record.Digest
	module   sandbox.Packed
	config   sandbox.Config
	files    mappedFiles
	// bytesRead is the size of the blobs that it holds in memory.
	bytesRead uint64
	// recent spares a call the loader's cache, whose lock all cores would share.
	recent atomic.Pointer[lookup]
}

// compiled is a plugin in the sandbox.
type compiled struct {
	*sandbox.Plugin
	// files stay mapped for as long as the sandbox may read them.
	files mappedFiles
	// evicted says that the loader has closed it to make room.
	evicted atomic.Bool
}

func (c *compiled) evict() {
	c.evicted.Store(true)
	_ = c.Close() // it only frees memory, and no caller could do more
}

// lookup is what the loader's cache gave when the loader had compiled so many
// plugins. Asking again after each new one keeps a busy plugin from looking idle.
type lookup struct {
	*compiled
	compilations uint64
	err          error
}

// Warm starts to compile the plugin in the background, so that this overlaps
// with other work. Any error is left for the first call to report.
func (p *Plugin) Warm() {
	if p.current() == nil {
		go p.compile()
		go p.Contract.Warm()
	}
}

// Call runs one function. An error means that there is no result; whatever the
// plugin does wrong is a fault in the result. Without call.Effects, every effect
// is denied, since it would be missing from the run's record.
func (p *Plugin) Call(ctx context.Context, call sandbox.Call) (abi.Result, error) {
	if call.Effects == nil {
		call.Effects = effects.Denied{}
	}
	// A tool's result is quoted as a fact, so a date that it took for today's must show.
	if function, found := p.Contract.Function(call.Function); found {
		call.ProbeClock = function.Kind == abi.KindTool
	}
	if err := p.files.check(); err != nil {
		return abi.Result{}, fmt.Errorf("plugin %s: %w", p.Record.Name, err)
	}
	result, err := p.call(ctx, call)
	if changed := p.files.check(); changed != nil {
		result, err = abi.Result{}, changed
	}
	if err != nil && result.Fault == nil {
		return abi.Result{}, fmt.Errorf("plugin %s: %w", p.Record.Name, err)
	}
	return result, nil
}

func (p *Plugin) call(ctx context.Context, call sandbox.Call) (abi.Result, error) {
	found := p.current()
	if found == nil {
		// A call that the sandbox will refuse is not worth compiling for.
		function, err := p.Contract.Find(call.Function)
		if err != nil {
			return abi.Result{}, err
		}
		if fault := contract.Fault(abi.InvalidInput, function.CheckInput(call.Input)); fault != nil {
			return abi.Result{Fault: fault}, nil
		}
	}
	for {
		if found == nil {
			found = p.await(ctx)
			if found.err != nil {
				return abi.Result{}, found.err
			}
		}
		result, err := found.Do(ctx, call)
		if !errors.Is(err, sandbox.ErrClosed) || !found.evicted.Load() {
			return result, err
		}
		found = nil // it was evicted before the call began
	}
}

func (p *Plugin) current() *lookup {
	found := p.recent.Load()
	if found == nil || found.compilations != p.loader.compilations.Load() {
		return nil
	}
	return found
}

// await waits for the compiled plugin. If ctx ends first the compiling goes on,
// since other callers may want it.
func (p *Plugin) await(ctx context.Context) *lookup {
	done := make(chan *lookup, 1)
	go func() { done <- p.compile() }()
	select {
	case found := <-done:
		return found
	case <-ctx.Done():
		return &lookup{err: context.Cause(ctx)}
	}
}

func (p *Plugin) compile() *lookup {
	l := p.loader
	if l.lifetime.Err() != nil {
		return &lookup{err: context.Cause(l.lifetime)}
	}
	found := &lookup{}
	found.compiled, found.err = l.compiled.Get(l.lifetime, p.key, func() (*compiled, error) {
		l.compilations.Add(1)
		loaded, err := l.engine.LoadPacked(l.lifetime, p.module, p.config)
		return &compiled{Plugin: loaded, files: p.files}, err
	})
	if found.err == nil {
		found.compilations = l.compilations.Load()
		p.recent.Store(found)
	}
	return found
}
