package host

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/roster"
	"github.com/spanseal/spanseal/host/record"
)

// Injected is a plugin that is Go code of the caller's. Its name, version,
// description and config are part of a run's identity, and its input and output
// are validated and recorded like a module's. It is not sandboxed, and a
// replay takes its recorded results as given.
type Injected struct {
	Description abi.Description
	// Config is stored in the run, so it must hold no secret.
	Config map[string]string
	// Handlers has one for each described function. An error is recorded as
	// the call's failure.
	Handlers map[string]Handler
}

// Handler is one function of an [Injected] plugin.
type Handler func(ctx context.Context, input []byte) (output []byte, err error)

// Typed returns the handler for a function whose input and output are JSON,
// such as a reasoner from [abi.ReasonInput] to [abi.ReasonOutput].
func Typed[In, Out any](function func(context.Context, In) (Out, error)) Handler {
	return func(ctx context.Context, input []byte) ([]byte, error) {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return nil, err
		}
		out, err := function(ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out, json.Deterministic(true))
	}
}

func inject(plugins []Injected) ([]*roster.Member, error) {
	members := make([]*roster.Member, len(plugins))
	for i, plugin := range plugins {
		functions := map[string]live.Function{}
		for name, handler := range plugin.Handlers {
			functions[name] = live.Function(handler)
		}
		var err error
		if members[i], err = roster.Outside(record.PluginInjected, plugin.Description, plugin.Config, functions); err != nil {
			return nil, err
		}
	}
	return members, nil
}
