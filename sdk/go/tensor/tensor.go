//go:build !portable

// Package tensor runs the layers of a neural encoder on the host, at native
// speed and with the same bits on every machine. Package spec defines them.
//
// Activations are slices of floats in the plugin's memory, a row for each token.
// A batch is its sequences one after another, with no padding, and a sequence's
// result does not depend on the rest of its batch. Weights stay in a blob,
// usually a [guest.File]. Nothing is copied into the plugin. One layer of BERT is:
//
//	tensor.Linear(qkv, x, layer.QKV)
//	tensor.Attention(mixed, qkv, lengths, heads)
//	tensor.Linear(y, mixed, layer.Output)
//	tensor.AddNorm(x, y, layer.AttentionNorm)
//	tensor.LinearGELU(wide, x, layer.Up)
//	tensor.Linear(y, wide, layer.Down)
//	tensor.AddNorm(x, y, layer.OutputNorm)
//
// Shapes that disagree, and a result that overlaps an operand, end the call.
// A plugin that uses this package needs sandbox profile 2.
package tensor

import (
	"encoding/binary"
	"math"

	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/internal/hostcall"
	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// Matrix is where a blob holds what [Pack] returned. It is read fastest at an
// offset that is a multiple of 64.
type Matrix struct {
	Blob            guest.Blob
	Offset          int
	Inputs, Outputs int
}

// Pack quantises weights to 8 bits, and packs them with their bias, which may be
// nil. weights has a row of inputs floats for each output, as PyTorch stores a
// linear layer. Matrices of a multiple of 16 outputs can be joined end to end.
func Pack(weights, bias []float32, inputs int) []byte {
	require(inputs > 0 && len(weights)%inputs == 0 && (len(bias) == 0 || len(bias) == len(weights)/inputs))
	return spec.Pack(weights, bias, inputs)
}

// MatrixSize returns the length of what [Pack] returns, a multiple of 64.
func MatrixSize(inputs, outputs int) int { return spec.MatrixSize(inputs, outputs) }

// Quantize sets levels so that each times step approximates that float of x, as
// [Pack] does for a row. It suits a table that the plugin reads itself.
func Quantize(levels []int8, x []float32) (step float32) { return spec.Quantize(levels, x) }

// Linear sets each row of out to the matrix times that row of x, plus its bias.
//
// It also scans stored vectors: pack them as the rows of a matrix, and out is the
// dot product of each with the query x.
func Linear(out, x []float32, m Matrix) { linear(out, x, m, false) }

// LinearGELU is [Linear] followed by the GELU function.
func LinearGELU(out, x []float32, m Matrix) { linear(out, x, m, true) }

func linear(out, x []float32, m Matrix, gelu bool) {
	require(m.Inputs > 0 && m.Outputs > 0 && len(x)%m.Inputs == 0 && len(out) == len(x)/m.Inputs*m.Outputs)
	hostcall.Linear(out, x, int(m.Blob), int64(m.Offset), m.Inputs, m.Outputs, gelu)
}

// Attention is scaled dot-product attention within each sequence of a batch,
// whose numbers of tokens are lengths. A row of qkv is a token's query, key and
// value, each as wide as a row of out and split evenly among the heads.
func Attention(out, qkv []float32, lengths []int32, heads int) {
	tokens := 0
	for _, length := range lengths {
		tokens += int(length)
	}
	if tokens == 0 && len(out) == 0 {
		return
	}
	require(tokens > 0 && heads > 0 && len(out)%(tokens*heads) == 0 && len(qkv) == 3*len(out))
	hostcall.Attention(out, qkv, lengths, heads, len(out)/(tokens*heads))
}

// Norm is where a blob holds what [PackNorm] returned.
type Norm struct {
	Blob    guest.Blob
	Offset  int
	Width   int
	Epsilon float32
}

// PackNorm returns a layer norm's gains and then its biases, as little-endian floats.
func PackNorm(gain, bias []float32) []byte {
	require(len(gain) == len(bias))
	packed := make([]byte, 0, 8*len(gain))
	for _, part := range [][]float32{gain, bias} {
		for _, v := range part {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(v))
		}
	}
	return packed
}

// AddNorm adds residual, which may be nil, to x, and replaces each row of x with
// its layer norm.
func AddNorm(x, residual []float32, n Norm) {
	require(n.Width > 0 && len(x)%n.Width == 0 && (len(residual) == 0 || len(residual) == len(x)))
	hostcall.AddNorm(x, residual, int(n.Blob), int64(n.Offset), n.Width, n.Epsilon)
}

func require(shapesAgree bool) {
	if !shapesAgree {
		panic("tensor: the shapes of the operands do not agree")
	}
}
