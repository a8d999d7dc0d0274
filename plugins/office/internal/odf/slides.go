package odf

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// slideReader reads one slide.
type slideReader struct {
	*reader
	size  [2]float64
	slide layout.Slide
}

func (r *reader) readSlides(body, common xmltree.Node) {
	r.onSlides = true
	size, footers := slideSize(common), map[string]string{}
	for footer := range body.All("footer-decl") {
		footers[footer.Attr("name")] = footer.Text()
	}
	number := 0
	for page := range body.All("page") {
		number++
		if r.styles.get("drawing-page", page.Attr("style-name"))["visibility"] == "hidden" {
			continue
		}
		s, pictures := slideReader{reader: r, size: size}, r.pictures
		r.readForms(page.Child("forms"))
		s.slide.Furniture = []layout.Block{{Kind: abi.Paragraph, Text: footers[page.Attr("use-footer-name")]}}
		s.slide.Shapes = s.group(page)
		s.slide.Pictures = r.pictures > pictures
		for shape := range page.Child("notes").Children() {
			if class := shape.Attr("class"); class == "notes" || class == "" {
				s.slide.Notes = append(s.slide.Notes, r.shape(shape, nil)...)
			}
		}
		r.document.Slide(number, s.slide)
	}
}

func slideSize(common xmltree.Node) [2]float64 {
	name := common.Child("master-styles", "master-page").Attr("page-layout-name")
	for page := range common.Child("automatic-styles").All("page-layout") {
		if page.Attr("name") == name {
			return [2]float64{points(page.First().Attr("page-width")), points(page.First().Attr("page-height"))}
		}
	}
	return [2]float64{}
}

func (s *slideReader) group(group xmltree.Node) (shapes []layout.Shape) {
	for element := range group.Children() {
		shape := layout.Shape{Rect: place(element)}
		switch class := element.Attr("class"); {
		case isHidden(element) || shape.Outside(s.size) && element.Attr("transform") == "":
		case element.Name() == "g" || element.Name() == "a":
			shape.Group = s.group(element)
			shape.Rect = layout.Bounds(shape.Group)
		case class == "title" && s.slide.Title == "":
			s.slide.Title = layout.Flatten(s.shape(element, nil))
		case class == "footer" || class == "header":
			s.slide.Furniture = append(s.slide.Furniture, s.shape(element, nil)...)
		case class != "page-number" && class != "date-time":
			shape.Blocks = s.shape(element, nil)
		}
		if len(shape.Blocks)+len(shape.Group) > 0 {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

func place(shape xmltree.Node) layout.Rect {
	x, y := shape.Attr("x"), shape.Attr("y")
	if _, offset, moved := strings.Cut(shape.Attr("transform"), "translate"); moved {
		offset, _, _ = strings.Cut(strings.TrimLeft(offset, " ("), ")")
		x, y, _ = strings.Cut(offset, " ")
	}
	return layout.Rect{Start: [2]float64{points(x), points(y)}, Size: [2]float64{points(shape.Attr("width")), points(shape.Attr("height"))}}
}
