package sandbox

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm"
)

type (
	// Invocation is what one run of a command is given: Args after those of its
	// [abi.Command], Stdin, and Files by their paths in the scratch folder.
	Invocation = vm.Invocation
	// Completion is what it gives back: its Stdout, and the Files that it made or
	// changed outside /tmp.
	Completion = vm.Completion
	// Content is any bytes. In JSON they are a string, or else {"base64": "…"}.
	Content = vm.Content
)

// Run calls [abi.RunFunction] of a plugin that has a [Config.Command]. A status
// other than zero is a [*Fault], and stderr is among the result's logs.
func (p *Plugin) Run(ctx context.Context, invocation Invocation) (completion Completion, result Result, err error) {
	input, err := json.Marshal(invocation, json.Deterministic(true))
	if err == nil {
		result, err = p.Call(ctx, abi.RunFunction, input)
	}
	if err == nil {
		err = json.Unmarshal(result.Output, &completion)
	}
	return completion, result, err
}
