package native

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// jobFloats is about how much of a norm is worth another core's waking.
const jobFloats = 1 << 16

// AddNorm is [spec.AddNorm] for each row. norm has the gains and then the
// biases, as little-endian floats.
func AddNorm(ctx context.Context, x, residual []float32, norm []byte, epsilon float32) error {
	terms := make([]float32, len(norm)/4)
	for i := range terms {
		terms[i] = math.Float32frombits(binary.LittleEndian.Uint32(norm[4*i:]))
	}
	return Current().addNorm(ctx, x, residual, terms[:len(terms)/2], terms[len(terms)/2:], epsilon)
}

func (p Path) addNorm(ctx context.Context, x, residual, gain, bias []float32, epsilon float32) error {
	width := len(gain)
	var nothing []float32
	if len(residual) == 0 {
		// Adding minus zero changes no float.
		nothing = slices.Repeat([]float32{math.Float32frombits(1 << 31)}, width)
	}
	size := roundUp(jobFloats, width)
	return spread(ctx, parts(len(x), size), func(job int, s *scratch) {
		for at := job * size; at < min((job+1)*size, len(x)); at += width {
			row, added := x[at:at+width], nothing
			if len(residual) > 0 {
				added = residual[at : at+width]
			}
			if p.kernels == nil || width%run != 0 {
				spec.AddNorm(row, added, gain, bias, epsilon)
				continue
			}
			lanes := (*spec.Lanes)(&s.floats)
			p.add(&row[0], &added[0], width, &s.floats)
			s.scalar = lanes.Sum() / float32(width)
			p.center(&row[0], width, &s.scalar, &s.floats)
			s.scalar = spec.NormScale(lanes.Sum(), width, epsilon)
			p.rescale(&row[0], width, &s.scalar, &gain[0], &bias[0])
		}
	})
}
