package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// mainDirection returns the angle of most of a page's glyphs, and whether most
// of its letters are written from the right. It asks only a sample of a full page.
func mainDirection(glyphs []paint.Glyph) (angle paint.Angle, fromRight bool) {
	var counts [32]int
	balance := 0
	for i := 0; i < len(glyphs); i += 1 + len(glyphs)/200 {
		counts[glyphs[i].Angle]++
		balance += direction(glyphs[i].Rune)
	}
	return paint.Angle(slices.Index(counts[:], slices.Max(counts[:]))), balance < 0
}

// mirror turns a page that is read from the right into one that is read from
// the left, so that no later step needs to know.
func (p *page) mirror() {
	for _, piece := range p.pieces {
		piece.start, piece.end = -piece.end, -piece.start
		piece.indent = piece.start
	}
	for i := range p.level {
		r := &p.level[i]
		r.from, r.to = -r.to, -r.from
	}
	for i := range p.upright {
		p.upright[i].at *= -1
	}
	slices.Reverse(p.upright)
	// The pieces of each line came from left to right.
	for start, i := 0, 1; i <= len(p.pieces); i++ {
		if i == len(p.pieces) || !p.pieces[i].sharesLine(p.pieces[start]) || p.pieces[i].start > p.pieces[i-1].start {
			slices.Reverse(p.pieces[start:i])
			start = i
		}
	}
}

// direction is +1 for a letter written from the left, -1 for one written from
// the right, and otherwise zero.
func direction(r rune) int {
	switch {
	case paint.FromRight(r):
		return -1
	case unicode.IsLetter(r):
		return +1
	}
	return 0
}

// reorder turns the order of sight into that of reading: it reverses what is
// written from the right, but not the numbers and words from the left inside it.
// A line reads from the right if most of its letters do, or its page does.
func reorder(seen string, pageFromRight bool) (text string, fromRight bool) {
	runes, balance := []rune(seen), 0
	for _, r := range runes {
		balance += direction(r)
	}
	fromRight = pageFromRight || balance < 0
	if fromRight {
		reverse(runes)
		return string(runes), true
	}
	for start := 0; start < len(runes); start++ {
		if run := rightRun(runes[start:]); len(run) > 0 {
			reverse(run)
			start += len(run) - 1
		}
	}
	return string(runes), false
}

func reverse(runes []rune) {
	// By Unicode's rules a hyphen holds two numbers together in Hebrew alone.
	inNumber := ".,:/"
	if slices.ContainsFunc(runes, func(r rune) bool { return unicode.Is(unicode.Hebrew, r) }) {
		inNumber += "-"
	}
	for start := 0; start < len(runes); start++ {
		if run := leftRun(runes[start:], inNumber); len(run) > 0 {
			slices.Reverse(run)
			start += len(run) - 1
		}
	}
	slices.Reverse(runes)
	// Some programs give a mirrored bracket by its shape, and some by its meaning.
	for _, pair := range [...][2]rune{{'(', ')'}, {'[', ']'}} {
		opening, closing := slices.Index(runes, pair[0]), slices.Index(runes, pair[1])
		if closing >= 0 && closing < opening {
			runes[opening], runes[closing] = pair[1], pair[0]
			reverseBrackets(runes[opening+1:], pair)
		}
	}
}

func reverseBrackets(runes []rune, pair [2]rune) {
	for i, r := range runes {
		if side := slices.Index(pair[:], r); side >= 0 {
			runes[i] = pair[1-side]
		}
	}
}

// rightRun returns the words written from the right that runes start with.
func rightRun(runes []rune) []rune {
	end := 0
	for i, r := range runes {
		if d := direction(r); d < 0 {
			end = i + 1
		} else if d > 0 || end == 0 {
			break
		}
	}
	return runes[:end]
}

// leftRun returns the number, or the words written from the left, that runes start with.
func leftRun(runes []rune, inNumber string) []rune {
	end, words, bracket := 0, false, false
	for i, r := range runes {
		switch d := direction(r); {
		case d > 0 || unicode.IsDigit(r):
			end, words = i+1, words || d > 0
		case r == '%' && end == i && end > 0:
			end++
		case d < 0 || end == 0 || !words && (i > end || !strings.ContainsRune(inNumber, r)):
			return runes[:end]
		case r == '(':
			bracket = true
		case r == ')' && bracket && i == end:
			end, bracket = i+1, false
		}
	}
	return runes[:end]
}
