package markup

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// AsciiDoc is [Plain] with that format's comments, struck-out text, attributes,
// delimited blocks, definitions and tables.
func AsciiDoc(text []byte) (title string, blocks abi.Outline) { //nolint:revive // its own spelling
	a := &asciiDoc{plain: newPlain(text)}
	a.scan = a.findWithdrawn
	return a.read(a.delimited, a.single)
}

type asciiDoc struct {
	*plain
	// attributes is the latest line in square brackets, which describes the next block.
	attributes line
}

// findWithdrawn notes the comment lines and the struck-out text within a block.
func (a *asciiDoc) findWithdrawn(block abi.Span) {
	for at := block[0]; at < block[1]; at = max(at+1, a.withdrawnTo()) {
		rest := a.text[at:block[1]]
		if hasPrefix(rest, "\n//") {
			a.withdraw(a.restOfLine(at + 1))
		}
		for _, role := range []string{"[.line-through]#", "[line-through]#"} {
			if hasPrefix(rest, role) {
				words, _, _ := bytes.Cut(bytes.TrimLeft(rest[len(role):], "#"), []byte("#"))
				a.withdraw(abi.Span{at, min(at+len(role)+2*leading(rest[len(role):], "#")+len(words)+1, block[1])})
			}
		}
	}
}

// delimited reads a comment, a listing or a table, between two like lines.
func (a *asciiDoc) delimited(lines []line) int {
	fence := a.at(lines[0].Span)
	if !hasPrefix(fence, "|===") && (len(fence) < 4 || !a.isRuler(lines[0])) {
		return 0
	}
	if strings.IndexByte("|/-.+", fence[0]) < 0 { // an example or a quotation, which holds blocks
		return a.ruler(lines)
	}
	end := while(lines, func(l line) bool { return !bytes.Equal(a.at(l.Span), fence) })
	count := min(end+1, len(lines))
	switch {
	case fence[0] == '/' || a.describedAs(lines[0]) == "[comment]":
		a.withdraw(spanOf(lines[:count]))
	case end == 1:
	case fence[0] == '|':
		a.barTable(lines[1:end], a.describedAs(lines[0]))
	default:
		a.add(abi.CodeBlock, spanOf(lines[1:end]), a.under(0, 0))
	}
	return count
}

// describedAs returns the attributes on the line above a block.
func (a *asciiDoc) describedAs(first line) string {
	if first.Span[0]-a.attributes.Span[1] > len("\r\n") {
		return ""
	}
	return string(a.at(a.attributes.Span))
}

// barTable reads cells that each start with a bar, however they lie on lines.
func (a *asciiDoc) barTable(lines []line, attributes string) {
	columns := len(a.cells(lines[0].Span))
	if _, list, ok := strings.Cut(attributes, "cols="); ok {
		list, _, _ = strings.Cut(strings.TrimLeft(list, `"`), `"`)
		columns = strings.Count(list, ",") + 1
		if repeats, _, ok := strings.Cut(list, "*"); ok && columns == 1 {
			columns, _ = strconv.Atoi(repeats)
		}
	}
	cells := a.cells(spanOf(lines))
	if columns < 1 || len(cells) == 0 || len(cells)%columns != 0 || bytes.Contains(a.at(spanOf(lines)), []byte("+|")) { // merged cells
		a.add(abi.CodeBlock, spanOf(lines), a.under(0, 0))
		return
	}
	heads := 0
	if len(lines) > 1 && lines[1].afterGap || strings.Contains(attributes, "header") && !strings.Contains(attributes, "noheader") {
		heads = 1
	}
	a.table(slices.Collect(slices.Chunk(cells, columns)), heads, a.under(0, 0))
}

// single reads the markup that takes one line.
func (a *asciiDoc) single(lines []line) int {
	first := lines[0]
	text := a.at(first.Span)
	term, description, isTerm := bytes.Cut(text, []byte("::"))
	isTerm = isTerm && (len(description) == 0 || description[0] == ' ')
	switch {
	case hasPrefix(text, "//"):
		a.withdraw(first.Span)
	case a.describedAs(first) == "[comment]":
		count := while(lines, func(l line) bool { return !l.afterGap })
		a.withdraw(spanOf(lines[:count]))
		return count
	case text[0] == '[' && hasSuffix(text, "]") && bytes.Count(text, []byte("]")) <= 2 && loneKind(text) == "":
		a.attributes = first
		a.add(abi.Furniture, first.Span, 0)
	case text[0] == ':' && bytes.Count(text, []byte(":")) > 1, string(text) == "+", string(text) == "--":
		a.add(abi.Furniture, first.Span, 0)
	case text[0] == '.' && len(text) > 1 && text[1] != '.' && text[1] != ' ':
		a.add(abi.LeadIn, abi.Span{first.Span[0] + 1, first.Span[1]}, a.under(0, 0))
	case isTerm && len(term) > 0 && !a.startsItem(first):
		return a.describedTerm(lines, len(term))
	default:
		return 0
	}
	if len(lines) > 1 {
		lines[1].afterGap = true // a block may start right below
	}
	return 1
}

// describedTerm reads "term:: description", up to the next term.
func (a *asciiDoc) describedTerm(lines []line, size int) int {
	start := lines[0].Span[0]
	a.open = a.open[:0]
	a.term(abi.Span{start, start + size}, 0)
	count := while(lines, func(l line) bool {
		return !l.afterGap && !a.startsItem(l) && !a.isRuler(l) && !bytes.Contains(a.at(l.Span), []byte("::"))
	})
	a.paragraph(a.trim(abi.Span{start + size + len("::"), lines[count-1].Span[1]}), len(a.open))
	if count == len(lines) || !a.startsItem(lines[count]) {
		a.open = a.open[:0]
	}
	return count
}
