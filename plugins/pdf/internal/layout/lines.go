package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// line is glyphs on one baseline, with those raised and lowered among them.
type line struct {
	glyphs                 []paint.Glyph
	start, end, base, size float64
	angle                  paint.Angle
	// tangled says that its glyphs overlap, or were not drawn from left to right.
	tangled bool
	// spaced says that it has glyphs for spaces.
	spaced bool
}

// linesOf keeps the order of drawing, which in files from real programs is that
// of reading far more often than any guess from positions would be.
func linesOf(glyphs []paint.Glyph) []*line {
	var lines []*line
	for len(glyphs) > 0 {
		if glyphs[0].Rune == ' ' && glyphs[0].Style&paint.Field == 0 {
			glyphs = glyphs[1:]
			continue
		}
		l := firstLine(glyphs)
		lines, glyphs = append(lines, l), glyphs[len(l.glyphs):]
	}
	untangled := make([]*line, 0, len(lines))
	for _, l := range mergeLate(lines) {
		if at := l.collision(); at > 0 {
			rest := *l
			l.glyphs, rest.glyphs = l.glyphs[:at:at], l.glyphs[at:]
			untangled = append(untangled, l.untangled())
			l = &rest
		}
		untangled = append(untangled, l.untangled())
	}
	return untangled
}

func firstLine(glyphs []paint.Glyph) *line {
	g := &glyphs[0]
	start, end, base, size, angle, tangled := g.Start, g.End, g.Base, g.Size, g.Angle, false
	n, spaced := 1, false
	for ; n < len(glyphs); n++ {
		g := &glyphs[n]
		if g.Base != base || g.Size != size || g.Angle != angle {
			// TeX's large signs hang from their tops.
			if g.Rune >= '∏' && strings.ContainsRune("∏∑√∫", g.Rune) && g.Start > end-size && g.Base > base && g.Base < base+1.5*size {
				g.Base = base
			}
			if g.Angle != angle || math.Abs(g.Base-base) > 0.55*min(max(g.Size, size), 1.6*min(g.Size, size)) {
				break
			}
			if g.Size > size && g.Rune != ' ' {
				base, size = g.Base, g.Size
			}
		}
		if g.Start < end-0.15*size {
			start, tangled = min(start, g.Start), true
		}
		if g.End > end {
			end = g.End
		}
		spaced = spaced || g.Rune == ' '
	}
	return &line{glyphs[:n:n], start, end, base, size, angle, tangled, spaced}
}

// mergeLate adds to a line what is drawn on it later: a shadow, a correction,
// the words of another font, or a value after its label.
func mergeLate(lines []*line) []*line {
	byBase := make([]int, len(lines))
	for i := range byBase {
		byBase[i] = i
	}
	slices.SortFunc(byBase, func(a, b int) int { return cmp.Or(cmp.Compare(lines[a].base, lines[b].base), a-b) })

	// host is the earlier line that each touches, and label the nearest that ends in a colon.
	host, label := map[int]int{}, map[int]int{}
	const most = 64
	for at, i := range byBase {
		for _, j := range byBase[at+1 : min(len(byBase), at+most)] {
			if lines[j].base-lines[i].base > 0.3*lines[i].size {
				break
			}
			a, b := min(i, j), max(i, j)
			early, late := lines[a], lines[b]
			if early.angle != late.angle || max(early.size, late.size) > 1.5*min(early.size, late.size) {
				continue
			}
			gap := max(late.start-early.end, early.start-late.end)
			if other, found := host[b]; gap < 0.5*early.size && (!found || a < other) {
				host[b] = a
			} else if other, found := label[b]; early.isLabel() && early.end < late.start && (!found || lines[other].end < early.end) {
				label[b] = a
			}
		}
	}
	merged := make([]*line, 0, len(lines))
	for i, l := range lines {
		into, found := host[i]
		if !found {
			into, found = valueOf(lines, label, i)
		}
		if !found {
			merged = append(merged, l)
			continue
		}
		h := lines[into]
		h.glyphs, h.start, h.end, h.tangled = append(h.glyphs, l.glyphs...), min(h.start, l.start), max(h.end, l.end), true
		lines[i] = h
	}
	return merged
}

func (l *line) isLabel() bool {
	for _, g := range slices.Backward(l.glyphs) {
		if g.Rune != ' ' {
			return g.Rune == ':'
		}
	}
	return false
}

// valueOf returns the label of a line, unless the line only happens to stand
// beside it, as one in the next column of text does.
func valueOf(lines []*line, label map[int]int, i int) (int, bool) {
	into, found := label[i]
	for _, j := range [...]int{i - 1, i + 1} {
		if _, labelled := label[j]; found && !labelled && j < len(lines) && j != into {
			found = math.Abs(lines[j].base-lines[i].base) > 3*lines[i].size || math.Abs(lines[j].start-lines[i].start) > 4*lines[i].size
		}
	}
	return into, found
}

// collision returns where a line goes back to write other words over its own,
// as it does after a cell that is too narrow for its text. It is zero if it does not.
func (l *line) collision() int {
	const most = 400
	for i := 1; l.tangled && i < min(len(l.glyphs), most); i++ {
		g, earlier := &l.glyphs[i], l.glyphs[:i]
		if g.Start > earlier[i-1].Start || !unicode.In(g.Rune, unicode.Letter, unicode.Digit) {
			continue
		}
		middle := (g.Start + g.End) / 2
		lands := slices.ContainsFunc(earlier, func(e paint.Glyph) bool {
			return e.Start < middle && middle < e.End && math.Abs(e.Base-g.Base) < 0.1*g.Size && unicode.In(e.Rune, unicode.Letter, unicode.Digit) && accents[e.Rune] == 0
		})
		if lands && !(isCopy(g, earlier) && (i+1 == len(l.glyphs) || isCopy(&l.glyphs[i+1], earlier) || l.glyphs[i+1].Start > earlier[i-1].Start)) {
			return i
		}
	}
	return 0
}

// untangled drops the glyphs that are drawn twice, and puts the words in order
// from left to right.
func (l *line) untangled() *line {
	if !l.tangled {
		return l
	}
	kept, end := l.glyphs[:0], math.Inf(-1)
	for _, g := range l.glyphs {
		if (g.Start+g.End)/2 > end || !isCopy(&g, kept) {
			if g.Start < end-g.Size/2 && g.Rune != '_' && g.Rune != ' ' {
				kept = withoutBlank(kept, &g)
			}
			kept, end = append(kept, g), max(end, g.End)
		}
	}
	var words [][]paint.Glyph
	for start, i := 0, 1; i <= len(kept); i++ {
		if i == len(kept) || startsWord(&kept[i-1], &kept[i]) {
			words, start = append(words, kept[start:i]), i
		}
	}
	byStart := func(a, b []paint.Glyph) int { return cmp.Compare(a[0].Start, b[0].Start) }
	l.glyphs = kept
	if !slices.IsSortedFunc(words, byStart) {
		slices.SortStableFunc(words, byStart)
		l.glyphs = slices.Concat(words...)
	}
	return l
}

// withoutBlank removes the row of underscores on which a glyph is written.
func withoutBlank(glyphs []paint.Glyph, g *paint.Glyph) []paint.Glyph {
	const most = 400
	first := slices.IndexFunc(glyphs[:min(len(glyphs), most)], func(e paint.Glyph) bool { return e.Rune == '_' && e.Start < g.End && g.Start < e.End })
	if first < 0 {
		return glyphs
	}
	end := first
	for first > 0 && glyphs[first-1].Rune == '_' {
		first--
	}
	for end < len(glyphs) && glyphs[end].Rune == '_' {
		end++
	}
	return slices.Delete(glyphs, first, end)
}

// isCopy reports whether a glyph is drawn again, to look bold or to cast a shadow.
func isCopy(g *paint.Glyph, earlier []paint.Glyph) bool {
	const most = 400
	for i := len(earlier) - 1; i >= max(0, len(earlier)-most); i-- {
		if e := &earlier[i]; e.Rune == g.Rune && e.Size > 0.9*g.Size && g.Size > 0.9*e.Size {
			across, up := math.Abs(e.Start-g.Start), math.Abs(e.Base-g.Base)
			if across < 0.25*g.Size && up < 0.25*g.Size && (up > 0.01 || across < 0.6*(g.End-g.Start)) {
				return true
			}
		}
	}
	return false
}

func startsWord(last, g *paint.Glyph) bool {
	if accents[last.Rune] != 0 || accents[g.Rune] != 0 || g.Rune >= 0x300 && unicode.Is(unicode.Mn, g.Rune) {
		return math.Abs(g.Start-last.End) > g.Size
	}
	return g.Start < last.Start-0.05*g.Size || g.Start > last.End+wordGap*g.Size || last.Rune == ' '
}
