package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// rule is a ruled line. A level one is at a height, and an upright one at a
// distance from the left.
type rule struct{ at, from, to float64 }

// ruleList is rules of one direction, sorted by where they are.
type ruleList []rule

type rules struct{ level, upright ruleList }

// slack is how far, in points, rules that are meant to meet may miss each other.
const slack = 2.5

func rulesOf(boxes []paint.Box, angle paint.Angle) (r rules) {
	const most = 20000 // more make a drawing
	if len(boxes) > most {
		return r
	}
	for _, box := range boxes {
		if b := angle.Upright(box); b.Width() > b.Height() {
			r.level = append(r.level, rule{(b.Bottom + b.Top) / 2, b.Left, b.Right})
		} else {
			r.upright = append(r.upright, rule{(b.Left + b.Right) / 2, b.Bottom, b.Top})
		}
	}
	return rules{r.level.joined(), r.upright.joined()}
}

// joined sorts rules, and makes one of those that continue each other.
func (l ruleList) joined() ruleList {
	slices.SortFunc(l, func(a, b rule) int { return cmp.Compare(a.at, b.at) })
	for i := 1; i < len(l); i++ {
		if l[i].at-l[i-1].at < 0.8 {
			l[i].at = l[i-1].at
		}
	}
	slices.SortFunc(l, func(a, b rule) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.from, b.from)) })
	joined := l[:0]
	for _, r := range l {
		if last := len(joined) - 1; last >= 0 && joined[last].at == r.at && r.from < joined[last].to+slack {
			joined[last].to = max(joined[last].to, r.to)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// between returns the rules that are between two places.
func (l ruleList) between(low, high float64) ruleList {
	l = l[sort.Search(len(l), func(i int) bool { return l[i].at >= low }):]
	return l[:sort.Search(len(l), func(i int) bool { return l[i].at > high })]
}

// cover reports whether one of the rules runs all the way between two places.
func (l ruleList) cover(from, to float64) bool {
	return slices.ContainsFunc(l, func(r rule) bool { return r.from <= from && to <= r.to })
}

// spellUnderscores adds to a line the underscores that TeX draws as short rules.
func (l ruleList) spellUnderscores(text *line) {
	const most = 50
	rules := l.between(text.base-0.05*text.size, text.base+0.1*text.size)
	for _, r := range rules[:min(len(rules), most)] {
		if r.to-r.from > 0.6*text.size {
			continue
		}
		at := slices.IndexFunc(text.glyphs, func(g paint.Glyph) bool { return g.End > r.from+0.1*g.Size })
		if at > 0 && text.glyphs[at].Start > r.to-0.1*text.size && r.from < text.glyphs[at-1].End+wordGap*text.size {
			g := text.glyphs[at]
			g.Rune, g.Start, g.End = '_', r.from, r.to
			text.glyphs = slices.Insert(slices.Clip(text.glyphs), at, g)
		}
	}
}

// spellFractions rewrites each stacked fraction on its line, as "1 1/2" or "(a+b)/2".
func (l ruleList) spellFractions(glyphs []paint.Glyph) []paint.Glyph {
	var spelt []paint.Glyph
	done := 0
	for i := 1; i < len(glyphs) && len(l) > 0; i++ {
		above, below := &glyphs[i-1], &glyphs[i]
		if below.Base >= above.Base || below.Start > above.End || above.Base-below.Base > 2.2*above.Size {
			continue
		}
		for _, bar := range l.between(below.Base+0.5*below.Size, above.Base) {
			if first, end, ok := bar.fraction(glyphs[done:], i-done); ok {
				spelt = appendFraction(append(spelt, glyphs[done:done+first]...), bar, glyphs[done+first:i], glyphs[i:done+end])
				done += end
				i = done
				break
			}
		}
	}
	if spelt == nil {
		return glyphs
	}
	return append(spelt, glyphs[done:]...)
}

// fraction finds the glyphs over and under a rule, where the second part starts
// at split. It tells a fraction from underlining and the cells of a table by how
// well they fit the rule, and by the line of text that the rule stands in.
func (bar rule) fraction(glyphs []paint.Glyph, split int) (first, end int, ok bool) {
	size := glyphs[split].Size
	on := func(g *paint.Glyph, low, high float64) bool {
		return g.Start > bar.from-1 && g.End < bar.to+1 && g.Base > bar.at+low*size && g.Base < bar.at+high*size
	}
	for first = split; first > 0 && on(&glyphs[first-1], 0, 1.3); {
		first--
	}
	for end = split; end < len(glyphs) && on(&glyphs[end], -1.6, -0.2); {
		end++
	}
	if first == split || end == split {
		return 0, 0, false
	}
	fits := false
	for _, part := range [...][]paint.Glyph{glyphs[first:split], glyphs[split:end]} {
		left, right := part[0].Start-bar.from, bar.to-part[len(part)-1].End
		if math.Abs(left-right) > 0.4*size {
			return 0, 0, false
		}
		fits = fits || left < 0.35*size
	}
	inLine := func(i int) bool {
		return 0 <= i && i < len(glyphs) && math.Abs(bar.at-glyphs[i].Base-0.3*glyphs[i].Size) < 0.3*glyphs[i].Size
	}
	digits := !slices.ContainsFunc(glyphs[first:end], func(g paint.Glyph) bool { return !unicode.IsDigit(g.Rune) })
	return first, end, fits && (inLine(first-1) || inLine(end) || digits && end-first <= 3)
}

func appendFraction(spelt []paint.Glyph, bar rule, above, below []paint.Glyph) []paint.Glyph {
	g := above[0]
	g.Base = bar.at - 0.3*g.Size
	text := partOfFraction(above) + "/" + partOfFraction(below)
	g.End = bar.from
	if last := len(spelt) - 1; last >= 0 && math.Abs(spelt[last].Base-g.Base) < 0.5*spelt[last].Size {
		g.Base, g.Size = spelt[last].Base, spelt[last].Size
		if unicode.IsDigit(spelt[last].Rune) {
			text = " " + text
		}
	}
	width := (bar.to - bar.from) / float64(len([]rune(text)))
	for _, r := range text {
		g.Rune, g.Start, g.End = r, g.End, g.End+width
		spelt = append(spelt, g)
	}
	return spelt
}

func partOfFraction(glyphs []paint.Glyph) string {
	p, _ := firstPiece(glyphs, nil, false)
	p.spell(glyphs, false)
	if strings.ContainsAny(p.text, " +-−×·/") {
		return "(" + p.text + ")"
	}
	return p.text
}
