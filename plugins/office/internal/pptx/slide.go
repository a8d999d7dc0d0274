package pptx

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// slideReader reads the shapes of one slide, from back to front.
type slideReader struct {
	drawing.Reader
	template template
	size     [2]float64

	slide      layout.Slide
	background layout.Color
	// painted are the places that something other than the background may fill.
	painted []layout.Rect
}

func (r *slideReader) read(content xmltree.Node) {
	for _, page := range []xmltree.Node{r.template.master, r.template.layout, content} {
		r.readBackground(page.Child("cSld", "bg"))
	}
	for _, page := range []xmltree.Node{r.template.master, r.template.layout} {
		for shape := range page.Child("cSld", "spTree").Children() {
			if !placeholder(shape).Exists() && transform(shape).Exists() {
				r.painted = append(r.painted, identity.place(transform(shape)))
			}
		}
	}
	r.slide.Shapes = r.group(content.Child("cSld", "spTree"), identity)
}

func (r *slideReader) readBackground(background xmltree.Node) {
	const plainFill = "1001" // the first of a theme's backgrounds
	switch reference := background.Child("bgRef"); {
	case reference.Attr("idx") == plainFill:
		r.background = r.Color(reference)
	case background.Exists():
		r.background = r.Color(background.Child("bgPr", "solidFill"))
	}
}

func (r *slideReader) group(group xmltree.Node, to mapping) (shapes []layout.Shape) {
	for element := range group.Children() {
		if element.First().Child("cNvPr").Is("hidden") {
			continue
		}
		ofLayout, ofMaster := r.template.inherited(placeholder(element))
		shape := layout.Shape{Rect: to.place(cmp.Or(transform(element), transform(ofLayout), transform(ofMaster)))}
		if shape.Outside(r.size) && transform(element).Int("rot", 0) == 0 {
			continue
		}
		switch element.Name() {
		case "grpSp":
			shape.Group = r.group(element, to.within(transform(element)))
		case "sp":
			shape.Blocks = r.text(element, ofLayout, ofMaster, shape.Rect)
		case "graphicFrame":
			shape.Blocks = r.Graphic(element.Child("graphic", "graphicData"))
			r.painted = append(r.painted, shape.Rect)
		case "pic":
			r.slide.Pictures, r.painted = true, append(r.painted, shape.Rect)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}

// text returns the blocks of a shape, unless they are the title or furniture.
func (r *slideReader) text(shape, ofLayout, ofMaster xmltree.Node, place layout.Rect) []layout.Block {
	kind := ""
	if placeholder(shape).Exists() {
		kind = role(placeholder(shape))
	}
	styles := []xmltree.Node{ofLayout.Child("txBody", "lstStyle"), ofMaster.Child("txBody", "lstStyle"), r.template.master.Child("txStyles", kind+"Style")}
	paper := r.paper(shape, drawing.Fill(shape.Child("spPr"), ofLayout.Child("spPr"), ofMaster.Child("spPr")), place)
	if kind != "" && shape.Child("style").Exists() {
		paper = 0 // the style's colour of text overrides the inherited one
	}
	blocks := r.Text(shape.Child("txBody"), paper, styles...)
	switch {
	case kind == "title" && r.slide.Title == "":
		r.slide.Title = layout.Flatten(blocks)
	case kind == "" || kind == "title" || kind == "body":
		return blocks
	default:
		r.slide.Furniture = append(r.slide.Furniture, blocks...)
	}
	return nil
}

// paper returns the colour behind a shape's text, if that is sure.
func (r *slideReader) paper(shape, fill xmltree.Node, place layout.Rect) layout.Color {
	const maxCompared = 256
	styled := shape.Child("style", "fillRef").Int("idx", 0) > 0
	if fill.Name() != "noFill" && (fill.Exists() || styled) {
		r.painted = append(r.painted, place)
		return r.Color(fill)
	}
	if len(r.painted) > maxCompared || slices.ContainsFunc(r.painted, place.Overlaps) {
		return 0
	}
	return r.background
}

func transform(shape xmltree.Node) xmltree.Node {
	return cmp.Or(shape.Child("spPr", "xfrm"), shape.Child("grpSpPr", "xfrm"), shape.Child("xfrm"))
}

func length(element xmltree.Node, name string) float64 {
	value, _ := strconv.ParseInt(element.Attr(name), 10, 64)
	return float64(value)
}

func rect(start, size xmltree.Node) layout.Rect {
	return layout.Rect{Start: [2]float64{length(start, "x"), length(start, "y")}, Size: [2]float64{length(size, "cx"), length(size, "cy")}}
}

// mapping takes the coordinates within a group to those of the slide.
type mapping struct{ scale, shift [2]float64 }

var identity = mapping{scale: [2]float64{1, 1}}

func (m mapping) place(transform xmltree.Node) layout.Rect {
	r := rect(transform.Child("off"), transform.Child("ext"))
	for axis, scale := range m.scale {
		r.Start[axis], r.Size[axis] = float64(r.Start[axis]*scale)+m.shift[axis], r.Size[axis]*scale
	}
	return r
}

func (m mapping) within(group xmltree.Node) mapping {
	outer, inner := m.place(group), rect(group.Child("chOff"), group.Child("chExt"))
	for axis, size := range inner.Size {
		if size > 0 {
			m.scale[axis] = outer.Size[axis] / size
			m.shift[axis] = outer.Start[axis] - float64(inner.Start[axis]*m.scale[axis])
		}
	}
	return m
}
