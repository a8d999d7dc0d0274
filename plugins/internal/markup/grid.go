package markup

import (
	"bytes"

	"github.com/spanseal/spanseal/abi"
)

// grid reads a table that is drawn with bars. The rows above its first inner
// border are its head. If a row is wrapped or has merged cells, bytes that
// belong together are apart, so the whole table is kept as one block of code.
func (p *plain) grid(lines []line) int {
	isPart := func(l line) bool { return p.text[l.Span[0]] == '|' || p.isBorder(l) }
	if !isPart(lines[0]) {
		return 0
	}
	lines = lines[:while(lines, func(l line) bool { return !l.afterGap && isPart(l) })]
	var rows [][]abi.Span
	heads, innerBorders, regular := 0, 0, true
	for i, l := range lines {
		if !p.isBorder(l) {
			rows = append(rows, p.cells(abi.Span{l.Span[0], l.Span[0] + len(bytes.TrimSuffix(p.at(l.Span), []byte("|")))}))
			regular = regular && len(rows[len(rows)-1]) == len(rows[0]) && len(rows[0]) > 1
		} else if len(rows) > 0 && i < len(lines)-1 {
			innerBorders++
			if innerBorders == 1 {
				heads = len(rows)
			}
		}
	}
	level := p.under(lines[0].column, 0)
	if wrapped := innerBorders > 1 && innerBorders < len(rows)-1; wrapped || !regular {
		p.add(abi.CodeBlock, spanOf(lines), level)
		return len(lines)
	}
	p.table(rows, heads, level)
	return len(lines)
}

func (p *plain) isBorder(l line) bool {
	text := p.at(l.Span)
	return (text[0] == '+' || text[0] == '|') && leading(text, "+-=|: ") == len(text) && bytes.ContainsAny(text, "-=")
}

// cells returns what follows each bar, up to the next.
func (p *plain) cells(span abi.Span) (cells []abi.Span) {
	start := -1
	for i := span[0]; i <= span[1]; i++ {
		if i == span[1] || p.text[i] == '|' && (i == span[0] || p.text[i-1] != '\\') {
			if start >= 0 {
				cells = append(cells, p.trim(abi.Span{start, i}))
			}
			start = i + 1
		}
	}
	return cells
}

func (p *plain) table(rows [][]abi.Span, heads, level int) {
	for i, cells := range rows {
		kind := abi.Row
		if i < heads {
			kind = abi.TableHead
		}
		p.addRow(kind, level, cells)
	}
	p.blocks.EndTable()
}
