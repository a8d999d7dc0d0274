package sandbox

import (
	"context"
	"io"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// Call is one call of a plugin's function. Only Function is required.
type Call struct {
	Function string
	Input    []byte
	// Blobs are further inputs, which the plugin reads by range, so that they
	// need not fit its memory.
	Blobs []Blob
	// Seed decides the plugin's random bytes. Calls with the same seed get the
	// same ones, so set it where they must differ.
	Seed [32]byte
	// Fuel is the budget. Zero means what the limits give for the size of Input
	// and Blobs.
	Fuel uint64
	// Effects, if set, answers the plugin's requests in place of the real network
	// and clock. It is then up to Effects to refuse a request.
	Effects Effects
	// Pure withholds every effect from this call, whatever was granted, so that
	// its result can be cached.
	Pure bool
	// ProbeClock sets [Result.NeedsClock]. If the plugin reads the time of day without
	// the grant, the call is made once more, on another date and with no effect repeated.
	ProbeClock bool
}

// Blob is bytes that can be read by range, such as a [bytes.Reader].
type Blob = interface {
	io.ReaderAt
	Size() int64
}

// Effects answers a plugin's requests to the outside. A reply with a Fault ends
// the call with that fault; an error leaves the call without a result.
type Effects interface {
	Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error)
}

// Result is all that a call gave: its Output, the Fuel that it used, its Logs,
// its Effects and the Blobs that it created.
type Result = abi.Result

// Call calls a function. If the plugin fails, the error is a [*Fault], and the
// result still has its logs and effects. Any other error, such as that of ctx,
// means that there is no result.
func (p *Plugin) Call(ctx context.Context, function string, input []byte) (Result, error) {
	return p.Do(ctx, Call{Function: function, Input: input})
}

// Do is [Plugin.Call] with all the choices.
func (p *Plugin) Do(ctx context.Context, call Call) (Result, error) {
	function, err := p.contract.Find(call.Function)
	if err != nil {
		return Result{}, err
	}
	request := vm.Call{Function: call.Function, Input: call.Input, Blobs: call.Blobs, Seed: call.Seed, Fuel: call.Fuel}
	if !call.Pure {
		request.Grants, request.Effects, request.ProbeClock = &p.grants, p.live, call.ProbeClock
		if call.Effects != nil {
			request.Effects = call.Effects
		}
	}
	result, err := function.Guard(call.Input, func() (Result, error) { return p.pool.Call(ctx, request) })
	if result.Fault != nil {
		return result, newFault(function, call.Input, result)
	}
	return result, err
}

// Replay makes a call again with the effects that its result listed, which may
// have been stored as JSON since. It touches neither network, clock nor secrets,
// and fails unless the plugin makes exactly the recorded requests.
func (p *Plugin) Replay(ctx context.Context, call Call, recorded []abi.Effect) (Result, error) {
	recorded, err := effects.Restore(recorded)
	if err != nil {
		return Result{}, err
	}
	playback := effects.NewRecorded(recorded)
	call.Effects = playback
	result, err := p.Do(ctx, call)
	if err != nil && result.Fault == nil {
		return Result{}, err
	}
	if unused := playback.Finish(); unused != nil {
		return Result{}, unused
	}
	return result, err
}
