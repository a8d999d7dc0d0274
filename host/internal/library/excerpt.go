package library

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/rules"
)

const (
	// MaxAround is the most bytes that an excerpt has on either side of its span,
	// and the longest span.
	MaxAround = 1 << 20
	// overhang is how far an excerpt grows to show a block whole.
	overhang = 4 << 10
)

// Excerpt is a stretch of a document. It has no withdrawn text, and no furniture
// such as running heads unless that is marked.
type Excerpt struct {
	Title
	// Marked is the span that was asked for, and Shown the stretch that holds it.
	Marked abi.Span `json:"marked"`
	Shown  abi.Span `json:"shown"`
	// Blocks start with those from before Shown that govern it.
	Blocks []Block `json:"blocks"`
	// HasPDF means that [Library.PDF] has the original.
	HasPDF bool `json:"has_pdf,omitzero"`
	// Limited means that Shown cannot grow beyond the passage that holds the span.
	Limited bool `json:"limited,omitzero"`
}

// Block is a heading, a paragraph, a row or the like.
type Block struct {
	Kind abi.BlockKind `json:"kind"`
	Span abi.Span      `json:"span"`
	// Level is a heading's rank, or an item's depth.
	Level int `json:"level,omitzero"`
	// Page, Slide and Sheet say where the block starts.
	Page  int    `json:"page,omitzero"`
	Slide int    `json:"slide,omitzero"`
	Sheet string `json:"sheet,omitzero"`
	// Parts are the cells of a row or a table's head, and else sentences.
	Parts []Part `json:"parts"`
}

// Excerpt returns the blocks within so many bytes of a span, which may be empty.
func (l *Library) Excerpt(id string, span abi.Span, around int) (*Excerpt, error) {
	if span.Len() > MaxAround {
		return nil, fmt.Errorf("%w: it is over %d bytes long", ErrSpan, MaxAround)
	}
	readable, err := l.readable(id, span)
	if err != nil {
		return nil, err
	}
	document, err := l.corpus.Document(id)
	if err != nil {
		return nil, err
	}
	shown, err := l.wholeBlocks(id, span, min(around, MaxAround))
	if err != nil {
		return nil, err
	}
	shown = clip(shown, readable)
	text, err := l.corpus.Cut(id, shown)
	if err != nil {
		return nil, err
	}
	outline, err := l.outline(id, shown)
	if err != nil {
		return nil, err
	}
	_, noPDF := l.PDF(id)
	excerpt := &Excerpt{Title: Title{id, document.Title, document.Size}, Marked: span, Shown: shown, HasPDF: noPDF == nil, Limited: l.passages != nil}
	for i, block := range outline {
		if block.Kind.Inner() || (block.Kind == abi.Furniture && !overlaps(block.Span, span)) {
			continue
		}
		if block.Text == "" {
			block.Span = clip(block.Span, shown)
			block.Text = text[block.Span[0]-shown[0] : block.Span[1]-shown[0]]
		}
		excerpt.add(block, within(outline, i), document)
	}
	return excerpt, nil
}

// Quotes returns an excerpt for each place in a document that a result cites or
// finds closest: the blocks that hold the quote, after its frame.
func (l *Library) Quotes(result *answer.Result) (quotes []*Excerpt, err error) {
	var places []answer.Support
	for _, claim := range result.Claims {
		places = append(places, claim.Supports...)
	}
	for _, place := range result.Closest {
		places = append(places, answer.Support{Origin: place.Origin})
	}
	for _, place := range places {
		if place.DocSpan == nil {
			continue
		}
		quote, err := l.Excerpt(place.DocID, *place.DocSpan, 0)
		if err != nil {
			return nil, err
		}
		// A part of a sentence keeps its whole block, so that no "not" can be lost.
		if place.Sentence == "" {
			quote.dropUnmarkedSentences()
		}
		quotes = append(quotes, quote)
	}
	return quotes, nil
}

// Text returns the bytes of a span, less any that are withdrawn.
func (l *Library) Text(id string, span abi.Span) (string, error) {
	if _, err := l.readable(id, span); err != nil {
		return "", err
	}
	if text, err := l.corpus.Cut(id, span); text == "" {
		return "", err
	}
	return rules.VisibleIn(l.corpus, id, span)
}

// readable returns as much around a span as may be read.
func (l *Library) readable(id string, span abi.Span) (abi.Span, error) {
	if l.passages == nil {
		return abi.Span{0, math.MaxInt}, nil
	}
	for _, passage := range l.passages[id] {
		if clip(span, passage) == span {
			return passage, nil
		}
	}
	return span, ErrWithheld
}

// wholeBlocks widens a span by around, and then to the ends of the blocks that
// this would cut.
func (l *Library) wholeBlocks(id string, span abi.Span, around int) (abi.Span, error) {
	window, err := l.widen(id, span, around)
	if err != nil {
		return span, err
	}
	limit, err := l.widen(id, window, overhang)
	if err != nil {
		return span, err
	}
	outline, err := l.outline(id, limit)
	if err != nil {
		return span, err
	}
	shown := window
	for _, block := range outline {
		if overlaps(block.Span, window) {
			shown = abi.Span{min(shown[0], block.Span[0]), max(shown[1], block.Span[1])}
		}
	}
	return clip(shown, limit), nil
}

func (l *Library) widen(id string, span abi.Span, n int) (abi.Span, error) {
	before, after, err := l.corpus.Around(id, span, n)
	return abi.Span{before[0], after[1]}, err
}

// Unstructured is the kind of the blocks of a document that has no outline. Blank
// lines part them, and their line breaks may matter.
const Unstructured abi.BlockKind = "text"

// outline returns the blocks that bear on a span, with spans of the document.
func (l *Library) outline(id string, span abi.Span) ([]abi.Block, error) {
	blocks, err := l.corpus.Outline(id, span)
	if err != nil {
		return nil, err
	}
	for i := range blocks {
		blocks[i].Span = blocks[i].Span.Shift(span[0])
	}
	if blocks != nil {
		return blocks, nil
	}
	text, err := l.corpus.Cut(id, span)
	start := span[0]
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		blocks = append(blocks, abi.Block{Kind: Unstructured, Span: abi.Span{start, start + len(paragraph)}})
		start += len(paragraph) + len("\n\n")
	}
	return blocks, err
}

// within returns the cells and the withdrawn text of a block, which follow it.
func within(outline []abi.Block, number int) []abi.Block {
	end := number + 1
	for end < len(outline) && outline[end].Kind.Inner() && outline[end].Parent == number {
		end++
	}
	return outline[number+1 : end]
}

// add appends a block whose Text is set, unless it has nothing to show.
func (e *Excerpt) add(block abi.Block, inner []abi.Block, document corpus.Document) {
	text := newStyled(block)
	var cells []abi.Span
	for _, part := range inner {
		if part.Kind == abi.Cell {
			cells = append(cells, clip(part.Span, block.Span))
		}
	}
	if formats.Of(document.ID) == formats.Markdown && block.Kind != abi.CodeBlock {
		text.readMarkdown(cells)
	}
	for _, part := range inner {
		if part.Kind == abi.Withdrawn {
			text.set(part.Span, withdrawn)
		}
	}
	text.set(e.Marked, marked)

	shown := Block{Kind: block.Kind, Span: block.Span, Level: block.Level}
	switch {
	case cells != nil:
		shown.Parts = text.parts(cells)
	case block.Kind == abi.CodeBlock || block.Kind == abi.Heading:
		shown.Parts = text.parts([]abi.Span{block.Span})
	default:
		shown.Parts = text.parts(text.sentences())
	}
	later, _ := slices.BinarySearchFunc(document.Sections, block.Span[0]+1, func(s abi.Section, at int) int { return s.Start - at })
	if later > 0 {
		section := document.Sections[later-1]
		shown.Page, shown.Slide, shown.Sheet = section.Page, section.Slide, section.Sheet
	}
	if slices.ContainsFunc(shown.Parts, Part.hasText) {
		e.Blocks = append(e.Blocks, shown)
	}
}

// dropUnmarkedSentences keeps of a quoted block only the sentences that the quote
// touches. Rows and the frame stay whole.
func (e *Excerpt) dropUnmarkedSentences() {
	for i, block := range e.Blocks {
		if overlaps(block.Span, e.Marked) && block.Kind != abi.Row && block.Kind != abi.TableHead {
			e.Blocks[i].Parts = slices.DeleteFunc(block.Parts, func(part Part) bool { return !overlaps(part.Span, e.Marked) })
		}
	}
}

func overlaps(a, b abi.Span) bool { return a[0] < b[1] && b[0] < a[1] }

// clip returns the part of a span that lies within limit. It may be empty.
func clip(span, limit abi.Span) abi.Span {
	return abi.Span{min(max(span[0], limit[0]), limit[1]), max(min(span[1], limit[1]), limit[0])}
}
