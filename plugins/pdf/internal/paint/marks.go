package paint

import (
	"math"
	"slices"
	"strings"
)

// mark is a figure about the size of a letter. Browsers draw bullets and boxes
// to tick as such figures.
type mark struct {
	Box
	// even says that it is a square or a circle.
	even bool
	// white says that it is only filled, in the paper's colour, and inked that it is filled in a strong one.
	stroked, white, inked bool
}

// maxMarks is more than a form has. A page with more holds a chart.
const maxMarks = 1000

func (p *Painter) addMarks(filled, stroked bool) {
	const smallest, largest = 2, 20
	for i := range p.path.figures {
		f := &p.path.figures[i]
		size := max(f.Width(), f.Height())
		if smallest < size && size < largest && min(f.Width(), f.Height()) > smallest && p.clip.holds(&f.Box) && len(p.marks) <= maxMarks {
			even := math.Abs(f.Width()-f.Height()) < 0.15*size && f.fullness() > 0.65
			p.marks = append(p.marks, mark{f.Box, even, stroked, !stroked && p.fill.like(paper), filled && !p.fill.pale()})
		}
	}
}

// readMarks turns the marks that stand beside text into bullets and boxes.
func (p *Painter) readMarks() {
	if len(p.marks) > maxMarks || len(p.marks)*len(p.runs) > 1<<22 {
		return
	}
	var done []Box
	for _, m := range p.marks {
		if !m.even || m.white || slices.ContainsFunc(done, func(b Box) bool { return b.Meets(&m.Box, 0) }) {
			continue
		}
		before, within, after := p.beside(m.Box)
		neighbour := after
		if neighbour == nil {
			neighbour = before
		}
		if neighbour == nil || within != nil && !strings.ContainsRune("xX×✓✔✕✖✗✘", within.Rune) {
			continue
		}
		g := Glyph{Start: m.Left, End: m.Right, Base: neighbour.Base, Size: neighbour.Size, Rune: '☐', Style: Field}
		switch small := m.Width() < 0.55*g.Size; {
		case small && before == nil && within == nil:
			g.Rune, g.Style = '•', 0
		case small:
			continue
		case within != nil:
			within.Rune, g.Rune = ' ', '☒'
		case slices.ContainsFunc(p.marks, m.isTickedBy):
			g.Rune = '☒'
		case m.inked: // as in the legend of a chart
			g.Rune, g.Style = '■', 0
		case !m.stroked:
			continue
		}
		done = append(done, m.Box)
		p.addNote([]Glyph{g})
	}
}

func (m mark) isTickedBy(inner mark) bool {
	if inner.even && (inner.white || inner.Width() > 0.8*m.Width()) { // its ground, or its frame
		return false
	}
	return m.has((inner.Left+inner.Right)/2, (inner.Bottom+inner.Top)/2)
}

// beside returns the nearest glyphs on the line of a small box.
func (p *Painter) beside(b Box) (before, within, after *Glyph) {
	y := (b.Bottom + b.Top) / 2
	for _, r := range p.runs {
		if g := &p.glyphs[r.first]; g.Angle != 0 || y < g.Base || y > g.Base+0.8*g.Size || r.note != 0 {
			continue
		}
		for i := r.first; i < r.end; i++ {
			switch g := &p.glyphs[i]; {
			case g.Rune == ' ':
			case b.has((g.Start+g.End)/2, y):
				within = g
			case g.Start > b.Left && g.Start < b.Right+2*g.Size && (after == nil || g.Start < after.Start):
				after = g
			case g.End < b.Right && g.End > b.Left-2*g.Size && (before == nil || g.End > before.End):
				before = g
			}
		}
	}
	return before, within, after
}

// addNote adds glyphs that the page's own text does not have.
func (p *Painter) addNote(glyphs []Glyph) {
	if len(glyphs) == 0 || len(p.glyphs) > maxGlyphs {
		return
	}
	first := len(p.glyphs)
	p.glyphs = append(p.glyphs, glyphs...)
	p.runs = append(p.runs, run{first: first, end: len(p.glyphs), clip: p.clip, below: len(p.areas), note: first + 1})
}

// gather lists the glyphs that show. Fields and marks are drawn apart from the
// text, so each is moved next to the run that it belongs to.
func (p *Painter) gather() {
	own := slices.IndexFunc(p.runs, func(r run) bool { return r.note != 0 })
	if own < 0 {
		own = len(p.runs)
	}
	notes, place := map[int][]run{}, own
	for i := own; i < len(p.runs); i++ {
		if (i == own || p.runs[i].note != p.runs[i-1].note) && own*(len(p.runs)-own) < 1<<24 {
			place = p.placeFor(&p.glyphs[p.runs[i].first], p.runs[:own])
		}
		notes[place] = append(notes[place], p.runs[i])
	}
	for i := 0; i <= own; i++ {
		if len(notes) > 0 {
			for _, r := range notes[i] {
				p.seen = append(p.seen, p.glyphs[r.first:r.end]...)
			}
		}
		if i < own {
			p.seen = append(p.seen, p.glyphs[p.runs[i].first:p.runs[i].end]...)
		}
	}
}

// placeFor returns the number of the run before which a note is read: it goes
// with the nearest text on its line, or else with that above it.
func (p *Painter) placeFor(g *Glyph, runs []run) int {
	place, nearest := len(runs), math.Inf(1)
	for i := range runs {
		first, last := &p.glyphs[runs[i].first], &p.glyphs[runs[i].end-1]
		distance, next := max(0, first.Start-g.End, g.Start-last.End), i+1
		switch rise := first.Base - g.Base; {
		case first.Angle != g.Angle || rise < -first.Size/2:
			continue
		case rise > first.Size/2:
			const anotherLine = 1000
			distance += anotherLine + 4*rise
		case first.Start > g.Start:
			next = i
		}
		if distance <= nearest {
			place, nearest = next, distance
		}
	}
	return place
}
