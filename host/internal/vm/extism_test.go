package vm

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
)

// extismCase is one call of a plugin that comes with Extism's Go SDK.
type extismCase struct {
	function, input string
	config          map[string]string
	link            string
	// ours is what we give, where that differs from Extism on purpose.
	ours string
	// refused is the host function that keeps the plugin from loading.
	refused string
}

var extismCases = map[string][]extismCase{
	"alloc":            {{function: "run_test"}},
	"config":           {{function: "run_test"}, {function: "run_test", config: map[string]string{"thing": "hello"}}},
	"count_vowels":     {{function: "count_vowels", input: "a rose is a rose"}, {function: "count_vowels"}},
	"count_vowels_std": {{function: "_start", input: "a rose is a rose"}},
	"exit": {
		{function: "_start", config: map[string]string{"code": "0"}},
		{function: "_start", config: map[string]string{"code": "500"}},
		{function: "_start", config: map[string]string{"code": "-1"}},
	},
	"fail": {{function: "run_test"}},
	// Mounts are read-only, and these two begin by writing.
	"fs":             {{function: "run_test", ours: "failed: exit status 1\nerror: open /mnt/test.txt: errno 69"}},
	"fs_std":         {{function: "run_test", ours: "failed: exit status 1\nerror: open /mnt/test.txt: Read-only file system"}},
	"hello":          {{function: "run_test"}},
	"hello_haskell":  {{function: "testing", input: "John", config: map[string]string{"greeting": "Howdy"}}},
	"host":           {{refused: "mult"}},
	"host_memory":    {{refused: "to_upper"}},
	"host_multiple":  {{refused: "hostGreenMessage"}},
	"http":           {{function: "run_test"}},
	"http_headers":   {{function: "http_get", input: `{"url": "http://mock.test/"}`}},
	"input_offset":   {{function: "input_offset_length", input: "hello world"}},
	"lib":            {{function: "_start"}},
	"log":            {{function: "run_test"}},
	"main":           {{function: "run_test", input: "benjamin", link: "lib"}},
	"nested.c.instr": {{refused: "instrument_enter"}},
	"noop":           {{function: "run_test"}},
	"println":        {{function: "run_test", input: "a line"}},
	"read_write": {
		{function: "try_read", config: map[string]string{"path": "/mnt/test.txt"}},
		{function: "try_read", config: map[string]string{"path": "/mnt/missing.txt"}},
		{function: "try_write", input: "x", config: map[string]string{"path": "/mnt/test.txt"},
			ours: "failed: Failed to write file: Read-only file system (os error 69)"},
	},
	"replace":     {{function: "run_test", input: "aaa bbb"}},
	"sleep":       {{function: "run_test", config: map[string]string{"duration": "1"}}},
	"std_command": {{function: "_start", input: "ben"}},
	"var":         {{function: "run_test"}},
}

const mockBody = `{"id": 1}`

// mockTransport answers Extism's requests without opening a connection.
type mockTransport struct{}

func (mockTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"application/json"}},
		Body:       io.NopCloser(strings.NewReader(mockBody)),
	}, nil
}

func TestExtismPlugins(t *testing.T) {
	dir := filepath.Join(testkit.ModuleDir(t, "github.com/extism/go-sdk"), "wasm")
	files, _ := os.ReadDir(dir)
	wantEqual(t, "plugins with a case", len(extismCases), len(files))

	defer func(transport http.RoundTripper) { http.DefaultClient.Transport = transport }(http.DefaultClient.Transport)
	http.DefaultClient.Transport = mockTransport{}
	extism.SetLogLevel(extism.LogLevelTrace)
	defer extism.SetLogLevel(extism.LogLevelOff)
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // Extism logs there until a plugin has a logger

	engines := []*Engine{start(t, Options{}), start(t, Options{Interpreter: true})}
	for _, name := range slices.Sorted(maps.Keys(extismCases)) {
		t.Run(name, func(t *testing.T) {
			for _, test := range extismCases[name] {
				plugin := pluginOf(readFile(t, dir, name+".wasm"))
				plugin.Config = test.config
				plugin.Mounts = []Mount{{Path: "/mnt", FS: fstest.MapFS{"test.txt": {Data: []byte("hello world!")}}}}
				if test.link != "" {
					plugin.Links = []Link{{test.link, Code{Bytes: readFile(t, dir, test.link+".wasm")}}}
				}
				test.check(t, engines, plugin)
			}
		})
	}
}

func (test extismCase) check(t *testing.T, engines []*Engine, plugin Plugin) {
	if test.refused != "" {
		_, err := engines[0].Load(t.Context(), plugin)
		if err == nil || !strings.Contains(err.Error(), test.refused) || hint.Of(err) == "" {
			t.Fatalf("got %v, want a refusal of %s with a hint", err, test.refused)
		}
		return
	}
	request := Call{Function: test.function, Input: []byte(test.input), Effects: replying(abi.Message{
		Head: abi.JSON(`{"headers":{"content-type":"application/json"},"status":200}`), Body: []byte(mockBody),
	})}
	result := invoke(t, load(t, engines[0], plugin), request)
	wantEqual(t, "interpreter", invoke(t, load(t, engines[1], plugin), request), result)

	got := string(result.Output)
	if result.Fault != nil {
		got = "failed: " + result.Fault.Detail
	}
	for _, line := range result.Logs {
		if line.Level != "stdout" && line.Level != "stderr" {
			got += fmt.Sprintf("\n%s: %s", line.Level, line.Text)
		}
	}
	want := test.ours
	if want == "" {
		want = onExtism(t, plugin, request)
	}
	wantEqual(t, test.function, got, want)
}

// stock loads a plugin into Extism.
func stock(t tester, plugin Plugin) *extism.Plugin {
	manifest := extism.Manifest{Config: plugin.Config, AllowedHosts: []string{"*"}}
	for _, l := range plugin.Links {
		manifest.Wasm = append(manifest.Wasm, extism.WasmData{Name: l.Name, Data: l.Code.Bytes})
	}
	manifest.Wasm = append(manifest.Wasm, extism.WasmData{Data: plugin.Module.Bytes})
	mounts := wazero.NewFSConfig()
	for _, mount := range plugin.Mounts {
		mounts = mounts.WithFSMount(mount.FS, mount.Path)
	}
	loaded, err := extism.NewPlugin(t.Context(), manifest, extism.PluginConfig{
		EnableWasi: true, EnableHttpResponseHeaders: true,
		RuntimeConfig: wazero.NewRuntimeConfigInterpreter(), // quicker to start
		ModuleConfig:  wazero.NewModuleConfig().WithFSConfig(mounts),
	}, nil)
	if err != nil {
		t.Fatalf("Extism: %v", err)
	}
	t.Cleanup(func() { loaded.Close(t.Context()) })
	return loaded
}

// onExtism returns a call's output or failure, and then its logs.
func onExtism(t tester, plugin Plugin, request Call) string {
	loaded, logs, called := stock(t, plugin), "", false
	loaded.SetLogger(func(level extism.LogLevel, text string) {
		if called {
			logs += fmt.Sprintf("\n%s: %s", strings.ToLower(level.String()), text)
		}
		called = called || strings.HasPrefix(text, "Calling function") // the host's last line
	})
	switch status, output, err := loaded.Call(request.Function, request.Input); {
	case loaded.GetError() != "":
		return "failed: " + err.Error() + logs
	case status != 0:
		return fmt.Sprintf("failed: exit status %d%s", int32(status), logs)
	default:
		return string(output) + logs
	}
}

// The operations of driver.wat.
const (
	opAlloc = iota
	opFree
	opLength
	opLengthUnsafe
	opStore8
	opStore64
	opLoad8
	opLoad64
	opVarSet
	opVarGet
	opConfigGet
	opInput8
	opInput64
)

// script draws orders for driver.wat. It keeps to what the ABI defines: where
// a block lies, and what it holds before it is written, are each kernel's own.
type script struct {
	orders []byte
	// written says, for each byte of each slot's block, whether it was written.
	written [4][]bool
	vars    map[uint64][]bool
}

func (s *script) order(operation, slot int, n uint64) {
	for _, word := range []uint64{uint64(operation), uint64(slot), n} {
		s.orders = binary.LittleEndian.AppendUint64(s.orders, word)
	}
}

func (s *script) draw(t *rapid.T) {
	slot := rapid.IntRange(0, len(s.written)-1).Draw(t, "slot")
	block := &s.written[slot]
	n := rapid.Uint64Range('a', 'c').Draw(t, "name")
	operation := rapid.IntRange(opAlloc, opInput64).Draw(t, "operation")
	switch operation {
	case opAlloc:
		n = rapid.OneOf(rapid.Uint64Range(0, 300), rapid.Uint64Range(0, 200_000)).Draw(t, "size")
		*block = make([]bool, n)
	case opFree:
		*block = nil
	case opLength: // of the handle, or of an address inside its block
		n = rapid.Uint64Range(0, uint64(max(len(*block)-1, 0))).Draw(t, "at")
	case opStore8, opStore64, opLoad8, opLoad64:
		width := 1 + 7*((operation-opStore8)%2)
		if len(*block) < width {
			return
		}
		// At either end, where a block could overlap its neighbour.
		n = rapid.SampledFrom([]uint64{0, uint64(len(*block) - width)}).Draw(t, "at")
		part := (*block)[n:][:width]
		if operation >= opLoad8 && slices.Contains(part, false) {
			return
		}
		copy(part, slices.Repeat([]bool{true}, width))
	case opVarSet:
		s.vars[n], *block = *block, nil
	case opVarGet:
		*block = slices.Clone(s.vars[n])
	case opConfigGet:
		*block = slices.Repeat([]bool{true}, len(driverConfig[string(rune(n))]))
	case opInput8, opInput64:
		n = rapid.Uint64Range(0, uint64(len(s.orders))).Draw(t, "at")
	}
	s.order(operation, slot, n)
}

var driverConfig = map[string]string{"a": "a value of some length", "b": ""}

func TestKernelEqualsExtisms(t *testing.T) {
	plugin := fixture(t, "driver")
	plugin.Config = driverConfig
	pool := load(t, start(t, Options{}), plugin)
	rapid.Check(t, func(t *rapid.T) {
		s := script{vars: map[uint64][]bool{}}
		for range 200 {
			s.draw(t)
		}
		s.order(opLength, 0, 0)
		request := Call{Function: "run", Input: s.orders}
		wantOutput(t, invoke(t, pool, request), onExtism(t, plugin, request))
	})
}
