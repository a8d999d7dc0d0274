package spec

import "math"

// NaN is the bits of the only NaN that an operation writes.
const NaN = 0x7fc00000

// Magnitude masks all of a float but its sign. Magnitudes compare as integers
// do, with infinity and then the NaNs above every number.
const Magnitude = 0x7fffffff

func canonical(x float32) float32 {
	if math.IsNaN(float64(x)) {
		return math.Float32frombits(NaN)
	}
	return x
}

// FMA returns a*b + c, rounded once.
func FMA(a, b, c float32) float32 {
	// In doubles the product is exact, and only the sum is rounded.
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits&1 == 0 {
		// A second rounding could go the wrong way at a tie, unless an inexact
		// sum is first moved to its odd neighbour. lost is Knuth's two-sum.
		part := sum - product
		lost := (product - (sum - part)) + (addend - part)
		switch {
		case lost > 0 && sum > 0, lost < 0 && sum < 0:
			bits++
		case lost > 0, lost < 0:
			bits--
		}
	}
	return float32(math.Float64frombits(bits))
}

// Lanes fixes the order of a long sum: term i is added to lane i%16.
type Lanes [16]float32

// Sum adds the upper half of the lanes to the lower, until one is left.
func (l *Lanes) Sum() float32 {
	for half := len(l) / 2; half > 0; half /= 2 {
		for i := range half {
			l[i] += l[i+half]
		}
	}
	return l[0]
}

// The constants of [Exp2].
const (
	// Exp2Floor is the power at and below which the result is zero.
	Exp2Floor = -127
	// Exp2Shift rounds what it is added to, and leaves that integer in the low
	// bits with the bias of a float's exponent.
	Exp2Shift = 3<<22 + 127
)

// Exp2Terms are the Taylor series of two to the power x, highest power first.
var Exp2Terms = [...]float32{0.0013333558, 0.009618129, 0.05550411, 0.2402265, 0.6931472, 1}

// Exp2 returns two to the power x, which is not positive, to 4 parts in a million.
func Exp2(x float32) float32 {
	x = max(x, Exp2Floor)
	shifted := x + Exp2Shift
	fraction := x - (shifted - Exp2Shift)
	whole := math.Float32frombits(math.Float32bits(shifted) << 23)
	return float32(polynomial(Exp2Terms[:], fraction) * whole)
}

// GELULimit is the magnitude beyond which the normal distribution has no tail
// that a float could hold beside one half.
const GELULimit = 6

// GELUTerms approximate the eighth root of the normal distribution's tail from
// 0 to [GELULimit], highest power first.
var GELUTerms = [...]float32{8.5955204e-06, -0.00026769265, 0.0021895979, -0.0014760791, -0.031477464, -0.091553102, 0.91700712}

// GELU returns x times the normal distribution function of x, to within 0.00002.
func GELU(x float32) float32 {
	size := math.Float32bits(x) & Magnitude
	root := polynomial(GELUTerms[:], math.Float32frombits(min(size, math.Float32bits(GELULimit))))
	root *= root
	root *= root
	return FMA(math.Float32frombits(size), FMA(-root, root, 0.5), x*0.5)
}

func polynomial(terms []float32, x float32) float32 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = FMA(sum, x, term)
	}
	return sum
}
