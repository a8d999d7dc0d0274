package host

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/plugin"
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

func inject(injected []Injected) (plugins []*plugin.Resolved, err error) {
	for _, code := range injected {
		handlers := map[string]plugin.Handler{}
		for name, handler := range code.Handlers {
			handlers[name] = plugin.Handler(handler)
		}
		resolved, err := plugin.Outside(record.PluginInjected, code.Description, code.Config, handlers)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, resolved)
	}
	return plugins, nil
}
