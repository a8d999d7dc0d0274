package vm

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// importing returns a module with one import, given the encoding of its type.
// Its type 0 takes and gives nothing.
func importing(from, name, kind string) []byte {
	module := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, wasm.Signature{}.Append([]byte{1}))
	return wasm.AppendSection(module, wasm.SectionImport, wasm.AppendName(wasm.AppendName([]byte{1}, from), name), []byte(kind))
}

const aFunction, aMemory, aGlobal = "\x00\x00", "\x02\x00\x01", "\x03\x7e\x01"

func TestInspect(t *testing.T) {
	for _, test := range []struct {
		module []byte
		want   Exports
	}{
		{testkit.Module(t, "http"), Exports{Functions: []string{"headers", "run", "status"}}},
		{testkit.Module(t, "cat"), Exports{Functions: []string{"_start"}, Command: true}},
		{fixture(t, "state").Module.Bytes, Exports{Functions: []string{"run"}}},
		{importing("lib", "f", aFunction), Exports{}},
	} {
		got, err := Inspect(test.module, "lib")
		wantEqual(t, "error", err, nil)
		wantEqual(t, "exports", got, test.want)
	}
}

func TestRefusalsNameTheFix(t *testing.T) {
	linking := func(links ...Link) Plugin {
		plugin := pluginOf(importing("lib", "f", aFunction))
		plugin.Links = links
		return plugin
	}
	echo := Code{Bytes: testkit.Module(t, "echo")}
	deep, large := pluginOf(echo.Bytes), pluginOf(echo.Bytes)
	deep.Limits.Depth, large.Limits.Memory = 1<<20, 1<<40

	engine := start(t, Options{})
	for _, test := range []struct {
		plugin     Plugin
		cause, fix string
	}{
		{pluginOf([]byte("(module)")), "not a WebAssembly module", ".wasm"},
		{pluginOf([]byte(wasm.Header + "\x01\x05\xff\xff\xff\xff\x0f")), "types", ""},
		{pluginOf(importing("extism:host/user", "mine", aFunction)), `"mine"`, "link a module"},
		{pluginOf(importing(abi.ExtismModule, "alloc", aFunction)), "but as () -> ()", "(i64) -> (i64)"},
		{pluginOf(importing(abi.ExtismModule, "refill", aFunction)), "no such function", "remove"},
		{pluginOf(importing(abi.ExtismModule, "counter", aGlobal)), "only functions", "its own global"},
		{pluginOf(importing("spanseal:kernel", "reset", aFunction)), "does not provide", "remove"},
		{pluginOf(importing("env", "memory", aMemory)), "only functions", "its own memory"},
		{pluginOf(importing("env", "extism_alloc", aFunction)), "before Extism 1.0", "current"},
		{pluginOf(importing("gojs", "runtime.wasmExit", aFunction)), "browser", "GOOS=wasip1"},
		{linking(Link{"lib", echo}), `"f"`, "links export"},
		{linking(Link{"lib", echo}, Link{"lib", echo}), "cannot be named", "of its own"},
		{linking(Link{abi.WASIModule, echo}), "cannot be named", "of its own"},
		{linking(Link{"lib", linking().Module}), "cycle", "merge"},
		{deep, "depth limit", "limits.depth"},
		{large, "memory limit", "4 GiB"},
	} {
		_, err := engine.Load(t.Context(), test.plugin)
		if err == nil || !strings.Contains(err.Error(), test.cause) || !strings.Contains(hint.Of(err), test.fix) {
			t.Errorf("got %v with hint %q; want %q and %q", err, hint.Of(err), test.cause, test.fix)
		}
	}
	wantEqual(t, "code and instances left", len(engine.compiled)+liveInstances(engine), 0)

	_, err := load(t, engine, pluginOf(echo.Bytes)).Call(t.Context(), Call{Function: "walk"})
	wantEqual(t, "hint for an unknown function", hint.Of(err), `call one of ["run"]`)
}

// Shared bounds checks are right only in a memory that is a page short of that.
func TestNoLimitAdmitsAMemoryOfFourGiB(t *testing.T) {
	module := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, wasm.Signature{}.Append([]byte{1}))
	module = wasm.AppendSection(module, wasm.SectionFunction, []byte{1, 0})
	module = wasm.AppendSection(module, wasm.SectionMemory, binary.AppendUvarint([]byte{1, 0}, 1<<16))
	module = wasm.AppendSection(module, wasm.SectionExport, []byte("\x01\x03run\x00\x00"))
	plugin := pluginOf(wasm.AppendSection(module, wasm.SectionCode, []byte{1, 2, 0, byte(wasm.End)}))
	plugin.Limits.Memory = maxMemoryLimit
	wantFault(t, invoke(t, load(t, start(t, Options{}), plugin), Call{Function: "run"}), abi.OutOfMemory, "")
}
