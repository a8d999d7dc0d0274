package answer

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	passages "github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// lacksCell reports whether a unit is a row with nothing in the column that is
// asked for. Its other cells would pass for the answer.
//
// That column is the one whose head has most of the question. The first only says
// what a row is about. If the heads do not decide, and a fact is wanted, any cell
// may be the one that the other rows fill and this row does not.
func (r *Reading) lacksCell(u *Unit) bool {
	if u.kind != abi.Row {
		return false
	}
	p := &r.passages[u.Evidence]
	heads, cells := r.headCovers(u), p.cells(u.block)
	others := p.filledByOthers(u.block, max(len(heads), len(cells)))
	const none = -1.0
	bestFilled, bestEmpty, bestGap := none, none, none
	for column := 1; column < len(others); column++ {
		cover := 0.0
		if column < len(heads) {
			cover = heads[column]
		}
		switch {
		case p.fills(cells, column):
			bestFilled = max(bestFilled, cover)
		case others[column] > 0:
			bestGap = max(bestGap, cover)
		default:
			bestEmpty = max(bestEmpty, cover)
		}
	}
	return max(bestEmpty, bestGap) > bestFilled || bestGap > none && bestGap == bestFilled && r.WantsFact()
}

// headCovers returns how much of the subject the head of each column has.
func (r *Reading) headCovers(row *Unit) (covers []float64) {
	p, evidence := &r.passages[row.Evidence], &r.in.Evidence[row.Evidence]
	for _, number := range passages.Frame(p.Blocks, row.block) {
		if p.Blocks[number].Kind != abi.TableHead {
			continue
		}
		text := passages.Block(evidence, number, ' ')
		for column, cell := range p.cells(number) {
			if column == len(covers) {
				covers = append(covers, 0)
			}
			cell = passages.Clip(cell.Shift(-p.Blocks[number].Span[0]), abi.Span{0, len(text)})
			covers[column] += r.cover(r.scan(abi.Cell, text[cell[0]:cell[1]]).found)
		}
	}
	return covers
}

// cells returns those of a row or a table's head.
func (p *passage) cells(block int) (cells []abi.Span) {
	for i := block + 1; i < len(p.Blocks) && p.Blocks[i].Kind.Inner(); i++ {
		if p.Blocks[i].Kind == abi.Cell {
			cells = append(cells, p.Blocks[i].Span)
		}
	}
	return cells
}

// fills reports whether a row's cell says anything. A dash does not.
func (p *passage) fills(cells []abi.Span, column int) bool {
	return column < len(cells) && strings.Trim(analysis.Plain(p.Cut(cells[column])), " \u00a0-–—?") != ""
}

// filledByOthers returns, for each column, how many more of the table's other rows
// fill it than leave it empty.
func (p *passage) filledByOthers(row, columns int) []int {
	balance := make([]int, columns)
	for i, b := range p.Blocks {
		if b.Kind != abi.Row || b.Parent != p.Blocks[row].Parent || i == row {
			continue
		}
		cells := p.cells(i)
		for column := range balance {
			if p.fills(cells, column) {
				balance[column]++
			} else {
				balance[column]--
			}
		}
	}
	return balance
}
