package paint

import (
	"math"
	"slices"

	"golang.org/x/text/unicode/bidi"

	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// run is the glyphs, from first to end, that one operator shows. It has at
// least one until the hidden ones are removed.
type run struct {
	first, end int
	clip       Box
	colour     colour
	// inkless says that it is not painted, as the text that OCR adds to a scan is not.
	inkless bool
	// below is how many areas were painted before it.
	below int
	// note is set for what an annotation or a mark adds: the runs of one share it.
	note int
}

// textOperator runs T and a letter, or a quote.
func (p *Painter) textOperator(letter byte, c *content) {
	switch letter {
	case 'j', 'J':
		p.show(c, c.Operands)
	case 'D':
		p.leading = -c.number(1)
		fallthrough
	case 'd':
		p.newLine(c.number(0), c.number(1))
	case 'm':
		p.text = c.matrix()
		p.lineStart = p.text
	case 'f':
		p.font, p.size = c.fonts[string(c.name(0))], c.number(1)
		if p.font == nil {
			p.font = p.loadFont(c.resource("Font", 0))
			c.fonts[string(c.name(0))] = p.font
		}
	case 'c':
		p.charSpace = c.number(0)
	case 'w':
		p.wordSpace = c.number(0)
	case 'z':
		p.stretch = c.number(0) / 100
	case 'L':
		p.leading = c.number(0)
	case 's':
		p.rise = c.number(0)
	case 'r':
		p.mode = int(max(0, min(c.number(0), 7)))
	case '*':
		p.newLine(0, -p.leading)
	case '"':
		p.wordSpace, p.charSpace = c.number(0), c.number(1)
		fallthrough
	case '\'':
		p.newLine(0, -p.leading)
		p.show(c, c.Operands[max(0, len(c.Operands)-1):])
	}
}

func (p *Painter) loadFont(dict object.Value) *font.Font {
	loaded := p.fonts[dict.ID]
	if loaded == nil || dict.ID == 0 {
		loaded = font.Load(p.file, dict)
		p.fonts[dict.ID] = loaded
	}
	return loaded
}

func (p *Painter) newLine(x, y float64) {
	p.lineStart.shift(x, y)
	p.text = p.lineStart
}

// Modes of showing text.
const (
	strokeText    = 1
	fillAndStroke = 2
	invisibleText = 3
	clipText      = 7
)

// show places the glyphs of strings, moved apart by the numbers among them.
func (p *Painter) show(c *content, operands []syntax.Token) {
	if p.font == nil {
		p.font = p.loadFont(object.Value{})
	}
	f, size := p.font, p.size
	pen, scale := p.pen()
	glyphs, origin, moved := p.glyphs, pen.Start, 0.0
	perUnit := -size / 1000
	if f.Vertical {
		perUnit = -perUnit
	}
	for i := range operands {
		if operands[i].Kind != syntax.String {
			moved += operands[i].Number * perUnit
			continue
		}
		shown := c.Text(operands[i])
		if len(glyphs)+len(shown) > maxGlyphs {
			p.fail(errCrowded)
			break
		}
		// Spacing spreads the letters of words. But some programs set it just for
		// a short string, to part the last letter of a word from the next word.
		spread := 0.0
		if (len(shown) > 3 || len(shown) > 2 && p.charSpace == p.lastSpace) && p.charSpace < size/2 {
			spread = p.charSpace
		}
		if cap(glyphs)-len(glyphs) < len(shown) {
			glyphs = slices.Grow(glyphs, len(shown))
		}
		for at := 0; at < len(shown); {
			character, bytes := f.Known(shown[at:])
			if character == nil {
				character, bytes = f.Next(shown[at:])
			}
			width := character.Width * size
			if f.Vertical {
				width = size
			}
			start, end := origin+moved*scale, origin+(moved+width+spread)*scale
			if len(character.Text) == 1 {
				// Field by field, since copying a struct is slow in WebAssembly.
				glyphs = glyphs[:len(glyphs)+1]
				g := &glyphs[len(glyphs)-1]
				g.Start, g.End, g.Base, g.Size = start, end, pen.Base, pen.Size
				g.Rune, g.Angle, g.Style = character.Text[0], pen.Angle, pen.Style
			} else if len(glyphs) < maxGlyphs {
				glyphs = appendText(glyphs, Glyph{start, end, pen.Base, pen.Size, 0, pen.Angle, pen.Style}, character.Text)
				glyphs = slices.Grow(glyphs, len(shown)-at)
			}
			moved += width + p.charSpace
			if shown[at] == ' ' && bytes == 1 {
				moved += p.wordSpace
			}
			at += bytes
		}
	}
	if f.Vertical {
		p.text.shift(0, -moved)
	} else {
		p.text.shift(moved*p.stretch, 0)
	}
	p.lastSpace = p.charSpace
	const tiny = 0.9 // points
	if !p.off && pen.Size > tiny && len(glyphs) > len(p.glyphs) {
		p.addRun(glyphs)
	}
}

// pen returns a glyph where the next will start, and the length on the page of
// a unit of text.
func (p *Painter) pen() (g Glyph, scale float64) {
	m := p.text.then(&p.transform)
	m.shift(0, p.rise)
	x, y := m[0]*p.stretch, m[1]*p.stretch
	if p.font.Vertical {
		x, y = -m[2], -m[3]
	}
	g.Angle = angleOf(x*p.size, y*p.size)
	cos, sin := turns[g.Angle][0], turns[g.Angle][1]
	g.Start, g.Base = m[4]*cos+m[5]*sin, m[5]*cos-m[4]*sin
	g.Size = math.Abs(p.size*(m[0]*m[3]-m[1]*m[2])) / math.Sqrt(m[0]*m[0]+m[1]*m[1]) * p.font.Height
	if p.font.Bold || p.mode&3 == fillAndStroke {
		g.Style = Bold
	}
	if p.font.Fixed {
		g.Style |= Fixed
	}
	return g, x*cos + y*sin
}

// addRun keeps the glyphs that follow those kept so far.
func (p *Painter) addRun(glyphs []Glyph) {
	ink := &p.fill
	if p.mode&3 == strokeText {
		ink = &p.stroke
	}
	p.runs = append(p.runs, run{
		first: len(p.glyphs), end: len(glyphs), clip: p.clip, colour: ink.colour, below: len(p.areas),
		inkless: p.mode == invisibleText || ink.opacity < faint && p.mode&3 != fillAndStroke,
	})
	if p.mode == clipText || p.blended || p.mode&3 == fillAndStroke && !p.fill.like(p.stroke.colour) {
		p.runs[len(p.runs)-1].colour.known = false
	}
	p.glyphs, p.ragged = glyphs, p.ragged || p.mode > invisibleText
}

// appendText shares out the room of one glyph among the characters of a text.
func appendText(glyphs []Glyph, whole Glyph, text []rune) []Glyph {
	width, g := (whole.End-whole.Start)/float64(len(text)), whole
	for i := range text {
		g.Rune = text[i]
		if FromRight(text[0]) {
			g.Rune = text[len(text)-1-i]
		}
		g.Start, g.End = whole.Start+float64(i)*width, whole.Start+float64(i+1)*width
		glyphs = append(glyphs, g)
	}
	return glyphs
}

// FromRight reports whether a character is of a script that is written from the right.
func FromRight(r rune) bool {
	if r < 0x0590 || 0x0900 <= r && r < 0xFB00 {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL || properties.Class() == bidi.NSM && r < 0x0900
}
