package odf

import (
	"cmp"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/numbering"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// story reads one flow of text: the body, a cell, a note, a shape or a header.
type story struct {
	*reader
	look layout.Look

	blocks []layout.Block
	line   layout.Line
	// hidden says that a field hides the open paragraph.
	hidden bool
	// blankAt is how many words came before an open text field, plus one.
	blankAt int
}

func (r *reader) story(look layout.Look) *story { return &story{reader: r, look: look} }

func (s *story) read(parent xmltree.Node) []layout.Block {
	for child := range parent.Children() {
		s.block(child)
	}
	return s.blocks
}

func (s *story) block(element xmltree.Node) {
	switch name := element.Name(); name {
	case "p", "h":
		s.paragraph(element, listPlace{})
	case "list", "numbered-paragraph":
		s.list(element, listPlace{})
	case "table":
		s.blocks = append(s.blocks, s.table(element, s.look)...)
	case "section":
		if element.Attr("display") != "none" && !element.Is("is-hidden") {
			outer := s.look
			s.look = s.styles.get("section", element.Attr("style-name")).apply(outer)
			s.read(element)
			s.look = outer
		}
	case "table-of-content", "alphabetical-index", "illustration-index", "table-index", "object-index", "user-index":
		for _, entry := range s.story(s.look).read(element.Child("index-body")) {
			s.blocks = append(s.blocks, layout.Furniture([]layout.Block{entry})...)
		}
	case "bibliography", "index-body", "index-title":
		s.read(element)
	case "forms":
		s.readForms(element)
	default:
		s.blocks = append(s.blocks, layout.Aside(s.shape(element, nil))...)
	}
}

func (s *story) paragraph(element xmltree.Node, place listPlace) {
	name := element.Attr("style-name")
	style := s.styles.get("paragraph", name)
	s.masters[style["master-page-name"]] = true
	look := style.apply(s.look)
	s.hidden = false
	s.inline(element, look)
	if s.hidden {
		s.line.Reset()
		return
	}
	block, label := layout.Block{Indent: int(points(style["margin-left"]))}, ""
	if element.Name() == "h" {
		block.Kind, block.Level = abi.Heading, max(1, element.Int("outline-level", 1))
	} else if name == "Title" || s.styles.elements[styleID{"paragraph", name}].Attr("parent-style-name") == "Title" && name != "Subtitle" {
		block.Kind, block.Level = abi.Heading, 1
		s.document.Title = cmp.Or(s.document.Title, s.line.Text())
	}
	listStyle, hasListStyle := style["list-style-name"]
	switch {
	case place.counter != nil:
		place.style = cmp.Or(place.style, listStyle)
		label = s.number(&block, place)
	case element.Name() == "h" && !element.Is("is-list-header") && (!hasListStyle || listStyle == s.styles.outline.Attr("name")):
		label = count(&s.lists.outline, s.define(s.styles.outline), min(block.Level, numbering.Depth)-1, element)
		label = strings.TrimSpace(label)
		if label != "" {
			block.List = "outline"
		}
	}
	if look.Hidden && s.line.Text() == "" {
		label = ""
	}
	s.blocks = s.line.End(s.blocks, block, label)
}

// number places a block in its list, and returns its label.
func (s *story) number(block *layout.Block, place listPlace) string {
	element := s.styles.elements[styleID{"list", place.style}]
	if !element.Exists() && place.style != "" && place.style == s.styles.outline.Attr("name") {
		element, place.counter = s.styles.outline, &s.lists.outline
	}
	list := s.define(element)
	block.List, block.Indent = "list "+place.name, cmp.Or(block.Indent, list[place.level].Indent)
	if !place.first.Exists() {
		return ""
	}
	if block.Kind == "" {
		block.Kind, block.Level = abi.Item, place.level+1
	}
	block.Resumes = place.counter.Resumes(list, place.level) && place.first.Attr("start-value") == ""
	return count(place.counter, list, place.level, place.first)
}

// inline reads the content of a paragraph, or of something within one.
func (s *story) inline(parent xmltree.Node, look layout.Look) {
	for child := range parent.Content() {
		switch child.Name() {
		case "":
			s.line.Write(child.Text(), look)
		case "span":
			s.inline(child, s.styles.get("text", child.Attr("style-name")).apply(look))
		case "s", "tab":
			s.line.Add(" ", look)
		case "line-break":
			s.line.Add(layout.Break, look)
		case "note":
			if look.Shows() {
				s.line.Aside(s.story(layout.Look{Paper: s.look.Paper}).read(child.Child("note-body")))
			}
		case "hidden-paragraph":
			s.hidden = s.hidden || child.Is("is-hidden")
		case "hidden-text":
			if !child.Is("is-hidden") {
				s.inline(child, look)
			}
		case "annotation", "ruby-text", "number", "script", "event-listeners", "execute-macro":
		default:
			s.other(child, look)
		}
	}
}

// other reads a drawing, a form's field, or anything else that has text in it.
func (s *story) other(element xmltree.Node, look layout.Look) {
	switch {
	case isShape(element):
		if !look.Hidden {
			s.line.Aside(s.shape(element, &s.line))
		}
	case s.field(element, look):
	case element.Attr("display") != "none":
		s.inline(element, look)
	}
}
