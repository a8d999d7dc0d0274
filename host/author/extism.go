package author

import (
	"context"
	"fmt"
	"strings"
	"time"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/sandbox"
)

// extismTimeout stands in for the fuel that Extism lacks.
const extismTimeout = 2 * time.Minute

// stockExtism runs a module on Extism's Go SDK, with no host and no folder allowed.
type stockExtism struct {
	code []byte
	// compiled is nil until a case needs it.
	compiled *extism.CompiledPlugin
}

// suitsExtism reports whether stock Extism can be held to a result. It would make
// requests for real, knows no schemas or limits, and gives a command no input.
func (t *trial) suitsExtism(result abi.Result) bool {
	return (t.Extism == nil || *t.Extism) && len(result.Effects) == 0 && t.call.Function != sandbox.CommandFunction && t.Command == nil &&
		(result.Fault == nil || result.Fault.Code == abi.PluginError)
}

// compare makes a trial's call on a new instance, and returns how it differs from ours.
func (e *stockExtism) compare(ctx context.Context, t *trial, ours abi.Result) (problems []string, err error) {
	instance, err := e.instance(ctx)
	if err != nil {
		return nil, fmt.Errorf("stock Extism cannot load the module: %w", err)
	}
	defer instance.Close(ctx)
	instance.Config = t.config()
	instance.SetLogger(func(extism.LogLevel, string) {})
	status, output, failure := instance.CallWithContext(ctx, t.call.Function, t.call.Input)
	if failure == nil && status != 0 {
		failure = fmt.Errorf("exit status %d", status)
	}
	switch {
	case failure != nil && ours.Fault == nil:
		reason, _, _ := strings.Cut(failure.Error(), "\n")
		problems = []string{"the call failed: " + reason}
	case failure == nil && ours.Fault != nil:
		problems = []string{fmt.Sprintf("expected the fault %s, and the call gave %s", ours.Fault.Code, quote(string(output)))}
	case failure == nil:
		problems = differences(string(ours.Output), string(output))
	}
	for i, problem := range problems {
		problems[i] = fmt.Sprintf(`on stock Extism, %s; if the case uses time or random numbers, set "extism: false"`, problem)
	}
	return problems, nil
}

func (e *stockExtism) instance(ctx context.Context) (_ *extism.Plugin, err error) {
	if e.compiled == nil {
		manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: e.code}}, Timeout: uint64(extismTimeout.Milliseconds())}
		// Cases are small, so interpreting them is quicker than compiling the module.
		config := extism.PluginConfig{EnableWasi: true, RuntimeConfig: wazero.NewRuntimeConfigInterpreter()}
		if e.compiled, err = extism.NewCompiledPlugin(ctx, manifest, config, nil); err != nil {
			return nil, err
		}
	}
	return e.compiled.Instance(ctx, extism.PluginInstanceConfig{})
}

func (e *stockExtism) close(ctx context.Context) {
	if e.compiled != nil {
		_ = e.compiled.Close(ctx) // it only frees memory
	}
}
