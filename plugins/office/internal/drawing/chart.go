package drawing

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numfmt"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// chart reads the values that a chart plots as a table, with a column for each
// series, under the titles of the chart and its axes. The workbook behind it
// may hold more, which nobody sees.
func (r Reader) chart(part archive.Part) []layout.Block {
	space := part.XML()
	chart, epoch := space.Child("chart"), numfmt.Excel1900
	if space.Child("date1904").On() {
		epoch = numfmt.Mac1904
	}
	table := layout.Table{Rows: make([]layout.Row, 1)}
	rowOf := map[[2]string]int{} // by a point's index and category
	column := int32(0)
	for series := range chart.Descendants("ser") {
		column++
		table.Rows[0].Cells = append(table.Rows[0].Cells, layout.Cell{Column: column, Text: series.Child("tx").Find("v").Text(), Head: true})
		categories := map[string]string{}
		points(cmp.Or(series.Child("cat"), series.Child("xVal")), epoch, func(index, text string) { categories[index] = text })
		points(cmp.Or(series.Child("val"), series.Child("yVal")), epoch, func(index, text string) {
			key := [2]string{index, categories[index]}
			if rowOf[key] == 0 {
				rowOf[key] = len(table.Rows)
				table.Rows = append(table.Rows, layout.Row{Cells: []layout.Cell{{Text: categories[index]}}})
			}
			row := &table.Rows[rowOf[key]]
			row.Cells = append(row.Cells, layout.Cell{Column: column, Text: text})
		})
	}
	if len(rowOf) == 0 || hasGroups(chart) {
		r.Document.Unread(cmp.Or(part.Name, "chart"), "this kind of chart is not read")
		return nil
	}
	var titles []layout.Block
	for title := range chart.Descendants("title") {
		titles = append(titles, r.Text(title.Child("tx", "rich"), 0)...)
	}
	return append([]layout.Block{{Kind: abi.Paragraph, Text: layout.Flatten(titles)}}, table.Blocks()...)
}

// hasGroups reports whether a chart's categories have several levels, so that
// their names alone do not tell them apart.
func hasGroups(chart xmltree.Node) bool {
	return len(slices.Collect(chart.Find("multiLvlStrRef").Descendants("lvl"))) > 1
}

// points passes on the stored values of a series, as they show.
func points(source xmltree.Node, epoch numfmt.Epoch, each func(index, text string)) {
	numeric := source.Child("numRef").Exists() || source.Child("numLit").Exists()
	format := numfmt.Parse(source.Find("formatCode").Text())
	for point := range source.Descendants("pt") {
		text := point.Child("v").Text()
		if value, err := strconv.ParseFloat(text, 64); numeric && err == nil {
			text = format.Number(value, epoch)
		}
		each(point.Attr("idx"), text)
	}
}
