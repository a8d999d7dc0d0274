package layout

import (
	"cmp"
	"slices"
	"strings"
)

// Table is the cells of a table or a sheet, as the file has them.
type Table struct {
	Rows []Row
	// HiddenColumns is indexed by column. Those past its end show.
	HiddenColumns []bool

	// content holds the blocks of the cells that came by Put.
	content [][]Block
	// wide says that Put has given some row a second cell.
	wide bool
}

// Row is some cells, in the order of their columns. Empty ones may be left out.
type Row struct {
	Cells  []Cell
	Hidden bool

	notes []Block
	// gap says that blank rows lie above, and band that the row titles those below.
	gap, band bool
}

// Cell is one cell, or the first of some that are merged.
type Cell struct {
	Text   string
	Column int32
	// Across and Down count the further columns and rows that it covers.
	Across, Down int32
	// Head says that the file marks it as a head, and Strong that it is bold or shaded.
	Head, Strong bool

	// repeat says that it only repeats the merged cell to its left.
	repeat bool
}

// NewRow starts a row for [Table.Put].
func (t *Table) NewRow() { t.Rows = append(t.Rows, Row{}) }

// Put adds a cell with some blocks as its text to the last row.
func (t *Table) Put(cell Cell, content []Block) {
	row, bold := &t.Rows[len(t.Rows)-1], true
	for _, block := range content {
		if block.aside != nil {
			row.notes = append(row.notes, block)
			continue
		}
		bold = bold && block.Strong
		if block.table != nil {
			row.notes = append(row.notes, block.table.notes()...)
		}
	}
	cell.Text, cell.Strong = flatten(content, false), cell.Strong || bold
	row.Cells = append(row.Cells, cell)
	t.wide = t.wide || len(row.Cells) > 1
	if t.wide && len(t.Rows) > 1 { // it is a table for sure, and may be a long one
		t.content = nil
	} else if len(content) > 0 {
		t.content = append(t.content, content)
	}
}

// RepeatCell adds more copies of the last cell, in the next columns.
func (t *Table) RepeatCell(d *Document, more int) {
	row := &t.Rows[len(t.Rows)-1]
	cell := row.Cells[len(row.Cells)-1]
	if cell.Text == "" || !d.Allow(more, more*len(cell.Text)) {
		return
	}
	for range more {
		cell.Column++
		row.Cells = append(row.Cells, cell)
	}
}

// RepeatRow adds more copies of the last row.
func (t *Table) RepeatRow(d *Document, more int) {
	if more == 0 {
		return
	}
	row := Row{Cells: t.Rows[len(t.Rows)-1].Cells}
	if size := len(row.join("")); size > 0 && d.Allow(more*len(row.Cells), more*size) {
		t.Rows = append(t.Rows, slices.Repeat([]Row{row}, more)...)
	}
}

func (t *Table) notes() (notes []Block) {
	for _, row := range t.Rows {
		notes = append(notes, row.notes...)
	}
	return notes
}

// Blocks returns the table as a block. One that only places text on the page,
// with a single column or a single row of paragraphs, gives that text instead.
func (t *Table) Blocks() []Block {
	oneColumn := !slices.ContainsFunc(t.Rows, func(row Row) bool { return len(row.Cells) > 1 })
	hasHead := len(t.Rows) > 1 && len(t.Rows[0].Cells) > 0 && (t.Rows[0].Cells[0].Head || t.Rows[0].Cells[0].Strong)
	hasProse := slices.ContainsFunc(t.content, func(blocks []Block) bool { return len(blocks) > 1 || blocks[0].table != nil })
	if oneColumn && (hasProse || !hasHead) || len(t.Rows) == 1 && hasProse {
		return slices.Concat(t.content...)
	}
	t.content = nil
	return []Block{{table: t}}
}

// flatten spells a table that lies within a cell.
func (t *Table) flatten() string {
	var rows []string
	for _, row := range t.Rows {
		if text := row.join(" | "); text != "" {
			rows = append(rows, text)
		}
	}
	return strings.Join(rows, "; ")
}

func (r Row) join(separator string) string {
	var cells []string
	for _, cell := range r.Cells {
		if cell.Text != "" && !cell.repeat {
			cells = append(cells, cell.Text)
		}
	}
	return strings.Join(cells, separator)
}

func (t *Table) hides(column int32) bool {
	return int(column) < len(t.HiddenColumns) && t.HiddenColumns[column]
}

// spreader repeats the value of a merged cell in each place that it covers.
type spreader struct {
	*Table
	document   *Document
	lastColumn int32
	// open are the cells that reach down into the next row.
	open []openCell
}

type openCell struct {
	Cell
	shown bool // in a row above
}

// spread returns the rows that show something, with only the cells that do.
func (t *Table) spread(d *Document) []Row {
	s := spreader{Table: t, document: d}
	for _, row := range t.Rows {
		if len(row.Cells) > 0 {
			s.lastColumn = max(s.lastColumn, row.Cells[len(row.Cells)-1].Column)
		}
	}
	rows, gap := make([]Row, 0, len(t.Rows)), false
	for _, row := range t.Rows {
		cells, isNew := s.cells(row)
		switch {
		case d.err != nil:
			return nil
		case row.Hidden:
		case isNew:
			rows, gap = append(rows, Row{Cells: cells, notes: row.notes, gap: gap}), false
		default:
			gap = gap || len(cells) == 0
			d.held = append(d.held, row.notes...)
		}
	}
	return rows
}

// cells returns those of the next row, and whether any is not a repeat from above.
func (s *spreader) cells(row Row) (cells []Cell, isNew bool) {
	needsWork := func(cell Cell) bool {
		return cell.Text == "" || cell.Across > 0 || cell.Down > 0 || s.hides(cell.Column)
	}
	if len(s.open) == 0 && !slices.ContainsFunc(row.Cells, needsWork) {
		return row.Cells, len(row.Cells) > 0
	}
	for _, cell := range row.Cells {
		cell.Across = max(0, min(cell.Across, s.lastColumn-cell.Column))
		covered := (int(cell.Across)+1)*(min(max(0, int(cell.Down)), len(s.Rows))+1) - 1
		if cell.Text != "" && s.document.Allow(covered, 0) {
			s.open = append(s.open, openCell{Cell: cell})
		}
	}
	stillOpen := s.open[:0]
	for _, open := range s.open {
		before := len(cells)
		cells = s.across(cells, open.Cell)
		isNew = isNew || !open.shown && len(cells) > before
		if open.Down > 0 {
			open.Down, open.shown = open.Down-1, open.shown || !row.Hidden
			stillOpen = append(stillOpen, open)
		}
	}
	s.open = stillOpen
	// Where cells overlap, the one from above covers the other.
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Column, b.Column) })
	return slices.CompactFunc(cells, func(a, b Cell) bool { return a.Column == b.Column }), isNew
}

func (s *spreader) across(cells []Cell, cell Cell) []Cell {
	for range cell.Across + 1 {
		if !s.hides(cell.Column) {
			cells = append(cells, cell)
			cell.repeat = true
		}
		cell.Column++
	}
	return cells
}
