package paint

import (
	"math"
	"slices"
)

// thin is the most that a ruled line is thick, in points.
const thin = 3

// path is the shape that the next operator paints or clips by.
type path struct {
	figures []figure
	// edges are its straight lines that are level or upright.
	edges          []Box
	x, y           float64
	curved, toClip bool
}

// figure is one connected part of a path.
type figure struct {
	Box
	startX, startY float64
	// swept is twice the area so far, by the shoelace formula.
	swept float64
	lines int
}

// fullness is the share of its box that the figure fills: 1 for a rectangle,
// and about 0.7 for a circle, whose curves are taken as two lines each.
func (f *figure) fullness() float64 { return math.Abs(f.swept) / 2 / f.area() }

func (h *path) emptied() path { return path{figures: h.figures[:0], edges: h.edges[:0]} }

func (h *path) move(x, y float64) {
	if last := len(h.figures) - 1; last >= 0 && (h.figures[last].lines == 0 || last >= maxShapes) {
		h.figures = h.figures[:last]
	}
	h.figures, h.x, h.y = append(h.figures, figure{Box: Box{x, y, x, y}, startX: x, startY: y}), x, y
}

func (h *path) reach(x, y float64) {
	if len(h.figures) == 0 {
		h.move(x, y)
	}
	f := &h.figures[len(h.figures)-1]
	f.swept += (h.x-f.startX)*(y-f.startY) - (x-f.startX)*(h.y-f.startY)
	f.Box, h.x, h.y = f.with(x, y), x, y
	f.lines++
}

func (h *path) line(x, y float64) {
	const skew = 0.5
	if (math.Abs(x-h.x) < skew) != (math.Abs(y-h.y) < skew) && len(h.edges) < maxShapes {
		h.edges = append(h.edges, Box{x, y, x, y}.with(h.x, h.y))
	}
	h.reach(x, y)
}

func (h *path) close() {
	if last := len(h.figures) - 1; last >= 0 {
		h.line(h.figures[last].startX, h.figures[last].startY)
	}
}

func (p *Painter) pathOperator(operator []byte, c *content) {
	h, m := &p.path, &p.transform
	switch string(operator) {
	case "m":
		h.move(m.apply(c.number(0), c.number(1)))
	case "l":
		h.line(m.apply(c.number(0), c.number(1)))
	case "c":
		x, y := m.apply(c.number(4), c.number(5))
		pullX, pullY := m.apply((c.number(0)+c.number(2))/2, (c.number(1)+c.number(3))/2)
		h.reach((h.x+x)/8+pullX*3/4, (h.y+y)/8+pullY*3/4)
		h.reach(x, y)
		h.curved = true
	case "v", "y":
		h.reach(m.apply(c.number(2), c.number(3)))
	case "h":
		h.close()
	case "re":
		x, y, width, height := c.number(0), c.number(1), c.number(2), c.number(3)
		h.move(m.apply(x, y))
		h.line(m.apply(x+width, y))
		h.line(m.apply(x+width, y+height))
		h.line(m.apply(x, y+height))
		h.close()
	case "W", "W*":
		h.toClip = true
	case "w":
		p.lineWidth = c.number(0)
	case "sh":
		p.addArea(area{Box: p.clip})
	case "n":
		p.finishPath(false, false)
	case "f", "F", "f*":
		p.finishPath(true, false)
	case "s", "b", "b*":
		h.close()
		fallthrough
	case "S", "B", "B*":
		p.finishPath(operator[0]|0x20 == 'b', true)
	}
}

func (p *Painter) finishPath(fill, stroke bool) {
	h := &p.path
	h.figures = slices.DeleteFunc(h.figures, func(f figure) bool { return f.lines == 0 })
	fill, stroke = fill && !p.off && p.fill.opacity >= faint, stroke && !p.off && p.stroke.opacity >= faint
	if fill {
		p.fillPath()
	}
	if stroke {
		p.strokePath()
	}
	if fill || stroke {
		p.addMarks(fill, stroke)
	}
	if h.toClip && len(h.figures) > 0 {
		around := nowhere
		for _, f := range h.figures {
			around = around.with(f.Left, f.Bottom).with(f.Right, f.Top)
		}
		p.clip, p.ragged = p.clip.within(around), p.ragged || len(h.figures) > 1 || h.figures[0].fullness() < full
	}
	p.path = h.emptied()
}

// full is the fullness of a box with rounded corners.
const full = 0.85

func (p *Painter) fillPath() {
	// Rules and backgrounds have no curves, but outlined letters do.
	p.drawn = p.drawn || p.path.curved
	solid := p.covers() && !p.fill.pattern && !p.path.hasHoles()
	for i := range p.path.figures {
		f := &p.path.figures[i]
		box := f.within(p.clip)
		switch {
		case box.empty():
		case min(box.Width(), box.Height()) > thin:
			p.addArea(area{Box: box, colour: p.fill.colour, solid: solid && f.fullness() > full})
		case !p.fill.like(paper):
			p.addRule(box)
		}
	}
}

// hasHoles reports whether one figure may lie within another, as in a frame.
func (h *path) hasHoles() bool {
	const many = 64
	if len(h.figures) > many {
		return true
	}
	for i := range h.figures {
		for j := range h.figures {
			if i != j && h.figures[i].holds(&h.figures[j].Box) {
				return true
			}
		}
	}
	return false
}

func (p *Painter) strokePath() {
	m := &p.transform
	half := p.lineWidth * math.Sqrt(math.Abs(m[0]*m[3]-m[1]*m[2])) / 2
	for _, edge := range p.path.edges {
		if edge.Width() > edge.Height() {
			edge.Bottom, edge.Top = edge.Bottom-half, edge.Top+half
		} else {
			edge.Left, edge.Right = edge.Left-half, edge.Right+half
		}
		edge = edge.within(p.clip)
		switch {
		case edge.empty():
		case 2*half > thin: // as from a marker pen
			p.addArea(area{Box: edge, colour: p.stroke.colour, solid: p.covers() && p.stroke.opacity > 1-faint && !p.stroke.pattern})
		case !p.stroke.like(paper):
			p.addRule(edge)
		}
	}
}

func (p *Painter) addRule(box Box) {
	if max(box.Width(), box.Height()) > thin && len(p.rules) < maxShapes {
		p.rules = append(p.rules, box)
	}
}

func (p *Painter) addArea(a area) {
	if len(p.areas) == maxShapes {
		p.fail(errCrowded)
	} else if !p.off {
		p.areas = append(p.areas, a)
	}
}
