package native

import (
	"context"

	"github.com/spanseal/spanseal/sdk/go/tensor/spec"
)

// head is one head's part of one sequence. Each slice starts at the first
// token. Tokens are width floats apart in out, and three times that in the rest.
type head struct {
	out, queries, keys, values []float32
	tokens, size, width        int
}

// Attention is [spec.Attend] for each head of each token.
func Attention(ctx context.Context, out, qkv []float32, lengths []int32, heads, size int) error {
	return Current().attention(ctx, out, qkv, lengths, heads, size)
}

func (p Path) attention(ctx context.Context, out, qkv []float32, lengths []int32, heads, size int) error {
	starts := make([]int, len(lengths)+1)
	for i, length := range lengths {
		starts[i+1] = starts[i] + int(length)
	}
	width := heads * size
	return spread(ctx, len(lengths)*heads, func(job int, s *scratch) {
		start, end, at := starts[job/heads], starts[job/heads+1], job%heads*size
		if start == end {
			return
		}
		from := qkv[3*start*width+at:]
		h := head{out[start*width+at:], from, from[width:], from[2*width:], end - start, size, width}
		if p.kernels != nil && size >= p.block {
			h.keys, h.values = h.gather(&s.keys, h.keys), h.gather(&s.values, h.values)
			for first := 0; first < h.tokens && ctx.Err() == nil; first += p.block {
				p.attendBlock(h, first, s)
			}
			return
		}
		for t := 0; t < h.tokens && ctx.Err() == nil; t++ {
			spec.Attend(h.out[t*width:][:size], h.queries[3*t*width:][:size], h.keys, h.values, sized(&s.scores, h.tokens), 3*width)
		}
	})
}

// gather copies the head's keys or values side by side. Where they lie, they
// compete for a few of the cache's sets.
func (h head) gather(buffer *[]float32, from []float32) []float32 {
	to := sized(buffer, h.tokens*h.size)
	for t := range h.tokens {
		copy(to[t*h.size:][:h.size], from[3*t*h.width:])
	}
	return to
}

// attendBlock attends for a block of tokens from first on, with gathered keys
// and values. Each token has a lane to itself, so that sums over keys go in the
// specification's order.
func (k *kernels) attendBlock(h head, first int, s *scratch) {
	count, stride, block := min(k.block, h.tokens-first), 3*h.width, k.block
	queries := sized(&s.queries, h.size*block)
	if count < block {
		clear(queries) // what was left there might be slow to multiply
	}
	for t := range count {
		for i, q := range h.queries[(first+t)*stride:][:h.size] {
			queries[i*block+t] = q
		}
	}

	scores, scale := sized(&s.scores, h.tokens*block), spec.ScoreScale(h.size)
	for r := range productRows {
		s.scales[r] = scale
	}
	inRows(h.tokens, func(key, apart int) {
		k.product(&scores[key*block], 4*block*apart, &h.keys[key*h.size], 4*h.size*apart, 4, &queries[0], 4*block, h.size, &s.scales[0])
	})
	k.softmax(&scores[0], h.tokens, &exp2Terms[0], &s.shares[0])

	inRows(count, func(t, apart int) {
		for r := range productRows {
			s.scales[r] = s.shares[t+r*apart]
		}
		for column := 0; column < h.size; column += block {
			at := min(column, h.size-block)
			k.product(&h.out[(first+t)*h.width+at], 4*h.width*apart, &scores[t], 4*apart, 4*block, &h.values[at], 4*h.size, h.tokens, &s.scales[0])
		}
	})
}

// inRows covers n rows with products, and never passes the last. A product that
// would do so steps back; with too few rows for that, each has a product to
// itself, whose rows are zero apart.
func inRows(n int, product func(first, apart int)) {
	if n < productRows {
		for r := range n {
			product(r, 0)
		}
		return
	}
	for r := 0; r < n; r += productRows {
		product(min(r, n-productRows), 1)
	}
}
