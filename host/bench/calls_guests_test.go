package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"
	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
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

// describe returns the description of a module that has one tool.
func describe(b *testing.B, function abi.Function) []byte {
	function.Kind = abi.KindTool
	description, err := json.Marshal(abi.Description{
		ABI: abi.Version, Name: "guest", Version: "1.0.0", Functions: []abi.Function{function},
	})
	must.OK(b, err)
	return description
}

// onSandbox calls through host/sandbox, with reset, fuel and both schemas.
func onSandbox(b *testing.B, module []byte, function abi.Function) caller {
	ctx := b.Context()
	plugin, err := newEngine(b, sandbox.Options{}).Load(ctx, module, sandbox.Config{Description: describe(b, function)})
	must.OK(b, err)
	return func(input []byte) ([]byte, error) {
		result, err := plugin.Call(ctx, function.Name, input)
		return result.Output, err
	}
}

// onHost makes each call a run of its own, which is verified and flushed to disk.
func onHost(b *testing.B, module []byte, function abi.Function) caller {
	dir := b.TempDir()
	for name, content := range map[string][]byte{
		"guest.wasm":    module,
		"guest.json":    describe(b, function),
		"spanseal.yaml": []byte("plugins: {guest: {path: guest.wasm, description: guest.json}}"),
	} {
		must.OK(b, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	runner, err := openHost(b, dir).Runner(b.Context(), host.RunOptions{})
	must.OK(b, err)
	var seed uint64
	return func(input []byte) ([]byte, error) {
		seed++ // or it would be the same run again
		result, err := runner.WithSeed(seed).Call(b.Context(), host.Call{Plugin: "guest", Function: function.Name, Input: input})
		if err != nil {
			return nil, err
		}
		if !result.Call.OK {
			return nil, fmt.Errorf("the call failed: %+v", result.Call.Error)
		}
		return []byte(result.Call.Output), nil
	}
}

// openHost returns a host that keeps all its files in dir.
func openHost(b *testing.B, dir string) *host.Host {
	h, err := host.Open(host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: filepath.Join(dir, "cache")})
	must.OK(b, err)
	b.Cleanup(func() { h.Close() })
	return h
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
