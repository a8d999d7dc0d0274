package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// defineExceptions gives the runtime the functions through which rewritten modules
// throw and catch, if any of them does.
func (c *code) defineExceptions(ctx context.Context) error {
	if !slices.ContainsFunc(c.modules, func(m compiledModule) bool { return m.rewritten.Unwinds }) {
		return nil
	}
	host := c.runtime.NewHostModuleBuilder(rewrite.ExceptionModule)
	for _, f := range rewrite.ExceptionImports {
		run := func(ctx context.Context, stack []uint64) {
			c := callIn(ctx)
			before := c.exceptions.Size
			stack[0] = must(f.Run(&c.exceptions, stack[0]))
			if grown := c.exceptions.Size - before; grown > 0 {
				c.take(grown)
			}
		}
		host.NewFunctionBuilder().
			WithGoFunction(api.GoFunc(run), valueTypes(f.Signature.Params), valueTypes(f.Signature.Results)).Export(f.Name)
	}
	if _, err := host.Instantiate(ctx); err != nil {
		return fmt.Errorf("define %s: %w", rewrite.ExceptionModule, err)
	}
	return nil
}

// enter calls a function of the plugin. To the engine, one that an exception ends
// has returned.
func (in *instance) enter(function api.Function, stack []uint64) error {
	err := function.CallWithStack(in.ctx, stack)
	if err == nil && in.meter.Uncaught() {
		return rewrite.ErrUncaught
	}
	return err
}
