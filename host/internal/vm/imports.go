package vm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/kernel"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasi"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// The cost of host imports, in fuel. The kernel's own functions cost only the
// instruction that calls them, and what they make its memory grow by.
const (
	hostCallCost = 100
	effectCost   = 10_000
	bytesPerFuel = 8
)

// hostFunction is an import that is written in Go.
type hostFunction struct {
	name string
	// signature is spelt as in [wasi.Function].
	signature string
	// run returns the result, if the signature has one.
	run func(c *call, args []uint64) uint64
}

func wasiFunctions() []hostFunction {
	functions := make([]hostFunction, len(wasi.Functions))
	for i, f := range wasi.Functions {
		run := f.Dispatch()
		functions[i] = hostFunction{f.Name, f.Signature, func(c *call, args []uint64) uint64 {
			return uint64(run(&c.instance.system, args))
		}}
	}
	return functions
}

// hostModules are those that a plugin imports straight from Go.
func hostModules() map[string][]hostFunction {
	return map[string][]hostFunction{
		abi.WASIModule: wasiFunctions(), abi.HostModule: bulkFunctions, abi.TensorModule: tensorFunctions,
	}
}

// hostInterface gives the signature of all that a plugin may import, by module and name.
var hostInterface = sync.OnceValue(func() map[string]map[string]string {
	offered := map[string]map[string]string{abi.ExtismModule: {}}
	for name, functions := range hostModules() {
		offered[name] = map[string]string{}
		for _, f := range functions {
			offered[name][f.name] = f.signature
		}
	}
	decoded, err := wasm.Interface(kernel.Module)
	if err != nil {
		panic(err) // it is part of this program
	}
	for _, export := range decoded.Exports {
		if export.Kind == wasm.KindFunction && export.Name != rewrite.RefillImport {
			offered[abi.ExtismModule][export.Name] = spell(export.Signature)
		}
	}
	return offered
})

// IsHostModule reports whether the host provides a module, so that no link may have its name.
func IsHostModule(name string) bool { return hostInterface()[name] != nil }

// defineHostModules gives a runtime the Go functions that the kernel and the
// modules import. Each costs time to compile, so the rest are left out.
func defineHostModules(ctx context.Context, runtime wazero.Runtime, modules []module) error {
	builders := map[string]wazero.HostModuleBuilder{}
	define := func(module, name, signature string, function api.GoModuleFunc) {
		if builders[module] == nil {
			builders[module] = runtime.NewHostModuleBuilder(module)
		}
		types := parse(signature)
		builders[module].NewFunctionBuilder().
			WithGoModuleFunction(function, valueTypes(types.Params), valueTypes(types.Results)).Export(name)
	}

	define(kernel.HostModule, rewrite.RefillImport, ":", func(ctx context.Context, _ api.Module, _ []uint64) {
		callIn(ctx).refill()
	})
	define(kernel.HostModule, kernel.Exhausted, ":", func(ctx context.Context, _ api.Module, _ []uint64) {
		callIn(ctx).fail(abi.OutOfMemory, "")
	})
	for _, f := range extismFunctions {
		define(kernel.HostModule, f.name, f.signature, f.adapt())
	}
	for name, functions := range hostModules() {
		for _, f := range functions {
			if slices.ContainsFunc(modules, func(m module) bool { return m.uses(name, f.name) }) {
				define(name, f.name, f.signature, f.adapt())
			}
		}
	}
	for name, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return fmt.Errorf("define %s: %w", name, err)
		}
	}
	return nil
}

func (m module) uses(from, name string) bool {
	return slices.ContainsFunc(m.imports, func(wanted wasm.Import) bool { return wanted.Module == from && wanted.Name == name })
}

// adapt returns the function in the form that wazero calls, and meters it.
func (f hostFunction) adapt() api.GoModuleFunc {
	params, results, _ := strings.Cut(f.signature, ":")
	return func(ctx context.Context, caller api.Module, stack []uint64) {
		for i := range len(params) {
			if params[i] == 'i' {
				stack[i] &= math.MaxUint32 // the engine leaves the high bits undefined
			}
		}
		c := callIn(ctx)
		c.caller = caller
		c.spend(hostCallCost)
		if result := f.run(c, stack); results != "" {
			stack[0] = result
		}
	}
}
