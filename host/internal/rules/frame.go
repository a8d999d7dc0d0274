package rules

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Frame returns the blocks that govern the meaning of a span, outermost first,
// each with its text: the headings above it, the lead-in and parent items of its
// list, its table's head, its term.
func (item *Item) Frame(span abi.Span) (frame []abi.Block) {
	for _, number := range item.governing(span) {
		block := item.blocks[number]
		block.Text = block.Marked(item.Visible(block.Span))
		frame = append(frame, block)
	}
	return frame
}

// governing returns the numbers of the blocks in a span's frame. A block that the
// span holds only in part is among them, since the rest of it may say "not".
func (item *Item) governing(span abi.Span) (numbers []int) {
	seen := map[int]bool{}
	for number := range item.blocksIn(span) {
		for parent := item.parent(number); parent != abi.NoParent && !seen[parent]; parent = item.parent(parent) {
			seen[parent] = true
			if governor := item.blocks[parent].Span; governor[0] < span[0] {
				numbers = append(numbers, parent)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}

// blocksIn yields the blocks that overlap a span, but not those within them.
func (item *Item) blocksIn(span abi.Span) iter.Seq2[int, abi.Block] {
	return func(yield func(int, abi.Block) bool) {
		for number, block := range item.blocks {
			if !block.Kind.Inner() && overlap(block.Span, span).Len() > 0 && !yield(number, block) {
				return
			}
		}
	}
}

func (item *Item) parent(number int) int {
	if parent := item.blocks[number].Parent; 0 <= parent && parent < number {
		return parent
	}
	return abi.NoParent
}

// overlap returns what two spans share. Its length is not positive if that is nothing.
func overlap(a, b abi.Span) abi.Span { return abi.Span{max(a[0], b[0]), min(a[1], b[1])} }

// Standing returns the parts of a span that are not withdrawn.
func (item *Item) Standing(span abi.Span) (parts []abi.Span) {
	first := sort.Search(len(item.withdrawn), func(i int) bool { return item.withdrawn[i][1] > span[0] })
	for _, gone := range item.withdrawn[first:] {
		if gone[0] >= span[1] {
			break
		}
		if gone[0] > span[0] {
			parts = append(parts, abi.Span{span[0], gone[0]})
		}
		span[0] = max(span[0], gone[1])
	}
	if span[0] < span[1] {
		parts = append(parts, span)
	}
	return parts
}

// citable reports whether a span holds nothing that is withdrawn.
func (item *Item) citable(span abi.Span) bool {
	return slices.Equal(item.Standing(span), []abi.Span{span})
}

// Visible returns the text of a span, less what is withdrawn and what lies
// outside both the passage and its frame.
func (item *Item) Visible(span abi.Span) string {
	var text strings.Builder
	for _, part := range item.Standing(span) {
		first := sort.Search(len(item.texts), func(i int) bool { return item.texts[i].Span[1] > part[0] })
		for _, known := range item.texts[first:] {
			if known.Span[0] >= part[1] {
				break
			}
			shared := overlap(part, known.Span).Shift(-known.Span[0])
			text.WriteString(known.Text[shared[0]:shared[1]])
		}
	}
	return strings.ToValidUTF8(text.String(), "")
}

// BlockAt returns what the passage holds of the block around one of its bytes, or
// only that byte if it lies between blocks.
func (item *Item) BlockAt(at int) abi.Span {
	only := abi.Span{at, at + 1}
	for _, block := range item.blocksIn(only) {
		return overlap(block.Span, abi.Span{0, len(item.Text)})
	}
	return only
}
