package paint

import (
	"cmp"
	"slices"
	"sort"
)

// area is a part of the page that is painted over.
type area struct {
	Box
	colour colour
	// solid says that all of the box is painted, and nothing shows through.
	solid, picture bool
	// writtenOn says that visible text stands on it.
	writtenOn bool
}

// Runes that stand, for a while, for glyphs that do not show.
const (
	hidden = -1
	// blackedOut less the number of an area is a glyph that the area hides.
	blackedOut = -2
)

// keepVisible removes from each run the glyphs that a reader does not see. What
// is blacked out leaves a block, since a reader does see that something is gone.
func (p *Painter) keepVisible(page Box) {
	// A scan may be drawn over the text that OCR found in it.
	if p.pictures > page.area()/2 {
		for i := range p.areas {
			p.areas[i].solid = p.areas[i].solid && !p.areas[i].picture
		}
	}
	for angle := Angle(0); angle < 32 && len(p.rules) > 0; angle += 8 {
		if slices.ContainsFunc(p.runs, func(r run) bool { return p.glyphs[r.first].Angle == angle }) {
			p.strike(angle)
		}
	}

	strips, near := newStrips(p.areas, page), []int(nil)
	work := 1 << 25
	for i := range p.runs {
		r := &p.runs[i]
		box := p.middles(r)
		near = near[:0]
		for _, a := range strips.around(box) {
			work--
			if p.areas[a].Meets(&box, 0) {
				near = append(near, a)
			}
		}
		work -= len(near) * (r.end - r.first)
		if work < 0 {
			p.fail(errCrowded)
			p.runs = p.runs[:i]
			break
		}
		if len(near) > 0 || r.inkless || r.colour.like(paper) || !r.clip.holds(&box) {
			p.hide(r, near)
		}
	}
	p.dropHidden()
}

// middle returns the point of the page that decides whether a glyph shows.
func (g *Glyph) middle() (x, y float64) { return g.Angle.onPage((g.Start+g.End)/2, g.Base+0.3*g.Size) }

// middles returns the box around the middles of a run's glyphs.
func (p *Painter) middles(r *run) Box {
	glyphs := p.glyphs[r.first:r.end]
	first, last := &glyphs[0], &glyphs[0]
	for i := range glyphs {
		if g := &glyphs[i]; g.Start > last.Start {
			last = g
		} else if g.Start < first.Start {
			first = g
		}
	}
	x, y := first.middle()
	return Box{x, y, x, y}.with(last.middle())
}

// hide marks the glyphs of a run that do not show, given the areas near it.
func (p *Painter) hide(r *run, near []int) {
	for i := r.first; i < r.end; i++ {
		g := &p.glyphs[i]
		x, y := g.middle()
		shows, top := p.showsAt(r, near, x, y)
		switch {
		case g.Rune == hidden:
		case !r.clip.has(x, y):
			g.Rune = hidden
		case shows && top >= 0:
			p.areas[top].writtenOn = true
		case shows:
		case top >= 0 && p.areas[top].colour.dark():
			g.Rune = rune(blackedOut - top)
		default:
			g.Rune = hidden
		}
	}
}

// showsAt looks down through the areas at a point. It also returns the solid
// area that decided, or -1.
func (p *Painter) showsAt(r *run, near []int, x, y float64) (shows bool, top int) {
	for i := len(near) - 1; i >= 0; i-- {
		a := &p.areas[near[i]]
		over := near[i] >= r.below
		switch {
		case !a.has(x, y):
		case r.inkless && a.picture:
			return true, -1
		case a.solid:
			return !over && !r.inkless && !r.colour.like(a.colour), near[i]
		case !over && !r.inkless && !r.colour.like(a.colour):
			return true, -1 // the ground is uncertain, so the text may well show
		}
	}
	return !r.inkless && !r.colour.like(paper), -1
}

func (p *Painter) dropHidden() {
	last := rune(0)
	for i := range p.runs {
		r := &p.runs[i]
		glyphs, kept := p.glyphs[r.first:r.end], 0
		for kept < len(glyphs) && glyphs[kept].Rune >= 0 {
			kept, last = kept+1, 0
		}
		for _, g := range glyphs[kept:] {
			fate := g.Rune
			if fate <= blackedOut && fate != last && !p.areas[blackedOut-fate].writtenOn {
				g.Rune = '█'
				g.End = max(g.End, g.Angle.Upright(p.areas[blackedOut-fate].Box).Right)
			}
			if g.Rune >= 0 {
				glyphs[kept] = g
				kept++
			}
			last = fate
		}
		r.end = r.first + kept
	}
	p.runs = slices.DeleteFunc(p.runs, func(r run) bool { return r.first == r.end })
}

// strike hides the glyphs that a line is drawn through. Such a line ends where
// its text does, unlike those of a table or a drawing.
func (p *Painter) strike(angle Angle) {
	var lines []Box
	for _, rule := range p.rules {
		if line := angle.Upright(rule); line.Width() > line.Height() {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b Box) int { return cmp.Compare(a.Bottom, b.Bottom) })
	type crossing struct {
		glyphs []*Glyph
		Box
	}
	crossings := map[int]*crossing{}
	for i := 0; i < len(p.runs) && len(lines) > 0; i++ {
		glyphs := p.glyphs[p.runs[i].first:p.runs[i].end]
		low, high := glyphs[0].Base+0.12*glyphs[0].Size, glyphs[0].Base+0.5*glyphs[0].Size
		first := sort.Search(len(lines), func(i int) bool { return lines[i].Bottom > low })
		const most = 64
		for n := first; n < min(len(lines), first+most) && lines[n].Top < high && glyphs[0].Angle == angle; n++ {
			for j := range glyphs {
				g := &glyphs[j]
				if middle := (g.Start + g.End) / 2; lines[n].Left < middle && middle < lines[n].Right {
					if crossings[n] == nil {
						crossings[n] = &crossing{Box: nowhere}
					}
					c := crossings[n]
					c.glyphs, c.Box = append(c.glyphs, g), c.with(g.Start, 0).with(g.End, 0)
				}
			}
		}
	}
	for n, c := range crossings {
		if slack := 0.7 * c.glyphs[0].Size; lines[n].Left > c.Left-slack && lines[n].Right < c.Right+slack {
			for _, g := range c.glyphs {
				g.Rune = hidden
			}
		}
	}
}

// strips lists the areas in each level strip of a page, and last in all of it.
type strips struct {
	page  Box
	lists [stripCount + 1][]int
}

const stripCount = 32

func newStrips(areas []area, page Box) *strips {
	s := &strips{page: page}
	for i := range areas {
		for strip := s.at(areas[i].Bottom); strip <= s.at(areas[i].Top); strip++ {
			s.lists[strip] = append(s.lists[strip], i)
		}
		s.lists[stripCount] = append(s.lists[stripCount], i)
	}
	return s
}

func (s *strips) at(y float64) int {
	if share := (y - s.page.Bottom) / s.page.Height(); share > 0 {
		return int(min(share*stripCount, stripCount-1))
	}
	return 0
}

// around returns, in the order of painting, at least the areas that meet a box.
func (s *strips) around(b Box) []int {
	if strip := s.at(b.Bottom); strip == s.at(b.Top) {
		return s.lists[strip]
	}
	return s.lists[stripCount]
}
