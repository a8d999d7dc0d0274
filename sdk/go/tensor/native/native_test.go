package native_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/tensor/native"
	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

type source struct{ *rand.Rand }

func (r source) oneOf(choices ...int) int { return choices[r.IntN(len(choices))] }

var extremes = []uint32{
	0, 1, 0x007fffff, 0x00800000, 0x0d800000, 0x0d7fffff, // zero, subnormals, and either side of the least step
	0x5f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc12345, // too large to square, the largest, infinity, NaNs
}

// floats returns values of one of several characters.
func (r source) floats(n int) []float32 {
	values, character := make([]float32, n), r.IntN(8)
	scale := math.Ldexp(1, r.oneOf(0, 0, 0, 0, 2, 4, -4, 60, -70, -100, -135))
	for i := range values {
		switch sign := r.Uint32() << 31; {
		case character == 0: // the largest levels, with which a sum of bytes would saturate
			values[i] = 1
		case character == 1: // ties
			values[i] = max(-127, min(127, float32(r.IntN(600)-300)/2))
		case character == 2 && r.IntN(n) < 3, character == 3 && n < 99:
			values[i] = math.Float32frombits(extremes[r.IntN(len(extremes))] | sign)
		default:
			values[i] = float32(r.NormFloat64() * scale)
		}
	}
	return values
}

// holds checks that compute turns before into want on every path, on one core
// and two, and writes nothing on either side.
func holds(t *testing.T, name string, before, want []float32, compute func(out []float32) error) {
	t.Helper()
	margin := slices.Repeat([]float32{42}, 70)
	want = slices.Concat(margin, want, margin)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, path := range native.Paths() {
		for cores := 1; cores <= 2; cores++ {
			runtime.GOMAXPROCS(cores)
			got, undo := slices.Concat(margin, before, margin), path.Force()
			err := compute(got[len(margin):][:len(before)])
			undo()
			if err != nil {
				t.Fatal(err)
			}
			for i := range got {
				if a, b := math.Float32bits(got[i]), math.Float32bits(want[i]); a != b {
					t.Fatalf("%s, %s on %d cores: float %d is %#x, want %#x", name, path.Name, cores, i-len(margin), a, b)
				}
			}
		}
	}
}

func TestLinearIsAsSpecified(t *testing.T) {
	shapes := [][3]int{{1, spec.MaxWidth, 70}, {400, 16, 16}, {0, 5, 5}}
	for seed := range 150 {
		r := source{rand.New(rand.NewPCG(uint64(seed), 1))}
		rows, inputs, outputs := 1+r.IntN(20), r.oneOf(1+r.IntN(70), 16, 64), r.oneOf(1+r.IntN(140), 16, 128)
		if seed < len(shapes) {
			rows, inputs, outputs = shapes[seed][0], shapes[seed][1], shapes[seed][2]
		}
		x, gelu := r.floats(rows*inputs), r.IntN(2) == 0
		matrix := spec.Pack(r.floats(inputs*outputs), r.floats(outputs), inputs)
		if seed%5 == 4 { // any bytes are a matrix
			for i := range matrix {
				matrix[i] = byte(r.oneOf(0, 255, r.Int()))
			}
		}
		want := make([]float32, rows*outputs)
		spec.Linear(want, x, matrix, inputs, outputs, gelu)
		holds(t, fmt.Sprint("seed ", seed), r.floats(len(want)), want, func(out []float32) error {
			return native.Linear(t.Context(), out, x, matrix, inputs, outputs, gelu)
		})
	}
}

// Levels of every size against the largest weights of both signs fill AVX2's
// words to their limits.
func TestSumsThatFillAWordAreExact(t *testing.T) {
	const rows, inputs, outputs = 6, 256, 16
	for seed := range 300 {
		r := source{rand.New(rand.NewPCG(uint64(seed), 4))}
		x, size, signs := make([]float32, rows*inputs), 1+r.IntN(127), [][]int{{1}, {-1}, {1, -1}}[seed%3]
		for i := range x {
			x[i] = float32(r.oneOf(signs...) * r.oneOf(size, size-1, 1, 0))
			if i%inputs == seed%inputs {
				x[i] = 127 // which makes the other values their own levels
			}
		}
		matrix := spec.Pack(slices.Repeat([]float32{1}, inputs*outputs), nil, inputs)
		for i := range inputs * outputs {
			matrix[i] = byte([]int{0, 255, r.oneOf(0, 255)}[i/spec.GroupInputs%outputs%3])
		}
		want := make([]float32, rows*outputs)
		spec.Linear(want, x, matrix, inputs, outputs, false)
		holds(t, fmt.Sprint("seed ", seed), r.floats(len(want)), want, func(out []float32) error {
			return native.Linear(t.Context(), out, x, matrix, inputs, outputs, false)
		})
	}
}

func TestTheLargestSumsAreExact(t *testing.T) {
	ones := slices.Repeat([]float32{127}, spec.MaxWidth)
	matrix := spec.Pack(ones, nil, len(ones))
	holds(t, "the widest row", []float32{0}, []float32{127 * 127 * spec.MaxWidth}, func(out []float32) error {
		return native.Linear(t.Context(), out, ones, matrix, len(ones), 1, false)
	})
}

// The specification sees one sequence at a time, so this also shows that a
// result does not depend on its batch.
func TestAttentionIsAsSpecified(t *testing.T) {
	for seed := range 60 {
		r := source{rand.New(rand.NewPCG(uint64(seed), 2))}
		heads, size := 1+r.IntN(2), r.oneOf(1+r.IntN(70), 32, 64)
		width := heads * size
		var lengths []int32
		var qkv, want []float32
		for range 1 + r.IntN(3) {
			length := r.oneOf(r.IntN(6), r.IntN(40))
			own, out := r.floats(3*length*width), make([]float32, length*width)
			for i := range length * heads {
				token, at := i/heads, i%heads*size
				spec.Attend(out[i*size:][:size], own[3*token*width+at:][:size], own[width+at:], own[2*width+at:], make([]float32, length), 3*width)
			}
			lengths, qkv, want = append(lengths, int32(length)), append(qkv, own...), append(want, out...)
		}
		holds(t, fmt.Sprint("seed ", seed), r.floats(len(want)), want, func(out []float32) error {
			return native.Attention(t.Context(), out, qkv, lengths, heads, size)
		})
	}
}

func TestAddNormIsAsSpecified(t *testing.T) {
	for seed := range 150 {
		r := source{rand.New(rand.NewPCG(uint64(seed), 3))}
		rows, width := 1+r.IntN(5), r.oneOf(1+r.IntN(70), 16, 48, 384)
		if seed == 0 {
			rows, width = 200, 384
		}
		x, residual, terms := r.floats(rows*width), r.floats(rows*width*r.IntN(2)), r.floats(2*width)
		epsilon := []float32{1e-12, 1e-5, 0, -1}[r.IntN(4)]
		want := slices.Clone(x)
		for at := 0; at < len(x); at += width {
			spec.AddNorm(want[at:at+width], residual[min(at, len(residual)):min(at+width, len(residual))], terms[:width], terms[width:], epsilon)
		}
		norm, _ := binary.Append(nil, binary.LittleEndian, terms)
		holds(t, fmt.Sprint("seed ", seed), x, want, func(out []float32) error {
			return native.AddNorm(t.Context(), out, residual, norm, epsilon)
		})
	}
}

func TestTheFastestPathIsTaken(t *testing.T) {
	t.Log("path", native.Current().Name)
	if got, want := native.Current().Name, native.Paths()[0].Name; got != want {
		t.Errorf("the path is %s, want %s", got, want)
	}
}

func TestAnEndedContextStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	out := []float32{42}
	err := native.Linear(ctx, out, []float32{1}, spec.Pack([]float32{1}, nil, 1), 1, 1, false)
	if !errors.Is(err, context.Canceled) || out[0] != 42 {
		t.Errorf("got %v and %v", out, err)
	}
}

// BenchmarkMiniLM times each operation of a layer on eight sequences of 128 tokens.
func BenchmarkMiniLM(b *testing.B) {
	const tokens, width = 8 * 128, 384
	r := rand.New(rand.NewPCG(1, 1))
	x, out := make([]float32, tokens*4*width), make([]float32, tokens*4*width)
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	measure := func(name string, compute func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := compute(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tokens), "ns/token")
		})
	}
	for _, l := range []struct {
		name            string
		inputs, outputs int
	}{{"qkv", width, 3 * width}, {"output", width, width}, {"up", width, 4 * width}, {"down", 4 * width, width}} {
		matrix := spec.Pack(x[:l.inputs*l.outputs], nil, l.inputs)
		measure(l.name, func() error {
			return native.Linear(b.Context(), out[:tokens*l.outputs], x[:tokens*l.inputs], matrix, l.inputs, l.outputs, l.name == "up")
		})
	}
	measure("attention", func() error { return native.Attention(b.Context(), out, x, slices.Repeat([]int32{128}, 8), 12, 32) })
	norm, _ := binary.Append(nil, binary.LittleEndian, x[:2*width])
	measure("norm", func() error { return native.AddNorm(b.Context(), out[:tokens*width], x[:tokens*width], norm, 1e-12) })
}
