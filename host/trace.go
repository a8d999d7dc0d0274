package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// RecordedCall is a call of a module in a sealed run, with all that it was given and
// all that it gave. It can be used until its review is closed.
type RecordedCall struct {
	// Number counts the run's calls from one.
	Number   int
	Record   record.Call
	Plugin   record.Plugin
	Function abi.Function
	Config   map[string]string
	Input    []byte
	Seed     [32]byte
	Result   abi.Result

	review *Review
}

// RecordedCall returns one of the run's calls. Number zero means the first that
// failed, or else the only one.
func (r *Review) RecordedCall(number int) (*RecordedCall, error) {
	calls := slices.Collect(r.Run.Trace.Calls())
	if number == 0 {
		number = 1 + slices.IndexFunc(calls, func(call *record.Call) bool { return call.Fault != nil })
	}
	const advice = "choose one by its number, which spanseal show lists"
	switch {
	case len(calls) == 0:
		return nil, fmt.Errorf("%s made no call", r.RunID)
	case number == 0 && len(calls) > 1:
		return nil, hint.Wrap(fmt.Errorf("the run has %d calls, and none failed", len(calls)), advice)
	case number < 0 || number > len(calls):
		return nil, hint.Wrap(fmt.Errorf("the run has no call %d; its last is %d", number, len(calls)), advice)
	}
	number = max(number, 1)
	c := &RecordedCall{Number: number, Record: *calls[number-1], review: r}
	if err := c.read(); err != nil {
		return nil, fmt.Errorf("call %d, of %s: %w", number, c.Record.Function, err)
	}
	return c, nil
}

func (c *RecordedCall) read() (err error) {
	r := c.review
	for _, plugin := range r.Run.Meta.Descriptor.Plugins {
		if plugin.Name == c.Record.Function.Plugin() {
			c.Plugin = plugin
		}
	}
	switch {
	case c.Plugin.Kind != record.PluginModule:
		return errors.New("it did not run in the sandbox, so it cannot be made again")
	case c.Record.Output.SHA256 == "":
		return errors.New("it was abandoned before it had a result")
	case len(c.Record.Blobs) > 0 && r.Withheld():
		return r.whyWithheld()
	}
	c.Function = r.verified.Materials.Contracts.Function(c.Record.Function).Function
	c.Seed = c.Record.Seed(r.Run.Meta.Seed)
	config, err := r.Blob(c.Plugin.Config)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(config, &c.Config); err != nil {
		return err
	}
	if c.Input, err = r.Payload(c.Record.Input); err != nil {
		return err
	}
	c.Result, err = c.Record.Result(blob.Reader(r.verified.Materials.Blobs))
	return err
}

// TraceOptions say how a recorded call is made again.
type TraceOptions struct {
	// Profile asks where the fuel went.
	Profile bool
	// MaxFuel and MaxMemory are as in [ReplayOptions].
	MaxFuel, MaxMemory uint64
}

// Trace makes the call again, offline and with its recorded effects, to see where it
// failed and what it used. It seals and logs nothing.
func (c *RecordedCall) Trace(ctx context.Context, options TraceOptions) (*sandbox.Trace, error) {
	r := c.review
	ceilings := ReplayOptions{MaxFuel: options.MaxFuel, MaxMemory: options.MaxMemory}
	if err := ceilings.affordable(r.Run.Meta.Descriptor); err != nil {
		return nil, err
	}
	request := execute.Request{Call: c.Record, Input: c.Input, Seed: c.Seed}
	return r.runtime.Trace(ctx, r.Run, r.verified.Materials, request, c.Result, options.Profile)
}
