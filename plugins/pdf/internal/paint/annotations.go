package paint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// Flags of an annotation, and of a field.
const (
	notShown   = 1<<1 | 1<<5
	password   = 1 << 13
	pushButton = 1 << 16
)

// annotate draws what lies over the page: fields, typed notes, stamps and boxes.
func (p *Painter) annotate(page object.Value, box Box) {
	for _, note := range page.Get("Annots").List() {
		kind := note.Get("Subtype").Name()
		if kind == "Link" || note.Get("F").Int()&notShown != 0 || !p.isOn(note.Get("OC")) {
			continue
		}
		place := boxOf(note.Get("Rect").Numbers())
		if place.area() == 0 {
			continue
		}
		p.state, place = initial(p.view, box), p.view.around(place)
		if opacity := note.Get("CA"); opacity.Exists() {
			p.fill.opacity = opacity.Number()
		}
		firstRun, firstGlyph := len(p.runs), len(p.glyphs)
		switch kind {
		case "Widget":
			p.field(note, place)
			for i := firstGlyph; i < len(p.glyphs); i++ {
				p.glyphs[i].Style |= Field
			}
		case "StrikeOut":
			p.strikeOut(note)
		case "FreeText":
			if !p.appearance(note, place) {
				p.write(note.Get("Contents").Text(), place)
			}
		case "Square":
			if !p.appearance(note, place) && note.Get("IC").Len() > 0 {
				shade := note.Get("IC").At(0).Number()
				p.addArea(area{Box: place, colour: colour{shade, shade, shade, true}, solid: p.covers()})
			}
		case "Stamp", "Watermark", "Ink", "Line", "Circle", "Polygon", "Redact":
			p.appearance(note, place)
		}
		for i := firstRun; i < len(p.runs); i++ {
			p.runs[i].note = firstGlyph + 1
		}
	}
}

// appearance draws an annotation as its file says, and reports whether it says.
func (p *Painter) appearance(note object.Value, place Box) bool {
	look := note.Get("AP").Get("N")
	if !look.IsStream() {
		look = look.Get(note.Get("AS").Name())
	}
	m := matrixOf(look.Get("Matrix").Numbers())
	m = m.then(&p.view)
	from := m.around(boxOf(look.Get("BBox").Numbers()))
	if !look.IsStream() || !(from.area() > 0) {
		return false
	}
	across, up := place.Width()/from.Width(), place.Height()/from.Height()
	p.transform = p.view.then(&matrix{across, 0, 0, up, place.Left - from.Left*across, place.Bottom - from.Bottom*up})
	marks := len(p.marks)
	p.form(look, p.file.Root().Get("AcroForm").Get("DR"))
	p.marks = p.marks[:marks] // the frame of a small field is no box to tick
	return true
}

func (p *Painter) field(widget object.Value, place Box) {
	kind, flags, value := widget.Inherited("FT").Name(), widget.Inherited("Ff").Int(), widget.Inherited("V")
	stale := p.file.Root().Get("AcroForm").Get("NeedAppearances").Bool() && value.Exists()
	runs := len(p.runs)
	switch {
	case kind == "Btn" && flags&pushButton == 0:
		p.tickBox(widget, place)
	case flags&password != 0:
	case kind == "Ch" && value.Exists(): // a list's appearance shows the other choices too
		p.write(chosen(widget, value), place)
	case kind == "Tx" && stale || !p.appearance(widget, place):
		p.write(value.Text(), place)
	}
	if len(p.runs) == runs {
		p.write(" ", place) // which makes the line that of a form
	}
}

func (p *Painter) tickBox(widget object.Value, place Box) {
	state := widget.Get("AS").Name()
	if !widget.Get("AS").Exists() {
		// The buttons of a group share its value, and each has a look for its own.
		state = widget.Inherited("V").Name()
		if looks := widget.Get("AP").Get("N"); looks.Exists() && !looks.Get(state).Exists() {
			state = "Off"
		}
	}
	size := min(place.Height(), usualSize)
	g := Glyph{Start: place.Left, End: place.Right, Base: (place.Bottom+place.Top)/2 - 0.3*size, Size: size, Rune: '☒'}
	if state == "" || state == "Off" {
		g.Rune = '☐'
	}
	// The page may have a box of its own printed below.
	p.addArea(area{Box: place, colour: paper, solid: true})
	p.marks = slices.DeleteFunc(p.marks, func(m mark) bool { return m.Meets(&place, 0) })
	p.addNote([]Glyph{g})
}

// chosen returns the choices of a list as they are shown.
func chosen(widget, value object.Value) string {
	shown := map[string]string{}
	for _, option := range widget.Inherited("Opt").List() {
		shown[option.At(0).Text()] = option.At(1).Text()
	}
	var texts []string
	for _, choice := range value.List() {
		texts = append(texts, cmp.Or(shown[choice.Text()], choice.Text()))
	}
	return strings.Join(texts, ", ")
}

// usualSize is that of text whose file leaves the drawing of it to the viewer.
const usualSize = 10

// write sets such text on one line at the top of its place.
func (p *Painter) write(text string, place Box) {
	if text == "" {
		return
	}
	size, runes := min(place.Height(), usualSize), font.Plain(text)
	whole := Glyph{Start: place.Left + 1, Base: max((place.Bottom+place.Top)/2-0.3*size, place.Top-1.5*size), Size: size}
	whole.End = whole.Start + min(place.Width()-1, float64(len(runes))*size/2)
	p.addNote(appendText(nil, whole, runes))
}

// strikeOut hides the text that a reviewer has struck out.
func (p *Painter) strikeOut(note object.Value) {
	corners := note.Get("QuadPoints").Numbers()
	if len(corners) == 0 {
		corners = note.Get("Rect").Numbers()
	}
	for quad := range slices.Chunk(corners, 8) {
		p.addArea(area{Box: p.view.around(boxOf(quad)), colour: paper, solid: true})
	}
}
