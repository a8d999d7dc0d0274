package rewrite_test

import (
	"context"
	"math"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite/metertest"
)

// machine is an engine with a meter.
type machine struct {
	t       testing.TB
	runtime wazero.Runtime
	meter   *rewrite.Meter
}

func newMachine(t testing.TB, config wazero.RuntimeConfig) *machine {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), config)
	t.Cleanup(func() { runtime.Close(context.Background()) })
	return &machine{t, runtime, metertest.Install(t, runtime)}
}

func (m *machine) compile(original []byte) (*rewrite.Module, wazero.CompiledModule, error) {
	rewritten, err := rewrite.Rewrite(original)
	if err != nil {
		return nil, nil, err
	}
	compiled, err := m.runtime.CompileModule(m.t.Context(), rewritten.Binary)
	return rewritten, compiled, err
}

// instantiate rewrites a module, instantiates it and runs its start function.
func (m *machine) instantiate(original []byte, name string) (api.Module, error) {
	rewritten, compiled, err := m.compile(original)
	if err != nil {
		return nil, err
	}
	module, err := m.runtime.InstantiateModule(m.t.Context(), compiled, wazero.NewModuleConfig().WithName(name))
	if err != nil {
		return nil, err
	}
	if rewritten.HasStart {
		m.meter.Start(math.MaxUint64)
		_, err = module.ExportedFunction(rewrite.StartExport).Call(m.t.Context())
	}
	return module, err
}
