// Package passage reads evidence through its outline: which blocks govern a
// place in it, and which of its text is withdrawn.
package passage

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// Text returns the passage with the text on either side of it. Each withdrawn
// byte that the outline lists is replaced by filler, so that spans still fit.
func Text(evidence *abi.Evidence, filler byte) string {
	return blank(evidence.Before+evidence.Text+evidence.After, -len(evidence.Before), evidence.Outline, filler)
}

// Block returns the text of a governing block as [Text] does. It may lie before
// the passage, within it, or across its start.
func Block(evidence *abi.Evidence, number int, filler byte) string {
	block := evidence.Outline[number]
	inside := Clip(block.Span, abi.Span{0, len(evidence.Text)})
	return blank(block.Text, block.Span[0], evidence.Outline, filler) +
		blank(evidence.Text[inside[0]:inside[1]], inside[0], evidence.Outline, filler)
}

// Frame returns the numbers of the blocks that govern a block, outermost first.
func Frame(outline []abi.Block, number int) (frame []int) {
	for number != abi.NoParent && outline[number].Parent != abi.NoParent {
		number = outline[number].Parent
		frame = append(frame, number)
	}
	slices.Reverse(frame)
	return frame
}

// Overlap reports whether two spans share a byte.
func Overlap(a, b abi.Span) bool { return max(a[0], b[0]) < min(a[1], b[1]) }

// Clip returns the part of a span that lies within bounds, which may be empty.
func Clip(span, bounds abi.Span) abi.Span {
	return abi.Span{min(max(span[0], bounds[0]), bounds[1]), min(max(span[1], bounds[0]), bounds[1])}
}

// blank overwrites what is withdrawn in a text whose first byte the outline
// counts as start.
func blank(text string, start int, outline []abi.Block, filler byte) string {
	var blanked []byte
	for _, block := range outline {
		if block.Kind != abi.Withdrawn {
			continue
		}
		if blanked == nil {
			blanked = []byte(text)
		}
		span := Clip(block.Span.Shift(-start), abi.Span{0, len(text)})
		for i := span[0]; i < span[1]; i++ {
			blanked[i] = filler
		}
	}
	if blanked == nil {
		return text
	}
	return string(blanked)
}
