//go:build !portable

package hostcall

import (
	"math"
	"unsafe"
)

//go:wasmimport spanseal:host/v2 file_open
func fileOpen(name string) int32

//go:wasmimport spanseal:host/v2 tensor_linear
//go:noescape
func tensorLinear(dst, src unsafe.Pointer, rows, inputs, outputs, blob int32, offset int64, activation int32)

//go:wasmimport spanseal:host/v2 tensor_attention
//go:noescape
func tensorAttention(dst, src, lengths unsafe.Pointer, sequences, heads, size int32)

//go:wasmimport spanseal:host/v2 tensor_add_norm
//go:noescape
func tensorAddNorm(dst, residual unsafe.Pointer, rows, width, blob int32, offset int64, epsilon uint32)

func first[T any](values []T) unsafe.Pointer {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Pointer(&values[0])
}

// FileOpen returns the blob number of a file, or -1.
func FileOpen(name string) int { return int(fileOpen(name)) }

// Linear applies the matrix in a blob to the rows of x.
func Linear(out, x []float32, blob int, offset int64, inputs, outputs int, gelu bool) {
	var activation int32
	if gelu {
		activation = 1
	}
	tensorLinear(first(out), first(x), int32(len(x)/inputs), int32(inputs), int32(outputs), int32(blob), offset, activation)
}

// Attention attends within each sequence.
func Attention(out, qkv []float32, lengths []int32, heads, size int) {
	tensorAttention(first(out), first(qkv), first(lengths), int32(len(lengths)), int32(heads), int32(size))
}

// AddNorm applies the norm in a blob to the rows of x plus residual.
func AddNorm(x, residual []float32, blob int, offset int64, width int, epsilon float32) {
	tensorAddNorm(first(x), first(residual), int32(len(x)/width), int32(width), int32(blob), offset, math.Float32bits(epsilon))
}
