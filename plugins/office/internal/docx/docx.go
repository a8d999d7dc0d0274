// Package docx reads a Word document, with its changes accepted.
package docx

import (
	"strings"

	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// reader holds what all the stories of a document share.
type reader struct {
	document *layout.Document
	styles   *styles
	lists    *lists
	// notes holds the footnotes and endnotes that nothing has referred to yet.
	notes map[noteID]note
	// page is the colour of the page.
	page layout.Color
	// control is the innermost open content control.
	control control
}

type noteID struct{ reference, id string }

type note struct {
	content xmltree.Node
	part    archive.Part
}

// Read writes the document whose main part has that root.
func Read(document *layout.Document, main archive.Part, root xmltree.Node) {
	styles := readStyles(main.Related("styles").XML())
	r := &reader{document: document, styles: styles, notes: map[noteID]note{}, page: layout.White}
	r.lists = readLists(main.Related("numbering").XML(), styles)
	for _, kind := range []string{"footnote", "endnote"} {
		part := main.Related(kind + "s")
		for content := range part.XML().All(kind) {
			r.notes[noteID{kind + "Reference", content.Attr("id")}] = note{content, part}
		}
	}
	if background := root.Child("background"); background.Exists() {
		r.page = layout.RGB(background.Attr("color"))
	}
	body := root.Child("body")
	margins := r.margins(main, body)
	s := r.story(main, r.page)
	for i, page := range pages(body) {
		// Text may stand on a picture. One in a header is taken to be a cover's.
		s.paper = r.page
		if hasBackdrop(page...) || i == 0 && margins.hasBackdrop {
			s.paper = 0
		}
		for _, element := range page {
			s.block(element)
		}
	}
	document.Body(s.finish())
	document.Write(margins.blocks)
}

func (r *reader) story(part archive.Part, paper layout.Color) *story {
	return &story{reader: r, drawings: drawing.Reader{Document: r.document, Part: part}, paper: paper}
}

// pages parts a body where the file says that a page ends.
func pages(body xmltree.Node) [][]xmltree.Node {
	pages := [][]xmltree.Node{nil}
	for element := range body.Children() {
		if element.Find("lastRenderedPageBreak").Exists() {
			pages = append(pages, nil)
		}
		pages[len(pages)-1] = append(pages[len(pages)-1], element)
		if element.Find("br").Attr("type") == "page" {
			pages = append(pages, nil)
		}
	}
	return pages
}

// hasBackdrop reports whether a drawing lies behind the text.
func hasBackdrop(elements ...xmltree.Node) bool {
	for _, element := range elements {
		for anchor := range element.Descendants("anchor") {
			if anchor.Is("behindDoc") {
				return true
			}
		}
		for picture := range element.Descendants("pict") {
			for shape := range picture.Children() {
				if strings.Contains(shape.Attr("style"), "z-index:-") && !shape.Child("textpath").Exists() {
					return true
				}
			}
		}
	}
	return false
}

type margins struct {
	blocks      []layout.Block
	hasBackdrop bool
}

// margins reads the headers and footers that some section shows.
func (r *reader) margins(main archive.Part, body xmltree.Node) (m margins) {
	shows := map[string]bool{"default": true, "even": main.Related("settings").XML().Child("evenAndOddHeaders").On()}
	seen := map[string]bool{}
	for section := range body.Descendants("sectPr") {
		shows["first"] = section.Child("titlePg").On()
		for reference := range section.Children() {
			id := reference.Prefixed("id")
			if !strings.HasSuffix(reference.Name(), "erReference") || !shows[reference.Attr("type")] || seen[id] {
				continue
			}
			seen[id] = true
			part := main.Link(id)
			root, paper := part.XML(), r.page
			if hasBackdrop(root) {
				m.hasBackdrop, paper = true, 0
			}
			m.blocks = append(m.blocks, layout.Furniture(r.story(part, paper).read(root))...)
		}
	}
	return m
}
