package vm

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/sdk/go/tensor/native"
	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// tensorDriver's input is eight arguments of 64 bits, and then what its memory
// starts with. Each export calls one import, and outputs the memory from 64 to 128.
const tensorDriver = `(module
  (import "extism:host/env" "input_length" (func $length (result i64)))
  (import "spanseal:host/v1" "input_read" (func $read (param i32 i32 i32)))
  (import "spanseal:host/v1" "output_write" (func $write (param i32 i32)))
  (import "spanseal:host/v1" "blob_write" (func $blob_write (param i32 i64 i32 i32)))
  (import "spanseal:host/v2" "file_open" (func $open (param i32 i32) (result i32)))
  (import "spanseal:host/v2" "tensor_linear" (func $linear (param i32 i32 i32 i32 i32 i32 i64 i32)))
  (import "spanseal:host/v2" "tensor_attention" (func $attention (param i32 i32 i32 i32 i32 i32)))
  (import "spanseal:host/v2" "tensor_add_norm" (func $norm (param i32 i32 i32 i32 i32 i64 i32)))
  (memory 256)
  (func $start (call $read (i32.const 0) (i32.const 0) (i32.wrap_i64 (call $length))))
  (func $end (call $write (i32.const 64) (i32.const 64)))
  (func (export "open") (call $start) (i32.store (i32.const 64) (call $open #0 #8)) (call $end))
  (func (export "overwrite") (call $start) (call $blob_write #0 (i64.const 0) (i32.const 0) (i32.const 1)))
  (func (export "linear") (call $start) (call $linear #0 #8 #16 #24 #32 #40 (i64.load (i32.const 48)) #56) (call $end))
  (func (export "attention") (call $start) (call $attention #0 #8 #16 #24 #32 #40) (call $end))
  (func (export "norm") (call $start) (call $norm #0 #8 #16 #24 #32 (i64.load (i32.const 40)) #48) (call $end)))`

const (
	driverMemory = 256 << 16
	// The driver's files, in the order of their names.
	matrixFile, normFile, zerosFile = abi.FirstFile, abi.FirstFile + 1, abi.FirstFile + 2
)

// driverMatrix takes (a, b) to (127a + 1, 127b - 127a + 2).
var driverMatrix = spec.Pack([]float32{127, 0, -127, 127}, []float32{1, 2}, 2)

func tensorPlugin(t *testing.T) Plugin {
	assemble := exec.Command(testkit.Tool(t, "wat2wasm"), "-", "--output=-")
	assemble.Stdin = strings.NewReader(regexp.MustCompile(`#(\d+)`).ReplaceAllString(tensorDriver, "(i32.load (i32.const $1))"))
	module, err := assemble.Output()
	if err != nil {
		t.Fatal(err)
	}
	plugin := pluginOf(module)
	plugin.Files = map[string][]byte{"matrix": driverMatrix, "norm": encoded([]float32{2, 3, 10, 20}), "zeros": make([]byte, 32<<20)}
	return plugin
}

func encoded(parts ...any) (data []byte) {
	for _, part := range parts {
		data = must(binary.Append(data, binary.LittleEndian, part))
	}
	return data
}

// tensorCall puts memory at address 64.
func tensorCall(function string, args [8]uint64, memory ...any) Call {
	return Call{Function: function, Input: append(encoded(args), encoded(memory...)...)}
}

func wantStart(t *testing.T, result abi.Result, want any) {
	t.Helper()
	if result.Fault != nil || !bytes.HasPrefix(result.Output, encoded(want)) {
		t.Fatalf("got %x and fault %+v, want %v", result.Output, result.Fault, want)
	}
}

func TestTensorImports(t *testing.T) {
	eachSetup(t, func(t *testing.T, engine *Engine) {
		pool := load(t, engine, tensorPlugin(t))
		wantStart(t, invoke(t, pool, tensorCall("open", [8]uint64{64, 4}, []byte("norm"))), int32(normFile))
		wantStart(t, invoke(t, pool, tensorCall("open", [8]uint64{64, 3}, []byte("norm"))), int32(-1))
		wantFault(t, invoke(t, pool, tensorCall("overwrite", [8]uint64{normFile})), abi.Trap, outOfBounds)

		x, want := []float32{0, 0, 127, 1}, []float32{127*127 + 1, 127 - 127*127 + 2}
		wantStart(t, invoke(t, pool, tensorCall("linear", [8]uint64{64, 72, 1, 2, 2, matrixFile}, x)), want)
		handed := tensorCall("linear", [8]uint64{64, 72, 1, 2, 2, 0, 3}, x)
		handed.Blobs = []Blob{bytes.NewReader(append([]byte("odd"), driverMatrix...))}
		wantStart(t, invoke(t, pool, handed), want)

		// Two tokens with equal keys each get the mean of their values, and a third its own.
		qkv := []float32{1, 1, 4, 2, 1, 8, 3, 5, 7}
		wantStart(t, invoke(t, pool, tensorCall("attention", [8]uint64{64, 84, 76, 2, 1, 1}, [3]float32{}, []int32{2, 1}, qkv)), []float32{6, 6, 7})

		wantStart(t, invoke(t, pool, tensorCall("norm", [8]uint64{64, 72, 1, 2, normFile}, []float32{1, 5, 8, 0})), []float32{12, 17})
		wantStart(t, invoke(t, pool, tensorCall("norm", [8]uint64{64, 0, 1, 2, normFile}, []float32{1, 5})), []float32{8, 23})
	})
}

// Stored runs of profile 2 replay only while this holds.
func TestTensorFuelIsPinned(t *testing.T) {
	pool := load(t, start(t, Options{}), tensorPlugin(t))
	const far = 1 << 20
	for function, c := range map[string]struct {
		args [8]uint64
		// count is the argument that counts the work, and fuel is what that adds.
		count int
		fuel  uint64
	}{
		"linear":    {[8]uint64{far, 2 * far, 10, 40, 24, zerosFile}, 2, 10*3*2 + 10*16 + 10*(40+24)*4/32},
		"attention": {[8]uint64{far, 2 * far, 64, 2, 3, 20}, 3, 3*(5*16+17*32)*2 + 3*(2+22)*16 + 4*22*60*4/32},
		"norm":      {[8]uint64{far, 2 * far, 10, 40, zerosFile}, 2, 10*16 + 2*10*40*4/32},
	} {
		full := invoke(t, pool, tensorCall(function, c.args, []int32{5, 17}))
		short := tensorCall(function, c.args, []int32{5, 17})
		short.Fuel = full.Fuel - 1
		wantFault(t, invoke(t, pool, short), abi.OutOfFuel, "")
		c.args[c.count] = 0
		wantEqual(t, function, full.Fuel-invoke(t, pool, tensorCall(function, c.args, []int32{5, 17})).Fuel, c.fuel)
	}
	small := invoke(t, pool, tensorCall("linear", [8]uint64{far, far, 0, 4, 16, zerosFile}))
	large := invoke(t, pool, tensorCall("linear", [8]uint64{far, far, 0, 4, 32, zerosFile}))
	wantEqual(t, "a panel of weights", large.Fuel-small.Fuel, 192/32)
}

func TestTensorTraps(t *testing.T) {
	pool := load(t, start(t, Options{}), tensorPlugin(t))
	const most = math.MaxUint32
	for _, c := range []struct {
		function, detail string
		args             [8]uint64
	}{
		{"linear", invalidShape, [8]uint64{128, 256, 1, 0, 2, matrixFile}},
		{"linear", invalidShape, [8]uint64{128, 256, 1, 2, 0, matrixFile}},
		{"linear", invalidShape, [8]uint64{128, 256, 1, spec.MaxWidth + 1, 2, zerosFile}},
		{"linear", invalidShape, [8]uint64{128, 256, 1, 2, 2, matrixFile, 0, 2}},
		{"linear", misaligned, [8]uint64{129, 256, 1, 2, 2, matrixFile}},
		{"linear", overlapping, [8]uint64{128, 132, 1, 2, 2, matrixFile}},
		{"linear", outOfBounds, [8]uint64{driverMemory - 4, 256, 1, 2, 2, matrixFile}},
		{"linear", outOfBounds, [8]uint64{128, 256, most, 2, 2, matrixFile}},
		{"linear", outOfBounds, [8]uint64{128, 256, 1, 2, 2, matrixFile, 1}},
		{"linear", outOfBounds, [8]uint64{128, 256, 1, 2, 2, matrixFile, math.MaxUint64}},
		{"linear", outOfBounds, [8]uint64{128, 256, 1, 2, 2, zerosFile + 1}},
		{"attention", invalidShape, [8]uint64{128, 256, 64, 2, 1, 1}}, // the second length is negative
		{"attention", invalidShape, [8]uint64{128, 256, 64, 1, 0, 1}},
		{"attention", overlapping, [8]uint64{276, 256, 64, 1, 1, 1}},
		{"attention", overlapping, [8]uint64{60, 256, 64, 1, 1, 1}},
		{"attention", outOfBounds, [8]uint64{128, driverMemory - 20, 64, 1, 1, 1}},
		{"attention", outOfBounds, [8]uint64{128, 256, driverMemory, 1, 1, 1}},
		{"norm", invalidShape, [8]uint64{128, 256, 1, 0, normFile}},
		{"norm", overlapping, [8]uint64{128, 128, 1, 2, normFile}},
		{"norm", outOfBounds, [8]uint64{128, 256, 1, 3, normFile}},
	} {
		result := invoke(t, pool, tensorCall(c.function, c.args, []int32{2, -1}))
		if result.Fault == nil || *result.Fault != (abi.Fault{Code: abi.Trap, Detail: c.detail}) {
			t.Errorf("%s%v: got %+v, want %s", c.function, c.args, result.Fault, c.detail)
		}
	}
}

// Whatever the arguments, a call has a result, which neither the path nor an
// earlier call's writes can change.
func TestAnyTensorArgumentsGiveOneResult(t *testing.T) {
	pool := load(t, start(t, Options{}), tensorPlugin(t))
	address := rapid.SampledFrom([]uint64{0, 64, 64, 66, 128, 4096, 1 << 20, driverMemory - 64, math.MaxUint32 - 3})
	size := rapid.SampledFrom([]uint64{0, 1, 1, 2, 2, 17, 32, 1 << 16, math.MaxUint32})
	blob, flag := rapid.SampledFrom([]uint64{0, matrixFile, normFile, zerosFile}), rapid.Uint64Range(0, 1)
	rapid.Check(t, func(t *rapid.T) {
		kinds := map[string][]*rapid.Generator[uint64]{
			"linear":    {address, address, size, size, size, blob, flag, flag},
			"attention": {address, address, address, size, size, size},
			"norm":      {address, address, size, size, blob, flag, size},
		}
		function := rapid.SampledFrom([]string{"linear", "attention", "norm"}).Draw(t, "function")
		var args [8]uint64
		for i, kind := range kinds[function] {
			args[i] = kind.Draw(t, "argument")
		}
		request := tensorCall(function, args, []int32{2, 19}, slices.Repeat([]float32{0.5, -3, 7}, 30))
		request.Fuel = 200_000
		want := invokeFresh(t, pool, request)
		for _, path := range native.Paths() {
			undo := path.Force()
			got := invoke(t, pool, request)
			undo()
			wantEqual(t, path.Name, got, want)
		}
	})
}

func TestWhatTensorsWroteIsUndone(t *testing.T) {
	pool := load(t, start(t, Options{}), tensorPlugin(t))
	// The first call fills megabytes with biases, on every core. The second
	// would have to find zeros at their end to give the biases again.
	const at, rows = 1 << 20, 1 << 19
	invoke(t, pool, tensorCall("linear", [8]uint64{at, 8 * at, rows, 2, 2, matrixFile}))
	wantStart(t, invoke(t, pool, tensorCall("linear", [8]uint64{64, at + 8*(rows-1), 1, 2, 2, matrixFile})), []float32{1, 2})
}

func TestFilesCostNeitherFuelNorMemory(t *testing.T) {
	plugin := tensorPlugin(t)
	plugin.Limits.Memory, plugin.Limits.Fuel = driverMemory+1<<20, 1_000_000
	pool := load(t, start(t, Options{}), plugin)
	request := tensorCall("linear", [8]uint64{64, 1 << 20, 1, 1024, 1 << 14, zerosFile})
	wantStart(t, invoke(t, pool, request), float32(0))
	wantEqual(t, "budget", pool.budget(request), plugin.Limits.Budget(uint64(len(request.Input))))

	// The same weights in a handed blob must be copied.
	request = tensorCall("linear", [8]uint64{64, 1 << 20, 1, 1024, 1 << 14, 0})
	request.Blobs = []Blob{bytes.NewReader(plugin.Files["zeros"])}
	wantFault(t, invoke(t, pool, request), abi.OutOfMemory, "")
}

func TestATensorImportIsCancelled(t *testing.T) {
	pool := load(t, start(t, Options{}), tensorPlugin(t))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	// One import, which would take minutes.
	request := tensorCall("attention", [8]uint64{1 << 10, 4 << 20, 64, 1, 15, 1}, int32(1<<16))
	request.Fuel = 1 << 40
	if _, err := pool.Call(ctx, request); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the context's error", err)
	}
}
