package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// piece is words that stand close together on a line: all of a line of prose,
// or a cell's part of one.
type piece struct {
	text                   string
	start, end, base, size float64
	// indent is where the text starts after the marker of a list, or else start.
	indent float64
	// firstWord is the width of what the line before might have had room for.
	firstWord float64
	// style is bold or fixed if all of it is, and a field if any is.
	style paint.Style
	// order is its place in the order of drawing.
	order     int
	fromRight bool
	// gapped says that it was joined over a gap too wide for any running text.
	gapped bool
	// table is set in a piece that stands for a whole ruled table.
	table []*block
}

func (p *piece) width() float64 { return p.end - p.start }

func (p *piece) is(style paint.Style) bool { return p.style&style != 0 }

func (p *piece) overlaps(other *piece) bool { return p.start < other.end && other.start < p.end }

func (p *piece) sharesLine(other *piece) bool {
	return math.Abs(p.base-other.base) < 0.5*max(p.size, other.size)
}

func (p *piece) sharesSize(other *piece) bool { return math.Abs(p.size-other.size) < 0.12*p.size }

// followedBy returns a new piece made of two on one line.
func (p *piece) followedBy(next *piece) *piece {
	joined := *p
	joined.text, joined.end = p.text+" "+next.text, max(p.end, next.end)
	if p.fromRight && next.fromRight && p.start >= 0 { // on a page that is not mirrored
		joined.text = next.text + " " + p.text
	}
	joined.style = p.style&next.style | (p.style|next.style)&paint.Field
	joined.gapped = p.gapped || next.gapped || next.start-p.end > 4.5*p.size
	if next.width() > p.width() {
		joined.base, joined.size = next.base, next.size
	}
	return &joined
}

// Gaps between glyphs, in ems.
const (
	wordGap  = 0.15
	pieceGap = 0.8
)

// appendPieces cuts a line at its wide gaps, and where an upright rule crosses it.
func (l *line) appendPieces(pieces []*piece, upright ruleList, fromRight bool) []*piece {
	var walls []float64
	for i := range upright {
		if r := &upright[i]; r.from < l.base+0.2*l.size && l.base+0.4*l.size < r.to && l.start < r.at && r.at < l.end {
			walls = append(walls, r.at)
		}
	}
	for glyphs := l.glyphs; len(glyphs) > 0; {
		for len(walls) > 0 && walls[0] <= glyphs[0].End {
			walls = walls[1:]
		}
		p, n := firstPiece(glyphs, walls, l.spaced)
		p.spell(glyphs[:n], fromRight)
		if p.text != "" {
			pieces = append(pieces, p)
		} else if last := len(pieces) - 1; p.is(paint.Field) && last >= 0 && pieces[last].sharesLine(p) {
			pieces[last].style |= paint.Field // the label of an empty field
		}
		glyphs = glyphs[n:]
	}
	return pieces
}

// firstPiece measures the piece that glyphs start with, and counts its glyphs.
func firstPiece(glyphs []paint.Glyph, walls []float64, spaced bool) (p *piece, n int) {
	wall := math.Inf(1)
	if len(walls) > 0 {
		wall = walls[0]
	}
	start, end, base, size := glyphs[0].Start, glyphs[0].End, glyphs[0].Base, 0.0
	all, some := paint.Bold|paint.Fixed, paint.Style(0)
	for ; n < len(glyphs); n++ {
		g := &glyphs[n]
		if g.Rune == ' ' {
			some |= g.Style
			continue
		}
		if size == 0 {
			start = g.Start
		} else if gap := g.Start - end; gap > wordGap*size {
			// Where words have spaces between them, a gap without one parts two cells.
			bare := spaced && glyphs[n-1].Rune != ' ' && gap > 0.25*size && (unicode.IsUpper(g.Rune) || unicode.IsDigit(g.Rune))
			if bare || gap > pieceGap*max(size, g.Size) || g.Start > wall-0.5 {
				break
			}
		}
		if g.Size > size {
			base, size = g.Base, g.Size
		}
		if g.End > end {
			end = g.End
		}
		all, some = all&g.Style, some|g.Style
	}
	if size == 0 {
		size = glyphs[0].Size
	}
	return &piece{start: start, indent: start, end: end, base: base, size: size, style: all | some&paint.Field}, n
}

// spell sets a piece's text from its glyphs.
func (p *piece) spell(glyphs []paint.Glyph, pageFromRight bool) {
	var room [256]byte
	text, spaced, mixed := room[:0], false, false
	var last *paint.Glyph
	end, firstSpace := p.start, 0
	// From shifted on, the text is raised or lowered as shift says.
	shifted, shift := 0, 0
	for i := range glyphs {
		g := &glyphs[i]
		r := g.Rune
		if r == ' ' {
			spaced = true
			continue
		}
		switch gap := g.Start - end; {
		case last == nil:
		case spaced && gap > 0.02*p.size, gap > wordGap*p.size && isSpace(last.Rune, r, gap/p.size):
			if firstSpace == 0 {
				firstSpace, p.firstWord, p.indent = len(text), end-p.start, g.Start
			}
			text = append(text, ' ')
		case g.Start < last.End-0.15*p.size || last.Rune == negation:
			if letter := accented(last.Rune, r); letter != "" {
				_, size := utf8.DecodeLastRune(text)
				text, end = append(text[:len(text)-size], letter...), max(end, g.End)
				continue
			}
		}
		if now := p.shiftOf(g); now != shift {
			text = respell(text, shifted, shift)
			shifted, shift = len(text), now
		}
		if r < utf8.RuneSelf {
			text = append(text, byte(r))
		} else {
			text, mixed = utf8.AppendRune(text, r), mixed || paint.FromRight(r)
		}
		if g.End > end {
			end = g.End
		}
		last, spaced = g, false
	}
	p.text = string(respell(text, shifted, shift))
	if mixed {
		p.text, p.fromRight = reorder(p.text, pageFromRight)
	}
	if firstSpace == 0 {
		p.firstWord = p.width()
	}
	if unspaced(firstRune(p.text)) {
		p.firstWord = p.size
	}
	if firstSpace == 0 || mixed || markerOf(p.text) == "" {
		p.indent = p.start
	}
}

// shiftOf is 1 for a small glyph above the baseline, and -1 for one below.
func (p *piece) shiftOf(g *paint.Glyph) int {
	switch {
	case g.Base == p.base || g.Size >= 0.9*p.size:
	case g.Base > p.base+0.2*p.size:
		return 1
	case g.Base < p.base-0.07*p.size:
		return -1
	}
	return 0
}

// respell writes the end of a text as raised or lowered. More than a few words are
// only set beside a larger letter.
func respell(text []byte, from, shift int) []byte {
	const longest = 32
	if shift == 0 || len(text)-from > longest {
		return text
	}
	return append(text[:from], equation.Shifted(string(text[from:]), shift > 0)...)
}

// isSpace judges a gap in ems. Typesetters spread a script that has no spaces,
// and pad other words in it.
func isSpace(before, after rune, gap float64) bool {
	return gap > 0.6 || !unspaced(before) && !unspaced(after)
}

// negation is the stroke that TeX draws first for a sign such as ≠.
const negation = 0x338

// accents gives the combining form of each accent that stands alone.
var accents = map[rune]rune{
	'`': 0x300, '´': 0x301, 'ˆ': 0x302, '˜': 0x303, '¯': 0x304, '˘': 0x306, '˙': 0x307,
	'¨': 0x308, '˚': 0x30A, '˝': 0x30B, 'ˇ': 0x30C, '¸': 0x327, '˛': 0x328,
}

// accented returns the character that two make when one is drawn over the
// other, as TeX draws é, ≠ and ©. It is "" if they make none.
func accented(first, second rune) string {
	letter, mark := second, accents[first]
	if mark == 0 {
		letter, mark = first, accents[second]
	}
	switch {
	case first == negation:
		letter, mark = second, first
	case first == 'c' && second == '◯', first == '◯' && second == 'c':
		return "©"
	case mark == 0 || !unicode.IsLetter(letter) || accents[letter] != 0:
		return ""
	case letter == 'ı':
		letter = 'i'
	}
	return norm.NFC.String(string(letter) + string(mark))
}

// joinInitials gives a large initial letter back to its word.
func joinInitials(pieces []*piece) []*piece {
	for i := 1; i < len(pieces); i++ {
		initial, p := pieces[i-1], pieces[i]
		beside := math.Abs(p.start-initial.end) < p.size && p.base > initial.base && p.base < initial.base+initial.size
		if beside && initial.size > 1.8*p.size && utf8.RuneCountInString(initial.text) == 1 && unicode.IsUpper(firstRune(initial.text)) {
			p.text, p.start, p.indent, initial.text = initial.text+p.text, initial.start, initial.start, ""
		}
	}
	return slices.DeleteFunc(pieces, func(p *piece) bool { return p.text == "" })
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
	switch {
	case r < 0x0E00 || 0x2000 <= r && r < 0x2E80:
		return false
	case 0x3000 <= r && r <= 0x30FF, 0x4E00 <= r && r <= 0x9FFF, 0xFF00 <= r && r <= 0xFFEF:
		return true
	}
	return unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func startsLower(text string) bool { return unicode.IsLower(firstRune(text)) }

// endsSentence looks past closing marks and the numbers of footnotes.
func endsSentence(text string) bool {
	last := lastRune(text)
	if 'a' <= last && last <= 'z' {
		return false
	}
	last = lastRune(strings.TrimRight(text, `"'”’»)]）」』`+raisedDigits))
	return unicode.Is(unicode.Sentence_Terminal, last)
}

const raisedDigits = "⁰¹²³⁴⁵⁶⁷⁸⁹"
