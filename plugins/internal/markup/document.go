// Package markup finds the outline of a text whose own bytes are what is
// quoted: Markdown, plain text, reStructuredText and AsciiDoc. Spans leave out
// the marks of blocks, such as bullets and a cell's pipes, but keep an item's
// own number and its task box.
package markup

import (
	"bytes"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// impliedRank is the level of a heading that only its look makes one. Any
// marked heading ends it.
const impliedRank = 7

// document is a text and as much of its outline as has been found.
type document struct {
	text   []byte
	blocks outline.Builder
	// done is where the latest block ends.
	done int
	// withdrawn holds, in order, the spans that are not in the outline yet.
	withdrawn []abi.Span
	// open is the items and terms that the next block may lie under.
	open []clause
	// latest holds the last item at each depth, even after it is closed.
	latest [maxDepth]clause
	// linesEndBlocks means that a paragraph may end without a blank line.
	linesEndBlocks bool
	// scan, if set, looks for withdrawn text in a block before it is added.
	scan func(abi.Span)
}

// newDocument works on a copy in which a line feed ends each line. No offset moves.
func newDocument(text []byte) *document {
	text = bytes.Clone(text)
	if bytes.HasPrefix(text, []byte("\uFEFF")) {
		copy(text, "\n\n\n")
	}
	for rest := text; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return &document{text: text}
		}
		if i+1 == len(rest) || rest[i+1] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

func (d *document) at(span abi.Span) []byte { return d.text[span[0]:span[1]] }

// trim returns the span without the white space at its ends.
func (d *document) trim(span abi.Span) abi.Span {
	for span[0] < span[1] && d.text[span[0]] <= ' ' {
		span[0]++
	}
	for span[0] < span[1] && d.text[span[1]-1] <= ' ' {
		span[1]--
	}
	return span
}

// withdraw notes text that no reader sees, or sees struck out.
func (d *document) withdraw(span abi.Span) {
	span[0] = max(span[0], d.withdrawnTo())
	if span.Len() > 0 {
		d.withdrawn = append(d.withdrawn, span)
	}
}

// withdrawnTo returns the offset up to which the text is accounted for.
func (d *document) withdrawnTo() int {
	if len(d.withdrawn) == 0 {
		return d.done
	}
	return d.withdrawn[len(d.withdrawn)-1][1]
}

// add appends a block with its cells, and the withdrawn text before and in it.
func (d *document) add(kind abi.BlockKind, span abi.Span, level int, cells ...abi.Span) {
	if d.scan != nil && kind != abi.CodeBlock && span[0] >= d.done {
		d.scan(span)
	}
	d.flush(span[0])
	if span[0] < d.done {
		span, cells = d.trim(abi.Span{min(d.done, span[1]), span[1]}), nil
	}
	// Other kinds stay even if all their words are withdrawn, since they end
	// what an earlier heading or item governs.
	gone := len(d.withdrawn) > 0 && d.withdrawn[0][0] == span[0] && d.withdrawn[0][1] >= span[1]
	if span.Len() == 0 || gone && (kind == abi.Paragraph || kind == abi.LeadIn) {
		return
	}
	d.blocks.Add(kind, span, level)
	for _, cell := range cells {
		d.addInner(cell[0], span[1])
		d.blocks.Add(abi.Cell, cell, 0)
	}
	d.addInner(span[1], span[1])
	d.done = span[1]
}

// flush adds the withdrawn spans that start before an offset as blocks of their own.
func (d *document) flush(before int) {
	for len(d.withdrawn) > 0 && d.withdrawn[0][0] < before {
		d.blocks.Add(abi.Withdrawn, d.withdrawn[0], 0)
		d.done, d.withdrawn = d.withdrawn[0][1], d.withdrawn[1:]
	}
}

// addInner adds the withdrawn spans that start before an offset, as far as the
// end of the block that holds them.
func (d *document) addInner(before, end int) {
	for len(d.withdrawn) > 0 && d.withdrawn[0][0] < before {
		span := d.withdrawn[0]
		d.blocks.Add(abi.Withdrawn, abi.Span{span[0], min(span[1], end)}, 0)
		if span[1] > end {
			d.withdrawn[0][0] = end
			return
		}
		d.withdrawn = d.withdrawn[1:]
	}
}

// addRow adds a row or a table's head, unless all its cells are empty.
func (d *document) addRow(kind abi.BlockKind, level int, cells []abi.Span) {
	for _, cell := range cells {
		if cell.Len() > 0 {
			d.add(kind, abi.Span{cells[0][0], cells[len(cells)-1][1]}, level, cells...)
			return
		}
	}
}

// finish returns the outline, and the title: the one given, or else an opening
// heading of the first rank.
func (d *document) finish(title string) (string, abi.Outline) {
	d.flush(len(d.text))
	blocks := d.blocks.Outline()
	for i := 0; title == "" && i < blocks.Len(); i++ {
		block := blocks.Block(i)
		if block.Kind == abi.Furniture || block.Kind == abi.Withdrawn {
			continue
		}
		if block.Kind == abi.Heading && block.Level == 1 {
			title = d.shown(blocks, i)
		}
		break
	}
	return outline.Title(title), blocks
}

// shown returns the text of a heading without what is withdrawn from it.
func (d *document) shown(blocks abi.Outline, heading int) string {
	var words strings.Builder
	rest := blocks.Block(heading).Span
	for i := heading + 1; i < blocks.Len() && blocks.Block(i).Span[0] < rest[1]; i++ {
		gone := blocks.Block(i).Span
		words.Write(d.text[rest[0]:gone[0]])
		rest[0] = gone[1]
	}
	words.Write(d.at(rest))
	return words.String()
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

// leading counts the bytes at the start of a text that are among those given.
func leading(text []byte, among string) int { return len(text) - len(bytes.TrimLeft(text, among)) }
