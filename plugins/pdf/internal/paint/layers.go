package paint

import (
	"slices"

	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// layersOf says which layers are on when the file is opened on a screen.
func layersOf(file *object.File) map[int]bool {
	layers, properties := map[int]bool{}, file.Root().Get("OCProperties")
	defaults := properties.Get("D")
	for _, layer := range properties.Get("OCGs").List() {
		layers[layer.ID] = defaults.Get("BaseState").Name() != "OFF"
	}
	for _, layer := range defaults.Get("ON").List() {
		layers[layer.ID] = true
	}
	for _, layer := range defaults.Get("OFF").List() {
		layers[layer.ID] = false
	}
	for _, layer := range properties.Get("OCGs").List() {
		if layer.Get("Usage").Get("View").Get("ViewState").Name() == "OFF" {
			layers[layer.ID] = false
		}
	}
	return layers
}

// isOn reports whether content shows that belongs to a layer, or to a rule over several.
func (p *Painter) isOn(layer object.Value) bool {
	steps := 256 // an expression may refer to itself
	if expression := layer.Get("VE"); expression.Exists() {
		return p.holds(expression, &steps)
	}
	members := layer.Get("OCGs").List()
	if len(members) == 0 {
		return p.holds(layer, &steps)
	}
	anyOn := slices.ContainsFunc(members, func(member object.Value) bool { return p.holds(member, &steps) })
	anyOff := slices.ContainsFunc(members, func(member object.Value) bool { return !p.holds(member, &steps) })
	switch layer.Get("P").Name() {
	case "AllOn":
		return !anyOff
	case "AnyOff":
		return anyOff
	case "AllOff":
		return !anyOn
	}
	return anyOn
}

// holds evaluates a layer, or an expression such as [/And first [/Not second]].
func (p *Painter) holds(expression object.Value, steps *int) bool {
	*steps--
	if expression.Len() == 0 || *steps < 0 {
		on, listed := p.layers[expression.ID]
		return on || !listed || expression.ID == 0
	}
	on := 0
	for i := 1; i < expression.Len(); i++ {
		if p.holds(expression.At(i), steps) {
			on++
		}
	}
	switch expression.At(0).Name() {
	case "And":
		return on == expression.Len()-1
	case "Not":
		return on == 0
	}
	return on > 0
}

// span is an open span of marked content.
type span struct {
	firstRun int
	wasOff   bool
	// actual, if replaced, is the text that the span's glyphs stand for.
	actual   string
	replaced bool
}

func (p *Painter) beginSpan(c *content) {
	s := span{firstRun: len(p.runs), wasOff: p.off}
	if len(c.Operands) == 2 {
		properties := c.resource("Properties", 1)
		p.off = p.off || string(c.name(0)) == "OC" && !p.isOn(properties)
		s.actual, s.replaced = properties.Get("ActualText").Text(), properties.Get("ActualText").Exists()
	}
	for i := 2; i < len(c.Operands); i++ {
		if c.Operands[i].Kind == syntax.String && string(c.name(i-1)) == "ActualText" {
			s.actual, s.replaced = object.DecodeText(string(c.name(i))), true
		}
	}
	c.spans = append(c.spans, s)
}

func (p *Painter) endSpan(c *content) {
	if len(c.spans) == 0 {
		return
	}
	s := c.spans[len(c.spans)-1]
	c.spans, p.off = c.spans[:len(c.spans)-1], s.wasOff
	if s.replaced && s.firstRun < len(p.runs) {
		p.replace(s)
	}
}

// replace puts a span's actual text in the place of its glyphs. That is meant
// for ligatures and the like: text far longer than what is drawn is not what a
// reader sees, and is ignored.
func (p *Painter) replace(s span) {
	r := &p.runs[s.firstRun]
	drawn := p.glyphs[r.first:]
	var text []rune
	if s.actual != "" {
		text = font.Plain(s.actual)
	}
	const perGlyph = 8
	if len(drawn) == 0 || len(text) > perGlyph*len(drawn) {
		return
	}
	whole := drawn[0]
	for _, g := range drawn {
		whole.Start, whole.End = min(whole.Start, g.Start), max(whole.End, g.End)
	}
	p.glyphs = appendText(p.glyphs[:r.first], whole, text)
	r.end, p.runs = len(p.glyphs), p.runs[:s.firstRun+1]
	if r.end == r.first {
		p.runs = p.runs[:s.firstRun]
	}
}
