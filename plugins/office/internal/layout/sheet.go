package layout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// The size of a sheet in Excel and in LibreOffice.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// maxTitleRows bounds the rows above a table that are taken for its title.
const maxTitleRows = 6

// Sheet writes a sheet under its name. Blank rows and columns part its cells
// into tables and lines of text.
func (d *Document) Sheet(name string, cells *Table) {
	d.Section(abi.Section{Sheet: name}, name)
	for _, side := range sides(cells.spread(d)) {
		d.writeStack(side)
	}
}

// Row returns a sheet's row, counted from 0, or nil past the document's limits.
func (t *Table) Row(d *Document, index int) *Row {
	const rowsPerCell = 8 // what a blank row costs
	if index < 0 || index >= MaxRows {
		d.err = cmp.Or(d.err, fmt.Errorf("the file is too large: a sheet has rows outside 1 to %d", MaxRows))
	}
	missing := max(0, index+1-len(t.Rows))
	if !d.Allow(missing/rowsPerCell, 0) {
		return nil
	}
	t.Rows = append(t.Rows, make([]Row, missing)...)
	return &t.Rows[index]
}

// Uncomputed reports that a sheet shows formulas whose results the file lacks.
func (d *Document) Uncomputed(sheet string) {
	d.Unread("formulas of "+sheet, "the file does not store their results; open it in a spreadsheet program and save it")
}

// sides parts tables that stand side by side. A blank column can also be mere
// spacing: then one side is a single column, or the right has no names of its own.
func sides(rows []Row) [][]Row {
	columns := usedColumns(rows)
	var starts []int32
	for i, start := 2, 0; i < len(columns)-1; i++ {
		if i-start > 1 && columns[i] > columns[i-1]+1 && columns[i+1] == columns[i]+1 {
			starts, start = append(starts, columns[i]), i
		}
	}
	if starts = standingAlone(starts, rows); len(starts) == 0 {
		return [][]Row{rows}
	}
	sides := make([][]Row, len(starts)+1)
	lastRow := make([]int, len(sides))
	for r, row := range rows {
		for cells := row.Cells; len(cells) > 0; {
			side, _ := slices.BinarySearch(starts, cells[0].Column+1)
			count := len(cells)
			if side < len(starts) {
				count, _ = slices.BinarySearchFunc(cells, starts[side], func(cell Cell, start int32) int { return cmp.Compare(cell.Column, start) })
			}
			if !cells[0].repeat {
				sides[side] = append(sides[side], Row{Cells: cells[:count], gap: row.gap || lastRow[side] < r-1})
				lastRow[side] = r
			}
			cells = cells[count:]
		}
	}
	return sides
}

// standingAlone keeps the columns that can start a table: those that hold mostly
// names, or that have cells in rows with nothing to their left.
func standingAlone(starts []int32, rows []Row) []int32 {
	if len(starts) == 0 {
		return nil
	}
	names, alone := make([]int, len(starts)), make([]int, len(starts))
	for _, row := range rows {
		for i, cell := range row.Cells {
			start, found := slices.BinarySearch(starts, cell.Column)
			switch {
			case !found:
			case !isValue(cell.Text):
				names[start]++
			case i == 0 && !isYear(cell.Text):
				alone[start]++
			default:
				names[start]--
			}
		}
	}
	var kept []int32
	for i, start := range starts {
		if names[i] > 0 || alone[i] > 1 {
			kept = append(kept, start)
		}
	}
	return kept
}

// stack reads tables and lines of text from the top down.
type stack struct {
	*Document
	// table is the open one, which lies from column first to last.
	table       []Row
	first, last int32
	// lines are the rows of a single cell since then.
	lines []Row
}

func (d *Document) writeStack(rows []Row) {
	s := stack{Document: d}
	for len(rows) > 0 {
		count := 1
		for count < len(rows) && !rows[count].gap && (!rows[count].marked() || rows[count-1].marked() || rows[count-1].merged() || rows[count-1].lone()) {
			count++
		}
		s.add(rows[:count:count])
		rows = rows[count:]
	}
	s.endTable()
	s.writeText(s.lines)
}

// add takes rows that have no blank one between them.
func (s *stack) add(rows []Row) {
	for len(rows) > 0 && rows[0].lone() && !namesGroup(rows) {
		s.lines, rows = append(s.lines, rows[0]), rows[1:]
	}
	if len(rows) == 0 {
		return
	}
	columns := usedColumns(rows)
	first, last := columns[0], columns[len(columns)-1]
	if s.continues(rows, first <= s.first && last >= s.last) {
		for i := range s.lines {
			s.lines[i].band = true
		}
		s.table, s.lines = append(append(s.table, s.lines...), rows...), nil
		return
	}
	atTop := s.table == nil
	s.endTable()
	count := preamble(rows, len(columns))
	lines := append(s.lines, rows[:count]...)
	// The title is the lines just above, or at the top of a sheet all of them.
	title := len(lines)
	for title > max(0, len(lines)-maxTitleRows) && (atTop || title == len(lines) || !lines[title].gap) {
		title--
	}
	s.writeText(lines[:title])
	s.writeTitle(lines[title:], 0)
	s.table, s.first, s.last, s.lines = rows[count:], first, last, nil
}

// namesGroup reports whether the first row is a cell that is merged above some
// columns of a head, but not above the first.
func namesGroup(rows []Row) bool {
	return len(rows) > 1 && rows[0].merged() && rows[0].first() > rows[1].first() && rows[0].last() <= rows[1].last()
}

// preamble counts the short rows, such as "Date: | 1 May", right above a wide head.
func preamble(rows []Row, width int) int {
	for i, row := range rows[:min(len(rows), maxTitleRows+1)] {
		if row.marked() || 2*len(row.Cells) > width && !row.lone() {
			if standsOut(rows[i:]) && !rows[0].strong() || rows[0].marked() != row.marked() || endsWithAny(rows[0].Cells[0].Text, ":") && mayBeHead(rows[i:]) {
				return i
			}
			break
		}
	}
	return 0
}

// continues reports whether rows after a blank one still belong to the open table.
func (s *stack) continues(rows []Row, asWide bool) bool {
	switch titled := len(s.lines) > 0; {
	case s.table == nil || rows[0].first() < s.first || rows[0].last() > s.last || rows[0].marked():
		return false
	case len(s.table) == 1 && !titled: // a blank row under the head
		return !rows[0].strong()
	case standsOut(rows) || titled && !asWide:
		return false
	case s.table[0].strong() || s.table[0].marked(): // another head would be strong too
		return true
	default:
		return !mayBeHead(rows) || asWide && !titled
	}
}

func (s *stack) endTable() {
	if s.table == nil {
		return
	}
	for _, side := range sides(s.table) {
		s.writeTable(side, 0)
	}
}

// writeText writes rows of a single cell as paragraphs, or as a table of one
// column where a name stands above short entries.
func (s *stack) writeText(lines []Row) {
	for len(lines) > 0 {
		count := 1
		for count < len(lines) && !lines[count].gap {
			count++
		}
		run := lines[:count]
		sentence := endsWithAny(run[0].Cells[0].Text, ".!?")
		if count > 2 && len(usedColumns(run)) == 1 && !sentence && mayBeHead(run) {
			s.writeTable(run, 0)
		} else {
			s.writeParagraphs(run)
		}
		lines = lines[count:]
	}
}

// writeParagraphs makes items of the lines that follow one with a colon.
func (s *stack) writeParagraphs(lines []Row) {
	kind, level := abi.Paragraph, 0
	for i, line := range lines {
		if endsWithAny(line.Cells[0].Text, ":") {
			s.writeLines(abi.Paragraph, 0, lines[i:i+1])
			kind, level = abi.Item, 1
		} else {
			s.writeLines(kind, level, lines[i:i+1])
		}
	}
}
