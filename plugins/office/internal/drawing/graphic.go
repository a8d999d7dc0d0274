package drawing

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// Graphic reads what an a:graphicData holds.
func (r Reader) Graphic(data xmltree.Node) []layout.Block {
	switch content := data.First(); content.Name() {
	case "tbl":
		return r.table(content)
	case "relIds":
		return r.diagram(r.Part.Need(content.Attr("dm")).XML())
	case "chart":
		return r.chart(r.Part.Link(content.Prefixed("id")))
	case "oleObj":
		r.Embedded(content.Prefixed("id"))
	case "pic":
		r.Document.Pictures = true
	default:
		r.Document.Unread(path.Base(data.Attr("uri")), "this kind of drawing is not read")
	}
	return nil
}

// Embedded hands on the file that an id refers to.
func (r Reader) Embedded(id string) {
	part := r.Part.Link(id)
	switch name := part.Name; {
	case !part.Exists():
		r.Document.Unread("object "+id, "its content is not in the file")
	case strings.EqualFold(path.Ext(name), ".bin"):
		r.Document.Unread(name, "it is an OLE object, which only its own program can read")
	default:
		r.Document.Attach(name, part.Read())
	}
}

func (r Reader) table(element xmltree.Node) []layout.Block {
	var table layout.Table
	head := element.Child("tblPr").Is("firstRow")
	for row := range element.All("tr") {
		table.NewRow()
		column := int32(0)
		for cell := range row.All("tc") {
			if !cell.Is("hMerge") && !cell.Is("vMerge") {
				// The style for a first row is on by default, so it is a sign and no mark.
				place := layout.Cell{Column: column, Across: int32(cell.Int("gridSpan", 1) - 1), Down: int32(cell.Int("rowSpan", 1) - 1), Strong: head}
				table.Put(place, r.Text(cell.Child("txBody"), r.Color(Fill(cell.Child("tcPr")))))
			}
			column++
		}
		head = false
	}
	return table.Blocks()
}

// diagram reads SmartArt as the nested list that its author typed.
func (r Reader) diagram(model xmltree.Node) (blocks []layout.Block) {
	const maxDepth = 64
	points, children := map[string]xmltree.Node{}, map[string][]xmltree.Node{}
	root := ""
	for point := range model.Child("ptLst").All("pt") {
		points[point.Attr("modelId")] = point
		if point.Attr("type") == "doc" {
			root = point.Attr("modelId")
		}
	}
	for link := range model.Child("cxnLst").All("cxn") {
		if kind := link.Attr("type"); kind == "" || kind == "parOf" {
			children[link.Attr("srcId")] = append(children[link.Attr("srcId")], link)
		}
	}
	var visit func(id string, level int)
	visit = func(id string, level int) {
		links := children[id]
		delete(children, id) // the links may form a cycle
		slices.SortStableFunc(links, func(a, b xmltree.Node) int { return cmp.Compare(a.Int("srcOrd", 0), b.Int("srcOrd", 0)) })
		for _, link := range links {
			child := link.Attr("destId")
			if text := layout.Flatten(r.Text(points[child].Child("t"), 0)); text != "" {
				blocks = append(blocks, layout.Block{Kind: abi.Item, Level: level, Text: text})
			}
			delete(points, child)
			if level < maxDepth {
				visit(child, level+1)
			}
		}
	}
	visit(root, 1)
	return blocks
}
