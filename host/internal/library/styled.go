package library

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/spanseal/spanseal/abi"
)

// Part is a sentence or a cell: the least that a reader can point at.
type Part struct {
	Span   abi.Span `json:"span"`
	Pieces []Piece  `json:"pieces"`
}

// Piece is text in one style.
type Piece struct {
	Text     string `json:"text"`
	Marked   bool   `json:"marked,omitzero"`
	Strong   bool   `json:"strong,omitzero"`
	Emphasis bool   `json:"emphasis,omitzero"`
	Code     bool   `json:"code,omitzero"`
	// Withdrawn stands for text that is struck or commented out. Text is empty.
	Withdrawn bool `json:"withdrawn,omitzero"`
}

func (p Part) hasText() bool {
	return slices.ContainsFunc(p.Pieces, func(piece Piece) bool { return strings.TrimSpace(piece.Text) != "" })
}

// style is how one byte is shown.
type style uint8

const (
	markup style = 1 << iota // not shown
	withdrawn
	marked
	strong
	emphasis
	code
	escaped // Markdown's own text, in which \* and &amp; each stand for a character
)

// styled is a block's text with a style for each byte. Styles overlap freely, as
// a quote may start within a link and end within a bold word, and the spans of the
// document stay true whatever is hidden.
type styled struct {
	span   abi.Span
	text   []byte
	styles []style
}

func newStyled(block abi.Block) *styled {
	return &styled{block.Span, []byte(block.Text), make([]style, len(block.Text))}
}

// local turns a span of the document into one of the block.
func (s *styled) local(span abi.Span) abi.Span { return clip(span, s.span).Shift(-s.span[0]) }

func (s *styled) set(span abi.Span, add style) {
	at := s.local(span)
	for i := at[0]; i < at[1]; i++ {
		s.styles[i] |= add
	}
}

// sentences splits the whole block by Unicode's rules.
func (s *styled) sentences() (spans []abi.Span) {
	// To those rules a line's end is a sentence's end, and a closing bracket is nothing.
	plain := onOneLine(s.text)
	for i, style := range s.styles {
		if style&(markup|withdrawn) != 0 {
			plain[i] = ')'
		}
	}
	start, state := s.span[0], -1
	for len(plain) > 0 {
		var sentence []byte
		sentence, plain, state = uniseg.FirstSentence(plain, state)
		spans = append(spans, abi.Span{start, start + len(sentence)})
		start += len(sentence)
	}
	return spans
}

// onOneLine returns a copy of the same length, with spaces for line ends.
func onOneLine(text []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\n"), []byte(" ")), []byte("\r"), []byte(" "))
}

func (s *styled) parts(spans []abi.Span) (parts []Part) {
	for _, span := range spans {
		parts = append(parts, Part{span, s.pieces(s.local(span))})
	}
	return parts
}

func (s *styled) pieces(at abi.Span) (pieces []Piece) {
	for start, end := at[0], at[0]; start < at[1]; start = end {
		style := s.styles[start]
		for end < at[1] && s.styles[end] == style {
			end++
		}
		text := s.text[start:end]
		if style&escaped != 0 {
			text = unescape.Decode(text)
		}
		piece := Piece{Text: string(text), Marked: style&marked != 0, Strong: style&strong != 0, Emphasis: style&emphasis != 0, Code: style&code != 0}
		switch {
		case style&withdrawn != 0:
			if len(pieces) == 0 || !pieces[len(pieces)-1].Withdrawn {
				pieces = append(pieces, Piece{Withdrawn: true})
			}
		case style&markup == 0:
			pieces = append(pieces, piece)
		}
	}
	return pieces
}
