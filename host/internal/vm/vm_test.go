package vm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// tester is what the helpers need of a test or of a property's run.
type tester interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// setups are the ways to run a guest, none of which may change a result.
var setups = map[string]Options{
	"compiler":    {},
	"copy":        {copyReset: true},
	"interpreter": {Interpreter: true},
}

func eachSetup(t *testing.T, test func(t *testing.T, engine *Engine)) {
	for name, options := range setups {
		t.Run(name, func(t *testing.T) { test(t, start(t, options)) })
	}
}

func start(t tester, options Options) *Engine {
	engine := NewEngine(options)
	t.Cleanup(engine.Close)
	return engine
}

func readFile(t tester, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

func pluginOf(module []byte) Plugin {
	return Plugin{Module: Code{Bytes: module}, Limits: DefaultLimits()}
}

// fixture returns a module from testdata as a plugin.
func fixture(t tester, name string) Plugin { return pluginOf(readFile(t, "testdata", name+".wasm")) }

func load(t tester, engine *Engine, plugin Plugin) *Pool {
	t.Helper()
	pool, err := engine.Load(t.Context(), plugin)
	if err != nil {
		t.Fatalf("load: %v", err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}

func invoke(t tester, pool *Pool, request Call) abi.Result {
	t.Helper()
	result, err := pool.Call(t.Context(), request)
	if err != nil {
		t.Fatalf("call %s: %v", request.Function, err)
	}
	return result
}

func wantEqual[T any](t tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantOutput(t tester, result abi.Result, output string) {
	t.Helper()
	if result.Fault != nil || string(result.Output) != output {
		t.Fatalf("got output %q, fault %+v and logs %q; want output %q", result.Output, result.Fault, result.Logs, output)
	}
}

func wantFault(t tester, result abi.Result, code abi.Code, detail string) {
	t.Helper()
	wantEqual(t, "fault", result.Fault, &abi.Fault{Code: code, Detail: detail})
}

// answer is an [Effects] made of a function.
type answer func(abi.EffectKind, abi.Message) (abi.Message, error)

func (a answer) Perform(_ context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	return a(kind, request)
}

func TestModulesMatchTheirSources(t *testing.T) {
	testkit.CheckAssembled(t, "testdata")
	testkit.CheckAssembled(t, "kernel")
	testkit.CheckAssembled(t, ".")
}

// Stored runs replay only while this holds. A change that breaks it needs a
// new profile, with this one kept beside it.
func TestProfileIsPinned(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		result := invoke(t, load(t, engine, fixture(t, "state")), Call{Function: "run", Seed: [32]byte{1}})
		wantEqual(t, "profile, fuel and output", fmt.Sprintf("%d %d %x", FirstProfile, result.Fuel, sha256.Sum256(result.Output)),
			"1 1459657 e50e609d626d94b11e5c1c045a29ab465d92eee6dda327bd8ce2171a0017db40")
	})
}
