package markup

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// line is a line of the text without the white space at its ends.
type line struct {
	abi.Span
	column int
	// afterGap means that a blank line, or nothing, comes before it.
	afterGap bool
}

const tabStop = 4

func (d *document) line(start, end int) line {
	l := line{Span: d.trim(abi.Span{start, end})}
	for _, b := range d.text[bytes.LastIndexByte(d.text[:l.Span[0]], '\n')+1 : l.Span[0]] {
		switch b {
		case '\t':
			l.column += tabStop - l.column%tabStop
		case '>': // a quotation's text starts anew, after a space
			l.column = -1
		default:
			l.column++
		}
	}
	l.column = max(l.column, 0)
	return l
}

func spanOf(lines []line) abi.Span { return abi.Span{lines[0].Span[0], lines[len(lines)-1].Span[1]} }

// prose adds lines that no blank one parts. They are one paragraph, unless some
// start items, as "(a)" does, or are the lines of a form.
func (d *document) prose(lines []line, floor int) {
	for len(lines) > 0 {
		first := lines[0]
		if kind := loneKind(d.at(first.Span)); kind != "" && !d.startsItem(first) {
			level := 0
			if kind == abi.Field {
				level = d.under(first.column, floor)
			}
			d.add(kind, first.Span, level)
			lines = lines[1:]
		} else if c, ok := d.clause(first); ok {
			lines = d.item(c, lines, floor)
		} else {
			level := d.under(first.column, floor)
			count := d.blockLength(lines)
			d.paragraph(spanOf(lines[:count]), level)
			lines = lines[count:]
		}
	}
}

func (d *document) startsItem(l line) bool {
	_, ok := d.clause(l)
	return ok
}

// item adds the item with which the lines start, and returns the rest of them.
func (d *document) item(c clause, lines []line, floor int) []line {
	level := d.nest(c, floor)
	count := d.blockLength(lines)
	span := spanOf(lines[:count])
	if !c.numbered {
		span = d.trim(abi.Span{span[0] + c.size, span[1]})
	}
	d.open[level-1].leads = endsInColon(d.at(span))
	d.open[level-1].flush = count > 1 && lines[1].column <= c.column && !d.open[level-1].leads
	d.add(abi.Item, span, level)
	return lines[count:]
}

func (d *document) paragraph(span abi.Span, level int) {
	kind := abi.Paragraph
	if endsInColon(d.at(span)) {
		kind = abi.LeadIn
	}
	d.add(kind, span, level)
}

// blockLength counts the lines that belong with the first.
func (d *document) blockLength(lines []line) int {
	for i := 1; i < len(lines); i++ {
		if loneKind(d.at(lines[i].Span)) != "" || d.linesEndBlocks && d.endsParagraph(lines[i-1], lines[i], lines[0].column) {
			return i
		}
		c, ok := d.clause(lines[i])
		if !ok {
			continue
		}
		// A number may also start a line because a sentence was wrapped there.
		isNext := slices.ContainsFunc(d.open, func(other clause) bool { return c.follows(other) && c.beside(other) })
		before := d.at(lines[i-1].Span)
		afterStop := endsInColon(before) || hasSuffix(before, ".") || hasSuffix(before, ";") || i == 1 && len(before) < 50
		isBullet := !c.numbered && (afterStop || len(d.open) > 0 || i+1 < len(lines) && d.startsItem(lines[i+1]))
		if isNext || isBullet || afterStop && (c.value == 1 || c.parts > 1) {
			return i
		}
	}
	return len(lines)
}

// endsParagraph reports whether a sentence ends a line that is too short or too
// long to have been wrapped, as when a word processor saves a paragraph a line.
func (d *document) endsParagraph(l, next line, column int) bool {
	initial, _ := utf8.DecodeRune(d.at(next.Span))
	return (l.Len() < 50 || l.Len() > 100) && hasSuffix(d.at(l.Span), ".") && unicode.IsUpper(initial) && next.column <= column
}

var boxes = []string{"[ ]", "[x]", "[X]", "[_]", "( )", "☐", "☑", "☒", "□"}

// loneKind returns the kind of a line that is a block by itself, or "": a line
// of a form, with a box or a blank, or a tag of a site generator.
func loneKind(text []byte) abi.BlockKind {
	if len(text) == 0 {
		return ""
	}
	if hasPrefix(text, "{%") && hasSuffix(text, "%}") && bytes.Count(text, []byte("{%")) == 1 || string(text) == ":::" {
		return abi.Furniture
	}
	if hasSuffix(text, "____") || hasSuffix(text, "......") {
		return abi.Field
	}
	for _, box := range boxes {
		// "[x](url)" is a link.
		if text[0] == box[0] && hasPrefix(text, box) && !hasPrefix(text[len(box):], "(") || hasSuffix(text, box) && hasSuffix(text[:len(text)-len(box)], " ") {
			return abi.Field
		}
	}
	return ""
}

// endsInColon looks past the marks that end emphasis.
func endsInColon(text []byte) bool {
	for len(text) > 0 {
		switch text[len(text)-1] {
		case '*', '_', ' ':
			text = text[:len(text)-1]
		case '>':
			text = text[:max(bytes.LastIndex(text, []byte("</")), 0)]
		default:
			return hasSuffix(text, ":") || hasSuffix(text, "：")
		}
	}
	return false
}
