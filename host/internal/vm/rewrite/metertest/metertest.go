// Package metertest runs rewritten modules on a bare engine, for tests and
// benchmarks that want the rewriter without the rest of the sandbox.
package metertest

import (
	"context"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Install gives the runtime a [rewrite.MeterModule], and returns its meter.
func Install(t testing.TB, runtime wazero.Runtime) *rewrite.Meter {
	t.Helper()
	meter := new(rewrite.Meter)
	refill := api.GoFunc(func(context.Context, []uint64) {
		if err := meter.Refill(); err != nil {
			panic(err)
		}
	})
	_, err := runtime.NewHostModuleBuilder(hostModule).
		NewFunctionBuilder().WithGoFunction(refill, nil, nil).Export(rewrite.RefillImport).
		Instantiate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	module, err := runtime.InstantiateWithConfig(t.Context(), meterModule(), wazero.NewModuleConfig().WithName(rewrite.MeterModule))
	if err != nil {
		t.Fatal(err)
	}
	meter.Counter = module.ExportedGlobal(rewrite.CounterImport).(api.MutableGlobal)
	return meter
}

const hostModule = "metertest"

// meterModule defines the counter, which a host module cannot, and passes refill on.
func meterModule() []byte {
	name := func(s string) []byte { return wasm.AppendName(nil, s) }
	function, global := []byte{byte(wasm.KindFunction), 0}, []byte{byte(wasm.KindGlobal), 0}
	m := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, wasm.Signature{}.Append([]byte{1}))
	m = wasm.AppendSection(m, wasm.SectionImport, []byte{1}, name(hostModule), name(rewrite.RefillImport), function)
	m = wasm.AppendSection(m, wasm.SectionGlobal, []byte{1, byte(wasm.I64), 1, byte(wasm.I64Const), 0, byte(wasm.End)})
	return wasm.AppendSection(m, wasm.SectionExport, []byte{2}, name(rewrite.RefillImport), function, name(rewrite.CounterImport), global)
}
