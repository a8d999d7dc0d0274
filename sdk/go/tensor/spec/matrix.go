package spec

import (
	"encoding/binary"
	"math"
)

// A packed matrix is a run of panels, each with the weights of 16 outputs:
//
//	for each group of 4 inputs, for each output: 4 bytes, each a level plus 128
//	for each output: its step, a little-endian float
//	for each output: its bias, likewise
//
// A weight is its level times its output's step. The last group and the last
// panel are filled up with bytes that have no effect. Any bytes are a matrix.
const (
	PanelOutputs = 16
	GroupInputs  = 4
	// GroupSize is the bytes of one group of a panel, and also of its steps and of its biases.
	GroupSize = PanelOutputs * GroupInputs
	// Excess is added to a level to store it without a sign.
	Excess = 128
)

// MaxWidth is the most floats in a row that is summed. It keeps sums of levels within 32 bits.
const MaxWidth = 1 << 16

// Groups returns how many groups hold so many inputs.
func Groups(inputs int) int { return (inputs + GroupInputs - 1) / GroupInputs }

// PanelSize returns the bytes of one panel.
func PanelSize(inputs int) int { return (Groups(inputs) + 2) * GroupSize }

// MatrixSize returns the bytes of a packed matrix.
func MatrixSize(inputs, outputs int) int {
	return (outputs + PanelOutputs - 1) / PanelOutputs * PanelSize(inputs)
}

// output is where the parts of one output start in a packed matrix.
type output struct{ levels, step, bias []byte }

func locate(matrix []byte, inputs, o int) output {
	levels := matrix[o/PanelOutputs*PanelSize(inputs)+o%PanelOutputs*GroupInputs:]
	step := levels[Groups(inputs)*GroupSize:]
	return output{levels, step, step[GroupSize:]}
}

func levelAt(input int) int { return input/GroupInputs*GroupSize + input%GroupInputs }

func load(from []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(from)) }

func store(to []byte, x float32) { binary.LittleEndian.PutUint32(to, math.Float32bits(canonical(x))) }

// Pack quantises a matrix that has a row of inputs weights for each output, and
// packs it with its bias, which may be empty.
func Pack(weights, bias []float32, inputs int) []byte {
	outputs := len(weights) / inputs
	matrix := make([]byte, MatrixSize(inputs, outputs))
	levels := make([]int8, inputs)
	for o := range outputs {
		to := locate(matrix, inputs, o)
		store(to.step, Quantize(levels, row(weights, o, inputs)))
		for i, level := range levels {
			to.levels[levelAt(i)] = byte(level) + Excess
		}
		if len(bias) > 0 {
			store(to.bias, bias[o])
		}
	}
	return matrix
}

// Quantize sets levels to integers from -127 to 127, and returns the step by
// which they are multiplied to approximate x.
func Quantize(levels []int8, x []float32) (step float32) {
	var largest uint32
	for _, v := range x {
		largest = max(largest, math.Float32bits(v)&Magnitude)
	}
	step, perStep := Steps(largest)
	if perStep == 0 {
		clear(levels[:len(x)])
		return step
	}
	const round = 3 << 22 // leaves the nearest integer in the low bits of a sum
	for i, v := range x {
		levels[i] = int8(math.Float32bits(float32(v*perStep) + round))
	}
	return step
}

// Steps returns the step of a row whose largest magnitude has the given bits,
// and its inverse. If that is zero, so are all the levels: the row is too small
// to divide by, or it is not finite and its step is NaN.
func Steps(largest uint32) (step, perStep float32) {
	switch size := math.Float32frombits(largest); {
	case size < 0x1p-100:
		return 0, 0
	case size <= math.MaxFloat32:
		return size / 127, 127 / size
	}
	return math.Float32frombits(NaN), 0
}
