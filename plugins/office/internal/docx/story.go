package docx

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// story reads one flow of text: the body, a cell, a note, a text box or a header.
type story struct {
	*reader
	drawings drawing.Reader
	paper    layout.Color

	blocks []layout.Block
	line   layout.Line
	format paragraphFormat // of the open paragraph
	fields []field
}

// inner returns a story that lies within this one.
func (s *story) inner(paper layout.Color) *story { return s.story(s.drawings.Part, paper) }

func (s *story) read(parent xmltree.Node) []layout.Block {
	s.children(parent, s.block)
	return s.finish()
}

// finish returns the blocks, and leaves the story empty.
func (s *story) finish() []layout.Block {
	if s.inCode() {
		s.document.Unread("text after a field", "the file is damaged: the field's code never ends")
	}
	blocks := s.line.End(s.blocks, layout.Block{}, "")
	s.blocks, s.fields = nil, nil
	return blocks
}

// children visits those of an element, and looks through what only wraps some.
func (r *reader) children(parent xmltree.Node, visit func(xmltree.Node)) {
	for child := range parent.Children() {
		if !r.unwrap(child, visit) {
			visit(child)
		}
	}
}

// unwrap visits the content of a wrapper, and reports whether the element is one.
func (r *reader) unwrap(element xmltree.Node, visit func(xmltree.Node)) bool {
	switch element.Name() {
	case "sdt":
		outer := r.control
		r.control = readControl(element)
		r.children(element.Child("sdtContent"), visit)
		r.control = outer
	case "ins", "moveTo", "customXml", "smartTag", "hyperlink", "dir", "bdo":
		r.children(element, visit)
	default:
		return false
	}
	return true
}

func (s *story) block(element xmltree.Node) {
	switch element.Name() {
	case "p":
		s.paragraph(element)
	case "tbl":
		s.blocks = s.line.End(s.blocks, layout.Block{}, "")
		s.blocks = append(s.blocks, s.table(element)...)
	case "altChunk":
		s.drawings.Embedded(element.Prefixed("id"))
	default:
		if !s.unwrap(element, s.block) {
			s.inline(element)
		}
	}
}

func (s *story) paragraph(element xmltree.Node) {
	properties := element.Child("pPr")
	s.format = s.styles.paragraph(properties)
	s.children(element, s.inline)
	// Without its mark, a paragraph runs on into the next. A style separator is a
	// hidden mark too, but it ends a heading.
	mark := properties.Child("rPr")
	hidden := s.styles.run(s.format.run, mark).hidden && !mark.Child("specVanish").On()
	if hidden || mark.Child("del").Exists() || mark.Child("moveFrom").Exists() || s.inCode() {
		return
	}
	item := s.lists.next(s.format)
	block := layout.Block{List: item.list, Resumes: item.resumes, Indent: s.format.indent}
	if item.list != "" && !s.format.indented {
		block.Indent = item.indent
	}
	switch {
	case s.format.contents:
		block.Kind = abi.Furniture
	case s.format.title:
		block.Kind, block.Level = abi.Heading, 1
		if s.document.Title == "" {
			s.document.Title = s.line.Text()
		}
	case s.format.heading > 0:
		block.Kind, block.Level = abi.Heading, s.format.heading
	case item.list != "":
		block.Kind, block.Level = abi.Item, item.level+1
	}
	s.blocks = s.line.End(s.blocks, block, item.label)
}
