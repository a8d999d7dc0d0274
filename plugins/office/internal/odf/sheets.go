package odf

import (
	"slices"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// sheetReader reads one sheet. Each cell stores the text that it shows, so
// there are no number formats to apply.
type sheetReader struct {
	*reader
	name         string
	table        layout.Table
	columnStyles []string
	// conditional says that rules may change the colours of any cell.
	conditional bool
	looks       map[string]cellLook
	notes       []layout.Block
	// cell reads the text of each in turn.
	cell *story
}

type cellLook struct {
	layout.Look
	strong bool
}

func (r *reader) readSheets(body xmltree.Node) {
	r.skipsCharts = true
	for element := range body.All("table") {
		if r.styles.get("table", element.Attr("style-name"))["display"] == "false" {
			continue
		}
		s := &sheetReader{reader: r, name: element.Attr("name"), conditional: element.Child("conditional-formats").Exists(), looks: map[string]cellLook{}}
		s.cell = r.story(layout.Look{})
		r.readForms(element.Child("forms"))
		s.notes = r.story(layout.Look{}).read(element.Child("shapes"))
		s.readColumns(element)
		s.readRows(element)
		r.document.Sheet(s.name, &s.table)
		r.document.Write(s.notes)
	}
}

func isCollapsed(element xmltree.Node) bool {
	visibility := element.Attr("visibility")
	return visibility == "collapse" || visibility == "filter"
}

func (s *sheetReader) readColumns(sheet xmltree.Node) {
	for column := range members(sheet, "column") {
		count := min(repeats(column, "columns"), layout.MaxColumns-len(s.columnStyles))
		s.columnStyles = append(s.columnStyles, slices.Repeat([]string{column.Attr("default-cell-style-name")}, count)...)
		s.table.HiddenColumns = append(s.table.HiddenColumns, slices.Repeat([]bool{isCollapsed(column)}, count)...)
	}
}

func (s *sheetReader) readRows(sheet xmltree.Node) {
	index := 0
	var buffer []layout.Cell
	for element := range members(sheet, "row") {
		buffer = s.readCells(buffer[:0], element)
		cells, count, hidden := slices.Clone(buffer), repeats(element, "rows"), isCollapsed(element)
		// Blank rows fill a sheet to its end, and cost nothing unless some row follows.
		const fewRows = 1000
		if len(cells) > 0 && s.document.Allow(count*len(cells), 0) || hidden && count < fewRows && index+count < layout.MaxRows {
			s.fill(index, count, layout.Row{Cells: cells, Hidden: hidden})
		}
		index += count
	}
}

func (s *sheetReader) fill(first, count int, row layout.Row) {
	if s.table.Row(s.document, first+count-1) != nil {
		for i := range count {
			s.table.Rows[first+i] = row
		}
	}
}

func (s *sheetReader) readCells(cells []layout.Cell, row xmltree.Node) []layout.Cell {
	column, rowStyle := 0, row.Attr("default-cell-style-name")
	for element := range row.Children() {
		a := readCell(element)
		start := column
		column = min(column+a.repeat, layout.MaxColumns)
		if element.Name() != "table-cell" || !element.First().Exists() && a.value == "" && !a.hasFormula {
			continue
		}
		// Repeated cells can take different styles from their columns.
		for at := start; at < column && s.document.Err() == nil; at++ {
			look := s.look(a.style, rowStyle, at)
			cell := a.at(at)
			cell.Text, cell.Strong = s.shown(element, a, look.Look, at == start), look.strong
			if cell.Text == layout.Unknown && !isCollapsed(row) {
				s.document.Uncomputed(s.name)
			}
			if s.document.Allow(min(1, at-start), len(cell.Text)) && cell.Text != "" {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

// look returns that of a cell, by its own style or else its row's or column's.
func (s *sheetReader) look(name, rowStyle string, column int) cellLook {
	if name == "" {
		name = rowStyle
	}
	if name == "" && column < len(s.columnStyles) {
		name = s.columnStyles[column]
	}
	look, found := s.looks[name]
	if !found {
		style := s.styles.get("table-cell", name)
		look.Look = style.apply(layout.Look{Paper: layout.White})
		look.strong = look.Bold || style.shaded()
		if s.conditional {
			look.Paper = 0
		}
		s.looks[name] = look
	}
	return look
}

func (s *sheetReader) shown(cell xmltree.Node, a cellAttributes, look layout.Look, withShapes bool) string {
	text := s.cell
	text.line.Reset()
	hasText := false
	for child := range cell.Children() {
		if child.Name() == "p" {
			if hasText {
				text.line.Add(" ", layout.Look{})
			}
			text.inline(child, look)
			hasText = true
		} else if withShapes {
			s.notes = append(s.notes, layout.Aside(s.shape(child, nil))...)
		}
	}
	if !hasText && a.value == "" && a.hasFormula && cell.Attr("value-type") == "" {
		text.line.Add(layout.Unknown, look)
	} else if !hasText {
		text.line.Write(a.value, look)
	}
	return text.line.Text()
}
