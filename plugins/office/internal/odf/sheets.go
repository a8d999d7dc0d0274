package odf

import (
	"slices"
	"strings"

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
	looks       map[string]*cellLook
	notes       []layout.Block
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
		s := &sheetReader{reader: r, name: element.Attr("name"), conditional: element.Child("conditional-formats").Exists(), looks: map[string]*cellLook{}}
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
		first := column
		column = min(column+a.repeat, layout.MaxColumns)
		text, isPlain := element.OnlyText("p")
		if element.Name() != "table-cell" || !isPlain && isEmpty(element) {
			continue
		}
		// Repeated cells can take different styles from their columns.
		for at := first; at < column; at++ {
			look, cell := s.look(a.style, rowStyle, at), a.at(at)
			cell.Strong = look.strong
			if isPlain {
				cell.Text = look.Show(text)
			} else {
				cell.Text = s.shown(element, look.Look, at == first && !isCollapsed(row))
			}
			if at > first && !s.document.Allow(1, len(cell.Text)) {
				return cells
			}
			if cell.Text != "" {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func isEmpty(cell xmltree.Node) bool {
	return !cell.First().Exists() && cell.Attr("formula") == "" && storedValue(cell) == ""
}

// storedValue stands in for the text of a cell whose writer gave it none.
func storedValue(cell xmltree.Node) string {
	for name, value := range cell.Attributes() {
		if name == "value" || strings.HasSuffix(name, "-value") {
			return value
		}
	}
	return ""
}

// look returns that of a cell, by its own style or else its row's or column's.
func (s *sheetReader) look(name, rowStyle string, column int) *cellLook {
	if name == "" {
		name = rowStyle
	}
	if name == "" && column < len(s.columnStyles) {
		name = s.columnStyles[column]
	}
	look := s.looks[name]
	if look == nil {
		style := s.styles.get("table-cell", name)
		look = &cellLook{Look: style.apply(layout.Look{Paper: layout.White})}
		look.strong = look.Bold || style.shaded()
		if s.conditional {
			look.Paper = 0
		}
		s.looks[name] = look
	}
	return look
}

// shown returns the text of any cell. With report, it also notes the cell's
// drawings, and a formula without a result.
func (s *sheetReader) shown(cell xmltree.Node, look layout.Look, report bool) string {
	text := s.story(look)
	for child := range cell.Children() {
		if child.Name() == "p" {
			text.inline(child, look)
			text.line.Add(" ", layout.Look{})
		} else if report {
			s.notes = append(s.notes, layout.Aside(s.shape(child, nil))...)
		}
	}
	switch {
	case cell.Child("p").Exists():
		return text.line.Text()
	case cell.Attr("formula") == "" || cell.Attr("value-type") != "":
		return look.Show(storedValue(cell))
	case report:
		s.document.Uncomputed(s.name)
	}
	return layout.Unknown
}
