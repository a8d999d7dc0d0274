package author_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	_ "github.com/spanseal/spanseal/host/internal/testkit/seeded"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// probe is the program in testdata/probe, built with a kit and loaded.
type probe struct {
	module []byte
	pool   *vm.Pool
}

func newProbe(t testing.TB, language string, portable bool, config map[string]string) probe {
	testkit.Compiler(t, language)
	dir := filepath.Join(t.TempDir(), "probe")
	_, err := author.New(dir, language, abi.KindTool)
	must.OK(t, err)
	if language == "c" {
		write(t, dir, "main.c", read(t, "testdata/probe/c/probe.c"))
	} else {
		source := read(t, "testdata/probe/rust/src/lib.rs")
		if portable {
			source, _, _ = strings.Cut(source, "// The test cuts")
		}
		write(t, dir, "src/lib.rs", source)
	}
	var p probe
	p.module, err = toolchain.Detect(dir, toolchain.Options{Portable: portable}).Build(t.Context(), dir)
	must.OK(t, err)
	engine := vm.NewEngine(vm.Options{})
	t.Cleanup(engine.Close)
	p.pool, err = engine.Load(t.Context(), vm.Plugin{Module: vm.Code{Bytes: p.module}, Config: config, Limits: vm.DefaultLimits()})
	must.OK(t, err)
	return p
}

func (p probe) call(t testing.TB, call vm.Call) abi.Result {
	result, err := p.pool.Call(t.Context(), call)
	must.OK(t, err)
	return result
}

// rewrites says how the kit's reading and writing of a text depart from jsontext's.
func (p probe) rewrites(t testing.TB, text []byte) error {
	result := p.call(t, vm.Call{Function: "rewrite", Input: text})
	if valid := jsontext.Value(text).IsValid() && depth(text) <= 128; !valid {
		if result.Fault == nil || result.Fault.Code != abi.PluginError {
			return fmt.Errorf("%q is not JSON, and gave %q, %v", text, result.Output, result.Fault)
		}
		return nil
	}
	want, got := jsontext.Value(bytes.Clone(text)), jsontext.Value(result.Output)
	if want.Format(jsontext.ReorderRawObjects(true)) != nil || got.Format(jsontext.ReorderRawObjects(true)) != nil || !bytes.Equal(want, got) {
		return fmt.Errorf("%q became %q, %v", text, result.Output, result.Fault)
	}
	return nil
}

func depth(text []byte) (deepest int) {
	for decoder := jsontext.NewDecoder(bytes.NewReader(text)); ; deepest = max(deepest, decoder.StackDepth()) {
		if _, err := decoder.ReadToken(); err != nil {
			return deepest
		}
	}
}

var awkwardJSON = []string{
	``, ` `, `nul`, `nulll`, `-`, `-0`, `01`, `1.`, `.5`, `1e`, `1E+2`, `+1`, `19.90`, `1e999`, `[1,]`, `[,1]`, `[1 2]`, ` [ ] `, `{ }`,
	`{"a":1,}`, `{"a" 1}`, `{a:1}`, `{"a":1,"\u0061":2}`, `{"":1,"b":{"":2}}`, `{"":1,"":2}`, `"`, `"\`, `"\"`, `"\x"`, `"\u12"`, `"\u+123"`,
	`"\u0000\u001f\/\b\f\n\r\t\\\""`, `"\u00e9\u20AC\ud83d\ude00"`, `"\ud83d"`, `"\ude00\ud83d"`, `"\ud83d\u0041"`, `"\é"`, `"\u00é"`,
	"\"\n\"", "\"\x7f\"", "\"\xff\"", "\"\xc0\x80\"", "\"\xed\xa0\x80\"", "\"\xf4\x90\x80\x80\"", "\"\xe2\x82\"", "\"\\\x00\"", "\ufeff1", "1\x00",
	strings.Repeat("[", 128) + strings.Repeat("]", 128), strings.Repeat("[", 129) + strings.Repeat("]", 129), strings.Repeat(`{"a":`, 100_000),
}

func anyValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny()}
	if depth > 0 {
		inner := anyValue(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 6).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 6).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func (p probe) checkJSON(t *testing.T) {
	for _, text := range awkwardJSON {
		must.OK(t, p.rewrites(t, []byte(text)))
	}
	for seed := range 300 {
		text, err := json.Marshal(anyValue(3).Example(seed), jsontext.Multiline(seed%2 == 0), json.Deterministic(true))
		must.OK(t, err)
		must.OK(t, p.rewrites(t, text))
		at := rapid.IntRange(0, len(text)-1).Example(seed)
		must.OK(t, p.rewrites(t, text[:at]))
		text[at] = rapid.SampledFrom([]byte("\"\\,:[]{}0-e. u\x80")).Example(seed)
		must.OK(t, p.rewrites(t, text))
	}
}

func (p probe) checkNumbers(t *testing.T) {
	for _, numbers := range []string{`[0,-0.0625,true]`, `[-9223372036854775808,1234.5678,false]`, `[9223372036854775807,0.0001,true]`} {
		mentions(t, string(p.call(t, vm.Call{Function: "numbers", Input: []byte(numbers)}).Output), numbers)
	}
}

func TestKitsInRustAndC(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Reply", r.Method)
		w.WriteHeader(http.StatusTeapot)
		_, _ = fmt.Fprintf(w, "%s, with a key of %d bytes", body, len(r.Header.Get("X-Key")))
	}))
	t.Cleanup(server.Close)
	t.Setenv("SPANSEAL_SECRET_PROBE", "0123456789")
	grant, err := effects.GrantFor(server.URL)
	must.OK(t, err)
	grants := abi.Grants{HTTP: []abi.HTTPGrant{grant}, Secrets: []abi.SecretGrant{{Name: "probe", Host: grant.Host}}}
	config := map[string]string{"url": server.URL}
	const input, relayed = "nineteen bytes: né", `{"body":"nineteen bytes: né, with a key of %d bytes","header":"POST","status":418,"unset":true}`

	for _, language := range []string{"rust", "c"} {
		for _, portable := range []bool{false, true} {
			t.Run(fmt.Sprint(language, "/portable=", portable), func(t *testing.T) {
				p := newProbe(t, language, portable, config)
				p.checkNumbers(t)
				if language == "c" {
					p.checkJSON(t)
				} else if !portable {
					p.checkMessages(t)
				}
				live := effects.NewLive(grants, vm.DefaultLimits(), effects.Secrets{})
				result := p.call(t, vm.Call{Function: "relay", Input: []byte(input), Effects: live})
				mentions(t, fmt.Sprintf("%s %v %v", result.Output, result.Logs, result.Fault), fmt.Sprintf(relayed, 10), "{warn asking}")

				if portable {
					manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: p.module}}, Config: config, AllowedHosts: []string{grant.Host}}
					stock, err := extism.NewPlugin(t.Context(), manifest, extism.PluginConfig{EnableHttpResponseHeaders: true}, nil)
					must.OK(t, err)
					defer stock.Close(t.Context())
					for range 2 {
						_, output, err := stock.Call("relay", []byte(input))
						must.OK(t, err)
						mentions(t, string(output), fmt.Sprintf(relayed, len(abi.SecretPlaceholder("probe"))))
					}
					return
				}
				shard := abi.AppendShard(nil, []abi.ShardEntry{
					{ID: "a", Title: "T", Extra: []byte("x"), Text: []byte("né"), Offset: 7, Size: 10}, {ID: "b", Text: []byte("two"), Size: 3},
				})
				result = p.call(t, vm.Call{Function: "blobs", Blobs: []vm.Blob{bytes.NewReader(shard)}})
				if !reflect.DeepEqual(result.Blobs, [][]byte{[]byte("#Tné7btwo0")}) {
					t.Errorf("created %q, %v", result.Blobs, result.Fault)
				}
			})
		}
	}
}

func TestTheCKitTrapsWhereItWouldCorruptMemory(t *testing.T) {
	p := newProbe(t, "c", false, nil)
	shard := abi.AppendShard(nil, []abi.ShardEntry{{ID: "a", Text: make([]byte, 100), Size: 100}})
	for _, function := range []string{"sp_set", "sp_push", "sp_shard_part"} {
		result := p.call(t, vm.Call{Function: "misuse", Input: []byte(function), Blobs: []vm.Blob{bytes.NewReader(shard)}})
		mentions(t, fmt.Sprint(result.Fault, result.Logs), "unreachable", "{error "+function)
	}
}

func FuzzTheCKitsJSON(f *testing.F) {
	p := newProbe(f, "c", false, nil)
	for _, text := range awkwardJSON[:len(awkwardJSON)-1] {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) { must.OK(t, p.rewrites(t, text)) })
}

func TestTheKitsGuidesCompile(t *testing.T) {
	for language, file := range map[string]string{"rust": "src/lib.rs", "c": "main.c"} {
		t.Run(language, func(t *testing.T) {
			testkit.Compiler(t, language)
			dir := filepath.Join(t.TempDir(), "guide")
			_, err := author.New(dir, language, abi.KindTool)
			must.OK(t, err)
			_, source, _ := strings.Cut(read(t, dir, "kit", "README.md"), "```"+language+"\n")
			source, _, _ = strings.Cut(source, "```")
			must.OK(t, os.WriteFile(filepath.Join(dir, file), []byte(source), 0o600))
			write(t, dir, "plugin.json", describing(`"name": "count"`))
			spanseal(t, dir, 0, "plugin", "build", ".")
			mentions(t, spanseal(t, dir, 0, "call", "mine.wasm", "count", "--input", `{"text": "a b"}`), map[string]string{"rust": `{"words":2}`, "c": `{"bytes":3}`}[language])
		})
	}
}
