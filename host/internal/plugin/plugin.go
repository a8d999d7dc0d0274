package plugin

import (
	"context"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/record"
)

// Plugin is a loaded participant. It is safe for concurrent use, needs no
// closing, and stays usable for as long as its loader is open.
type Plugin struct {
	Record   record.Plugin
	Contract *contract.Contract

	loader *Loader
	// pure is live with a virtual clock, whatever was granted.
	live, pure *program
}

// Warm starts to compile the plugin in the background, so that this overlaps
// with other work. Any error is left for the first call to report.
func (p *Plugin) Warm() {
	if entry, err := p.loader.pools.acquire(p.live); err == nil {
		p.loader.pools.release(entry)
	}
}

// Call runs one function under [contract.Function.Guard]. An error means that
// there is no result; whatever the guest does wrong is a fault in the result.
func (p *Plugin) Call(ctx context.Context, call sandbox.Call) (abi.Result, error) {
	return p.call(ctx, p.live, call)
}

func (p *Plugin) call(ctx context.Context, code *program, call sandbox.Call) (abi.Result, error) {
	function, ok := p.Contract.Function(call.Function)
	if !ok {
		return abi.Result{}, p.noFunction(call.Function)
	}
	result, err := function.Guard(call.Input, func() (abi.Result, error) { return p.loader.pools.call(ctx, code, call) })
	if err != nil {
		return abi.Result{}, fmt.Errorf("plugin %s: %w", p.Record.Name, err)
	}
	return result, nil
}

func (p *Plugin) noFunction(name string) error {
	var known []string
	for _, function := range p.Contract.Description.Functions {
		known = append(known, function.Name)
	}
	name = fmt.Sprintf("%.256s", name)
	return hint.Wrap(fmt.Errorf("plugin %s has no function %q", p.Record.Name, name), "did you mean %q?", hint.Nearest(name, known))
}
