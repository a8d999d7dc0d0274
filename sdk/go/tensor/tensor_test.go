package tensor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
	"github.com/spanseal/spanseal/sdk/go/tensor"
)

func normal(seed uint64, n int) []float32 {
	r, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return values
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func wantNear(t *testing.T, got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestLinearIsCloseToFloats(t *testing.T) {
	const rows, inputs, outputs = 3, 50, 21
	x, weights, bias := normal(1, rows*inputs), normal(2, outputs*inputs), normal(3, outputs)
	// Whole panels can be packed apart and joined.
	packed := append(tensor.Pack(weights[:16*inputs], bias[:16], inputs), tensor.Pack(weights[16*inputs:], bias[16:], inputs)...)
	guesttest.New(t).Files["model"] = append([]byte("head"), packed...)
	file, _ := guest.File("model")
	if _, found := guest.File("other"); found || file.Size() != 4+tensor.MatrixSize(inputs, outputs) {
		t.Fatalf("found %t, and %d bytes", found, file.Size())
	}
	out := make([]float32, rows*outputs)
	tensor.Linear(out, x, tensor.Matrix{Blob: file, Offset: 4, Inputs: inputs, Outputs: outputs})
	for i, got := range out {
		r, o := i/outputs, i%outputs
		wantNear(t, got, dot(x[r*inputs:][:inputs], weights[o*inputs:])+float64(bias[o]), 0.2) // of about 7
	}
}

func TestAttentionIsCloseToDoubles(t *testing.T) {
	const tokens, heads, size, width = 9, 2, 32, 64
	qkv, out := normal(1, 3*tokens*width), make([]float32, tokens*width)
	tensor.Attention(out, qkv, []int32{tokens}, heads)
	for i, got := range out {
		token, column := i/width, i%width
		head := column / size * size
		var sum, total float64
		for other := range tokens {
			weight := math.Exp(dot(qkv[3*token*width+head:][:size], qkv[(3*other+1)*width+head:]) / math.Sqrt(size))
			sum += weight * float64(qkv[(3*other+2)*width+column])
			total += weight
		}
		wantNear(t, got, sum/total, 1e-5)
	}
}

func TestAddNorm(t *testing.T) {
	guesttest.New(t)
	norm := tensor.Norm{Blob: guest.BlobOf(tensor.PackNorm([]float32{5, 10}, []float32{1, 2})), Width: 2, Epsilon: 9}
	x := []float32{1, 2, 7, 7}
	tensor.AddNorm(x, []float32{9, 0, 0, 0}, norm)
	for i, want := range []float64{5, -6, 1, 2} { // the first row is 6 ± 4, and is divided by 5
		wantNear(t, x[i], want, 1e-6)
	}
}

func TestShapesMustAgree(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); cause != "tensor: the shapes of the operands do not agree" {
			t.Errorf("got %s", cause)
		}
	}()
	tensor.Linear(make([]float32, 3), make([]float32, 4), tensor.Matrix{Inputs: 2, Outputs: 2})
}
