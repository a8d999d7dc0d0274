package vm

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// laterFeatures are the flags with which Binaryen assembles the modules of testdata/later.
var laterFeatures = []string{
	"--enable-exception-handling", "--enable-tail-call", "--enable-extended-const",
	"--enable-reference-types", "--enable-multivalue", "--enable-simd",
}

// produce runs a tool that writes a module, and returns the module's path.
func produce(t *testing.T, tool string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "module.wasm")
	if output, err := exec.Command(testkit.Tool(t, tool), append(args, "-o", path)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
	return path
}

func packed(values ...any) (text string) {
	for _, value := range values {
		text += string(must(binary.Append(nil, binary.LittleEndian, value)))
	}
	return text
}

func TestLaterModulesMatchTheirSources(t *testing.T) {
	for _, name := range []string{"later/exceptions", "later/catcher"} {
		built := produce(t, "wasm-as", append(laterFeatures, "-g", "testdata/"+name+".wat")...)
		wantEqual(t, name+", as wasm-as -g builds it", fixture(t, name).Module.Bytes, readFile(t, built))
	}
}

func TestExceptionsAndTailCalls(t *testing.T) {
	plugin := fixture(t, "later/exceptions")
	plugin.Limits.Memory = 1 << 20
	trap := func(detail string) *abi.Fault { return &abi.Fault{Code: abi.Trap, Detail: detail} }
	fuel := map[string]uint64{}
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, plugin)
		for function, want := range map[string]struct {
			output string
			fault  *abi.Fault
		}{
			"constant":          {output: "constant"},
			"local":             {output: packed(int32(5))},
			"payload":           {output: packed(int64(-2), float32(1.5), -0.25, int64(3), int64(4), int32(7))},
			"long_chain":        {output: packed(int32(100_000 % 11))},
			"imports":           {output: packed(int32(9))},
			"throw_before_trap": {},
			"legacy":            {output: packed(int32(7))},
			"legacy_uncaught":   {fault: trap("uncaught_exception")},
			"legacy_hoard":      {fault: &abi.Fault{Code: abi.OutOfMemory}},
			"legacy_guard_trap": {fault: trap("unreachable")},
			"endless_chain":     {fault: &abi.Fault{Code: abi.OutOfFuel}},
			"endless_throwing":  {fault: &abi.Fault{Code: abi.OutOfFuel}},
			"hoard":             {fault: &abi.Fault{Code: abi.OutOfMemory}},
			"uncaught":          {fault: trap("uncaught_exception")},
			"null":              {fault: trap("null_reference")},
			"guard_trap":        {fault: trap("unreachable")},
			"guard_import":      {fault: trap(outOfBounds)},
			"guard_fuel":        {fault: &abi.Fault{Code: abi.OutOfFuel}},
			"guard_depth":       {fault: &abi.Fault{Code: abi.StackOverflow}},
			"guard_exit":        {fault: &abi.Fault{Code: abi.PluginError, Detail: "exit status 3"}},
		} {
			request := Call{Function: function, Fuel: 8_000_000}
			if want.fault != nil && want.fault.Code == abi.OutOfFuel {
				request.Fuel = 100_000
			}
			result := invoke(t, pool, request)
			wantEqual(t, function+"'s fault", result.Fault, want.fault)
			wantEqual(t, function+"'s output", string(result.Output), want.output)
			if first, seen := fuel[function]; seen {
				wantEqual(t, function+"'s fuel", result.Fuel, first)
			} else {
				fuel[function] = result.Fuel
				profile(t, engine, plugin, request, result)
			}
		}
	})
}

func TestEndlessChainsAndThrowsObeyADeadline(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, fixture(t, "later/exceptions"))
		for _, function := range []string{"guard_fuel", "endless_throwing"} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			_, err := pool.Call(ctx, Call{Function: function, Fuel: math.MaxInt64})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v, want the deadline", function, err)
			}
		}
	})
}

func TestResetEqualsFreshWithExceptionsAndTailCalls(t *testing.T) {
	plugin := fixture(t, "later/exceptions")
	reused, interpreted := load(t, start(t, Options{}), plugin), load(t, start(t, Options{Interpreter: true}), plugin)
	wantEqual(t, "there is a snapshot", reused.snapshot != nil, true)
	wantOutput(t, invoke(t, reused, Call{Function: "orders", Input: []byte{10, 20}}), packed(int32(37)))
	rapid.Check(t, func(t *rapid.T) {
		for range rapid.IntRange(1, 6).Draw(t, "calls") {
			request := Call{
				Function: "orders",
				Input:    rapid.SliceOfN(rapid.ByteRange(0, 9), 0, 5).Draw(t, "orders"),
				Fuel:     rapid.SampledFrom([]uint64{100_000, 100_000, 2500, 900}).Draw(t, "fuel"),
			}
			wantEqual(t, "result", invoke(t, reused, request), invokeFresh(t, interpreted, request))
		}
	})
}

func TestAnUncaughtExceptionIsTracedToItsThrow(t *testing.T) {
	engine, plugin := start(t, Options{}), fixture(t, "later/exceptions")
	wantEqual(t, "stack", functionsIn(traceOf(t, engine, plugin, Call{Function: "uncaught"}).Stack), "throw uncaught")
	wantEqual(t, "stack", functionsIn(traceOf(t, engine, plugin, Call{Function: "legacy_uncaught"}).Stack), "relay legacy_uncaught")
	inChain := Call{Function: "orders", Input: []byte{1}}
	wantEqual(t, "stack", functionsIn(traceOf(t, engine, plugin, inChain).Stack), "trap trap_in_chain orders")
}

func TestExceptionsCrossLinks(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		plugin := fixture(t, "later/catcher")
		plugin.Links = []Link{{"middle", fixture(t, "middle").Module}, {"thrower", fixture(t, "later/exceptions").Module}}
		pool := load(t, engine, plugin)
		wantFault(t, invoke(t, pool, Call{Function: "run"}), abi.PluginError, "exit status 101")
		for range 2 {
			wantOutput(t, invoke(t, pool, Call{Function: "fill_table"}), "")
		}
	})
}

// Before version 20, clang has only the legacy form.
func TestClangsExceptions(t *testing.T) {
	plugin := pluginOf(readFile(t, produce(t, "clang", "--target=wasm32", "-O2", "-fwasm-exceptions", "-mtail-call", "-nostdlib",
		"-Wl,--no-entry", "testdata/later/calculator.cpp")))
	wantEqual(t, "profile", must(ProfileOf(plugin.Module.Bytes)), 2)
	const sum = 1_000_000 * 1_000_001 / 2 % (1 << 32)
	wantOutput(t, invoke(t, load(t, start(t, Options{}), plugin), Call{Function: "run"}), packed(uint32(sum), int32(1), int32(1)))
}
