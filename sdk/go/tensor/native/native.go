// Package native computes the tensor imports with the bits that package spec
// defines. The host and package guesttest use it; a plugin uses package tensor.
package native

import (
	"context"
	"unsafe"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// Linear is [spec.Linear].
func Linear(ctx context.Context, out, x []float32, matrix []byte, inputs, outputs int, gelu bool) error {
	spec.Linear(out, x, matrix, inputs, outputs, gelu)
	return ctx.Err()
}

// Attention is [spec.Attend] for each head of each token.
func Attention(ctx context.Context, out, qkv []float32, lengths []int32, heads, size int) error {
	width := heads * size
	for _, length := range lengths {
		scores := make([]float32, length)
		for t := range scores {
			for at := 0; at < width; at += size {
				spec.Attend(out[t*width+at:][:size], qkv[3*t*width+at:][:size], qkv[width+at:], qkv[2*width+at:], scores, 3*width)
			}
		}
		out, qkv = out[len(scores)*width:], qkv[3*len(scores)*width:]
	}
	return ctx.Err()
}

// AddNorm is [spec.AddNorm] for each row.
func AddNorm(ctx context.Context, x, residual []float32, norm []byte, epsilon float32) error {
	width := len(norm) / 8
	terms := unsafe.Slice((*float32)(unsafe.Pointer(&norm[0])), 2*width)
	for at := 0; at < len(x); at += width {
		spec.AddNorm(x[at:at+width], residual[min(at, len(residual)):min(at+width, len(residual))], terms[:width], terms[width:], epsilon)
	}
	return ctx.Err()
}
