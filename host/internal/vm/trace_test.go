package vm

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/vm/memory"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// profile traces a call that has no effects, and holds its total to its fuel.
func profile(t *testing.T, engine *Engine, plugin Plugin, request Call, result abi.Result) *Trace {
	t.Helper()
	trace, err := engine.Trace(t.Context(), plugin, Retrace{request, result, func() Effects { return nil }, true})
	if err != nil {
		t.Fatalf("trace %s: %v", request.Function, err)
	}
	var total uint64
	for _, sample := range trace.Samples {
		total += sample.Fuel
	}
	wantEqual(t, "the sum of the samples", total, trace.Fuel)
	if result.Fuel > 0 && len(trace.Samples) > 0 || result.Fault == nil {
		wantEqual(t, "the fuel of "+request.Function, total, result.Fuel)
	}
	return trace
}

func traceOf(t *testing.T, engine *Engine, plugin Plugin, request Call) *Trace {
	t.Helper()
	return profile(t, engine, plugin, request, invoke(t, load(t, engine, plugin), request))
}

func functionsIn(stack []Frame) string {
	var names []string
	for _, frame := range stack {
		names = append(names, frame.Function)
	}
	return strings.Join(names, " ")
}

func TestAShortProfileIsExact(t *testing.T) {
	trace := traceOf(t, start(t, Options{}), fixture(t, "nested"), Call{Function: "run"})
	fuel := map[string]uint64{}
	for _, sample := range trace.Samples {
		fuel[functionsIn(sample.Stack)] += sample.Fuel
	}
	wantEqual(t, "fuel", fuel, map[string]uint64{"run": 12 + 3*4096, "leaf run": 4, "middle run": 62, "leaf middle run": 40})
	wantEqual(t, "peak memory, with the kernel's page", trace.PeakMemory, 5*memory.PageSize)
	wantEqual(t, "stack", trace.Stack, nil)
}

func TestEachFaultIsTraced(t *testing.T) {
	engine, plugin := start(t, Options{}), fixture(t, "faults")
	plugin.Limits.Memory, plugin.Limits.Output, plugin.Limits.Depth = 4<<20, 1000, 50
	pool := load(t, engine, plugin)
	for _, function := range pool.Exports().Functions {
		request := Call{Function: function, Fuel: 600_000}
		want := function
		switch function {
		case "grow", "status", "output_too_large": // these return
			want = ""
		case "recurse":
			want = strings.TrimSpace(strings.Repeat("recurse ", 50))
		}
		trace := profile(t, engine, plugin, request, invoke(t, pool, request))
		wantEqual(t, "stack", functionsIn(trace.Stack), want)
	}
}

func TestAChosenStatusIsNoCrash(t *testing.T) {
	for detail, want := range map[string]bool{
		"exit status 1": false, "exit status 21": false, "grep: no such file (exit status 2)": false,
		"exit status 2": true, "panic: oops (exit status 2)": true, "fatal error: all goroutines are asleep (exit status 2)": true,
	} {
		wantEqual(t, detail, Crashed(&abi.Fault{Code: abi.PluginError, Detail: detail}), want)
	}
}

// Go's reader would ask for a terabyte, which no recover survives.
func TestHostileSymbolsDoNotEndTheHost(t *testing.T) {
	withLength := func(content string) string { return packed(uint32(len(content))) + content }
	module := testkit.Module(t, "trap")
	for name, content := range map[string]string{
		".debug_abbrev": "\x01\x11\x00\x10\x17\x00\x00\x00", // a unit with a table of lines
		".debug_info":   withLength("\x05\x00\x01\x04\x00\x00\x00\x00" + "\x01\x00\x00\x00\x00"),
		".debug_line":   withLength("\x05\x00\x04\x00" + withLength("\x01\x01\x01\x00\x01\x01\x00"+"\x80\x80\x80\x80\x80\x02")), // 2^36 folders
	} {
		module = must(wasm.WithCustomSection(module, name, []byte(content)))
	}
	engine, plugin, request := start(t, Options{}), pluginOf(module), Call{Function: "run"}
	result := invoke(t, load(t, engine, plugin), request)
	_, err := engine.Trace(t.Context(), plugin, Retrace{request, result, func() Effects { return nil }, false})
	if err == nil {
		t.Error("the symbols were read")
	}
	t.Log(err)
}

func TestTraceCrossesLinks(t *testing.T) {
	plugin := fixture(t, "borrower")
	plugin.Links = []Link{{Name: "faults", Code: fixture(t, "faults").Module}}
	wantEqual(t, "stack", functionsIn(traceOf(t, start(t, Options{}), plugin, Call{Function: "run"}).Stack), "load_past_end run")
}

func TestInitialisationIsTraced(t *testing.T) {
	trace := traceOf(t, start(t, Options{}), fixture(t, "start_trap"), Call{Function: "run"})
	wantEqual(t, "frames", len(trace.Stack), 1)
}

func TestALongCallIsCompiledToBeTraced(t *testing.T) {
	compilations := 0
	engine := start(t, Options{OnCompile: func() func() { return func() { compilations++ } }})
	plugin := pluginOf(testkit.Module(t, "loop"))
	trace := traceOf(t, engine, plugin, Call{Function: "run", Fuel: worthCompiling})
	wantEqual(t, "stack", functionsIn(trace.Stack), "run")
	wantEqual(t, "compilations", compilations, 2)
}

func TestTraceRefusesAnotherResult(t *testing.T) {
	engine, plugin, request := start(t, Options{}), fixture(t, "nested"), Call{Function: "run"}
	result := invoke(t, load(t, engine, plugin), request)
	result.Fuel++
	if _, err := engine.Trace(t.Context(), plugin, Retrace{request, result, func() Effects { return nil }, false}); err == nil {
		t.Fatal("the trace is of a call that was never made")
	}
}

func TestGoIsTracedToItsLines(t *testing.T) {
	source := strings.Split(string(readFile(t, "testdata/crasher/main.go")), "\n")
	engine, plugin := start(t, Options{Interpreter: true}), pluginOf(testkit.BuildGuest(t, "testdata/crasher"))
	pool := load(t, engine, plugin)
	descent := strings.Repeat("descend ", 40)
	for function, want := range map[string]string{
		"shallow": "dereference bottom shallow",
		"deep":    "dereference bottom " + descent + "deep",
		"endless": "spin bottom " + descent + "endless",
		"aside":   "dereference bottom aside",
	} {
		request := Call{Function: function, Fuel: 1_000_000}
		result := invoke(t, pool, request)
		stack := profile(t, engine, plugin, request, result).Stack
		if function == "endless" {
			quick := must(engine.Trace(t.Context(), plugin, Retrace{request, result, func() Effects { return nil }, false}))
			wantEqual(t, "the stack from few marks", quick.Stack, stack)
		}
		var comments []string
		for _, frame := range stack {
			if strings.HasPrefix(frame.Function, "main.") && path.Base(frame.File) == "main.go" {
				_, comment, _ := strings.Cut(source[frame.Line-1], "// ")
				comments = append(comments, comment)
			}
		}
		got := strings.Join(comments, " ")
		if got != want || !slices.Contains([]string{"main.dereference", "main.spin"}, stack[0].Function) {
			t.Errorf("%s: got the lines %q, want %q, in %v", function, got, want, stack)
		}
	}
}
