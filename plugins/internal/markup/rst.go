package markup

import (
	"bytes"

	"github.com/spanseal/spanseal/abi"
)

// ReStructuredText is [Plain] with that format's comments, directives, literal
// blocks, definitions and simple tables.
func ReStructuredText(text []byte) (title string, blocks abi.Outline) {
	p := newPlain(text)
	return p.read(p.literal, p.explicit, p.simpleTable, p.definition)
}

// indented counts the first line and those that are indented under it.
func indented(lines []line) int {
	return while(lines, func(l line) bool { return l.column > lines[0].column })
}

// literal reads the indented block after a paragraph that ends in "::".
func (p *plain) literal(lines []line) int {
	first := lines[0]
	if !first.afterGap || !hasSuffix(p.text[:p.done], "::") {
		return 0
	}
	before := p.line(bytes.LastIndexByte(p.text[:p.done], '\n')+1, p.done)
	if first.column <= before.column || hasPrefix(p.at(before.Span), ".. ") {
		return 0
	}
	count := while(lines, func(l line) bool { return l.column >= first.column })
	p.add(abi.CodeBlock, spanOf(lines[:count]), len(p.open))
	return count
}

// explicit reads what starts with two dots, which is a comment unless it is a
// footnote, a link's target, a substitution or a directive.
func (p *plain) explicit(lines []line) int {
	first := lines[0]
	text := p.at(first.Span)
	if string(text) != ".." && !hasPrefix(text, ".. ") {
		return 0
	}
	body := p.trim(abi.Span{first.Span[0] + len(".."), first.Span[1]})
	count := indented(lines)
	name, _, isDirective := bytes.Cut(p.at(body), []byte("::"))
	switch {
	case body.Len() == 0 && count > 1 && lines[1].afterGap: // an empty comment takes nothing with it
		count = 1
		p.withdraw(first.Span)
	case hasPrefix(name, "[") && bytes.Contains(name, []byte("]")):
		p.add(abi.Note, abi.Span{body[0], lines[count-1].Span[1]}, 0)
	case hasPrefix(name, "_") || hasPrefix(name, "|"):
		p.add(abi.Furniture, spanOf(lines[:count]), 0)
	case isDirective && !bytes.Contains(bytes.TrimSpace(name), []byte(" ")):
		return p.directive(string(name), body, lines[:count])
	default:
		p.withdraw(spanOf(lines[:count]))
	}
	return count
}

// directive lets one such as "warning" or "deprecated" govern its content.
func (p *plain) directive(name string, head abi.Span, lines []line) int {
	level := p.under(lines[0].column, 0)
	switch name {
	case "code", "code-block", "sourcecode", "math", "doctest":
		if len(lines) > 1 {
			p.add(abi.CodeBlock, spanOf(lines[1:]), level)
		}
		return len(lines)
	case "toctree", "index", "contents", "image", "include", "highlight", "meta", "raw":
		p.add(abi.Furniture, spanOf(lines), 0)
		return len(lines)
	}
	count := 1
	if !hasSuffix(p.at(head), "::") {
		count = while(lines, func(l line) bool { return !l.afterGap })
	}
	p.term(abi.Span{head[0], lines[count-1].Span[1]}, lines[0].column)
	return count
}

// definition reads a term: a line with an indented one right below it.
func (p *plain) definition(lines []line) int {
	first := lines[0]
	if len(lines) < 2 || !first.afterGap || lines[1].afterGap || lines[1].column <= first.column || p.startsItem(first) || p.isRuler(first) {
		return 0
	}
	p.term(first.Span, first.column)
	return 1
}

func (p *plain) term(span abi.Span, column int) {
	level := min(p.under(column, 0), maxDepth-1)
	p.open = append(p.open[:level], clause{column: column, leads: true})
	p.add(abi.Term, span, level+1)
}

// simpleTable reads a table whose columns are marked by runs of "=".
func (p *plain) simpleTable(lines []line) int {
	border := p.at(lines[0].Span)
	if leading(border, "= ") < len(border) || !bytes.Contains(border, []byte(" ")) {
		return 0
	}
	var rows [][]abi.Span
	heads, count := 0, 1
	for ; count < len(lines); count++ {
		l := lines[count]
		if text := p.at(l.Span); leading(text, "=- ") < len(text) {
			rows = append(rows, p.columns(l, lines[0]))
		} else if text[0] == '=' && (count+1 == len(lines) || lines[count+1].afterGap) {
			count++
			break
		} else if text[0] == '=' {
			heads = len(rows)
		}
	}
	p.table(rows, heads, p.under(lines[0].column, 0))
	return count
}

// columns cuts a line where the runs of a border start.
func (p *plain) columns(l, border line) (cells []abi.Span) {
	marks := p.at(border.Span)
	start, at := l.Span[0], l.Span[0]
	for i := 1; i < len(marks) && len(cells) < maxColumns; i++ {
		if at == l.Span[1] {
			break
		}
		if border.column+i > l.column {
			for at++; at < l.Span[1] && p.text[at]&0xC0 == 0x80; {
				at++
			}
		}
		if marks[i] == '=' && marks[i-1] == ' ' {
			cells, start = append(cells, p.trim(abi.Span{start, at})), at
		}
	}
	return append(cells, p.trim(abi.Span{start, l.Span[1]}))
}
