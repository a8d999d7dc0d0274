// Package equation writes an equation on one line, as a person would type it:
// 2/3, (a+b)/c, x², e^(n+1), √(x+1). It reads Office Math and MathML.
package equation

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// operand puts brackets around anything but a single number or name.
func operand(text string) string {
	text = strings.TrimSpace(text)
	isNumber := strings.Trim(text, "0123456789.,") == ""
	// Two or three letters are more often a product than a word.
	letters := strings.TrimRightFunc(text, func(r rune) bool { return unicode.In(r, unicode.Mark, unicode.No) })
	count := utf8.RuneCountInString(letters)
	isName := strings.TrimFunc(letters, unicode.IsLetter) == "" && (count == 1 || count > 3)
	isBracketed := strings.LastIndexByte(text, '(') == 0 && strings.IndexByte(text, ')') == len(text)-1
	if isNumber || isName || isBracketed {
		return text
	}
	return "(" + text + ")"
}

// fraction stands apart from its neighbours, so that 1½ does not read as 11/2.
func fraction(above, below string) string {
	return layout.Apart + operand(above) + "/" + operand(below) + layout.Apart
}

// stacked is a fraction without its bar, as in a binomial coefficient.
func stacked(above, below string) string { return above + "; " + below }

func scripts(base, below, above string) string {
	if strings.HasSuffix(base, layout.Apart) {
		base = operand(base)
	}
	return base + script(below, "_", outline.Lower) + script(above, "^", outline.Raise)
}

// script uses raised or lowered characters if there are such for all of it.
func script(text, mark string, shift func(string) string) string {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789+-−=()′″°") == "" {
		return shift(text)
	}
	return mark + operand(text) + layout.Apart
}

func root(degree, content string) string {
	if degree != "" {
		degree = layout.Apart + script(degree, "^", outline.Raise)
	}
	return degree + "√" + operand(content) + layout.Apart
}
