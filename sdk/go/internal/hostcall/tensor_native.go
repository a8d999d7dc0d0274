//go:build !wasm

package hostcall

import (
	"context"

	"github.com/spanseal/spanseal/sdk/go/tensor/native"
	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// FileOpen returns the blob number of a file, or -1. Without a host there is none.
func FileOpen(name string) int {
	if Fake == nil {
		return -1
	}
	return Fake.FileOpen(name)
}

// Linear applies the matrix in a blob to the rows of x.
func Linear(out, x []float32, blob int, offset int64, inputs, outputs int, gelu bool) {
	matrix := view(blob, offset, spec.MatrixSize(inputs, outputs))
	trap(native.Linear(context.Background(), out, x, matrix, inputs, outputs, gelu))
}

// Attention attends within each sequence.
func Attention(out, qkv []float32, lengths []int32, heads, size int) {
	trap(native.Attention(context.Background(), out, qkv, lengths, heads, size))
}

// AddNorm applies the norm in a blob to the rows of x plus residual.
func AddNorm(x, residual []float32, blob int, offset int64, width int, epsilon float32) {
	trap(native.AddNorm(context.Background(), x, residual, view(blob, offset, 8*width), epsilon))
}

func view(blob int, offset int64, size int) []byte {
	data := host().BlobBytes(blob)[offset:]
	if size > len(data) {
		panic("weights go past the end of a blob")
	}
	return data[:size]
}

func trap(err error) {
	if err != nil {
		panic(err)
	}
}
