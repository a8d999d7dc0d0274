// Package equation writes an equation on one line, as a person would type it:
// 2/3, (a+b)/c, x², e^(n+1), √(x+1). Every reader spells them so.
package equation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/sdk/go/outline"
)

// Apart becomes a space where words or numbers would otherwise run together.
const Apart = "\x1F"

// Spaced returns a text with each [Apart] resolved.
func Spaced(text string) string {
	if strings.IndexByte(text, Apart[0]) < 0 {
		return text
	}
	var spaced []byte
	for part := range strings.SplitSeq(text, Apart) {
		last, _ := utf8.DecodeLastRune(spaced)
		first, _ := utf8.DecodeRuneInString(part)
		if (isWordy(last) || last == ')') && (isWordy(first) || first == '(') {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, part...)
	}
	return string(spaced)
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// raisedEndings read rightly on the line, as in 1st and 2ème.
var raisedEndings = strings.Fields("st nd rd th er re e ère ème nde o a os as tm sm")

// Shifted spells raised or lowered words of running text so that they do not run
// into their base: 10⁶, H₂O, 2^n, V_max.
func Shifted(text string, raised bool) string {
	mark, shift, words := "_", outline.Lower, strings.TrimSpace(text)
	if raised {
		mark, shift = "^", outline.Raise
	}
	switch {
	case strings.Trim(words, "0123456789+-−=(), ") == "":
		return shift(text)
	case !strings.ContainsFunc(words, isWordy) || words[0] == '[' || raised && slices.Contains(raisedEndings, strings.ToLower(words)):
		return text
	case !strings.ContainsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) }):
		return strings.Replace(text, words, mark+words, 1)
	}
	return strings.Replace(text, words, mark+Operand(words), 1)
}

// Operand puts brackets around anything but a single number or name.
func Operand(text string) string {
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

// Fraction stands apart from its neighbours, so that 1½ does not read as 11/2.
func Fraction(above, below string) string {
	return Apart + Operand(above) + "/" + Operand(below) + Apart
}

// Stacked is a fraction without its bar, as in a binomial coefficient.
func Stacked(above, below string) string { return above + "; " + below }

// Scripts writes a base with what stands below and above it. Either may be empty.
func Scripts(base, below, above string) string {
	if strings.HasSuffix(base, Apart) {
		base = Operand(base)
	}
	return base + script(below, "_", outline.Lower) + script(above, "^", outline.Raise)
}

// script uses raised or lowered characters if there are such for all of it.
func script(text, mark string, shift func(string) string) string {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789+-−=()′″°") == "" {
		return shift(text)
	}
	return mark + Operand(text) + Apart
}

// Root writes a square root if the degree is empty.
func Root(degree, content string) string {
	if degree != "" {
		degree = Apart + script(degree, "^", outline.Raise)
	}
	return degree + "√" + Operand(content) + Apart
}
