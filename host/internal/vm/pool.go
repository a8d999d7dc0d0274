package vm

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spanseal/spanseal/abi"
)

// Pool runs the calls of one plugin, each on an instance that it keeps ready.
// It is safe for concurrent use.
type Pool struct {
	engine *Engine
	plugin Plugin // without its modules
	files  []file
	code   *code
	shared *sharedCode
	// tracer is set in a pool that exists for one traced call.
	tracer *tracer

	// fault is set if initialisation failed, and snapshot if it succeeded. Both
	// are nil if the modules cannot be reset, in which case each call
	// initialises an instance of its own.
	fault    *abi.Result
	snapshot *snapshot

	// recent has the slot that each core last used for this pool.
	recent sync.Pool
	// users counts the instances, and one more until Close.
	users  atomic.Int64
	closed atomic.Bool
}

func newPool(engine *Engine, plugin Plugin, shared *sharedCode, code *code) *Pool {
	plugin.Module, plugin.Links = Code{}, nil
	plugin.Config, plugin.Mounts = maps.Clone(plugin.Config), slices.Clone(plugin.Mounts)
	if command := plugin.Command; command != nil {
		plugin.Command = &abi.Command{Name: command.Name, Args: slices.Clone(command.Args), Env: maps.Clone(command.Env)}
	}
	pool := &Pool{engine: engine, plugin: plugin, files: sortFiles(plugin.Files), code: code, shared: shared}
	pool.users.Store(1)
	return pool
}

// prepare initialises a first instance, and takes the snapshot.
func (p *Pool) prepare(ctx context.Context) error {
	if p.initialMemory() > p.plugin.Limits.Memory {
		p.fault = &abi.Result{Fault: &abi.Fault{Code: abi.OutOfMemory}}
		return nil
	}
	s, err := p.engine.capacity.enter(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { p.leave(s, err == nil && p.snapshot != nil) }()
	if err = s.fill(p); err != nil {
		return err
	}
	in := s.instance
	state, result, err := in.initialise(ctx, true)
	switch {
	case err != nil:
	case result.Fault != nil:
		p.fault = &abi.Result{Fault: result.Fault, Logs: result.Logs}
	case p.resettable():
		p.snapshot = in.capture(state)
		err = in.adopt(p.snapshot)
	}
	return err
}

// initialMemory is what an instance takes before any of its code has run.
// wazero asks nobody before it grows a table, so that is counted in advance.
func (p *Pool) initialMemory() uint64 {
	total := uint64(kernelMemory)
	for _, g := range p.code.modules {
		total += g.memory + g.tables + elementSize*g.rewritten.TableGrowth
	}
	return total
}

func (p *Pool) resettable() bool {
	return !slices.ContainsFunc(p.code.modules, func(g compiledModule) bool { return !g.rewritten.Resettable || g.holdsReferences })
}

// Size is about how many bytes the code and the snapshot take.
func (p *Pool) Size() uint64 {
	if p.snapshot == nil {
		return p.code.size
	}
	return p.code.size + p.snapshot.memory
}

// Exports lists what can be called.
func (p *Pool) Exports() Exports { return p.code.main().exports().With(p.plugin.Command) }

// Call runs one call from the state after initialisation. An error means that
// there is no result; whatever the plugin does wrong is a Fault in the result.
func (p *Pool) Call(ctx context.Context, request Call) (abi.Result, error) {
	if p.closed.Load() {
		return abi.Result{}, ErrClosed
	}
	request, fault, err := p.route(request)
	if fault != nil || err != nil {
		return abi.Result{Fault: fault}, err
	}
	result, err := p.dispatch(ctx, request)
	if result.NeedsClock { // so far that means only that it was read
		if result.NeedsClock, err = p.needsClock(ctx, request, result); err != nil {
			return abi.Result{}, err
		}
	}
	return result, err
}

func (p *Pool) dispatch(ctx context.Context, request Call) (abi.Result, error) {
	switch main := p.code.main(); {
	case p.fault != nil:
		return p.failedToInitialise(request), nil
	case request.Function == CommandFunction && len(main.initialisers) > 0:
		return p.callFresh(ctx, request, false) // a command initialises itself
	case p.snapshot == nil:
		return p.callFresh(ctx, request, true)
	}
	return p.callReset(ctx, request)
}

func (p *Pool) budget(request Call) uint64 {
	size := uint64(len(request.Input))
	for _, blob := range request.Blobs {
		size += uint64(blob.Size())
	}
	return p.plugin.Limits.Budget(size)
}

func (p *Pool) failedToInitialise(request Call) abi.Result {
	fault := *p.fault.Fault
	result := abi.Result{Fault: &fault, Logs: slices.Clone(p.fault.Logs)}
	if fault.Code == abi.OutOfFuel {
		result.Fuel = request.Fuel
	}
	return result
}

// callReset runs a call on an instance in the snapshot's state, and then
// returns the instance to that state.
func (p *Pool) callReset(ctx context.Context, request Call) (abi.Result, error) {
	s, err := p.engine.capacity.enter(ctx, p)
	if err != nil {
		return abi.Result{}, err
	}
	reusable := false
	defer func() { p.leave(s, reusable) }()
	if s.instance == nil {
		if err := s.fill(p); err != nil {
			return abi.Result{}, err
		}
		if err := s.instance.adopt(p.snapshot); err != nil {
			return abi.Result{}, err
		}
	}
	result, err := s.instance.run(ctx, &p.snapshot.hostState, request)
	reusable = err == nil && s.instance.restore(p.snapshot) == nil
	return result, err
}

// callFresh runs a call on an instance made for it alone.
func (p *Pool) callFresh(ctx context.Context, request Call, initialiseMain bool) (abi.Result, error) {
	s, err := p.engine.capacity.enter(ctx, nil)
	if err != nil {
		return abi.Result{}, err
	}
	defer p.leave(s, false)
	if err := s.fill(p); err != nil {
		return abi.Result{}, err
	}
	in := s.instance
	// This cannot fault: prepare ran the same initialisers, and they are deterministic.
	state, _, err := in.initialise(ctx, initialiseMain)
	if err != nil {
		return abi.Result{}, err
	}
	in.kernel.Restore(in.kernel.Save())
	return in.run(ctx, &state, request)
}

// leave gives back a slot. Its instance is kept for the next call if it is
// reusable and small: an idle instance may hold its snapshot in one half of its
// allowance, and pages that calls grew in the other.
func (p *Pool) leave(s *slot, reusable bool) {
	capacity := p.engine.capacity
	if in := s.instance; in != nil {
		share := in.share
		in.share, in.call = 0, call{}
		in.system.Stop()
		if !reusable || p.snapshot.memory > capacity.allowance/2 {
			s.empty()
		}
		capacity.shrink(share)
	}
	capacity.leave(s)
}

// Close releases the pool's instances and code, once the running calls end.
func (p *Pool) Close() {
	if p.closed.Swap(true) {
		return
	}
	p.engine.mu.Lock()
	delete(p.engine.pools, p)
	p.engine.mu.Unlock()
	p.engine.capacity.drain(p)
	p.release()
}

// hold keeps the code and the snapshot until release, unless the pool is closed.
func (p *Pool) hold() bool {
	for !p.closed.Load() {
		if users := p.users.Load(); users > 0 && p.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
	return false
}

func (p *Pool) release() {
	if p.users.Add(-1) > 0 {
		return
	}
	if p.snapshot != nil {
		p.snapshot.close()
	}
	p.engine.unshare(p.shared)
}
