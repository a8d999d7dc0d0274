package pdf

import (
	"math"
	"unicode/utf8"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
)

// Bounds on one page. Past them it counts as unread.
const (
	maxGlyphs    = 1 << 20
	maxFormDepth = 16
	maxContent   = 4 * maxStream
)

// matrix is an affine transformation, as PDF writes it.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

// then returns the transformation that applies m and then n.
func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

func (m matrix) shifted(x, y float64) matrix {
	m[4], m[5] = m[4]+x*m[0]+y*m[2], m[5]+x*m[1]+y*m[3]
	return m
}

// state is the part of the graphics state that places text.
type state struct {
	transform                                          matrix
	font                                               *font
	size, charSpace, wordSpace, stretch, leading, rise float64
}

// painter follows what a page draws.
type painter struct {
	*file
	state
	text, lineStart matrix

	glyphs []glyph
	// drawn says that something besides text is painted, and image is the area
	// of the largest picture.
	drawn bool
	image float64
	// incomplete says that some content could not be followed.
	incomplete     bool
	depth, content int
}

// marked is an open span of marked content.
type marked struct {
	firstGlyph int
	// actual, if not nil, is the text that the span's glyphs stand for.
	actual []byte
}

func (f *file) readPage(l leaf) page {
	p := painter{file: f, state: state{transform: identity, stretch: 1}, glyphs: f.glyphs[:0], incomplete: l.dict == nil}
	streams := f.array(l.dict["Contents"])
	if streams == nil && l.dict["Contents"] != nil {
		streams = types.Array{l.dict["Contents"]}
	}
	var content []byte
	for _, stream := range streams {
		content = append(append(content, p.load(stream)...), '\n')
	}
	p.run(content, l.resources)
	p.annotate(l)
	f.glyphs = p.glyphs

	letters, unknowns := 0, 0
	for i := range p.glyphs {
		if text := p.glyphs[i].text; text == unknown {
			unknowns++
		} else if text != " " {
			letters++
		}
	}
	if unknowns > letters {
		return page{unread: true}
	}
	// A scan may carry a stamp or a page number as real text.
	const stamp, covered = 100, 0.8
	scanned := letters < stamp && p.image > covered*math.Abs((l.box[2]-l.box[0])*(l.box[3]-l.box[1]))
	return page{
		paragraphs: paragraphs(f.lines(p.glyphs), l.box),
		unread:     p.incomplete || scanned || letters == 0 && p.drawn,
	}
}

func (p *painter) load(stream types.Object) []byte {
	if p.content <= maxContent {
		content, ok := p.stream(stream)
		if p.content += len(content) + 1024; ok {
			return content
		}
	}
	p.incomplete = true
	return nil
}

// annotate draws filled-in form fields and typed notes, which show on the page.
func (p *painter) annotate(l leaf) {
	const hidden = 1<<1 | 1<<5
	for _, object := range p.array(l.dict["Annots"]) {
		note := p.dict(object)
		if kind := p.name(note["Subtype"]); kind != "Widget" && kind != "FreeText" || int(p.number(note["F"]))&hidden != 0 {
			continue
		}
		look := p.dict(note["AP"])["N"]
		if place, box := p.numbers(note["Rect"]), p.numbers(p.dict(look)["BBox"]); len(place) == 4 && len(box) == 4 {
			p.state = state{transform: identity.shifted(place[0]-box[0], place[1]-box[1]), stretch: 1}
			p.form(look, l.resources)
		}
	}
}

func (p *painter) run(content []byte, resources types.Dict) {
	var saved []state
	var spans []marked
	s := scanner{data: content}
	for operator := s.next(); operator != nil; operator = s.next() {
		var numbers matrix
		var first []byte
		for i := range min(len(s.operands), len(numbers)) {
			numbers[i], first = s.operands[i].number, s.operands[0].text
		}
		switch string(operator) {
		case "q":
			saved = append(saved, p.state)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				p.state, saved = saved[last], saved[:last]
			}
		case "cm":
			p.transform = numbers.then(p.transform)
		case "Tf":
			p.state.font, p.size = p.file.font(p.dict(resources["Font"])[string(first)]), numbers[1]
		case "Do":
			p.object(p.dict(resources["XObject"])[string(first)], resources)
		case "ID":
			s.skipImage()
			p.picture()
		case "c": // rules and backgrounds have no curves, but outlined letters do
			p.drawn = true
		case "BMC", "BDC":
			spans = append(spans, marked{len(p.glyphs), actualText(s.operands)})
		case "EMC":
			if last := len(spans) - 1; last >= 0 {
				p.replace(spans[last])
				spans = spans[:last]
			}
		default:
			p.textOperator(operator, numbers, s.operands)
		}
	}
}

func (p *painter) textOperator(operator []byte, numbers matrix, operands []token) {
	switch string(operator) {
	case "BT":
		p.text, p.lineStart = identity, identity
	case "Tm":
		p.text, p.lineStart = numbers, numbers
	case "Tc":
		p.charSpace = numbers[0]
	case "Tw":
		p.wordSpace = numbers[0]
	case "Tz":
		p.stretch = numbers[0] / 100
	case "TL":
		p.leading = numbers[0]
	case "Ts":
		p.rise = numbers[0]
	case "TD":
		p.leading = -numbers[1]
		p.newLine(numbers[0], numbers[1])
	case "Td":
		p.newLine(numbers[0], numbers[1])
	case "T*":
		p.newLine(0, -p.leading)
	case `"`:
		p.wordSpace, p.charSpace = numbers[0], numbers[1]
		operands = operands[min(2, len(operands)):]
		fallthrough
	case "'":
		p.newLine(0, -p.leading)
		p.show(operands)
	case "Tj", "TJ":
		p.show(operands)
	}
}

func (p *painter) newLine(x, y float64) {
	p.lineStart = p.lineStart.shifted(x, y)
	p.text = p.lineStart
}

func (p *painter) picture() {
	m := p.transform
	p.drawn, p.image = true, max(p.image, math.Abs(m[0]*m[3]-m[1]*m[2]))
}

func (p *painter) object(object types.Object, resources types.Dict) {
	if p.name(p.dict(object)["Subtype"]) == "Image" {
		p.picture()
	} else {
		p.form(object, resources)
	}
}

func (p *painter) form(object types.Object, resources types.Dict) {
	if p.depth == maxFormDepth {
		p.incomplete = true
		return
	}
	dict, outer := p.dict(object), p.state
	if own := p.dict(dict["Resources"]); own != nil {
		resources = own
	}
	if numbers := p.numbers(dict["Matrix"]); len(numbers) == len(identity) {
		p.transform = matrix(numbers).then(p.transform)
	}
	p.depth++
	p.run(p.load(object), resources)
	p.depth--
	p.state = outer
}

// show places the glyphs of strings, moved apart by the numbers among them.
func (p *painter) show(operands []token) {
	f := p.state.font
	if f == nil || len(p.glyphs) > maxGlyphs {
		p.incomplete = true
		return
	}
	m := p.text.shifted(0, p.rise).then(p.transform)
	// (x, y) is the direction of writing on the page, and scale its unit.
	x, y := m[0]*p.stretch, m[1]*p.stretch
	if f.vertical {
		x, y = -m[2], -m[3]
	}
	scale := math.Sqrt(x*x + y*y)
	if scale == 0 {
		return
	}
	x, y = x/scale, y/scale
	g := glyph{
		angle:    int(math.Round(math.Atan2(y, x)*16/math.Pi)) & 31,
		baseline: m[5]*x - m[4]*y,
		size:     math.Abs(p.size*(m[0]*m[3]-m[1]*m[2])) / math.Sqrt(m[0]*m[0]+m[1]*m[1]) * f.height,
		y:        m[5],
	}
	origin, moved := m[4]*x+m[5]*y, 0.0
	for i := range operands {
		shown := operands[i].text
		if operands[i].kind != stringToken {
			if shift := operands[i].number / 1000 * p.size; f.vertical {
				moved += shift
			} else {
				moved -= shift
			}
			continue
		}
		// Spacing spreads the letters of a longer string, but some programs also
		// use it between the last letter of a word and the first of the next.
		spread := 0.0
		if len(shown) > 2 && p.charSpace < p.size/2 {
			spread = p.charSpace
		}
		for len(shown) > 0 && len(p.glyphs) <= maxGlyphs {
			c, size := f.next(shown)
			width := c.width * p.size
			if f.vertical {
				width = p.size
			}
			g.text, g.start, g.end = c.text, origin+moved*scale, origin+(moved+width+spread)*scale
			p.glyphs = append(p.glyphs, g)
			if moved += width + p.charSpace; size == 1 && shown[0] == ' ' {
				moved += p.wordSpace
			}
			shown = shown[size:]
		}
	}
	p.incomplete = p.incomplete || len(p.glyphs) > maxGlyphs
	if f.vertical {
		p.text = p.text.shifted(0, -moved)
	} else {
		p.text = p.text.shifted(moved*p.stretch, 0)
	}
}

func actualText(operands []token) []byte {
	for i := 1; i < len(operands); i++ {
		if operands[i].kind == stringToken && string(operands[i-1].text) == "ActualText" {
			return append([]byte{}, operands[i].text...)
		}
	}
	return nil
}

// replace makes one glyph of those in a span that gives their actual text.
func (p *painter) replace(span marked) {
	if span.actual == nil || span.firstGlyph >= len(p.glyphs) {
		return
	}
	g := &p.glyphs[span.firstGlyph]
	for _, other := range p.glyphs[span.firstGlyph+1:] {
		g.start, g.end = min(g.start, other.start), max(g.end, other.end)
	}
	if text, err := types.HexLiteralToString(types.NewHexLiteral(span.actual)); err == nil {
		g.text = text
	} else {
		g.text = unknown
	}
	if utf8.RuneCountInString(g.text) == 1 {
		g.text = plain(g.text)
	}
	p.glyphs = p.glyphs[:span.firstGlyph+1]
}
