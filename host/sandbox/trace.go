package sandbox

import (
	"context"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/vm"
)

type (
	// Trace is what a call did on its way to its result: the Stack at which it
	// failed, its PeakMemory, and the Samples of a profile with their total Fuel.
	Trace = vm.Trace
	// Frame is a Function on a stack, with the File and Line if the module has them.
	// The module chooses these names, so treat them as any other text of its own.
	Frame = vm.Frame
	// Sample is the Fuel that was spent with one Stack.
	Sample = vm.Sample
)

// Crashed reports whether a result's fault is a panic, a trap or a limit that was
// reached, which the stack in a [Trace] helps to explain.
func Crashed(fault *abi.Fault) bool { return vm.Crashed(fault) }

// Trace makes a call again that gave result, to see where it failed and, with
// profile, where its fuel went. The plugin is given as to [Engine.Load]. Effects
// come from the result, so none is repeated. It fails if the call ends otherwise.
func (e *Engine) Trace(ctx context.Context, wasm []byte, config Config, call Call, result Result, profile bool) (*Trace, error) {
	if result.Fault != nil && result.Fault.Code == abi.InvalidInput {
		return &Trace{}, nil // the plugin never ran
	}
	module := vm.Code{Bytes: wasm}
	terms, err := config.contract(module)
	if err != nil {
		return nil, err
	}
	runnable, err := config.forVM(module, terms)
	if err != nil {
		return nil, err
	}
	recorded, err := effects.Restore(result.Effects)
	if err != nil {
		return nil, err
	}
	request := vm.Call{Function: call.Function, Input: call.Input, Blobs: call.Blobs, Seed: call.Seed, Fuel: call.Fuel}
	if !call.Pure {
		request.Grants = &config.Grants
	}
	replay := func() vm.Effects { return effects.NewRecorded(recorded) }
	return e.vm.Trace(ctx, runnable, vm.Retrace{Call: request, Result: result, Replay: replay, Profile: profile})
}
