package main

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
)

const (
	// gap stands for text that the model is not shown.
	gap = "[…]"
	// hidden is a byte that no text has. It holds the place of a withdrawn one.
	hidden = 0xFF
)

// withGaps puts one gap for each run of hidden bytes or part of a character.
func withGaps(text string) string { return strings.ToValidUTF8(text, gap) }

// shownText returns a span of the passage, which may reach into the text around it.
func shownText(evidence *abi.Evidence, span abi.Span) string {
	text := passage.Text(evidence, hidden)
	span = passage.Clip(span.Shift(len(evidence.Before)), abi.Span{0, len(text)})
	return withGaps(text[span[0]:span[1]])
}

// frameOf returns the blocks before a span that govern any part of it,
// outermost first.
func frameOf(evidence *abi.Evidence, span abi.Span) (frame []string) {
	var numbers []int
	for number, block := range evidence.Outline {
		if !block.Kind.Inner() && passage.Overlap(block.Span, span) {
			numbers = append(numbers, passage.Frame(evidence.Outline, number)...)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if block := evidence.Outline[number]; block.Span[1] <= span[0] {
			frame = append(frame, block.Marked(withGaps(passage.Block(evidence, number, hidden))))
		}
	}
	return frame
}
