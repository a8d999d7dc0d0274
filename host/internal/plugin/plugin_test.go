package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
	"github.com/spanseal/spanseal/plugins/builds"
)

const echoDescription = `{"abi":1,"name":"echo","version":"2.0","config":{"maxProperties":1},"functions":[{"name":"run","kind":"tool",
	"input":{"type":"object"},"output":{"additionalProperties":{"type":"string"}}}]}`

// newLoader also counts compilations. Its engine keeps no code on disk.
func newLoader(t testing.TB, cacheDir string) (*Loader, *atomic.Int32) {
	compiled := new(atomic.Int32)
	engine := must.Get(sandbox.New(t.Context(), sandbox.Options{OnCompile: func() func() { compiled.Add(1); return func() {} }}))
	loader := NewLoader(engine, cacheDir)
	t.Cleanup(func() { loader.Close(); engine.Close() })
	return loader, compiled
}

func load(t testing.TB, loader *Loader, name string, source Source) *Plugin {
	t.Helper()
	recorded, blobs, err := Describe(name, source)
	if err != nil {
		t.Fatal(err)
	}
	p, err := loader.Load(t.Context(), recorded, blob.FromMap(blobs))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func packedEcho(t testing.TB) []byte {
	module, err := wasm.WithCustomSection(testkit.Module(t, "echo"), abi.DescriptionSection, []byte(echoDescription))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error()+" "+hint.Of(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDescribeRefuses(t *testing.T) {
	echo := testkit.Module(t, "echo")
	for want, source := range map[string]Source{
		"plugin p: ":              {Module: []byte("not wasm")},
		"was given another":       {Module: packedEcho(t), Description: []byte(`{}`)},
		`the module exports "run`: {Module: echo, Description: []byte(strings.Replace(echoDescription, `"run"`, `"walk"`, 1))},
		"-buildmode=c-shared":     {Module: testkit.Module(t, "cat"), Description: []byte(echoDescription)},
		"looks like a credential": {Module: echo, Config: map[string]string{"api_key": "x"}},
		"config: the number of":   {Module: packedEcho(t), Config: map[string]string{"a": "", "b": ""}},
		"not a host":              {Module: echo, Grants: abi.Grants{HTTP: []abi.HTTPGrant{{Host: "*"}}}},
	} {
		_, _, err := Describe("p", source)
		wantError(t, err, want)
	}
	_, _, err := Describe("a.b", Source{Module: echo})
	wantError(t, err, "letters, digits")
	if _, _, err := Describe("p", Source{Module: echo, Config: map[string]string{"key": "x"}, Public: []string{"key"}}); err != nil {
		t.Error(err)
	}
}

func TestABuildIsDescribedAsItsModuleIs(t *testing.T) {
	for _, name := range builds.Names() {
		build := builds.Named(name)
		brief, _, _, _ := inspect(Source{Build: build})
		whole, _, want, err := inspect(Source{Module: build.Module()})
		if got, _ := vm.Inspect(build.Interface); err != nil || !bytes.Equal(brief, whole) || !reflect.DeepEqual(got, want) {
			t.Errorf("the interface of %s has %v and %s, and its module %v and %s: %v", name, got, brief, want, whole, err)
		}
	}
}

func TestTheDescriptionGivesAMissingName(t *testing.T) {
	for want, module := range map[string][]byte{"echo": packedEcho(t), "unnamed": testkit.Module(t, "echo")} {
		if recorded, _, err := Describe("", Source{Module: module}); err != nil || recorded.Name != want {
			t.Errorf("got %q and %v, want %s", recorded.Name, err, want)
		}
	}
}

func TestCallIsGuarded(t *testing.T) {
	for _, source := range []Source{{Module: packedEcho(t)}, {Module: testkit.Module(t, "echo"), Description: []byte(echoDescription)}} {
		loader, compiled := newLoader(t, "")
		p := load(t, loader, "p", source)
		if p.Record.Version != "2.0" || p.Record.Description != record.Sum([]byte(echoDescription)) || p.Record.Module != record.Sum(source.Module) {
			t.Errorf("described as %+v", p.Record)
		}
		call := func(input string) abi.Result {
			result, err := p.Call(t.Context(), sandbox.Call{Function: "run", Input: []byte(input)})
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		if r := call(`[]`); *r.Fault != (abi.Fault{Code: abi.InvalidInput, Detail: "# type"}) || r.Fuel != 0 || compiled.Load() != 0 {
			t.Errorf("bad input gave %+v", r)
		}
		if r := call(`{"a":1}`); *r.Fault != (abi.Fault{Code: abi.InvalidOutput, Detail: "#/a type"}) || r.Fuel == 0 || string(r.Output) != `{"a":1}` {
			t.Errorf("bad output gave %+v", r)
		}
		if r := call(`{ "a": "b" }`); r.Fault != nil || string(r.Output) != `{ "a": "b" }` {
			t.Errorf("a good call gave %+v", r)
		}
		_, err := p.Call(t.Context(), sandbox.Call{Function: "rnu"})
		wantError(t, err, `did you mean "run"`)
	}
}

func TestLoadTrustsNothing(t *testing.T) {
	loader, compiled := newLoader(t, "")
	snapshot, err := Snapshot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	source := Source{Module: packedEcho(t), Links: []Link{{"lib", testkit.Module(t, "trap")}}, Folders: map[string][]byte{"/data": snapshot}}
	recorded, blobs, err := Describe("p", source)
	if err != nil {
		t.Fatal(err)
	}
	for _, digest := range recorded.Blobs() {
		whole := blobs[digest]
		blobs[digest] = append([]byte{whole[0] ^ 1}, whole[1:]...)
		if _, err := loader.Load(t.Context(), recorded, blob.FromMap(blobs)); !errors.Is(err, blob.ErrDamaged) {
			t.Errorf("a changed blob gave %v", err)
		}
		delete(blobs, digest)
		if _, err := loader.Load(t.Context(), recorded, blob.FromMap(blobs)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing blob gave %v", err)
		}
		blobs[digest] = whole
	}
	for want, forge := range map[string]func(*record.Plugin){
		"the record leaves out": func(p *record.Plugin) { p.Description = "" },
		"was given another":     func(p *record.Plugin) { p.Description = p.Config },
		"recorded as version":   func(p *record.Plugin) { p.Version = "3" },
		"only a module":         func(p *record.Plugin) { p.Kind = record.PluginAgent },
		"config: ":              func(p *record.Plugin) { p.Config = p.Description },
	} {
		forged := recorded
		forge(&forged)
		_, err := loader.Load(t.Context(), forged, blob.FromMap(blobs))
		wantError(t, err, want)
	}
	if compiled.Load() != 0 {
		t.Error("something was compiled")
	}
}

func TestPluginsOutliveTheirPools(t *testing.T) {
	loader, _ := newLoader(t, "")
	var plugins []*Plugin
	for i := range 2 * maxLoaded {
		plugins = append(plugins, load(t, loader, "p", Source{Module: testkit.Module(t, "config"), Config: map[string]string{"n": fmt.Sprint(i)}}))
	}
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for n := range plugins {
				i := (n + caller*37) % len(plugins)
				if r, err := plugins[i].Call(t.Context(), sandbox.Call{Function: "run", Input: []byte("n")}); err != nil || string(r.Output) != fmt.Sprint(i) {
					t.Errorf("plugin %d gave %+v, %v", i, r, err)
				}
			}
		})
	}
	callers.Wait()
	if loader.compiled.Len() > maxLoaded || loader.plugins.Len() > maxLoaded {
		t.Errorf("%d pools and %d plugins are kept", loader.compiled.Len(), loader.plugins.Len())
	}
	loader.Close()
	if _, err := plugins[0].Call(t.Context(), sandbox.Call{Function: "run"}); !errors.Is(err, errClosed) {
		t.Errorf("a closed loader gave %v", err)
	}
}

func TestOneCallerCannotCancelCompilation(t *testing.T) {
	started, proceed := make(chan struct{}), make(chan struct{})
	engine := must.Get(sandbox.New(t.Context(), sandbox.Options{OnCompile: func() func() { close(started); <-proceed; return func() {} }}))
	defer engine.Close()
	p := load(t, NewLoader(engine, ""), "p", Source{Module: testkit.Module(t, "echo")})
	p.Warm()
	<-started
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Call(cancelled, sandbox.Call{Function: "run"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
	close(proceed)
	if r, err := p.Call(t.Context(), sandbox.Call{Function: "run", Input: []byte("x")}); err != nil || string(r.Output) != "x" {
		t.Errorf("the next call gave %+v, %v", r, err)
	}
}

func BenchmarkCall(b *testing.B) {
	loader, _ := newLoader(b, "")
	for name, module := range map[string][]byte{"validated": packedEcho(b), "undescribed": testkit.Module(b, "echo")} {
		p := load(b, loader, "p", Source{Module: module})
		call := sandbox.Call{Function: "run", Input: []byte(`{"text":"The quick brown fox jumps over the dog","language":"en"}`)}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if r, err := p.Call(b.Context(), call); err != nil || r.Fault != nil {
					b.Fatal(r.Fault, err)
				}
			}
		})
	}
}
