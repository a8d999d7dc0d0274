package rewrite_test

import (
	"context"
	"math"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite/metertest"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// machine is an engine with a meter.
type machine struct {
	t       testing.TB
	runtime wazero.Runtime
	meter   *rewrite.Meter
	// options number the modules that are instantiated.
	options rewrite.Options
}

func newMachine(t testing.TB, config wazero.RuntimeConfig) *machine {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), config)
	t.Cleanup(func() { runtime.Close(context.Background()) })
	installExceptions(t, runtime)
	return &machine{t: t, runtime: runtime, meter: metertest.Install(t, runtime)}
}

func installExceptions(t testing.TB, runtime wazero.Runtime) {
	var exceptions rewrite.Exceptions
	types := func(list []wasm.ValueType) (converted []api.ValueType) {
		for _, t := range list {
			converted = append(converted, api.ValueType(t))
		}
		return converted
	}
	host := runtime.NewHostModuleBuilder(rewrite.ExceptionModule)
	for _, f := range rewrite.ExceptionImports {
		run := func(_ context.Context, stack []uint64) { stack[0] = must.Get(f.Run(&exceptions, stack[0])) }
		host.NewFunctionBuilder().WithGoFunction(api.GoFunc(run), types(f.Signature.Params), types(f.Signature.Results)).Export(f.Name)
	}
	_, err := host.Instantiate(t.Context())
	must.OK(t, err)
}

// invoke ends in an error if an exception is not caught.
func (m *machine) invoke(function api.Function, budget uint64, args ...uint64) ([]uint64, error) {
	m.meter.Start(budget)
	results, err := function.Call(m.t.Context(), args...)
	if err == nil && m.meter.Uncaught() {
		return nil, rewrite.ErrUncaught
	}
	return results, err
}

func (m *machine) compile(original []byte) (*rewrite.Module, wazero.CompiledModule, error) {
	rewritten, err := m.options.Rewrite(original)
	if err != nil {
		return nil, nil, err
	}
	compiled, err := m.runtime.CompileModule(m.t.Context(), rewritten.Binary)
	return rewritten, compiled, err
}

// instantiate rewrites a module, instantiates it and runs its start function.
func (m *machine) instantiate(original []byte, name string) (api.Module, error) {
	m.options.Number++
	rewritten, compiled, err := m.compile(original)
	if err != nil {
		return nil, err
	}
	module, err := m.runtime.InstantiateModule(m.t.Context(), compiled, wazero.NewModuleConfig().WithName(name))
	if err != nil {
		return nil, err
	}
	if rewritten.HasStart {
		_, err = m.invoke(module.ExportedFunction(rewrite.StartExport), math.MaxUint64)
	}
	return module, err
}
