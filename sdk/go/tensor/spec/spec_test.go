package spec_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

func TestFMARoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	// Floats with few bits set make the ties at which rounding twice goes wrong.
	sparse := func(exponent int) float32 {
		fraction := 1 + math.Ldexp(float64(r.IntN(3)-1), -20-r.IntN(4))
		return float32(math.Ldexp(fraction, exponent) * float64(2*r.IntN(2)-1))
	}
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	twiceIsWrong := 0
	for range 100_000 {
		base := -130 * r.IntN(2)
		a, b, c := sparse(base), sparse(r.IntN(4)), sparse(base+r.IntN(60)-30)
		sum := exact(a)
		want, _ := sum.Add(sum.Mul(sum, exact(b)), exact(c)).Float32()
		if got := spec.FMA(a, b, c); got != want {
			t.Fatalf("%x * %x + %x = %x, want %x", a, b, c, got, want)
		}
		if float32(float64(a)*float64(b)+float64(c)) != want {
			twiceIsWrong++
		}
	}
	if twiceIsWrong == 0 {
		t.Error("no case was a hard one")
	}
}

func TestApproximationsAreAsCloseAsStated(t *testing.T) {
	for x := -120.0; x <= 120; x += 1.0 / 512 {
		if got, want := float64(spec.GELU(float32(x))), x*math.Erfc(-x/math.Sqrt2)/2; math.Abs(got-want) > 2e-5 {
			t.Fatalf("GELU(%v) = %v, want %v", x, got, want)
		}
		if got := float64(spec.Exp2(float32(x))); x <= 0 && math.Abs(got/math.Exp2(x)-1) > 4e-6 {
			t.Fatalf("Exp2(%v) = %v, want %v", x, got, math.Exp2(x))
		}
	}
}
