package vm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestFaults(t *testing.T) {
	faults := map[string]abi.Fault{
		"unreachable":       {Code: abi.Trap, Detail: "unreachable"},
		"load_past_end":     {Code: abi.Trap, Detail: "out_of_bounds"},
		"divide_by_zero":    {Code: abi.Trap, Detail: "divide_by_zero"},
		"overflow":          {Code: abi.Trap, Detail: "integer_overflow"},
		"truncate_nan":      {Code: abi.Trap, Detail: "invalid_conversion"},
		"truncate_large":    {Code: abi.Trap, Detail: "integer_overflow"},
		"call_null":         {Code: abi.Trap, Detail: "invalid_table_access"},
		"call_mistyped":     {Code: abi.Trap, Detail: "indirect_call_mismatch"},
		"recurse":           {Code: abi.StackOverflow},
		"status":            {Code: abi.PluginError, Detail: "exit status 3"},
		"exit":              {Code: abi.PluginError, Detail: "exit status 4"},
		"alloc_past_limit":  {Code: abi.OutOfMemory},
		"alloc_everything":  {Code: abi.OutOfMemory},
		"alloc_forever":     {Code: abi.OutOfMemory},
		"blobs_forever":     {Code: abi.OutOfMemory},
		"vars_forever":      {Code: abi.OutOfMemory},
		"grow_then_trap":    {Code: abi.OutOfMemory},
		"output_too_large":  {Code: abi.OutputTooLarge},
		"input_past_end":    {Code: abi.Trap, Detail: "out_of_bounds"},
		"buffer_past_end":   {Code: abi.Trap, Detail: "out_of_bounds"},
		"block_past_end":    {Code: abi.Trap, Detail: "out_of_bounds"},
		"missing_blob":      {Code: abi.Trap, Detail: "out_of_bounds"},
		"gap_in_blob":       {Code: abi.Trap, Detail: "out_of_bounds"},
		"malformed_request": {Code: abi.Trap, Detail: "invalid_http_request"},
	}
	plugin := fixture(t, "faults")
	plugin.Limits.Memory, plugin.Limits.Output = 4<<20, 4096
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, plugin)
		for function, fault := range faults {
			t.Run(function, func(t *testing.T) {
				first := invoke(t, pool, Call{Function: function})
				wantFault(t, first, fault.Code, fault.Detail)
				finished := fault.Code == abi.PluginError || fault.Code == abi.OutputTooLarge
				wantEqual(t, "fuel is recorded", first.Fuel > 0, finished)
				wantEqual(t, "blobs", len(first.Blobs), 0)
				wantEqual(t, "second call", invoke(t, pool, Call{Function: function}), first)
			})
		}
	})
}

func TestTablesCountAtTheirLargest(t *testing.T) {
	engine, plugin := start(t, Options{}), fixture(t, "counter")
	plugin.Limits.Memory = 9 << 20
	wantOutput(t, invoke(t, load(t, engine, plugin), Call{Function: "count"}), "\x01\x01\x01")
	plugin.Limits.Memory = 8 << 20
	wantFault(t, invoke(t, load(t, engine, plugin), Call{Function: "count"}), abi.OutOfMemory, "")
}

func TestEndlessLoopLetsTheCollectorFinish(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	pool := load(t, start(t, Options{}), pluginOf(testkit.Module(t, "loop")))

	// The budget outlasts the test, so only a finished collection ends this call.
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		runtime.GC()
		runtime.GC()
		cancel()
	}()
	if _, err := pool.Call(ctx, Call{Function: "run", Fuel: 1 << 52}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want cancellation", err)
	}

	var collecting sync.WaitGroup
	collecting.Go(runtime.GC)
	result := invoke(t, pool, Call{Function: "run", Fuel: 50_000_000})
	collecting.Wait()
	wantEqual(t, "result", result, abi.Result{Fuel: 50_000_000, Fault: &abi.Fault{Code: abi.OutOfFuel}})
}

func TestCallsWithoutALoopRunOutOfFuel(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		wantFault(t, invoke(t, load(t, engine, fixture(t, "tree")), Call{Function: "run", Fuel: 3_000_000}), abi.OutOfFuel, "")
	})
}

func TestBackstopIsNoResult(t *testing.T) {
	pool := load(t, start(t, Options{backstop: time.Nanosecond}), pluginOf(testkit.Module(t, "loop")))
	if _, err := pool.Call(t.Context(), Call{Function: "run"}); !errors.Is(err, errBackstop) {
		t.Fatalf("got %v, want the backstop", err)
	}
}

func TestDepthLimit(t *testing.T) {
	plugin := fixture(t, "tree")
	plugin.Limits.Depth = 30
	eachSetup(t, func(t *testing.T, engine *Engine) {
		wantFault(t, invoke(t, load(t, engine, plugin), Call{Function: "run"}), abi.StackOverflow, "")
	})
}

func TestDefaultBudgetGrowsWithWhatIsHanded(t *testing.T) {
	plugin := pluginOf(testkit.Module(t, "loop"))
	plugin.Limits.Fuel, plugin.Limits.FuelPerByte = 1000, 10
	result := invoke(t, load(t, start(t, Options{}), plugin),
		Call{Function: "run", Input: []byte("abc"), Blobs: []Blob{strings.NewReader("de")}})
	wantEqual(t, "fuel", result.Fuel, 1050)
}

func TestInitialisationFaultIsEveryResult(t *testing.T) {
	engine := start(t, Options{})
	tooSmall := fixture(t, "state")
	tooSmall.Limits.Memory = 100_000
	for name, test := range map[string]struct {
		plugin Plugin
		want   abi.Result
	}{
		"trap": {fixture(t, "start_trap"), abi.Result{
			Fault: &abi.Fault{Code: abi.Trap, Detail: "unreachable"}, Logs: []abi.Log{{Level: "info"}},
		}},
		"loop":   {fixture(t, "start_loop"), abi.Result{Fault: &abi.Fault{Code: abi.OutOfFuel}, Fuel: 99}},
		"effect": {fixture(t, "start_request"), abi.Result{Fault: &abi.Fault{Code: abi.Denied, Detail: "http during initialisation"}}},
		"memory": {tooSmall, abi.Result{Fault: &abi.Fault{Code: abi.OutOfMemory}}},
	} {
		pool := load(t, engine, test.plugin)
		for range 2 {
			wantEqual(t, name, invoke(t, pool, Call{Function: "run", Fuel: 99}), test.want)
		}
	}
}

func TestErrorMessageIsBoundedText(t *testing.T) {
	pool := load(t, start(t, Options{}), pluginOf(testkit.Module(t, "fail")))
	wantFault(t, invoke(t, pool, Call{Function: "run", Input: []byte("no \xff")}), abi.PluginError, "no \uFFFD")
	wantFault(t, invoke(t, pool, Call{Function: "run", Input: bytes.Repeat([]byte("x"), 1<<20)}),
		abi.PluginError, strings.Repeat("x", maxDetail))
}

func TestLogsAreBounded(t *testing.T) {
	plugin := fixture(t, "faults")
	plugin.Limits.Logs = 2*(lineCost+100) + lineCost + 10
	logs := invoke(t, load(t, start(t, Options{}), plugin), Call{Function: "log_forever", Fuel: 100_000}).Logs
	var lengths []int
	for _, line := range logs[:len(logs)-1] {
		lengths = append(lengths, len(line.Text))
	}
	wantEqual(t, "lengths", lengths, []int{100, 100, 10})
	wantEqual(t, "last line", logs[len(logs)-1], logsTruncated)
}

func TestBlobs(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, fixture(t, "blobs"))
		handed := []Blob{strings.NewReader("handed")}
		result := invoke(t, pool, Call{Function: "run", Input: []byte("in:"), Blobs: handed})
		wantOutput(t, result, "n:handed")
		wantEqual(t, "created", result.Blobs, [][]byte{[]byte("in:handed")})
		wantFault(t, invoke(t, pool, Call{Function: "overwrite", Blobs: handed}), abi.Trap, "out_of_bounds")

		short := io.NewSectionReader(strings.NewReader("cut"), 0, 10)
		if _, err := pool.Call(t.Context(), Call{Function: "run", Blobs: []Blob{short}}); !errors.Is(err, io.EOF) {
			t.Fatalf("an unreadable blob gave %v, want no result", err)
		}
	})
}

func TestHostImportsCostBySize(t *testing.T) {
	pool := load(t, start(t, Options{}), fixture(t, "blobs"))
	fuel := func(size int) uint64 {
		return invoke(t, pool, Call{Function: "run", Blobs: []Blob{bytes.NewReader(make([]byte, size))}}).Fuel
	}
	// The blob is read, written, read back and output.
	wantEqual(t, "fuel for 8000 more bytes", fuel(8009)-fuel(9), 4*8000/bytesPerFuel)
}

func TestCommand(t *testing.T) {
	plugin := pluginOf(testkit.Module(t, "cat"))
	plugin.Limits.Output = 20_000
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, plugin)
		input := strings.Repeat("line\n", 4000)
		wantOutput(t, invoke(t, pool, Call{Function: CommandFunction, Input: []byte(input)}), input)
		wantFault(t, invoke(t, pool, Call{Function: CommandFunction, Input: []byte(input + "!")}), abi.OutputTooLarge, "")
	})
}
