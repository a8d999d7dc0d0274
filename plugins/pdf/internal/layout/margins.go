package layout

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// edgeLine is one of the outermost lines of a page, which may be furniture.
type edgeLine struct {
	*piece
	parts []*piece
	// words is its text without the numbers.
	words   string
	numbers []int
	// apart says that there is room between it and the next line inwards.
	apart bool
}

func byHeight(a, b *piece) int { return cmp.Or(cmp.Compare(b.base, a.base), a.order-b.order) }

func byStart(a, b *piece) int { return cmp.Or(cmp.Compare(a.start, b.start), a.order-b.order) }

func byOrder(a, b *piece) int { return a.order - b.order }

func (p *page) findEdges() {
	const most, zone = 3, 0.2
	pieces := slices.SortedFunc(slices.Values(p.pieces), byHeight)
	for side, edge := range [...]float64{p.box.Top, p.box.Bottom} {
		rest := pieces
		for len(rest) > 0 && len(p.edges[side]) < most && math.Abs(rest[0].base-edge) < zone*p.box.Height() {
			n := onFirstLine(rest)
			l := newEdgeLine(slices.SortedFunc(slices.Values(rest[:n]), byStart))
			rest = rest[n:]
			// The head of a table is repeated too, but has its rows under it.
			l.apart = len(rest) == 0 || math.Abs(rest[0].base-l.base) > 1.75*l.size && (side == 1 || n < 2 || !sameColumns(l.parts, rest[:onFirstLine(rest)]))
			p.edges[side] = append(p.edges[side], l)
		}
		slices.Reverse(pieces)
	}
}

func sameColumns(above, below []*piece) bool {
	return len(below) >= len(above) && above[0].base-below[0].base < 3*above[0].size && !slices.ContainsFunc(above, func(p *piece) bool {
		return !slices.ContainsFunc(below, p.overlaps)
	})
}

// onFirstLine counts the pieces that are on the line of the first.
func onFirstLine(pieces []*piece) int {
	n := 1
	for n < len(pieces) && pieces[n].sharesLine(pieces[0]) {
		n++
	}
	return n
}

func newEdgeLine(parts []*piece) edgeLine {
	l := edgeLine{piece: joinLine(parts), parts: parts}
	l.words = strings.Join(strings.FieldsFunc(l.text, unicode.IsDigit), "")
	for digits := range strings.FieldsFuncSeq(l.text, func(r rune) bool { return !unicode.IsDigit(r) }) {
		number, _ := strconv.Atoi(digits) // any other is the same as zero
		l.numbers = append(l.numbers, number)
	}
	return l
}

// furniture sets apart a page's running head and foot.
func (p *page) furniture(around []*page, body body) (head, foot, rest []*piece) {
	var found [2][]*piece
	taken := map[*piece]bool{}
	for side, lines := range p.edges {
		count := 0
		for i, l := range lines {
			near := i > 0 && math.Abs(l.base-lines[0].base) < 3*l.size
			margin := min(p.box.Top-l.base, l.base-p.box.Bottom) < 0.09*p.box.Height()
			if l.size > 1.25*body.size || !margin && endsSentence(l.text) || taken[l.parts[0]] || i > count && !near {
				break
			}
			if l.apart && (i == 0 && l.isPageNumber() || p.repeats(l, side, around)) {
				count = i + 1
			}
		}
		for _, l := range lines[:count] {
			found[side] = append(found[side], l.piece)
			for _, part := range l.parts {
				taken[part] = true
			}
		}
	}
	slices.Reverse(found[1])
	return found[0], found[1], slices.DeleteFunc(slices.Clone(p.pieces), func(p *piece) bool { return taken[p] })
}

func (l edgeLine) isPageNumber() bool {
	words := strings.ToLower(strings.Trim(l.words, " -–—/"))
	roman := len(words) < 7 && strings.Trim(l.text, "ivxl") == ""
	return roman || len(l.numbers) > 0 && l.numbers[0] < 1900 && (words == "" || words == "page" || words == "page  of")
}

// repeats reports whether a page nearby has such a line at the same height: one
// that differs only by the page's number, or has that number at an end. A line
// in which any other number differs says something of its own page.
func (p *page) repeats(l edgeLine, side int, around []*page) bool {
	for _, other := range around {
		distance := other.number - p.number
		for _, twin := range other.edges[side] {
			if distance == 0 || math.Abs(twin.base-l.base) > slack || !twin.sharesSize(l.piece) {
				continue
			}
			if l.words == twin.words && slices.EqualFunc(l.numbers, twin.numbers, func(a, b int) bool { return a == b || a+distance == b }) {
				return true
			}
			if slices.ContainsFunc(l.loneNumbers(), func(n int) bool { return slices.Contains(twin.loneNumbers(), n+distance) }) {
				return true
			}
		}
	}
	return false
}

// loneNumbers returns the numbers that stand far off at the ends of a line.
func (l edgeLine) loneNumbers() (numbers []int) {
	last := len(l.parts) - 1
	for _, end := range [...][2]int{{0, 1}, {last, last - 1}} {
		part := l.parts[end[0]]
		if number, err := strconv.Atoi(part.text); err == nil && (last == 0 || math.Abs(part.start-l.parts[end[1]].start) > 4*l.size) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func furnitureBlocks(lines []*piece) (blocks []*block) {
	for _, l := range lines {
		blocks = append(blocks, &block{kind: abi.Furniture, lines: []*piece{l}})
	}
	return blocks
}

// asideBlocks makes notes of what is written across the page, such as a stamp
// or the label of an axis.
func asideBlocks(pieces []*piece, body body) []*block {
	blocks := paragraphs(pieces, body)
	for _, b := range blocks {
		b.kind = abi.Note
	}
	return blocks
}

// findNotes finds the footnotes: small text at the foot of a column, from a
// mark or a short rule on.
func (p *page) findNotes(blocks []*block, body body) {
	small := func(b *block) bool { return b.cells == nil && b.first().size < smaller*body.size }
	for i, b := range blocks {
		first := b.first()
		if !small(b) || first.base > p.box.Top-0.3*p.box.Height() {
			continue
		}
		if i > 0 && blocks[i-1].kind == abi.Note && blocks[i-1].last().base > first.base {
			b.kind = abi.Note
			continue
		}
		marked := strings.ContainsRune(raisedDigits+"0123456789*∗†‡", firstRune(first.text))
		ruled := slices.ContainsFunc(p.level.between(first.base+0.5*first.size, first.base+2.5*first.size), func(r rule) bool {
			return math.Abs(r.from-first.start) < 3*first.size
		})
		const most = 200
		below := slices.ContainsFunc(blocks[i+1:min(len(blocks), i+most)], func(other *block) bool {
			return !small(other) && other.first().base < first.base && other.first().overlaps(first)
		})
		if (marked || ruled && !first.is(paint.Fixed)) && !below {
			b.kind = abi.Note
		}
	}
}
