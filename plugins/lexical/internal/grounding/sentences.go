package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// Sentence is a whole sentence, a row of a table or a block of code, without markup.
type Sentence struct {
	Evidence *abi.Evidence
	// Span is the part of it that the passage holds, and IsWhole says that that is all.
	Span    abi.Span
	IsWhole bool
	// Kind is that of its block. A member of JSON is a field.
	Kind abi.BlockKind
	// Frame has the blocks that govern it, outermost first, of which so many are Headings.
	Frame    []string
	Headings int
	// Text has each cell of a row after the head of its column.
	Text string

	source *source
	number int
}

// IsRevoked reports whether a later sentence says that this one does not hold.
func (s *Sentence) IsRevoked() bool {
	_, revoked := s.source.qualifiers(s.number + 1)
	return revoked
}

// Document is the same for the sentences of one document.
func (s *Sentence) Document() string { return (&source{Evidence: s.Evidence}).document() }

// Sentences returns those of a passage. If it has no outline, one is guessed.
func Sentences(evidence *abi.Evidence) []Sentence {
	s, start := newSource(evidence), len(evidence.Before)
	if len(evidence.Outline) == 0 && !s.isJSON {
		s = newSource(&abi.Evidence{Text: s.text, Outline: sentence.Outline(sentence.WithLineFeeds(s.text))})
	}
	r := sentenceReader{source: s, texts: map[int]string{}, cells: map[int][]abi.Span{}}
	for _, block := range s.Outline {
		if block.Kind == abi.Cell {
			r.cells[block.Parent] = append(r.cells[block.Parent], block.Span)
		}
	}
	var sentences []Sentence
	last := abi.NoParent
	for number, at := range s.sentences {
		at, isBlock := r.widen(at)
		span := at.span.Shift(-start)
		held := passage.Clip(span, abi.Span{0, len(evidence.Text)})
		if held.Len() == 0 || isBlock && at.block == last {
			continue
		}
		last = at.block
		read := r.read(at)
		read.Evidence, read.Span, read.IsWhole = evidence, held, held == span
		read.source, read.number = s, number
		if read.Text != "" {
			sentences = append(sentences, read)
		}
	}
	return sentences
}

type sentenceReader struct {
	*source
	// texts caches those of the governing blocks, and cells has each row's.
	texts map[int]string
	cells map[int][]abi.Span
}

// widen returns the whole row or code that a sentence is part of.
func (r sentenceReader) widen(at sentenceAt) (_ sentenceAt, widened bool) {
	if at.block == abi.NoParent {
		return at, false
	}
	switch block := r.Outline[at.block]; block.Kind {
	case abi.Cell:
		at.block = block.Parent
	case abi.CodeBlock:
	default:
		return at, false
	}
	at.span = passage.Clip(r.Outline[at.block].Span.Shift(len(r.Before)), abi.Span{0, len(r.text)})
	return at, true
}

func (r sentenceReader) read(at sentenceAt) Sentence {
	s := Sentence{Kind: abi.Field, Text: analysis.Plain(r.cut(at.span))}
	if at.block == abi.NoParent {
		return s
	}
	s.Kind = r.Outline[at.block].Kind
	var heads []int
	for _, number := range passage.Frame(r.Outline, at.block) {
		switch r.Outline[number].Kind {
		case abi.TableHead:
			heads = append(heads, number)
			continue
		case abi.Heading:
			s.Headings = len(s.Frame) + 1
		}
		s.Frame = append(s.Frame, analysis.Plain(r.governor(number)))
	}
	if len(r.cells[at.block]) > 0 {
		s.Text = r.row(at.block, heads)
	} else if s.Kind == abi.CodeBlock {
		s.Text = strings.TrimSpace(r.cut(at.span))
	}
	return s
}

func (r sentenceReader) governor(number int) string {
	text, known := r.texts[number]
	if !known {
		text = passage.Block(r.Evidence, number, ' ')
		r.texts[number] = text
	}
	return text
}

// row words a row as "City: Paris; Limit: 190".
func (r sentenceReader) row(number int, heads []int) string {
	var cells []string
	for column, span := range r.cells[number] {
		var labels []string
		for _, head := range heads {
			if text := r.governor(head); column < len(r.cells[head]) {
				label := passage.Clip(r.cells[head][column].Shift(-r.Outline[head].Span[0]), abi.Span{0, len(text)})
				labels = append(labels, text[label[0]:label[1]])
			}
		}
		label := analysis.Plain(strings.Join(slices.Compact(labels), " "))
		value := analysis.Plain(r.cut(passage.Clip(span.Shift(len(r.Before)), abi.Span{0, len(r.text)})))
		if label != "" && value != "" {
			value = label + ": " + value
		}
		if value != "" {
			cells = append(cells, value)
		}
	}
	return strings.Join(cells, "; ")
}
