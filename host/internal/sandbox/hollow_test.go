package sandbox

import (
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
)

// returning is a module whose function f returns a number below 64.
func returning(number byte) []byte {
	return []byte(wasm.Header + "\x01\x05\x01\x60\x00\x01\x7f" + "\x03\x02\x01\x00" + "\x07\x05\x01\x01f\x00\x00" +
		"\x0a\x06\x01\x04\x00\x41" + string(rune(number)) + "\x0b")
}

func TestHollowModuleRunsItsOwnCodeOrNone(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	runtimeOn := func(dir string, interpreter bool) wazero.Runtime {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { cache.Close(ctx) })
		return wazero.NewRuntimeWithConfig(ctx, runtimeConfig(interpreter).WithCompilationCache(cache))
	}
	shells := map[byte][]byte{7: nil, 8: nil} // which differ in nothing but code
	for number := range shells {
		var err error
		if shells[number], err = precompile(ctx, dir, returning(number)); err != nil {
			t.Fatal(err)
		} else if shells[number] == nil {
			t.Skip("wazero has no compiler for this machine")
		}
	}
	for number, shell := range shells {
		runtime := runtimeOn(dir, false)
		compiled, err := loadHollow(ctx, runtime, shell)
		if err != nil {
			t.Fatal(err)
		}
		instance, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
		if err != nil {
			t.Fatal(err)
		}
		results, _ := instance.ExportedFunction("f").Call(ctx)
		wantEqual(t, "results", results, []uint64{uint64(number)})

		_, err = loadHollow(ctx, runtimeOn(t.TempDir(), false), shell)
		wantEqual(t, "refused without its machine code", err != nil, true)
		_, err = loadHollow(ctx, runtimeOn(dir, true), shell)
		wantEqual(t, "refused by the interpreter", err != nil, true)
	}
}
