package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/plugins/internal/prose"
)

// glyph is placed in the frame of its own direction of writing: start and end
// run along it, and baseline across.
type glyph struct {
	text                       string
	start, end, baseline, size float64
	// y is the height on the page.
	y     float64
	angle int
}

// line is glyphs that follow one another on a baseline. Its text is in reading
// order, in which start comes before end, with a tab between table cells.
type line struct {
	glyph
	// firstWord is the width of what the line before might have had room for.
	firstWord float64
}

// Distances between glyphs, in ems.
const (
	wordGap = 0.15
	cellGap = 1.0
	// wideGap is too much even for a justified line.
	wideGap = 3.0
)

// lines keeps the order of drawing, which in files from real programs is that
// of reading far more often than any guess from positions would be.
func (f *file) lines(glyphs []glyph) []line {
	rightToLeft := 0
	for i := range glyphs {
		rightToLeft -= direction(glyphs[i].text)
	}
	var found []line
	for len(glyphs) > 0 {
		main, n := &glyphs[0], 1
		for ; n < len(glyphs); n++ {
			g := &glyphs[n]
			apart := math.Abs(g.baseline - main.baseline)
			if g.angle != main.angle || apart > 0 && apart > 0.55*min(max(g.size, main.size), 1.6*min(g.size, main.size)) {
				break
			}
			if g.size > main.size && g.text != " " {
				main = g
			}
		}
		if l := f.newLine(glyphs[:n], *main, rightToLeft > 0); l.text != "" {
			found = append(found, l)
		}
		glyphs = glyphs[n:]
	}
	return found
}

func (f *file) newLine(glyphs []glyph, main glyph, rightToLeft bool) line {
	mixed := slices.ContainsFunc(glyphs, func(g glyph) bool { return len(g.text) > 1 && direction(g.text) < 0 })
	if mixed || jumpsBack(glyphs, main.size) {
		slices.SortStableFunc(glyphs, func(a, b glyph) int { return cmp.Compare(a.start+a.end, b.start+b.end) })
	}
	pieces := spell(f.pieces[:0], glyphs, main)
	f.pieces = pieces
	if len(pieces) == 0 {
		return line{}
	}
	l := line{glyph: main}
	l.start, l.end = pieces[0].start, pieces[len(pieces)-1].end
	if mixed {
		reorder(pieces, rightToLeft)
	}
	if rightToLeft {
		l.start, l.end = -l.end, -l.start
	}
	var text strings.Builder
	text.Grow(len(pieces))
	inFirstWord := true
	for i := range pieces {
		p := &pieces[i]
		text.WriteString(p.text)
		if inFirstWord = inFirstWord && p.text != " " && p.text != "\t"; inFirstWord {
			l.firstWord += p.end - p.start
			inFirstWord = !unspaced(firstRune(p.text))
		}
	}
	l.text = text.String()
	return l
}

// jumpsBack reports whether a line is drawn out of order, as one of several fonts may be.
func jumpsBack(glyphs []glyph, size float64) bool {
	for i := 1; i < len(glyphs); i++ {
		if glyphs[i].start < glyphs[i-1].end-1.1*size {
			return true
		}
	}
	return false
}

// spell appends the glyphs that show, with a piece for each gap between words.
func spell(pieces, glyphs []glyph, main glyph) []glyph {
	spaced, narrowest := false, math.Inf(1)
	for i := range glyphs {
		g := glyphs[i]
		if g.text == " " {
			spaced = true
			continue
		}
		if g.size < 0.85*main.size && g.baseline-main.baseline > 0.2*main.size {
			g.text = prose.Raise(g.text)
		}
		if len(pieces) > 0 {
			last := &pieces[len(pieces)-1]
			gap := g.start - last.end
			if gap < -0.1*main.size && (overprints(*last, g) || accent(last, g)) {
				continue
			}
			if isSpace(last.text, g.text, gap/main.size, spaced) {
				pieces, narrowest = append(pieces, glyph{text: " ", start: last.end, end: last.end + gap}), min(narrowest, gap)
			}
		}
		pieces, spaced = append(pieces, g), false
	}
	// The spaces of a justified line may be wide, but then they all are.
	for i := range pieces {
		if p := &pieces[i]; p.text == " " {
			if gap := p.end - p.start; gap >= wideGap*main.size || gap > cellGap*main.size && gap > 3*narrowest {
				p.text = "\t"
			}
		}
	}
	return pieces
}

// isSpace judges a gap in ems, where a space may have been drawn.
func isSpace(before, after string, gap float64, drawn bool) bool {
	switch {
	case drawn:
		return gap > 0.02
	case gap <= wordGap:
		return false
	}
	// Typesetters spread a script that has no spaces, and pad other words in it.
	return gap > 0.6 || !unspaced(lastRune(before)) && !unspaced(firstRune(after))
}

// overprints reports whether a glyph is drawn again to look bold or shadowed.
func overprints(last, g glyph) bool {
	return last.text == g.text && math.Abs(last.start-g.start) < 0.3*(g.end-g.start)
}

var combining = map[string]string{
	"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306", "˙": "\u0307",
	"¨": "\u0308", "˚": "\u030A", "˝": "\u030B", "ˇ": "\u030C", "¸": "\u0327", "˛": "\u0328",
}

// accent merges g into last if one is an accent drawn over the other, as TeX does.
func accent(last *glyph, g glyph) bool {
	letter, mark := g, combining[last.text]
	if mark == "" {
		letter, mark = *last, combining[g.text]
	}
	if mark == "" || direction(letter.text) <= 0 {
		return false
	}
	letter.text = norm.NFC.String(strings.Replace(letter.text, "ı", "i", 1) + mark)
	*last = letter
	return true
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// unspaced reports whether a character is of a script without spaces between words.
func unspaced(r rune) bool {
	return r >= 0x0E00 && (0x3000 <= r && r <= 0x30FF || 0xFF00 <= r && r <= 0xFFEF ||
		unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
