package layout

import (
	"slices"
	"strings"
	"unicode"
)

// Few files mark the head of a table, so it is mostly told by how it looks.

func (r Row) first() int32 { return r.Cells[0].Column }
func (r Row) last() int32  { return r.Cells[len(r.Cells)-1].Column }

func (r Row) marked() bool { return r.Cells[0].Head }

func (r Row) strong() bool {
	return !slices.ContainsFunc(r.Cells, func(cell Cell) bool { return !cell.Strong })
}

func (r Row) merged() bool {
	return slices.ContainsFunc(r.Cells, func(cell Cell) bool { return cell.repeat })
}

// lone reports whether the row has one cell, merged or not.
func (r Row) lone() bool {
	return !slices.ContainsFunc(r.Cells[1:], func(cell Cell) bool { return !cell.repeat })
}

// labels reports whether the cells could be names of columns.
func (r Row) labels() bool {
	const maxLabel = 120
	years := 0
	for _, cell := range r.Cells {
		if isYear(cell.Text) {
			years++
		} else if isValue(cell.Text) || len(cell.Text) > maxLabel {
			return false
		}
	}
	return years != 1 && !endsWithAny(r.Cells[0].Text, ":")
}

// isValue reports whether a text starts with a number, as "$5" and "7 years" do.
func isValue(text string) bool {
	start := strings.IndexFunc(text, isWordy)
	return start >= 0 && unicode.IsDigit(rune(text[start]))
}

func isYear(text string) bool { return len(text) == 4 && "1900" <= text && text <= "2100" }

// standsOut reports whether the first row is plainly a head: the file marks it,
// it is stronger than the next, or it has only labels where the next has values.
func standsOut(rows []Row) bool {
	if rows[0].marked() {
		return true
	}
	if len(rows) < 2 {
		return false
	}
	if rows[0].strong() && !rows[1].strong() && rows[0].labels() {
		return true
	}
	return mayBeHead(rows) && slices.ContainsFunc(rows[1].Cells, func(cell Cell) bool {
		return isValue(cell.Text) && cell.Column <= rows[0].last()
	})
}

// mayBeHead reports whether the first row is a head, given that a table starts there.
func mayBeHead(rows []Row) bool {
	top := rows[0]
	if top.marked() || len(rows) < 2 {
		return top.marked()
	}
	if top.strong() && !rows[1].strong() {
		return true
	}
	// Numbers can name columns if the corner above the rows' names is empty.
	emptyCorner := len(top.Cells) > 1 && top.first() > rows[1].first()
	return emptyCorner || top.labels() && !namesRunDown(rows)
}

// namesRunDown reports whether a table pairs names on the left with values on
// the right, as a form does. Then the names are stronger, or the values are of
// mixed kinds.
func namesRunDown(rows []Row) bool {
	const sample = 20
	top := rows[0].Cells
	if len(top) != 2 || top[1].Strong {
		return false
	}
	values, all := 0, 0
	for _, row := range rows[1:min(len(rows), sample)] {
		if len(row.Cells) == 2 && !row.lone() {
			all++
			if isValue(row.Cells[1].Text) {
				values++
			}
		}
	}
	minority := min(values, all-values)
	return top[0].Strong || minority > 1 && 5*minority >= all
}

// headRows counts the rows of a table's head.
func headRows(rows []Row) int {
	const maxRows = 4
	if len(rows) == 0 || !mayBeHead(rows) {
		return 0
	}
	count := 1
	for count < min(maxRows, len(rows)-1) {
		above, row := rows[count-1], rows[count]
		// A cell that is merged across names a group of the columns below it.
		subdivides := above.merged() && !row.lone() && (row.labels() || row.strong())
		if !row.marked() && !subdivides {
			break
		}
		count++
	}
	return count
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
