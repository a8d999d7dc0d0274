package author_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// script is the program in testdata/probe/ts, built and loaded.
type script struct {
	engine *vm.Engine
	plugin vm.Plugin
	pool   *vm.Pool
	source string
}

func (s script) with(t *testing.T, config map[string]string) script {
	s.plugin.Config = config
	s.pool = must.Get(s.engine.Load(t.Context(), s.plugin))
	return s
}

// run calls one of the probe's cases.
func (s script) run(t *testing.T, name string, call vm.Call) (vm.Call, abi.Result) {
	call.Function, call.Input = "run", []byte(strconv.Quote(name))
	if name == "loop" {
		call.Fuel = 1_000_000
	}
	return call, must.Get(s.pool.Call(t.Context(), call))
}

func (s script) gives(t *testing.T, name string, call vm.Call, want string) abi.Result {
	t.Helper()
	_, result := s.run(t, name, call)
	if string(result.Output) != want {
		t.Errorf("%s gave %s, %v; want %s", name, result.Output, result.Fault, want)
	}
	return result
}

// fails demands a fault, with a stack that starts at the line which is marked with
// the case's name, if any is. It returns the function there.
func (s script) fails(t *testing.T, name string, want abi.Fault) (function string) {
	t.Helper()
	call, result := s.run(t, name, vm.Call{})
	if result.Fault == nil || *result.Fault != want || !vm.Crashed(result.Fault) {
		t.Fatalf("%s gave %s, %v; want %v", name, result.Output, result.Fault, want)
	}
	before, _, isMarked := strings.Cut(s.source, "// "+name+"\n")
	if !isMarked {
		return ""
	}
	trace := must.Get(s.engine.Trace(t.Context(), s.plugin, vm.Retrace{Call: call, Result: result, Replay: func() vm.Effects { return nil }}))
	stack := slices.DeleteFunc(trace.Stack, func(frame vm.Frame) bool { return frame.File == "" }) // built-in functions
	if line := strings.Count(before, "\n") + 1; len(stack) == 0 || stack[0].File != "src/main.ts" || stack[0].Line != line {
		t.Fatalf("%s failed at %v, not at line %d", name, stack, line)
	}
	return stack[0].Function
}

func testScriptCalls(t *testing.T, start newScript) {
	dir := filepath.Join(start(t, abi.KindTool), "mine")
	s := script{engine: vm.NewEngine(vm.Options{CacheDir: t.TempDir()}), source: read(t, "testdata/probe/ts/main.ts")}
	t.Cleanup(s.engine.Close)
	write(t, dir, "src/main.ts", s.source)
	write(t, dir, "plugin.json", describing(`"name": "run"}, {"name": "echo", "kind": "tool", "input_format": "text", "output_format": "text"`))
	module := must.Get(author.Build(t.Context(), dir, author.BuildOptions{}))
	s.plugin = vm.Plugin{Module: vm.Code{Bytes: []byte(read(t, module.Path))}, Limits: vm.DefaultLimits()}
	s = s.with(t, nil)

	for range 2 {
		s.gives(t, "state", vm.Call{}, "1")
	}
	s.gives(t, "deep", vm.Call{}, "300")
	s.gives(t, "caught", vm.Call{}, `"caught"`)
	s.gives(t, "timers", vm.Call{}, "[[5,20,60000,1,1],60]")
	s.gives(t, "globals", vm.Call{}, `["https://example.com/a/%C3%A9?q=a%20b","né😀","a","2030-01-31T00:00:00.000Z"]`)
	s.gives(t, "dates", vm.Call{}, `["2030-02-02T00:00:00.000Z",null]`)
	s.gives(t, "locales", vm.Call{}, `["RangeError","RangeError","1234.5"]`)
	_, drawn := s.run(t, "random", vm.Call{Seed: [32]byte{1}})
	s.gives(t, "random", vm.Call{Seed: [32]byte{1}}, string(drawn.Output))
	if _, other := s.run(t, "random", vm.Call{Seed: [32]byte{2}}); bytes.HasPrefix(other.Output, drawn.Output[:12]) {
		t.Errorf("two seeds gave %s and %s", drawn.Output, other.Output)
	}
	for seed := range 100 {
		text := rapid.String().Example(seed)
		if result := must.Get(s.pool.Call(t.Context(), vm.Call{Function: "echo", Input: []byte(text)})); string(result.Output) != text || result.Fault != nil {
			t.Errorf("%q became %q, %v", text, result.Output, result.Fault)
		}
	}
	shard := abi.AppendShard(nil, []abi.ShardEntry{
		{ID: "a", Title: "T", Extra: []byte("x"), Text: []byte("\ufeffné"), Offset: 7, Size: 20}, {ID: "b", Text: []byte("two"), Size: 3},
	})
	mentions(t, string(bytes.Join(s.gives(t, "blobs", vm.Call{Blobs: []vm.Blob{bytes.NewReader(shard)}}, "1").Blobs, nil)), "aT\ufeffné7btwo0")
	s.relays(t)

	uncaught := func(text string) abi.Fault { return abi.Fault{Code: abi.PluginError, Detail: "Uncaught " + text} }
	mentions(t, s.fails(t, "loop", abi.Fault{Code: abi.OutOfFuel}), "loop")
	mentions(t, s.fails(t, "recursion", abi.Fault{Code: abi.StackOverflow}), "nest")
	s.fails(t, "allocation", abi.Fault{Code: abi.OutOfMemory})
	s.fails(t, "late", abi.Fault{Code: abi.OutOfMemory})
	mentions(t, s.fails(t, "rejection", uncaught("Error: né")), "rejection")
	s.fails(t, "lost", uncaught("Error: nobody waits"))
	s.fails(t, "stuck", uncaught("Error: a promise is awaited that nothing can settle"))
	s.fails(t, "mistyped", uncaught("TypeError: cannot read property 'member' of undefined"))
	s.with(t, map[string]string{"broken": "yes"}).fails(t, "start", uncaught("RangeError: at the top"))
}

func (s script) relays(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/form" {
			for _, values := range []func(string) string{r.URL.Query().Get, r.PostFormValue} {
				_, _ = fmt.Fprintf(w, "%d bytes for %s;", len(values("key")), values("q"))
			}
			return
		}
		w.Header().Set("X-Reply", r.Method)
		w.WriteHeader(http.StatusTeapot)
		_, _ = fmt.Fprintf(w, "%s, with a key of %d bytes", must.Get(io.ReadAll(r.Body)), len(r.Header.Get("X-Key")))
	}))
	defer server.Close()
	grant := must.Get(effects.GrantFor(server.URL))
	grants := abi.Grants{HTTP: []abi.HTTPGrant{grant}, Secrets: []abi.SecretGrant{{Name: "probe", Host: grant.Host}}}
	s = s.with(t, map[string]string{"url": server.URL})
	live := effects.NewLive(grants, vm.DefaultLimits(), effects.Secrets{Values: map[string]string{"probe": "0123456789"}})
	result := s.gives(t, "relay", vm.Call{Effects: live}, `[418,false,"POST","nineteen bytes: né, with a key of 10 bytes"]`)
	mentions(t, result.Logs, `{warn asking now {"tries":"1"}}`)
	s.gives(t, "form", vm.Call{Effects: live}, `"10 bytes for {{secret:probe}};10 bytes for {{secret:probe}};"`)
	if _, result = s.run(t, "relay", vm.Call{}); result.Fault == nil || result.Fault.Code != abi.Denied {
		t.Errorf("without a grant, the request gave %s, %v", result.Output, result.Fault)
	}
}
