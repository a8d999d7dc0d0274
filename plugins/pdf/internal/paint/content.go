package paint

import (
	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// state is the part of the graphics state that places text or decides whether it shows.
type state struct {
	transform matrix
	// clip is the box around the clipping path, and ragged says that the path
	// leaves out some of that box.
	clip   Box
	ragged bool

	fill, stroke ink
	lineWidth    float64
	// blended says that what lies below shows through, whatever the ink's opacity.
	// veiled is the same for all that the present form draws.
	blended, veiled bool
	// off says that this is a layer which is not shown.
	off bool

	font                                               *font.Font
	size, charSpace, wordSpace, stretch, leading, rise float64
	mode                                               int
}

func initial(view matrix, clip Box) state {
	black := ink{opacity: 1, direct: true, colour: colour{known: true}}
	return state{transform: view, clip: clip, fill: black, stroke: black, lineWidth: 1, stretch: 1}
}

// content is one stream of operators as it is run.
type content struct {
	syntax.Scanner
	resources object.Value
	fonts     map[string]*font.Font
	saved     []state
	spans     []span
	// unsaved counts the saves past maxSaved.
	unsaved int
}

const maxSaved = 1 << 12

// number returns an operand, or zero.
func (c *content) number(i int) float64 {
	if i < len(c.Operands) {
		return c.Operands[i].Number
	}
	return 0
}

func (c *content) matrix() (m matrix) {
	for i := range m {
		m[i] = c.number(i)
	}
	return m
}

// name returns an operand's bytes, or nil.
func (c *content) name(i int) []byte {
	if i < len(c.Operands) {
		return c.Text(c.Operands[i])
	}
	return nil
}

// resource returns what an operand names among the resources of a kind.
func (c *content) resource(kind string, i int) object.Value {
	return c.resources.Get(kind).Get(string(c.name(i)))
}

func (p *Painter) run(data []byte, resources object.Value) {
	c := &content{Scanner: syntax.Scanner{Data: data}, resources: resources, fonts: map[string]*font.Font{}}
	for operator := c.Operator(); operator != nil; operator = c.Operator() {
		if len(operator) == 2 && operator[0] == 'T' {
			p.textOperator(operator[1], c)
			continue
		}
		switch string(operator) {
		case "BT":
			p.text, p.lineStart = identity, identity
		case "ET":
		case `'`, `"`:
			p.textOperator(operator[0], c)
		case "q":
			p.save(c)
		case "Q":
			p.restore(c)
		case "cm":
			m := c.matrix()
			p.transform = m.then(&p.transform)
		case "Do":
			p.draw(c.resource("XObject", 0), resources)
		case "ID":
			c.SkipImage()
			p.picture(false)
		case "BMC", "BDC":
			p.beginSpan(c)
		case "EMC":
			p.endSpan(c)
		case "g", "rg", "k", "cs", "sc", "scn":
			p.fill.set(operator, c)
		case "G", "RG", "K", "CS", "SC", "SCN":
			p.stroke.set(operator, c)
		case "gs":
			p.setParameters(c.resource("ExtGState", 0))
		default:
			p.pathOperator(operator, c)
		}
	}
}

func (p *Painter) save(c *content) {
	if len(c.saved) == maxSaved {
		c.unsaved++
		return
	}
	c.saved = append(c.saved, p.state)
}

func (p *Painter) restore(c *content) {
	if last := len(c.saved) - 1; c.unsaved > 0 {
		c.unsaved--
		p.fail(errCrowded)
	} else if last >= 0 {
		off := p.off // a layer ends with its span, not with a restore
		p.state, c.saved = c.saved[last], c.saved[:last]
		p.off = off
	}
}

func (p *Painter) setParameters(parameters object.Value) {
	if opacity := parameters.Get("ca"); opacity.Exists() {
		p.fill.opacity = opacity.Number()
	}
	if opacity := parameters.Get("CA"); opacity.Exists() {
		p.stroke.opacity = opacity.Number()
	}
	if mode, mask := parameters.Get("BM"), parameters.Get("SMask"); mode.Exists() || mask.Exists() {
		p.blended = mode.Exists() && mode.Name() != "Normal" && mode.Name() != "Compatible" || mask.Exists() && mask.Name() != "None"
	}
	if chosen := parameters.Get("Font"); chosen.Exists() {
		p.font, p.size = p.loadFont(chosen.At(0)), chosen.At(1).Number()
	}
}

// draw paints a picture or a form.
func (p *Painter) draw(drawing, resources object.Value) {
	switch {
	case p.off || !p.isOn(drawing.Get("OC")):
	case drawing.Get("Subtype").Name() == "Image":
		masked := drawing.Get("SMask").Exists() || drawing.Get("Mask").Exists() || drawing.Get("ImageMask").Bool() || drawing.Get("SMaskInData").Int() > 0
		p.picture(!masked)
	case drawing.Exists() || drawing.ID != 0:
		p.form(drawing, resources)
	}
}

func (p *Painter) form(form, resources object.Value) {
	if p.depth == maxFormDepth {
		p.fail(errCrowded)
		return
	}
	outer, text, lineStart := p.state, p.text, p.lineStart
	if own := form.Get("Resources"); own.Exists() {
		resources = own
	}
	m := matrixOf(form.Get("Matrix").Numbers())
	p.transform = m.then(&p.transform)
	if bounds := boxOf(form.Get("BBox").Numbers()); !bounds.empty() {
		p.clip = p.clip.within(p.transform.around(bounds))
	}
	if form.Get("Group").Exists() { // it is painted whole, and then blended
		p.veiled = p.veiled || p.blended || p.fill.opacity < 1
		p.off = p.fill.opacity < faint
	}
	p.depth++
	p.run(p.load(form), resources)
	p.depth--
	p.state, p.text, p.lineStart = outer, text, lineStart
}

func (p *Painter) picture(opaque bool) {
	box := p.transform.around(Box{0, 0, 1, 1}).within(p.clip)
	if p.off || box.empty() {
		return
	}
	p.drawn, p.pictures = true, p.pictures+box.area()
	level := p.transform[1] == 0 && p.transform[2] == 0 || p.transform[0] == 0 && p.transform[3] == 0
	p.addArea(area{Box: box, picture: true, solid: opaque && level && p.covers()})
}

// covers reports whether a fill would hide all that lies below it.
func (s *state) covers() bool {
	return s.fill.opacity > 1-faint && !s.blended && !s.veiled && !s.ragged
}
