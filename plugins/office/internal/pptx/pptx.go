// Package pptx reads a PowerPoint presentation.
package pptx

import (
	"maps"

	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/drawing"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// Read writes the presentation whose main part has that root.
func Read(document *layout.Document, main archive.Part, root xmltree.Node) {
	size := root.Child("sldSz")
	templates := templates{}
	number := 0
	for entry := range root.Child("sldIdLst").All("sldId") {
		number++
		part := main.Need(entry.Prefixed("id"))
		content := part.XML()
		if content.IsNot("show") {
			continue
		}
		template := templates.of(part.Related("slideLayout"))
		r := slideReader{
			Reader:   drawing.Reader{Document: document, Part: part, Theme: template.theme},
			template: template,
			size:     [2]float64{length(size, "cx"), length(size, "cy")},
		}
		if content.Child("clrMapOvr", "overrideClrMapping").Exists() {
			r.Theme = nil
		}
		r.read(content)
		r.slide.Notes = notes(document, part.Related("notesSlide"))
		document.Slide(number, r.slide)
	}
}

func notes(document *layout.Document, part archive.Part) (blocks []layout.Block) {
	for shape := range part.XML().Descendants("sp") {
		if kind := placeholder(shape).Attr("type"); kind == "body" || !placeholder(shape).Exists() {
			blocks = append(blocks, drawing.Reader{Document: document, Part: part}.Text(shape.Child("txBody"), 0)...)
		}
	}
	return blocks
}

// template is a slide's layout and its master, from which it inherits.
type template struct {
	layout, master xmltree.Node
	theme          map[string]layout.Color
}

// templates holds those that were read, by the names of their parts.
type templates map[string]template

func (all templates) of(part archive.Part) template {
	t, found := all[part.Name]
	if found {
		return t
	}
	master := part.Related("slideMaster")
	if t, found = all[master.Name]; !found {
		t = template{master: master.XML(), theme: drawing.Theme(master.Related("theme"))}
		named := maps.Clone(t.theme)
		for role, name := range t.master.Child("clrMap").Attributes() {
			t.theme[role] = named[name]
		}
		all[master.Name] = t
	}
	t.layout = part.XML()
	if t.layout.Child("clrMapOvr", "overrideClrMapping").Exists() {
		t.theme = nil
	}
	all[part.Name] = t
	return t
}

func placeholder(shape xmltree.Node) xmltree.Node { return shape.First().Child("nvPr", "ph") }

// role returns the type of the master's placeholder that another inherits from.
func role(placeholder xmltree.Node) string {
	switch kind := placeholder.Attr("type"); kind {
	case "title", "ctrTitle":
		return "title"
	case "dt", "ftr", "sldNum", "hdr":
		return kind
	}
	return "body"
}

// inherited returns the shapes of the layout and the master that a placeholder follows.
func (t template) inherited(own xmltree.Node) (ofLayout, ofMaster xmltree.Node) {
	if !own.Exists() {
		return ofLayout, ofMaster
	}
	for shape := range t.layout.Descendants("sp") {
		other := placeholder(shape)
		if other.Exists() && role(other) == role(own) && (!ofLayout.Exists() || other.Int("idx", 0) == own.Int("idx", 0)) {
			ofLayout = shape
		}
	}
	for shape := range t.master.Descendants("sp") {
		if other := placeholder(shape); other.Exists() && role(other) == role(own) {
			ofMaster = shape
		}
	}
	return ofLayout, ofMaster
}
