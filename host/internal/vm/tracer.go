package vm

import (
	"context"
	_ "embed" // for the tracer's module
	"encoding/binary"
	"errors"
	"math"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/symbols"
)

//go:embed tracer.wasm
var tracerModule []byte

const (
	tracerHost = "spanseal:tracer/host"
	slotSize   = 16
	// The first exactFuel is counted exactly. After that a sample is due at a fraction
	// of the fuel spent since, so the longest call has some tens of thousands.
	exactFuel   = 1 << 14
	sampleShift = 11
)

// errImpatient ends a traced call that is too long to interpret.
var errImpatient = errors.New("the call is worth compiling")

// tracer is the host's side of tracer.wat. It follows one call on one instance.
type tracer struct {
	tables []*symbols.Table // by module
	// patience, if not zero, counts down the refills after which to give up.
	patience int

	instance *instance
	slots    []byte
	top      api.MutableGlobal
	due      api.MutableGlobal

	// reported is the stack at which the plugin last set an error.
	reported []*symbols.Location
	// profile is nil unless samples are being taken. Its fuel sums to counted.
	profile *callTree
	counted uint64
}

func compileTracer(ctx context.Context, runtime wazero.Runtime) (wazero.CompiledModule, error) {
	sample := func(ctx context.Context, stack []uint64) {
		c := callIn(ctx)
		c.instance.pool.tracer.sample(c, int64(stack[0]))
	}
	reported := func(ctx context.Context, _ []uint64) {
		t := callIn(ctx).instance.pool.tracer
		t.reported = t.stack()
	}
	host := runtime.NewHostModuleBuilder(tracerHost)
	host.NewFunctionBuilder().WithGoFunction(api.GoFunc(sample), []api.ValueType{api.ValueTypeI64}, nil).Export("sample")
	host.NewFunctionBuilder().WithGoFunction(api.GoFunc(reported), nil, nil).Export("reported")
	if _, err := host.Instantiate(ctx); err != nil {
		return nil, err
	}
	return runtime.CompileModule(ctx, tracerModule)
}

// attach instantiates the tracer's module, which closes with the pool's code. Its
// memory does not count against the plugin's limit.
func (t *tracer) attach(in *instance) (api.Module, error) {
	code := in.pool.code
	module, err := code.runtime.InstantiateModule(in.ctx, code.tracer, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, err
	}
	t.instance = in
	t.slots, _ = module.Memory().Read(0, module.Memory().Size())
	t.top = module.ExportedGlobal("top").(api.MutableGlobal)
	t.due = module.ExportedGlobal("due").(api.MutableGlobal)
	if t.patience > 0 {
		in.meter.Slice = interpretedSlice
	}
	return module, nil
}

// start forgets initialisation, before the call itself.
func (t *tracer) start(profile bool) {
	t.top.Set(0)
	t.reported = nil
	if profile {
		t.profile = &callTree{}
		t.due.Set(math.MaxInt64)
	}
}

// refilled follows each new slice of fuel, in which the counter starts afresh.
func (t *tracer) refilled(c *call) {
	if t.patience == 1 {
		c.Abort(errImpatient)
	}
	t.patience = max(t.patience-1, 0)
	if t.profile != nil {
		t.sample(c, int64(t.instance.meter.Counter.Get()))
	}
}

func (t *tracer) sample(c *call, counter int64) {
	t.countUpTo(min(t.instance.meter.SpentAt(counter), c.Fuel))
	// A costly import takes the counter no lower than just below zero.
	due := max(counter>>rewrite.FuelShift-int64((max(t.counted, exactFuel)-exactFuel)>>sampleShift), 0)
	t.due.Set(uint64(due) << rewrite.FuelShift)
}

// countUpTo puts the fuel since the last sample down to the present stack.
func (t *tracer) countUpTo(spent uint64) {
	if spent > t.counted {
		t.profile.add(t.stack(), spent-t.counted)
		t.counted = spent
	}
}

// stack returns where the call was at its last mark, innermost first.
func (t *tracer) stack() (stack []*symbols.Location) {
	main := len(t.tables) - 1
	if running := t.tables[main].Running(t.instance.memoryOf(main)); running != nil {
		return running
	}
	var pointer uint32
	for at := int(uint32(t.top.Get())); at > 0 && len(stack) < symbols.MaxStack; {
		place := rewrite.Place(binary.LittleEndian.Uint64(t.slots[at:]))
		if place == 0 {
			break
		}
		location := t.tables[place.Module()].Locate(place.Offset())
		if location.Resumes() && len(stack) > 0 {
			return t.tables[place.Module()].Unwind(stack, t.instance.memoryOf(place.Module()), pointer)
		}
		stack = append(stack, location)
		pointer = binary.LittleEndian.Uint32(t.slots[at+8:])
		at -= place.Weight() * slotSize
	}
	return stack
}

// uncaught returns the stack of the error with which a script failed, if any.
func (t *tracer) uncaught() []Frame {
	main := len(t.tables) - 1
	return t.tables[main].Uncaught(t.instance.memoryOf(main))
}
