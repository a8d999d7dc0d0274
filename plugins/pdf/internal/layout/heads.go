package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// rowBlocks returns a block for each row, and decides which rows are the head.
func rowBlocks(rows []row, level ruleList) []*block {
	blocks := make([]*block, len(rows))
	isForm := !slices.ContainsFunc(rows, func(r row) bool { return !r.isField() })
	for i, r := range rows {
		blocks[i] = &block{kind: abi.Row, cells: r, lines: slices.Concat(r...)}
		if isForm {
			blocks[i].kind, blocks[i].cells = abi.Field, nil
		}
	}
	first := blocks[0]
	first.opensTable = !isForm
	if len(rows) < 2 || isForm {
		return blocks
	}
	const mostHeads = 3
	for i := 0; i < min(mostHeads, len(rows)-1) && blocks[i].isBold() && !blocks[len(rows)-1].isBold(); i++ {
		if i == 0 && !rows[0][:1].hasNumber() || rows[i].filled() > 1 && !rows[i].hasNumber() {
			blocks[i].kind, blocks[i].sureHead = abi.TableHead, true
		}
	}
	underlined := func(i int) bool {
		next := blocks[i+1].first()
		return level.between(next.base+0.5*next.size, blocks[i].last().base).cover(next.start+1, next.start+1)
	}
	// Two columns are often names and their values, and then have no head.
	likely := first.isBold() || len(rows[0]) > 2 || headsNumbers(rows) || underlined(0) && len(rows) > 2 && !underlined(1)
	if rows[0].isWorded() && likely || len(rows[0][0]) == 0 && rows[0].filled() > 1 {
		first.kind = abi.TableHead
	}
	return blocks
}

func (b *block) isBold() bool {
	return !slices.ContainsFunc(b.lines, func(p *piece) bool { return !p.is(paint.Bold) })
}

// isField reports whether a row is a label and its value.
func (r row) isField() bool {
	if len(r) != 2 || len(r[0]) == 0 {
		return false
	}
	label := r[0][len(r[0])-1]
	return strings.HasSuffix(label.text, ":") || label.is(paint.Field) || len(r[1]) > 0 && r[1][0].is(paint.Field)
}

// isWorded reports whether each cell could be the name of a column.
func (r row) isWorded() bool {
	const longest, mostLines = 40, 3
	return !r.hasNumber() && !slices.ContainsFunc(r, func(cell []*piece) bool {
		if len(cell) == 0 {
			return false
		}
		text := cell[0].text
		return len(cell) > mostLines || len(text) > longest || strings.ContainsRune(":.", lastRune(text)) && len(text) > 6 || cell[0].is(paint.Field) || cell[0].is(paint.Fixed) && !cell[0].is(paint.Bold)
	})
}

// headsNumbers reports whether some column has figures in all rows but the first.
func headsNumbers(rows []row) bool {
	for c := range rows[0] {
		hasFigure := func(r row) bool { return len(r[c]) > 0 && strings.ContainsFunc(r[c][0].text, unicode.IsDigit) }
		if !hasFigure(rows[0]) && !slices.ContainsFunc(rows[1:], func(r row) bool { return !hasFigure(r) }) {
			return true
		}
	}
	return false
}
