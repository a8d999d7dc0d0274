package vm

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/symbols"
)

// Frame is a function on a stack, and the line that it had reached.
type Frame = symbols.Frame

// Trace is what a call did on its way to its result.
type Trace struct {
	// Stack is where a failed call was, innermost first.
	Stack []Frame `json:"stack,omitempty"`
	// PeakMemory is the most bytes that counted against the limit.
	PeakMemory uint64 `json:"peak_memory"`
	// Samples are the profile, if one was asked for, and Fuel is their sum. That is
	// the call's fuel, unless its fault records none.
	Samples []Sample `json:"-"`
	Fuel    uint64   `json:"fuel,omitzero"`
}

// Sample is the fuel that was spent with one stack.
type Sample struct {
	Stack []Frame
	Fuel  uint64
}

// Retrace is a call that has been made, and is to be traced.
type Retrace struct {
	// Call's Effects are not used.
	Call   Call
	Result abi.Result
	// Replay returns effects that serve those of Result from the first on.
	Replay  func() Effects
	Profile bool
}

// worthCompiling is the fuel beyond which a traced call is not interpreted. Most
// are interpreted sooner than a large module compiles.
const worthCompiling = 50_000_000

// marks returns the fewest that serve.
func (r Retrace) marks() rewrite.Marks {
	if !r.Profile && r.Result.Fault != nil && r.Result.Fault.Code == abi.OutOfFuel {
		return rewrite.FewMarks
	}
	return rewrite.AllMarks
}

// Trace makes a call again, on code that is compiled for the purpose, so that
// ordinary calls pay nothing for it. It fails unless the result is the same.
func (e *Engine) Trace(ctx context.Context, plugin Plugin, again Retrace) (*Trace, error) {
	if err := CheckLimits(plugin.Limits); err != nil {
		return nil, err
	}
	modules, err := link(plugin)
	if err != nil {
		return nil, err
	}
	for i := range modules {
		modules[i].marks = again.marks()
	}
	attempt := func(options Options, patience int) (*Trace, error) {
		shared, code, err := e.share(ctx, options, modules)
		if err != nil {
			return nil, err
		}
		pool := newPool(e, plugin, shared, code)
		defer pool.Close()
		if err := e.register(pool); err != nil {
			return nil, err
		}
		// Only now are the symbols known to be affordable: the compiler has read them.
		pool.tracer = &tracer{tables: make([]*symbols.Table, len(modules)), patience: patience}
		for i, m := range modules {
			if pool.tracer.tables[i], err = symbols.Read(m.whole()); err != nil {
				return nil, m.blame(err)
			}
		}
		return pool.trace(ctx, again)
	}
	// A script's libraries may take more than that to start, and its engine compiles soon.
	if again.Result.Fuel < worthCompiling && !e.options.Interpreter && !symbols.HasScript(plugin.Module.whole()) {
		trace, err := attempt(Options{Interpreter: true}, worthCompiling/interpretedSlice)
		if !errors.Is(err, errImpatient) {
			return trace, err
		}
	}
	return attempt(e.options, 0)
}

// trace is [Pool.callFresh] for a pool that has a tracer, and was not prepared.
func (p *Pool) trace(ctx context.Context, again Retrace) (*Trace, error) {
	request, fault, err := p.route(again.Call)
	if err != nil {
		return nil, err
	}
	if fault != nil || p.initialMemory() > p.plugin.Limits.Memory {
		return &Trace{PeakMemory: p.initialMemory()}, nil
	}
	request.Effects = again.Replay()
	s, err := p.engine.capacity.enter(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer p.leave(s, false)
	if err := s.fill(p); err != nil {
		return nil, err
	}
	in := s.instance
	state, result, err := in.initialise(ctx, request.Function != CommandFunction)
	if err != nil {
		return nil, err
	}
	if result.Fault == nil {
		in.kernel.Restore(in.kernel.Save())
		p.tracer.start(again.Profile)
		if result, err = in.run(ctx, &state, request); err != nil {
			return nil, err
		}
	} else if result.Fault.Code == abi.OutOfFuel {
		result.Fuel = request.Fuel
	}
	if !sameEnding(result, again.Result) {
		return nil, errors.New("made again, the call did not give the result that was recorded")
	}
	return p.tracer.finish(&in.call, result), nil
}

// sameEnding allows for a recorded output that was then found to break its schema.
func sameEnding(got, recorded abi.Result) bool {
	switch {
	case got.Fuel != recorded.Fuel || len(got.Effects) != len(recorded.Effects):
		return false
	case recorded.Fault == nil:
		return got.Fault == nil && bytes.Equal(got.Output, recorded.Output)
	case got.Fault == nil:
		return recorded.Fault.Code == abi.InvalidOutput
	}
	return *got.Fault == *recorded.Fault
}

func (t *tracer) finish(c *call, result abi.Result) *Trace {
	trace := &Trace{PeakMemory: c.peak}
	switch uncaught := t.uncaught(); {
	case result.Fault == nil:
	case uncaught != nil:
		trace.Stack = uncaught
	case result.Fault.Code == abi.PluginError && t.reported != nil:
		trace.Stack = symbols.AtFault(framesOf(t.reported))
	case !c.returned || result.Fault.Code == abi.OutOfFuel:
		trace.Stack = symbols.AtFault(framesOf(t.stack()))
	}
	if t.profile != nil {
		t.countUpTo(min(t.instance.meter.Spent(), c.Fuel))
		trace.Samples, trace.Fuel = t.profile.samples(nil, nil), t.counted
	}
	return trace
}

// goCrash is how Go's runtime ends a program. Other languages trap when they crash, so
// any other status is the program's own choice.
const goCrash = "exit status 2"

// Crashed reports whether a fault is one that a stack helps to explain, and not
// an error that the plugin or a schema has reported.
func Crashed(fault *abi.Fault) bool {
	if fault == nil {
		return false
	}
	if fault.Code == abi.PluginError {
		begins := func(prefix string) bool { return strings.HasPrefix(fault.Detail, prefix) }
		return fault.Detail == goCrash || slices.ContainsFunc([]string{"panic", "fatal error: ", "Uncaught "}, begins)
	}
	return slices.Contains([]abi.Code{abi.Trap, abi.OutOfFuel, abi.OutOfMemory, abi.StackOverflow}, fault.Code)
}

func framesOf(stack []*symbols.Location) (frames []Frame) {
	for _, location := range stack {
		frames = append(frames, location.Frames...)
	}
	return frames
}

// callTree has the fuel that was spent at a location, and a tree for each location
// that it called. The root has what the host spent before the plugin began.
type callTree struct {
	location *symbols.Location
	fuel     uint64
	children []*callTree
	childAt  map[*symbols.Location]*callTree
}

func (node *callTree) add(stack []*symbols.Location, fuel uint64) {
	for _, location := range slices.Backward(stack) {
		child := node.childAt[location]
		if child == nil {
			if node.childAt == nil {
				node.childAt = map[*symbols.Location]*callTree{}
			}
			child = &callTree{location: location}
			node.childAt[location], node.children = child, append(node.children, child)
		}
		node = child
	}
	node.fuel += fuel
}

func (node *callTree) samples(samples []Sample, callers []Frame) []Sample {
	if node.location == nil && node.fuel > 0 {
		samples = append(samples, Sample{[]Frame{{Function: "(taking the input)"}}, node.fuel})
	}
	for _, child := range node.children {
		stack := slices.Concat(child.location.Frames, callers)
		if child.fuel > 0 {
			samples = append(samples, Sample{stack, child.fuel})
		}
		samples = child.samples(samples, stack)
	}
	return samples
}
