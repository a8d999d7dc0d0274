package vm

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/tensor/native"
	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// tensorFunctions is [abi.TensorModule]. Each checks its shapes, then its
// ranges, and pays all its fuel before it computes.
var tensorFunctions = []hostFunction{
	{abi.ImportFileOpen, "ii:i", (*call).fileOpen},
	{abi.ImportLinear, "iiiiiiIi:", (*call).linear},
	{abi.ImportAttention, "iiiiii:", (*call).attention},
	{abi.ImportAddNorm, "iiiiiIi:", (*call).addNorm},
}

// The limits of shapes, with which no size or fuel below overflows.
const (
	maxOutputs  = 1 << 24
	maxHeadSize = 1 << 10
	// maxCount bounds heads, sequences, and the tokens of each.
	maxCount = 1 << 16
)

// The cost of tensor imports in fuel, beside that of their products.
const (
	rowCost            = 16
	tensorBytesPerFuel = 32
)

// The details of their traps.
const (
	invalidShape = "invalid_shape"
	misaligned   = "misaligned"
	overlapping  = "overlapping"
)

// sixteenths rounds up, since kernels take 16 numbers at a time.
func sixteenths(n uint64) uint64 { return (n + 15) / 16 }

func (c *call) linear(args []uint64) uint64 {
	dst, src, rows, inputs, outputs, blob, offset, activation := args[0], args[1], args[2], args[3], args[4], args[5], args[6], args[7]
	c.require(between(inputs, spec.MaxWidth) && between(outputs, maxOutputs) && activation <= 1, invalidShape)
	out, x := c.floats(dst, rows*outputs), c.floats(src, rows*inputs)
	c.requireApart(dst, len(out), src, len(x))
	size := (outputs + spec.PanelOutputs - 1) / spec.PanelOutputs * uint64(spec.PanelSize(int(inputs)))
	c.spendOnTensors(rows*sixteenths(inputs)*sixteenths(outputs), rows, size+4*uint64(len(out)+len(x)))
	matrix := c.weights(blob, offset, size)
	return c.computed(native.Linear(c.ctx, out, x, matrix, int(inputs), int(outputs), activation == 1))
}

func (c *call) attention(args []uint64) uint64 {
	dst, src, list, sequences, heads, size := args[0], args[1], args[2], args[3], args[4], args[5]
	c.require(sequences <= maxCount && between(heads, maxCount) && between(size, maxHeadSize), invalidShape)
	lengths := words[int32](c, list, sequences)
	var tokens, pairs uint64
	for _, length := range lengths {
		c.require(length >= 0 && length <= maxCount, invalidShape)
		tokens += uint64(length)
		pairs += uint64(length) * 16 * sixteenths(uint64(length))
	}
	out, qkv := c.floats(dst, tokens*heads*size), c.floats(src, 3*tokens*heads*size)
	c.requireApart(dst, len(out), src, len(qkv))
	c.requireApart(dst, len(out), list, len(lengths))
	c.spendOnTensors(heads*pairs*sixteenths(size), heads*(sequences+tokens), 4*uint64(len(out)+len(qkv)))
	return c.computed(native.Attention(c.ctx, out, qkv, lengths, int(heads), int(size)))
}

func (c *call) addNorm(args []uint64) uint64 {
	dst, added, rows, width, blob, offset, epsilon := args[0], args[1], args[2], args[3], args[4], args[5], args[6]
	c.require(between(width, spec.MaxWidth), invalidShape)
	x := c.floats(dst, rows*width)
	var residual []float32
	if added != 0 {
		residual = c.floats(added, rows*width)
	}
	c.requireApart(dst, len(x), added, len(residual))
	c.spendOnTensors(0, rows, 8*width+4*uint64(len(x)+len(residual)))
	norm := c.weights(blob, offset, 8*width)
	return c.computed(native.AddNorm(c.ctx, x, residual, norm, math.Float32frombits(uint32(epsilon))))
}

func (c *call) spendOnTensors(products, rows, bytes uint64) {
	c.spend(products + rows*rowCost + bytes/tensorBytesPerFuel)
}

func (c *call) computed(err error) uint64 {
	if err != nil {
		c.Abort(err)
	}
	return 0
}

func between(n, most uint64) bool { return n >= 1 && n <= most }

func (c *call) require(holds bool, detail string) {
	if !holds {
		c.fail(abi.Trap, detail)
	}
}

// requireApart traps if two runs of four-byte numbers overlap, as the result
// would then depend on the order of the work.
func (c *call) requireApart(a uint64, inA int, b uint64, inB int) {
	c.require(inA == 0 || inB == 0 || a+4*uint64(inA) <= b || b+4*uint64(inB) <= a, overlapping)
}

func (c *call) floats(at, count uint64) []float32 { return words[float32](c, at, count) }

var errByteOrder = errors.New("tensor imports need a little-endian processor")

// words returns numbers in the plugin's memory, in place, or traps.
func words[T float32 | int32](c *call, at, count uint64) []T {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		c.Abort(errByteOrder)
	}
	c.require(at%4 == 0, misaligned)
	data := c.Memory(at, 4*count)
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), count)
}
