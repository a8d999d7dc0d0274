// Package spec defines the tensor imports, bit for bit, in plain Go. It is
// written to be read; package native gives the same bits quickly, and runs this
// code on a processor that it has no assembly for.
//
// Every float is an IEEE 754 single, and every operation rounds to the nearest,
// ties to even. A product is either passed to [FMA] or converted explicitly,
// since Go may otherwise fuse it with a sum on some processors. Every NaN that
// an operation writes is [NaN].
//
// Matrices are slices, row after row. The functions expect shapes that agree.
package spec

import "math"

// Linear sets each row of out to the matrix times that row of x, plus the
// matrix's bias. The row is quantised first, so the sums are exact integers.
func Linear(out, x []float32, matrix []byte, inputs, outputs int, gelu bool) {
	levels := make([]int8, inputs)
	for r := range len(x) / inputs {
		step := Quantize(levels, row(x, r, inputs))
		for o := range outputs {
			weights := locate(matrix, inputs, o)
			var sum int32
			for i, level := range levels {
				sum += int32(level) * (int32(weights.levels[levelAt(i)]) - Excess)
			}
			y := FMA(float32(sum), step*load(weights.step), load(weights.bias))
			if gelu {
				y = GELU(y)
			}
			out[r*outputs+o] = canonical(y)
		}
	}
}

// Attend computes one head's attention for one token of a sequence. keys and
// values start at that head's part of the first token, and each further token
// is stride floats on. scores has room for one float a token.
func Attend(out, query, keys, values, scores []float32, stride int) {
	scale := ScoreScale(len(query))
	highest := float32(math.Inf(-1))
	for t := range scores {
		var sum float32
		for i, q := range query {
			sum = FMA(q, keys[t*stride+i], sum)
		}
		scores[t] = float32(sum * scale)
		highest = max(highest, scores[t])
	}
	var total float32
	for t, score := range scores {
		scores[t] = Exp2(score - highest)
		total += scores[t]
	}
	share := 1 / total
	for i := range out {
		var sum float32
		for t, weight := range scores {
			sum = FMA(weight, values[t*stride+i], sum)
		}
		out[i] = canonical(sum * share)
	}
}

// ScoreScale is one over the root of a head's size, in the base of [Exp2].
func ScoreScale(size int) float32 { return float32(math.Log2E / math.Sqrt(float64(size))) }

// AddNorm adds residual, unless it is empty, to the one row x, and replaces x
// with its layer norm.
func AddNorm(x, residual, gain, bias []float32, epsilon float32) {
	for i, r := range residual {
		x[i] += r
	}
	var sums, squares Lanes
	for i, v := range x {
		sums[i%len(sums)] += v
	}
	mean := sums.Sum() / float32(len(x))
	for i := range x {
		x[i] -= mean
		lane := &squares[i%len(squares)]
		*lane = FMA(x[i], x[i], *lane)
	}
	scale := NormScale(squares.Sum(), len(x), epsilon)
	for i, v := range x {
		x[i] = canonical(FMA(v*scale, gain[i], bias[i]))
	}
}

// NormScale is one over the deviation of a row, given its sum of squares.
func NormScale(squares float32, width int, epsilon float32) float32 {
	variance := squares/float32(width) + epsilon
	return 1 / float32(math.Sqrt(float64(variance)))
}

func row(matrix []float32, r, width int) []float32 { return matrix[r*width:][:width] }
