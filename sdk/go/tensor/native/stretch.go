package native

import "encoding/binary"

// AVX2 multiplies bytes twice as fast as words, but it adds each two products
// into a word, and saturates. Widening every such word would lose the gain. The
// levels alone bound these sums, though, and most levels are small. So the
// levels of a tile are cut into stretches of groups whose sums provably fit in
// words, and the kernel widens only once for each stretch.
//
// A stretch is written as:
//
//	8 bytes   how many groups it has
//	8 bytes   how many groups back the weights of its first one are: 0 or 1
//	24 bytes  for each row, the two words that its sums start from
//	24 bytes  for each group: four levels of each row
//
// The sums start from minus the weights' excess times the levels. They may wrap
// on the way, but end as sums of products of signed levels.
const (
	stretchHead = 16 + groupBytes
	// A stored weight is at most 255, so one word holds two products while
	// their levels' magnitudes add up to no more than maxPair.
	maxPair = 128
	// Without its excess a weight is at least -128, so a stretch's word holds
	// magnitudes up to maxStretch.
	maxStretch = 255
)

// group is four levels of each row, or else a word for each two of those.
// Arithmetic on a uint64 handles eight levels or four words at once.
type group struct{ a, b, c uint64 }

const (
	eachByte = 0x0101010101010101
	eachWord = 0x0001000100010001
	lowBytes = 0xff * eachWord
)

func (g group) plus(h group) group     { return group{g.a + h.a, g.b + h.b, g.c + h.c} }
func (g group) only(mask uint64) group { return group{g.a & mask, g.b & mask, g.c & mask} }

// above reports whether any word is above a limit.
func (g group) above(limit uint64) bool {
	lift := (0x7fff - limit) * eachWord
	return ((g.a+lift)|(g.b+lift)|(g.c+lift))&(0x8000*eachWord) != 0
}

func (g group) put(to []byte) {
	binary.LittleEndian.PutUint64(to[16:], g.c)
	binary.LittleEndian.PutUint64(to[8:], g.b)
	binary.LittleEndian.PutUint64(to, g.a)
}

func pairSums(bytes uint64) uint64 { return bytes&lowBytes + bytes>>8&lowBytes }

// magnitudes adds those of each two levels.
func magnitudes(levels uint64) uint64 {
	negative := levels >> 7 & eachByte
	return pairSums((levels ^ negative*0xff) + negative)
}

// takeExcess takes 128 times each level from its pair's word. The word is kept
// divided by 128, so only its low nine bits count.
func takeExcess(words, levels uint64) uint64 {
	// Flipping the top bits adds 128 to each level, and so 256 to a pair.
	return (words + (256+512)*eachWord - pairSums(levels^0x80*eachByte)) & (511 * eachWord)
}

// stretches cuts the groups of a tile's levels into stretches, and returns how
// many there are. to has room for two stretches for each group.
func stretches(to, levels []byte) (count int) {
	var size, start group
	head, end, back := 0, stretchHead, 0
	finish := func() {
		binary.LittleEndian.PutUint64(to[head:], uint64((end-head-stretchHead)/groupBytes))
		binary.LittleEndian.PutUint64(to[head+8:], uint64(back))
		group{start.a << 7, start.b << 7, start.c << 7}.put(to[head+16:])
		size, start, back = group{}, group{}, 0
		head, end = end, end+stretchHead
		count++
	}
	// A group with too large a pair is taken twice: its even inputs, and then its odd ones.
	for odd := false; len(levels) > 0; {
		g := group{binary.LittleEndian.Uint64(levels), binary.LittleEndian.Uint64(levels[8:]), binary.LittleEndian.Uint64(levels[16:])}
		added := group{magnitudes(g.a), magnitudes(g.b), magnitudes(g.c)}
		if added.above(maxPair) {
			if odd {
				finish()
				g, back = g.only(lowBytes<<8), 1
			} else {
				g = g.only(lowBytes)
			}
			odd, added = !odd, group{magnitudes(g.a), magnitudes(g.b), magnitudes(g.c)}
		}
		if size.plus(added).above(maxStretch) {
			finish()
		}
		size = size.plus(added)
		start = group{takeExcess(start.a, g.a), takeExcess(start.b, g.b), takeExcess(start.c, g.c)}
		g.put(to[end:])
		end += groupBytes
		if !odd {
			levels = levels[groupBytes:]
		}
	}
	finish()
	return count
}
