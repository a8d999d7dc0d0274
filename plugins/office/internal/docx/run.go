package docx

import (
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/officemath"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// inline reads a child of a paragraph.
func (s *story) inline(element xmltree.Node) {
	switch element.Name() {
	case "r":
		s.run(element)
	case "fldSimple":
		s.fields = append(s.fields, field{code: []byte(element.Attr("instr")), hasResult: true, inCode: s.inCode(), start: s.line.Words()})
		s.children(element, s.inline)
		s.endField(s.look(xmltree.Node{}))
	case "oMath", "oMathPara":
		s.write(officemath.Spell(element, s.mathRun), layout.Look{})
	case "subDoc":
		s.drawings.Embedded(element.Prefixed("id"))
	}
}

func (s *story) look(properties xmltree.Node) layout.Look {
	format := s.styles.run(s.format.run, properties)
	return format.look(s.format.shading.over(s.paper))
}

func (s *story) run(run xmltree.Node) {
	look := s.look(run.Child("rPr"))
	sign := look // for characters that are spelled out already
	sign.Font = nil
	for child := range run.Children() {
		switch child.Name() {
		case "t":
			s.write(child.Text(), look)
		case "tab", "ptab":
			s.write(" ", sign)
		case "br", "cr":
			s.write(layout.Break, sign)
		case "noBreakHyphen":
			s.write("-", sign)
		case "sym":
			code, _ := strconv.ParseUint(child.Attr("char"), 16, 21)
			s.write(symbol(child.Attr("font"), code), sign)
		case "symEx":
			code, _ := strconv.ParseUint(child.Attr("char"), 16, 21)
			s.write(symbol("", code), sign)
		case "ruby":
			s.children(child.Child("rubyBase"), s.inline)
		case "fldChar":
			s.fieldMark(child, sign)
		case "instrText":
			if s.inCode() {
				s.write(child.Text(), sign)
			}
		case "footnoteReference", "endnoteReference":
			if s.note(child, look) && child.Is("customMarkFollows") {
				return
			}
		case "drawing", "pict", "object":
			if !look.Hidden && !s.inCode() {
				s.drawing(child, 0)
			}
		}
	}
}

func symbol(font string, code uint64) string {
	if code == 0 {
		return layout.Unknown
	}
	return symbols.Named(font).Decode(string(rune(code)))
}

// write adds text to the code of the open field, or else to the line.
func (s *story) write(text string, look layout.Look) {
	if s.inCode() {
		open := &s.fields[len(s.fields)-1]
		open.code = append(open.code, text...)
		return
	}
	s.line.Form = s.line.Form || s.control.isField
	if s.control.unfilled && look.Shows() {
		text, s.control.blank = s.control.blank, ""
		look.Font = nil
	}
	s.line.Write(text, look)
}

func (s *story) mathRun(run xmltree.Node) string {
	var line layout.Line
	look := s.look(xmltree.Node{})

	read := func(child xmltree.Node) {
		switch child.Name() {
		case "rPr": // there may be one of Office Math and one of Word
			look = s.look(child)
		case "t":
			line.Write(child.Text(), look)
		}
	}
	s.children(run, read)
	return line.Spaced()
}

// note reads a footnote or an endnote at the first reference to it.
func (s *story) note(reference xmltree.Node, look layout.Look) (found bool) {
	id := noteID{reference.Name(), reference.Attr("id")}
	note, found := s.notes[id]
	if found && look.Shows() && !s.inCode() {
		// A note cannot have notes, which also keeps them from nesting without end.
		notes, control := s.notes, s.control
		delete(notes, id)
		s.notes, s.control = nil, noControl
		s.line.Aside(s.story(note.part, s.page).read(note.content))
		s.notes, s.control = notes, control
	}
	return found
}

// drawing looks for text within a drawing, in DrawingML or in the older VML.
func (s *story) drawing(element xmltree.Node, paper layout.Color) {
	switch element.Name() {
	case "txbxContent":
		s.line.Aside(s.inner(paper).read(element))
		return
	case "graphicData":
		if uri := element.Attr("uri"); !strings.Contains(uri, "/wordprocessing") && !strings.HasSuffix(uri, "lockedCanvas") {
			s.line.Aside(s.drawings.Graphic(element))
			return
		}
	case "txBody":
		s.line.Aside(s.drawings.Text(element, 0))
	case "wsp":
		paper = s.drawings.Color(drawing.Fill(element.Child("spPr")))
	case "textpath": // WordArt, which a watermark is
		var line layout.Line
		line.Add(element.Attr("string"), layout.Look{})
		s.line.Aside(line.End(nil, layout.Block{}, ""))
	case "imagedata", "pic":
		s.document.Pictures = true
	case "OLEObject", "objectEmbed":
		if strings.HasPrefix(element.Attr("ProgID"), "Equation") {
			s.line.Add(layout.Unknown, layout.Look{})
		}
		s.drawings.Embedded(element.Prefixed("id"))
	case "control":
		s.line.Add(layout.Unknown, layout.Look{})
		s.document.Unread("control "+element.Attr("name"), "the state of an ActiveX control is not read")
	}
	if element.Child("docPr").Is("hidden") || element.Child("cNvPr").Is("hidden") || strings.Contains(element.Attr("style"), "visibility:hidden") {
		return
	}
	for child := range element.Children() {
		s.drawing(child, paper)
	}
}
