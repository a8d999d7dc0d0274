package pdf

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// direction is +1 for a letter written from the left, -1 for one written from
// the right, and otherwise zero.
func direction(text string) int {
	if len(text) <= 1 {
		if text != "" && text[0]|0x20-'a' < 26 {
			return +1
		}
		return 0
	}
	switch properties, _ := bidi.LookupString(text); properties.Class() {
	case bidi.L:
		return +1
	case bidi.R, bidi.AL:
		return -1
	}
	return 0
}

// reorder turns the order of sight into that of reading: it reverses what is
// written from the right, but not the numbers and words from the left inside it.
func reorder(pieces []glyph, rightToLeft bool) {
	if !rightToLeft {
		for start := 0; start < len(pieces); start++ {
			if run := rightRun(pieces[start:]); len(run) > 0 {
				reorder(run, true)
				start += len(run) - 1
			}
		}
		return
	}
	// By Unicode's rules a hyphen holds two numbers together in Hebrew alone.
	inNumber := ".,:/"
	if slices.ContainsFunc(pieces, func(g glyph) bool { return unicode.Is(unicode.Hebrew, firstRune(g.text)) }) {
		inNumber += "-"
	}
	for start := 0; start < len(pieces); start++ {
		if run := leftRun(pieces[start:], inNumber); len(run) > 0 {
			slices.Reverse(run)
			start += len(run) - 1
		}
	}
	slices.Reverse(pieces)
}

// rightRun returns the words written from the right that pieces start with.
func rightRun(pieces []glyph) []glyph {
	end := 0
	for i, p := range pieces {
		if d := direction(p.text); d < 0 {
			end = i + 1
		} else if d > 0 || end == 0 || p.text == "\t" {
			break
		}
	}
	return pieces[:end]
}

// leftRun returns the number, or the words written from the left, that pieces start with.
func leftRun(pieces []glyph, inNumber string) []glyph {
	end, words, bracket := 0, false, false
	for i, p := range pieces {
		switch d := direction(p.text); {
		case d > 0 || unicode.IsDigit(firstRune(p.text)):
			end, words = i+1, words || d > 0
		case d < 0 || end == 0 || p.text == "\t" || !words && (i > end || !strings.Contains(inNumber, p.text)):
			return pieces[:end]
		case p.text == "(":
			bracket = true
		case p.text == ")" && bracket && i == end:
			end, bracket = i+1, false
		}
	}
	return pieces[:end]
}
