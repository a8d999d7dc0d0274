package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// callGuest is a module that both hosts run unmodified.
type callGuest struct {
	language, tool string
	build          func(*testing.B) []byte
	function       abi.Function
	input          func(size int) []byte
}

const (
	callProse  = "every record is kept for seven years and then destroyed "
	textSchema = `{"type": "string", "minLength": 1}`
)

var callGuests = []callGuest{
	{"Rust", "go", readCountVowels, abi.Function{
		Name: "count_vowels", InputFormat: abi.FormatText, Input: abi.JSON(textSchema),
		Output: abi.JSON(`{"type": "object", "required": ["count", "total", "vowels"], "properties": {
			"count": {"type": "integer"}, "total": {"type": "integer"}, "vowels": {"type": "string"}}}`),
	}, proseOfSize},
	{"C", "clang", buildEcho, abi.Function{
		Name: "echo", InputFormat: abi.FormatText, OutputFormat: abi.FormatText,
		Input: abi.JSON(textSchema), Output: abi.JSON(textSchema),
	}, proseOfSize},
	{"Go", "go", buildCountWords, abi.Function{
		Name: "count_words",
		Input: abi.JSON(`{"type": "object", "required": ["words"], "properties": {
			"words": {"type": "array", "items": {"type": "string"}}}}`),
		Output: abi.JSON(`{"type": "object", "required": ["count", "longest"], "properties": {
			"count": {"type": "integer"}, "longest": {"type": "string"}}}`),
	}, wordsOfSize},
}

func proseOfSize(size int) []byte {
	return bytes.Repeat([]byte(callProse), size/len(callProse)+1)[:size]
}

func wordsOfSize(size int) []byte {
	const before, after = `{"words":["`, `"]}`
	list := strings.Repeat(strings.ReplaceAll(callProse, " ", `","`), size/len(callProse)+1)
	list = list[:size-len(before)-len(after)]
	whole := strings.TrimRight(list, `",`)
	return []byte(before + whole + strings.Repeat("s", len(list)-len(whole)) + after)
}

// readCountVowels returns Extism's own example, built with its Rust kit.
func readCountVowels(b *testing.B) []byte {
	return readFile(b, filepath.Join(testkit.ModuleDir(b, "github.com/extism/go-sdk"), "wasm", "count_vowels.wasm"))
}

func buildEcho(b *testing.B) []byte {
	return compileModule(b, exec.Command("clang", "--target=wasm32", "-O2", "-nostdlib", "-Wl,--no-entry", "testdata/calls/echo.c"))
}

func buildCountWords(b *testing.B) []byte { return testkit.BuildGuest(b, "testdata/calls/go") }

// caller makes one call, and returns its output.
type caller func(input []byte) ([]byte, error)

// onSpanseal calls with every guarantee on: reset, fuel, schemas and the record.
func onSpanseal(b *testing.B, module []byte, function abi.Function) caller {
	function.Kind = abi.KindTool
	description, err := record.Marshal(abi.Description{
		ABI: abi.Version, Name: "guest", Version: "1.0.0", Functions: []abi.Function{function},
	})
	must.OK(b, err)
	participant, blobs, err := plugin.Describe("guest", plugin.Source{Module: module, Description: description})
	must.OK(b, err)
	engine := must.Get(sandbox.New(b.Context(), sandbox.Options{}))
	b.Cleanup(func() { engine.Close() })
	ctx, ref := b.Context(), record.NewRef("guest", function.Name)
	guest, err := plugin.NewLoader(engine, "").Load(ctx, participant, blob.FromMap(blobs))
	must.OK(b, err)
	return func(input []byte) ([]byte, error) {
		payloads := record.Blobs{}
		call := record.NewCall("step", ref, payloads.Payload(input), nil, participant.Limits.Budget(uint64(len(input))))
		result, err := guest.Call(ctx, sandbox.Call{Function: function.Name, Input: input, Fuel: call.Budget})
		if call = call.WithResult(result, payloads); call.Fault != nil {
			return nil, fmt.Errorf("fault: %+v", call.Fault)
		}
		return result.Output, err
	}
}

// compileOnExtism compiles a module, with a timeout in milliseconds or none.
func compileOnExtism(b *testing.B, module []byte, timeout uint64) *extism.CompiledPlugin {
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: module}}, Timeout: timeout}
	compiled, err := extism.NewCompiledPlugin(b.Context(), manifest, extism.PluginConfig{EnableWasi: true}, nil)
	must.OK(b, err)
	b.Cleanup(func() { compiled.Close(context.Background()) })
	return compiled
}

func callExtism(instance *extism.Plugin, function string, input []byte) ([]byte, error) {
	status, output, err := instance.Call(function, input)
	if err == nil && status != 0 {
		err = fmt.Errorf("status %d", status)
	}
	return output, err
}

// onFreshExtism comes nearest to our guarantees: no state passes between
// calls, and an endless loop ends. The module is compiled only once.
func onFreshExtism(b *testing.B, module []byte, function string) caller {
	ctx, compiled := b.Context(), compileOnExtism(b, module, 60_000)
	return func(input []byte) ([]byte, error) {
		instance, err := compiled.Instance(ctx, extism.PluginInstanceConfig{})
		if err != nil {
			return nil, err
		}
		output, err := callExtism(instance, function, input)
		return output, errors.Join(err, instance.Close(ctx))
	}
}

// onReusedExtism is Extism at its fastest: one instance, and no limits.
func onReusedExtism(b *testing.B, module []byte, function string) caller {
	instance, err := compileOnExtism(b, module, 0).Instance(b.Context(), extism.PluginInstanceConfig{})
	must.OK(b, err)
	return func(input []byte) ([]byte, error) { return callExtism(instance, function, input) }
}
