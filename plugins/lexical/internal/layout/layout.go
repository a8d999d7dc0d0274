// Package layout reads a text along its outline, so that the retriever and the
// reasoner see the same words in the same blocks.
package layout

import (
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// LongestQuote is the most characters that a person is shown of one place.
const LongestQuote = 600

// Page is a text with its blocks, which may reach beyond either end of it.
type Page struct {
	// Text has spaces in the place of what is withdrawn.
	Text   string
	Blocks []abi.Block
	// Withdrawn holds those places, in order.
	Withdrawn []abi.Span
}

// New returns the page of a text. If it has no blocks, its paragraphs are
// appended to them.
func New(text string, blocks []abi.Block) Page {
	p := Page{Text: sentence.WithLineFeeds(text), Blocks: blocks}
	if len(blocks) == 0 {
		p.Blocks = appendParagraphs(blocks, p.Text)
		return p
	}
	for i := range blocks {
		if span := p.Clip(blocks[i].Span); blocks[i].Kind == abi.Withdrawn && span.Len() > 0 {
			p.Withdrawn = append(p.Withdrawn, span)
		}
	}
	p.Text = Blank(p.Text, p.Withdrawn)
	return p
}

// Blank returns text with spaces in those spans.
func Blank(text string, spans []abi.Span) string {
	if len(spans) == 0 {
		return text
	}
	blanked := []byte(text)
	for _, span := range spans {
		for i := max(span[0], 0); i < min(span[1], len(text)); i++ {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

// appendParagraphs appends the runs of lines that are not blank.
func appendParagraphs(dst []abi.Block, text string) []abi.Block {
	at, open := 0, false
	for line := range strings.Lines(text) {
		filled := len(strings.TrimRight(line, " \t\r\n"))
		switch {
		case filled > 0 && open:
			dst[len(dst)-1].Span[1] = at + filled
		case filled > 0:
			dst = append(dst, abi.Block{Kind: abi.Paragraph, Span: abi.Span{at, at + filled}, Parent: abi.NoParent})
		}
		at, open = at+len(line), filled > 0
	}
	return dst
}

// Clip returns the part of a span that lies in the text, which may be empty.
func (p *Page) Clip(span abi.Span) abi.Span {
	start := min(max(span[0], 0), len(p.Text))
	return abi.Span{start, min(max(span[1], start), len(p.Text))}
}

// Cut returns as much of a span's text as the page has.
func (p *Page) Cut(span abi.Span) string {
	span = p.Clip(span)
	return p.Text[span[0]:span[1]]
}

// Running reports whether blocks of a kind make up the text that a person reads,
// each word once.
func Running(kind abi.BlockKind) bool { return !kind.Inner() && kind != abi.Furniture }

// AppendWords appends the words of a block's text. Only code shows its markup.
func AppendWords(dst []analysis.Token, kind abi.BlockKind, text string) []analysis.Token {
	if kind == abi.CodeBlock {
		return analysis.AppendTokens(dst, text)
	}
	return analysis.AppendWords(dst, text)
}

// Governing returns the part of a block's text that bears on what stands under
// it: the end of a long lead-in, and the start of anything else.
func Governing(kind abi.BlockKind, text string) string {
	const longest = 240 // bytes
	if len(text) <= longest {
		return text
	}
	if kind != abi.LeadIn {
		size, _ := Fit(text, longest)
		return text[:size]
	}
	text = text[len(text)-longest:]
	return text[strings.IndexByte(text, ' ')+1:]
}

// AppendSentences appends the sentences of a block. A block that is not prose
// is a single one.
func (p *Page) AppendSentences(dst []abi.Span, block *abi.Block) []abi.Span {
	span := p.Clip(block.Span)
	text := p.Cut(span)
	switch block.Kind {
	case abi.Heading, abi.Row, abi.TableHead, abi.CodeBlock, abi.Field:
		span = p.Trim(span)
		if span.Len() > 0 {
			dst = append(dst, span)
		}
	default:
		for s, ok := sentence.Next(text, 0); ok; s, ok = sentence.Next(text, s.Span[1]) {
			dst = append(dst, s.Shift(span[0]))
		}
	}
	return dst
}

// Trim returns a span without the space at its ends. Tabs stay, since they
// stand for a row's empty cells.
func (p *Page) Trim(span abi.Span) abi.Span {
	const space = " \r\n"
	text := strings.TrimRight(p.Cut(span), space)
	span[1] = span[0] + len(text)
	span[0] = span[1] - len(strings.TrimLeft(text, space))
	return span
}

// Fit returns the bytes and characters of the longest start of text that has at
// most limit characters. If the text goes on, that ends with a clause or a line
// where it can, and else with a word.
func Fit(text string, limit int) (size, chars int) {
	var word, clause struct{ size, chars int }
	for ; size < len(text); size++ {
		b := text[size]
		if !utf8.RuneStart(b) {
			continue
		}
		switch {
		case chars < limit:
		case clause.chars > limit/2:
			return clause.size, clause.chars
		case word.chars > limit/2:
			return word.size, word.chars
		default:
			return size, chars
		}
		chars++
		if b > ' ' {
			continue
		}
		word.size, word.chars = size+1, chars
		if b == '\n' || size > 0 && (text[size-1] == ';' || text[size-1] == '.') {
			clause = word
		}
	}
	return size, chars
}
