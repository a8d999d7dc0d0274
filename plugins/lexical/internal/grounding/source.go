package grounding

import (
	"cmp"
	"slices"
	"sort"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// source is evidence that is cut into sentences.
type source struct {
	*abi.Evidence
	// text includes what stands on either side of the passage, and has spaces
	// for what is withdrawn. Spans in this package count from its start.
	text      string
	sentences []sentenceAt
	isJSON    bool
	// frames caches the words that govern each block.
	frames map[int][]word
}

// sentenceAt is a sentence and the number of its block, or [abi.NoParent].
type sentenceAt struct {
	span  abi.Span
	block int
}

func newSource(evidence *abi.Evidence) *source {
	s := &source{Evidence: evidence, text: passage.Text(evidence, ' '), frames: map[int][]word{}}
	switch {
	case len(s.Outline) > 0:
		s.splitBlocks()
	case isJSON(s.text):
		var members []abi.Span
		s.text, members = readableJSON(s.text)
		s.isJSON = true
		s.add(members, 0, abi.NoParent)
	default:
		s.add(sentence.Split(s.text), 0, abi.NoParent)
	}
	return s
}

// splitBlocks finds the sentences of each block, and in a row of each cell.
func (s *source) splitBlocks() {
	hasCells := make([]bool, len(s.Outline))
	for _, block := range s.Outline {
		if block.Kind == abi.Cell {
			hasCells[block.Parent] = true
		}
	}
	for number, block := range s.Outline {
		if block.Kind == abi.Withdrawn || hasCells[number] || !passage.Overlap(block.Span, abi.Span{0, len(s.Text)}) {
			continue
		}
		span := passage.Clip(block.Span.Shift(len(s.Before)), abi.Span{0, len(s.text)})
		s.add(sentence.Split(s.cut(span)), span[0], number)
	}
}

func (s *source) add(spans []abi.Span, start, block int) {
	for _, span := range spans {
		s.sentences = append(s.sentences, sentenceAt{span.Shift(start), block})
	}
}

func (s *source) cut(span abi.Span) string { return s.text[span[0]:span[1]] }

// document is the same for the passages of one document.
func (s *source) document() string { return cmp.Or(s.DocID, s.ID) }

// frame returns the words of the blocks that govern a block. A full stop
// follows each that does not run on into the next, as a lead-in does.
func (s *source) frame(block int) []word {
	words, known := s.frames[block]
	if known {
		return words
	}
	for _, number := range passage.Frame(s.Outline, block) {
		words = append(words, read(passage.Block(s.Evidence, number, ' '))...)
		if kind := s.Outline[number].Kind; kind != abi.LeadIn && kind != abi.Item {
			words = append(words, fullStop)
		}
	}
	s.frames[block] = slices.Clip(words)
	return s.frames[block]
}

// citation is a support, located in its source.
type citation struct {
	*source
	quote abi.Span
	// The quote touches the sentences from first up to end, and whole covers
	// both them and the quote.
	first, end int
	whole      abi.Span
	// qualified is where the sentences that qualify those end, if there are any.
	qualified int
	isRevoked bool
}

// cite takes a span of the passage.
func (s *source) cite(span abi.Span) citation {
	quote := span.Shift(len(s.Before))
	c := citation{source: s, quote: quote, whole: quote}
	c.first = sort.Search(len(s.sentences), func(i int) bool { return s.sentences[i].span[1] > quote[0] })
	c.end = sort.Search(len(s.sentences), func(i int) bool { return s.sentences[i].span[0] >= quote[1] })
	for _, touched := range c.touched() {
		c.whole = cover(c.whole, touched.span)
	}
	c.qualified, c.isRevoked = s.qualifiers(c.end)
	return c
}

func (c citation) touched() []sentenceAt { return c.sentences[c.first:c.end] }

// shown returns the span of the passage in which a reader must see the quote:
// its whole sentences with their qualifiers, and the row of a cell.
func (c citation) shown() abi.Span {
	shown := abi.Span{c.whole[0], max(c.whole[1], c.qualified)}.Shift(-len(c.Before))
	for _, touched := range c.touched() {
		if touched.block != abi.NoParent && c.Outline[touched.block].Kind == abi.Cell {
			row := c.Outline[c.Outline[touched.block].Parent]
			shown = cover(shown, passage.Clip(row.Span, abi.Span{0, len(c.Text)}))
		}
	}
	return shown
}

// surroundings returns the cited sentences with the text near them.
func (c citation) surroundings() string {
	const reach = 1000
	return c.cut(passage.Clip(abi.Span{c.whole[0] - reach, c.whole[1] + reach}, abi.Span{0, len(c.text)}))
}

func cover(a, b abi.Span) abi.Span { return abi.Span{min(a[0], b[0]), max(a[1], b[1])} }
