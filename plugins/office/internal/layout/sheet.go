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
		for count < len(rows) && !startsAnew(rows[count-1], rows[count]) {
			count++
		}
		s.add(rows[:count:count])
		rows = rows[count:]
	}
	s.endTable()
	s.writeText(s.lines)
}

// startsAnew reports whether a row lies under a blank one, or is marked as a
// head and lies under another table.
func startsAnew(above, row Row) bool {
	return row.gap || row.marked() && !above.marked() && !above.merged() && !above.lone()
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
	head := slices.IndexFunc(rows[:min(len(rows), maxTitleRows+1)], func(row Row) bool {
		return row.marked() || row.merged() && !row.lone() || 2*len(row.Cells) > width && !row.lone()
	})
	if head <= 0 {
		return 0
	}
	top := rows[0]
	labelled := endsWithAny(top.Cells[0].Text, ":") && mayBeHead(rows[head:])
	if !labelled && !rows[head].marked() && (top.strong() || !standsOut(rows[head:])) {
		return 0
	}
	if namesGroup(rows[head-1:]) {
		return head - 1
	}
	return head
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
