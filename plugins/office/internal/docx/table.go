package docx

import (
	"strconv"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// tableReader reads one table.
type tableReader struct {
	*story
	cells layout.Table
	// content reads each cell in turn.
	content *story
	paper   layout.Color
	// styledHead says that the table's style sets its first row apart.
	styledHead bool
	// merging holds, by column, the row and index of a cell that is merged downwards.
	merging map[int][2]int

	head   bool // the open row is marked as one
	column int
}

func (s *story) table(element xmltree.Node) []layout.Block {
	properties := element.Child("tblPr")
	t := &tableReader{story: s, content: s.inner(0), paper: s.paper, merging: map[int][2]int{}}
	for _, style := range s.styles.chain(properties.Child("tblStyle").Val()) {
		for shading := range style.Descendants("shd") {
			if readShading(shading).set {
				t.paper = 0 // some cells are shaded
			}
		}
		for condition := range style.All("tblStylePr") {
			t.styledHead = t.styledHead || condition.Attr("type") == "firstRow" && usesFirstRow(properties.Child("tblLook"))
		}
	}
	t.paper = readShading(properties.Child("shd")).over(t.paper)
	s.children(element, t.row)
	return t.cells.Blocks()
}

func usesFirstRow(look xmltree.Node) bool {
	const firstRowBit = 0x20
	bits, _ := strconv.ParseUint(look.Val(), 16, 16)
	return look.Is("firstRow") || !look.IsNot("firstRow") && bits&firstRowBit != 0
}

func (t *tableReader) row(row xmltree.Node) {
	properties := row.Child("trPr")
	if row.Name() != "tr" || properties.Child("del").Exists() {
		return
	}
	t.cells.NewRow()
	t.cells.Rows[len(t.cells.Rows)-1].Hidden = properties.Child("hidden").On()
	t.head, t.column = properties.Child("tblHeader").On(), columns(properties.Child("gridBefore"), 0)
	t.children(row, t.cell)
}

func columns(count xmltree.Node, least int) int {
	return min(max(count.Int("val", least), least), layout.MaxColumns)
}

func (t *tableReader) cell(cell xmltree.Node) {
	properties := cell.Child("tcPr")
	if cell.Name() != "tc" || properties.Child("cellDel").Exists() {
		return
	}
	column, span := t.column, columns(properties.Child("gridSpan"), 1)
	t.column = min(t.column+span, layout.MaxRows)
	rowIndex := len(t.cells.Rows) - 1
	row := &t.cells.Rows[rowIndex]
	if above, open := t.merging[column]; open && continues(properties.Child("vMerge")) {
		t.cells.Rows[above[0]].Cells[above[1]].Down = int32(rowIndex - above[0])
		return
	}
	if len(row.Cells) > 0 && continues(properties.Child("hMerge")) {
		row.Cells[len(row.Cells)-1].Across += int32(span)
		return
	}
	t.merging[column] = [2]int{rowIndex, len(row.Cells)}
	shading := readShading(properties.Child("shd"))
	strong := shading.set && shading.color != layout.White || t.styledHead && rowIndex == 0
	place := layout.Cell{Column: int32(column), Across: int32(span - 1), Head: t.head, Strong: strong}
	t.content.paper = shading.over(t.paper)
	t.cells.Put(place, t.content.read(cell))
}

func continues(merge xmltree.Node) bool { return merge.Exists() && merge.Val() != "restart" }
