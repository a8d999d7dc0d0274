package native

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// Path is one way to compute. All give the same bits.
type Path struct {
	// Name is avx512, avx2, neon or go.
	Name string
	// kernels is nil for the specification itself.
	*kernels
}

// Paths lists those that this processor can take, the fastest first.
var Paths = sync.OnceValue(func() []Path { return append(fastPaths(), Path{Name: "go"}) })

var forced atomic.Pointer[Path]

// Force makes the whole process take this path until undo is called. It is for tests.
func (p Path) Force() (undo func()) {
	previous := forced.Swap(&p)
	return func() { forced.Store(previous) }
}

// Current returns the path that is taken.
func Current() Path {
	if p := forced.Load(); p != nil {
		return *p
	}
	return fastest()
}

// fastest passes over a path that gets a sample wrong, as it might under an
// emulator, since its results would not replay.
var fastest = sync.OnceValue(func() Path {
	paths := Paths()
	want := paths[len(paths)-1].sample()
	return paths[slices.IndexFunc(paths, func(p Path) bool { return slices.Equal(p.sample(), want) })]
})

// sample puts a few tokens through every kernel.
func (p Path) sample() []float32 {
	const tokens, width = tileRows + 1, maxBlock
	values := make([]float32, 3*width*width)
	for i := range values {
		values[i] = float32(math.Sqrt(float64(i%101))) - 7
	}
	ctx := context.Background() // with which nothing fails
	qkv, out := make([]float32, tokens*3*width), make([]float32, tokens*width)
	_ = p.linear(ctx, layer{qkv, values[:len(out)], spec.Pack(values, values, width), width, 3 * width, true})
	for i := range qkv {
		qkv[i] /= 64
	}
	_ = p.attention(ctx, out, qkv, []int32{tokens}, 1, width)
	_ = p.addNorm(ctx, out, values[:len(out)], values[:width], values[width:2*width], 1e-5)
	return append(out, qkv...)
}

// Sizes that the kernels are generated for.
const (
	// run is the floats that a kernel takes at a time.
	run            = len(spec.Lanes{})
	tileRows       = 6
	maxTileColumns = 64
	// groupBytes is four levels of each row of a tile.
	groupBytes  = spec.GroupInputs * tileRows
	productRows = 4
	maxBlock    = 32
)

// kernels is the assembly of one path. Where n counts floats it is a positive
// multiple of run. Strides are in bytes.
type kernels struct {
	// tileColumns is the outputs in a tile, and block the columns of a product.
	tileColumns, block int
	// stretched says that tile takes count stretches, in place of count groups.
	stretched bool

	// largest finds the largest magnitude in each lane.
	largest func(x *float32, n int, lanes *[run]uint32)
	// quantize writes the levels of one row of a tile, whose rows take turns
	// group by group, and sums them in lanes.
	quantize func(levels *byte, x *float32, n int, perStep *float32, sums *[run]uint32)
	// tile computes tileRows rows by tileColumns outputs of a linear layer. Each
	// row has a step, and the excess that stored weights add to its sums.
	tile func(dst *float32, dstRow int, levels *byte, count int, panel *byte, panelSize int, steps *float32, excess *uint32)
	gelu func(x *float32, n int, terms *float32)

	// product sets dst[r][c] to scales[r] times the sum of a[r][i] * b[i][c] over
	// n values of i, for productRows rows and a block of columns.
	product func(dst *float32, dstRow int, a *float32, aRow, aStep int, b *float32, bStep, n int, scales *float32)
	// softmax turns n rows of a block of scores into weights, and gives one over
	// the sum of each column.
	softmax func(scores *float32, n int, terms, shares *float32)

	// add, center and rescale are the three passes of a norm.
	add     func(x, residual *float32, n int, sums *[run]float32)
	center  func(x *float32, n int, mean *float32, squares *[run]float32)
	rescale func(x *float32, n int, scale, gain, bias *float32)
}

// The constants that gelu and softmax take as terms.
var (
	geluTerms = append([]float32{spec.GELULimit}, spec.GELUTerms[:]...)
	exp2Terms = append([]float32{spec.Exp2Floor, spec.Exp2Shift}, spec.Exp2Terms[:]...)
)
