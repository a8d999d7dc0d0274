package plugin

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Trace makes a call again that gave result, as [sandbox.Engine.Trace] does.
func (p *Plugin) Trace(ctx context.Context, call sandbox.Call, result abi.Result, profile bool) (*sandbox.Trace, error) {
	defer runtime.KeepAlive(p) // its files stay mapped while it is in use
	if err := p.files.check(); err != nil {
		return nil, fmt.Errorf("plugin %s: %w", p.Record.Name, err)
	}
	wasm := p.module.Interface
	if p.module.Unpack != nil {
		wasm = p.module.Unpack()
	}
	trace, err := p.loader.engine.Trace(ctx, wasm, p.config, call, result, profile)
	if err != nil {
		return nil, fmt.Errorf("plugin %s: %w", p.Record.Name, err)
	}
	return trace, nil
}
