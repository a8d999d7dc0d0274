package vm

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/kernel"
	"github.com/spanseal/spanseal/host/internal/vm/memory"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasi"
)

const (
	// kernelMemory is what the kernel starts with.
	kernelMemory = memory.PageSize
	// initialisationFuel is the budget of all initialisers together.
	initialisationFuel = 5_000_000_000
	// interpretedSlice is a smaller slice of fuel for the slower engine, so that
	// it notices cancellation as soon.
	interpretedSlice = 1 << 13
)

// instance is a plugin's modules and their kernel. It runs one call at a time.
type instance struct {
	pool *Pool
	// ctx is what wazero hands to host functions, which find the call in it. The
	// caller's own context is kept from wazero, since its values could configure it.
	ctx context.Context

	// modules has the kernel and then the plugin's own, in the order of the code.
	modules  []api.Module
	memories []instanceMemory
	globals  []api.MutableGlobal
	entries  map[string]api.Function

	kernel *kernel.Kernel
	meter  rewrite.Meter
	system wasi.System
	// share is the memory that the running call has reserved beyond its allowance.
	share int64
	call  call
}

type instanceMemory struct {
	*memory.Linear
	module api.Module
}

type callKey struct{}

func callIn(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// newInstance instantiates the pool's modules, and runs none of their code.
func newInstance(pool *Pool) (_ *instance, err error) {
	if !pool.hold() {
		return nil, ErrClosed
	}
	in := &instance{pool: pool, entries: map[string]api.Function{}}
	in.ctx = context.WithValue(context.Background(), callKey{}, &in.call)
	defer func() {
		if err != nil {
			in.close()
		}
	}()

	named := map[string]api.Module{}
	ctx := experimental.WithImportResolver(in.ctx, func(name string) api.Module { return named[name] })
	core, err := in.add(ctx, pool.code.kernel, traits{hasMemory: true, memory: kernelMemory}, kernelOwner{&in.call})
	if err != nil {
		return nil, err
	}
	named[abi.ExtismModule], named[rewrite.MeterModule] = core, core
	in.kernel = kernel.New(core)
	in.meter.Counter = core.ExportedGlobal(rewrite.CounterImport).(api.MutableGlobal)
	if pool.engine.options.Interpreter {
		in.meter.Slice = interpretedSlice
	}
	if pool.tracer != nil {
		if named[rewrite.TracerModule], err = pool.tracer.attach(in); err != nil {
			return nil, err
		}
	}

	for i, g := range pool.code.modules {
		module, err := in.add(ctx, pool.code.compiled[i], g.traits, &in.call)
		if err != nil {
			return nil, g.blame(err)
		}
		named[g.name] = module
		for _, name := range g.rewritten.Globals {
			in.globals = append(in.globals, module.ExportedGlobal(name).(api.MutableGlobal))
		}
	}
	return in, nil
}

func (in *instance) add(ctx context.Context, compiled wazero.CompiledModule, shape traits, owner memory.Owner) (api.Module, error) {
	var linear *memory.Linear
	if shape.hasMemory {
		keep := in.pool.engine.capacity.allowance / 2 / uint64(1+len(in.pool.code.modules))
		var err error
		if linear, err = memory.New(shape.memory, in.pool.plugin.Limits.Memory, keep, owner); err != nil {
			return nil, err
		}
		ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(
			func(_, _ uint64) experimental.LinearMemory { return linear }))
	}
	module, err := in.pool.code.runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		if linear != nil {
			linear.Free()
		}
		return nil, hint.Wrap(fmt.Errorf("instantiate the module: %w", err),
			"check that its links export what it imports, and that its data fits its memory")
	}
	in.modules = append(in.modules, module)
	if linear != nil {
		in.memories = append(in.memories, instanceMemory{linear, module})
	}
	return module, nil
}

// close frees the instance's memories. wazero fails here only in closing files,
// and has none of ours.
func (in *instance) close() {
	for _, module := range in.modules {
		_ = module.Close(in.ctx)
	}
	in.pool.release()
}

// initialise runs each module's start function and initialisers, with a fixed
// seed and clock and no effects. Without main it skips the main module's initialisers.
func (in *instance) initialise(ctx context.Context, main bool) (hostState, abi.Result, error) {
	state := hostState{system: wasi.Boot(in.pool.plugin.Mounts), memory: in.pool.initialMemory()}
	c := in.begin(ctx, &state, Call{Fuel: initialisationFuel})
	c.initialising = true
	in.writeData()
	err := c.reserve()
	if err == nil {
		err = c.startCommand()
	}
	for i, g := range in.pool.code.modules {
		var steps []string
		if g.rewritten.HasStart {
			steps = append(steps, rewrite.StartExport)
		}
		if main || g.name != "" {
			steps = append(steps, g.initialisers...)
		}
		for _, step := range steps {
			if err == nil {
				// hs_init takes argc and argv, both null.
				err = in.enter(in.modules[1+i].ExportedFunction(step), make([]uint64, 2))
			}
		}
	}
	if c.exited {
		c.fault = c.exitFault()
	}
	fault, err := c.verdict(err)
	return hostState{in.system.Save(), c.vars, c.exceptions.Kept, c.memory}, abi.Result{Fault: fault, Logs: c.logs.finish()}, err
}

// writeData completes a new instance that is not to start from a snapshot.
func (in *instance) writeData() {
	for i, g := range in.pool.code.modules {
		g.data.Fill(in.memoryOf(i))
	}
}

// memoryOf returns the memory of one of the plugin's modules, or nil.
func (in *instance) memoryOf(module int) []byte {
	for _, m := range in.memories {
		if m.module == in.modules[1+module] {
			return m.Bytes()
		}
	}
	return nil
}

// begin readies the host's side for a call.
func (in *instance) begin(ctx context.Context, state *hostState, request Call) *call {
	limits := &in.pool.plugin.Limits
	c := &in.call
	*c = call{
		Call: request, ctx: ctx, instance: in, limits: limits,
		vars: state.vars, memory: state.memory, peak: state.memory, logs: logBook{room: limits.Logs},
		exceptions: rewrite.Exceptions{Kept: state.exceptions},
	}
	var stdin []byte
	if request.Function == CommandFunction {
		stdin = request.Input
	}
	in.system.Start(diskOwner{c}, state.system, request.Seed, stdin)
	in.meter.Start(request.Fuel)
	// The rewritten code always allows MaxDepth, so a lower limit is kept by
	// starting with the difference already on the stack.
	in.meter.Counter.Set(in.meter.Counter.Get() + rewrite.MaxDepth - limits.Depth)
	return c
}

// run makes one call from the instance's present state.
func (in *instance) run(ctx context.Context, state *hostState, request Call) (abi.Result, error) {
	entry := in.entries[request.Function]
	if entry == nil {
		entry = in.modules[len(in.modules)-1].ExportedFunction(request.Function)
		in.entries[request.Function] = entry
	}
	c := in.begin(ctx, state, request)
	err := c.reserve()
	if err == nil {
		err = c.startCommand()
	}
	if err == nil {
		err = in.kernel.SetInput(in.ctx, request.Input)
	}
	if err == nil {
		err = in.enter(entry, c.stack[:])
		if err == nil {
			c.status, c.returned = uint32(c.stack[0]), true
		}
	}
	return c.result(err)
}
