package odf

import (
	"iter"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// members yields a table's rows or columns, out of their groups, each with
// whether it is marked as a head.
func members(table xmltree.Node, kind string) iter.Seq2[xmltree.Node, bool] {
	return func(yield func(xmltree.Node, bool) bool) {
		for child := range table.Children() {
			switch child.Name() {
			case "table-" + kind:
				if !yield(child, false) {
					return
				}
			case "table-header-" + kind + "s", "table-" + kind + "s", "table-" + kind + "-group":
				for member := range child.Descendants("table-" + kind) {
					if !yield(member, child.Name() == "table-header-"+kind+"s") {
						return
					}
				}
			}
		}
	}
}

// cellAttributes are those of a cell that matter here.
type cellAttributes struct {
	style                string
	repeat, across, down int
}

func readCell(cell xmltree.Node) cellAttributes {
	a := cellAttributes{repeat: 1}
	for name, value := range cell.Attributes() {
		switch name {
		case "style-name":
			a.style = value
		case "number-columns-repeated":
			a.repeat = max(1, xmltree.Int(value, 1))
		case "number-columns-spanned":
			a.across = max(1, xmltree.Int(value, 1)) - 1
		case "number-rows-spanned":
			a.down = max(1, xmltree.Int(value, 1)) - 1
		}
	}
	return a
}

func (a cellAttributes) at(column int) layout.Cell {
	return layout.Cell{Column: int32(column), Across: int32(a.across), Down: int32(a.down)}
}

func repeats(element xmltree.Node, kind string) int {
	return max(1, element.Int("number-"+kind+"-repeated", 1))
}

// shaded reports whether a cell's style sets it apart.
func (s style) shaded() bool { return s.behind(layout.White) != layout.White }

// table reads one in a text or on a slide.
func (r *reader) table(element xmltree.Node, look layout.Look) []layout.Block {
	var table layout.Table
	look.Paper = r.styles.get("table", element.Attr("style-name")).behind(look.Paper)
	for row, head := range members(element, "row") {
		ofRow := r.styles.get("table-row", row.Attr("style-name")).apply(look)
		styled := len(table.Rows) == 0 && element.Is("use-first-row-styles")
		table.NewRow()
		column := 0
		for cell := range row.Children() {
			a := readCell(cell)
			if cell.Name() == "table-cell" {
				style, place := r.styles.get("table-cell", a.style), a.at(column)
				place.Head, place.Strong = head, styled || style.shaded()
				table.Put(place, r.story(style.apply(ofRow)).read(cell))
				table.RepeatCell(r.document, a.repeat-1)
			}
			column = min(column+a.repeat, layout.MaxRows)
		}
		table.RepeatRow(r.document, repeats(row, "rows")-1)
	}
	return table.Blocks()
}
