package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// layout is a passage's outline, put in order. An export without its corpus can
// give a passage any outline, so frames and lines are cut from this alone. Its
// blocks cannot overlap, and so no forgery can make one text appear many times.
type layout struct {
	// blocks has the outline's numbering.
	blocks []abi.Block
	// cells has those of each row and table head, by its number.
	cells map[int][]abi.Span
	// texts are those of the blocks before the passage, and then the passage's own.
	texts []abi.Block
	// withdrawn is sorted, and its spans do not overlap.
	withdrawn []abi.Span
}

func newLayout(outline []abi.Block, passage string) layout {
	l := layout{blocks: slices.Clone(outline), cells: map[int][]abi.Span{}}
	holder := abi.NoParent
	blockEnd, cellEnd, textEnd := math.MinInt32, math.MinInt32, math.MinInt32
	for number := range l.blocks {
		block := &l.blocks[number]
		switch block.Kind {
		case abi.Withdrawn:
			l.withdrawn = append(l.withdrawn, notBefore(block.Span, math.MinInt32))
		case abi.Cell:
			cell := notBefore(block.Span, cellEnd)
			l.cells[holder], cellEnd = append(l.cells[holder], cell), cell[1]
		default:
			block.Span = notBefore(block.Span, blockEnd)
			holder, blockEnd = number, block.Span[1]
			if span := (abi.Span{0, len(block.Text)}).Shift(block.Span[0]); textEnd <= span[0] && span[1] <= 0 {
				l.texts, textEnd = append(l.texts, abi.Block{Span: span, Text: block.Text}), span[1]
			}
		}
	}
	l.texts = append(l.texts, abi.Block{Span: abi.Span{0, len(passage)}, Text: passage})
	l.withdrawn = joined(l.withdrawn)
	return l
}

// notBefore trims a span to start there or later, and to end within 32 bits.
func notBefore(span abi.Span, start int) abi.Span {
	start = min(max(span[0], start), math.MaxInt32)
	return abi.Span{start, min(max(span[1], start), math.MaxInt32)}
}

// joined sorts spans, drops the empty ones, and makes one of those that overlap.
func joined(spans []abi.Span) (apart []abi.Span) {
	slices.SortFunc(spans, func(a, b abi.Span) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span[0] <= apart[last][1] {
			apart[last][1] = max(apart[last][1], span[1])
		} else if span.Len() > 0 {
			apart = append(apart, span)
		}
	}
	return apart
}
