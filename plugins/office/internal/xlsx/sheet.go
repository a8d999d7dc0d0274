package xlsx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// sheetReader reads one sheet.
type sheetReader struct {
	*workbook
	name  string
	table layout.Table
	// paper is the colour of a cell without a fill.
	paper layout.Color
	// conditional says that rules may change the colours of any cell.
	conditional bool
}

func (w *workbook) readSheet(name string, part archive.Part) {
	root := part.XML()
	s := &sheetReader{workbook: w, name: name, conditional: root.Child("conditionalFormatting").Exists()}
	if !root.Child("tableParts", "tablePart").Exists() && !root.Child("picture").Exists() {
		s.paper = layout.White
	}
	s.hideColumns(root.Child("cols"))
	s.readRows(root.Child("sheetData"))
	for merge := range root.Child("mergeCells").Children() {
		first, last := area(merge.Attr("ref"))
		if cells := s.cellsIn(first, first.column); len(cells) > 0 {
			cells[0].Across, cells[0].Down = int32(last.column-first.column), int32(last.row-first.row)
		}
	}
	s.markHead(root.Child("autoFilter"))
	for link := range root.Child("tableParts").Children() {
		if table := part.Link(link.Prefixed("id")).XML(); table.Int("headerRowCount", 1) > 0 {
			s.markHead(table)
		}
	}
	w.document.Sheet(name, &s.table)
	s.readDrawings(part, root)
}

func (s *sheetReader) hideColumns(columns xmltree.Node) {
	for span := range columns.All("col") {
		if !span.Is("hidden") && span.Attr("width") != "0" {
			continue
		}
		if s.table.HiddenColumns == nil {
			s.table.HiddenColumns = make([]bool, layout.MaxColumns)
		}
		end := min(span.Int("max", 0), layout.MaxColumns)
		for column := max(span.Int("min", 1)-1, 0); column < end; column++ {
			s.table.HiddenColumns[column] = true
		}
	}
}

func (s *sheetReader) readRows(data xmltree.Node) {
	number := 0
	var cells []layout.Cell
	for element := range data.All("row") {
		number++
		hidden := false
		for name, value := range element.Attributes() {
			switch name {
			case "r":
				number = xmltree.Int(value, number)
			case "hidden":
				hidden = hidden || value == "1" || value == "true"
			case "ht":
				hidden = hidden || value == "0"
			}
		}
		cells = s.readCells(cells[:0], element, hidden)
		if len(cells) == 0 && !hidden {
			continue
		}
		if row := s.table.Row(s.document, number-1); row != nil {
			row.Cells, row.Hidden = append(row.Cells, cells...), hidden
			slices.SortStableFunc(row.Cells, func(a, b layout.Cell) int { return cmp.Compare(a.Column, b.Column) })
		}
	}
}

// place is a cell's row and column, counted from 0.
type place struct{ row, column int }

// columnOf reads the letters of a reference such as B7, and returns the rest.
func columnOf(reference string) (column int, rest string) {
	for reference != "" && 'A' <= reference[0] && reference[0] <= 'Z' && column <= layout.MaxColumns {
		column, reference = column*26+int(reference[0]-'A')+1, reference[1:]
	}
	return column - 1, reference
}

// area reads a range such as A1:C3.
func area(reference string) (first, last place) {
	read := func(reference string) place {
		column, row := columnOf(reference)
		return place{xmltree.Int(row, 0) - 1, column}
	}
	from, to, _ := strings.Cut(strings.ReplaceAll(reference, "$", ""), ":")
	return read(from), read(cmp.Or(to, from))
}

// cellsIn returns the cells from a place up to a last column.
func (s *sheetReader) cellsIn(first place, lastColumn int) []layout.Cell {
	cells := at(s.table.Rows, first.row).Cells
	byColumn := func(cell layout.Cell, column int) int { return cmp.Compare(int(cell.Column), column) }
	start, _ := slices.BinarySearchFunc(cells, first.column, byColumn)
	end, _ := slices.BinarySearchFunc(cells, lastColumn+1, byColumn)
	return cells[start:max(start, end)]
}

// markHead marks the first row of a table or a filter.
func (s *sheetReader) markHead(table xmltree.Node) {
	first, last := area(table.Attr("ref"))
	cells := s.cellsIn(first, last.column)
	for i := range cells {
		cells[i].Head = len(cells) > 1 || first.column == last.column
	}
}

// readDrawings reads text boxes and embedded files. A chart only repeats cells.
func (s *sheetReader) readDrawings(part archive.Part, root xmltree.Node) {
	for object := range root.Child("oleObjects").All("oleObject") {
		drawing.Reader{Document: s.document, Part: part}.Embedded(object.Prefixed("id"))
	}
	if root.Child("controls", "control").Exists() {
		s.document.Unread("controls of "+s.name, "the state of a sheet's form controls is not read")
	}
	reader := drawing.Reader{Document: s.document, Part: part.Link(root.Child("drawing").Prefixed("id"))}
	drawings := reader.Part.XML()
	s.document.Pictures = s.document.Pictures || drawings.Find("pic").Exists()
	for shape := range drawings.Descendants("sp") {
		if !shape.Child("nvSpPr", "cNvPr").Is("hidden") {
			s.document.Write(layout.Aside(reader.Text(shape.Child("txBody"), 0)))
		}
	}
	for data := range drawings.Descendants("graphicData") {
		if data.Child("relIds").Exists() {
			s.document.Write(layout.Aside(reader.Graphic(data)))
		}
	}
}
