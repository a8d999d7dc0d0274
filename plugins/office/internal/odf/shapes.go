package odf

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
	"maps"
)

func isShape(element xmltree.Node) bool {
	switch element.Name() {
	case "frame", "g", "control", "custom-shape", "rect", "ellipse", "circle", "polygon", "regular-polygon",
		"polyline", "path", "line", "connector", "caption", "measure":
		return true
	}
	return false
}

func isHidden(shape xmltree.Node) bool {
	return shape.Attr("display") == "none" || shape.Is("placeholder")
}

// shape returns the text of a drawing. An equation or a control belongs to the
// sentence, so it goes to the line in which it is anchored, if there is one.
func (r *reader) shape(element xmltree.Node, anchor *layout.Line) (blocks []layout.Block) {
	if !isShape(element) && element.Name() != "a" || isHidden(element) {
		return nil
	}
	var own layout.Line
	if anchor == nil || element.Attr("anchor-type") != "as-char" {
		anchor = &own
	}
	style := r.styles.ofShape(element)
	look := style.apply(layout.Look{})
	if style["fill"] == "none" {
		look.Paper = 0
	}
	switch element.Name() {
	case "g", "a":
		for child := range element.Children() {
			blocks = append(blocks, r.shape(child, nil)...)
		}
	case "control":
		anchor.Form = true
		anchor.Add(layout.Apart+controlText(r.controls[element.Attr("control")])+layout.Apart, layout.Look{})
	case "frame":
		blocks = r.frame(element.First(), look, anchor)
	default:
		blocks = r.story(look).read(element)
	}
	return own.End(blocks, layout.Block{}, "")
}

// frame reads the first content of a frame. Any others are pictures of it.
func (r *reader) frame(content xmltree.Node, look layout.Look, anchor *layout.Line) []layout.Block {
	switch content.Name() {
	case "table":
		return r.table(content, layout.Look{})
	case "image":
		r.pictures++
	case "object", "object-ole":
		root := r.object(content)
		if root.Name() != "math" {
			return r.chart(root.Child("body", "chart", "chart"))
		}
		anchor.Add(equation.MathML(formula(root)), layout.Look{})
		return nil
	}
	return r.story(look).read(content)
}

// chart reads the table of values that a chart keeps, under its titles.
func (r *reader) chart(chart xmltree.Node) []layout.Block {
	if !chart.Exists() || r.skipsCharts {
		return nil
	}
	// The names of its styles mean something else in the document around it.
	inner := &reader{file: r.file, document: r.document, styles: readStyles(xmltree.Node{}, xmltree.Node{}), masters: map[string]bool{}, skipsCharts: true}
	var titles []layout.Block
	for title := range chart.Descendants("title") {
		titles = append(titles, inner.story(layout.Look{}).read(title)...)
	}
	return append([]layout.Block{{Kind: abi.Paragraph, Text: layout.Flatten(titles)}}, inner.table(chart.Child("table"), layout.Look{})...)
}

func formula(node xmltree.Node) equation.Element {
	element := equation.Element{Name: node.Name(), Attributes: maps.Collect(node.Attributes())}
	for child := range node.Children() {
		element.Children = append(element.Children, formula(child))
	}
	if element.Children == nil {
		element.Text = node.Text()
	}
	return element
}
