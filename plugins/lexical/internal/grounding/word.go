package grounding

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

type kind uint8

const (
	plain kind = iota
	mark       // punctuation or a symbol
	number
	month
	name // a word with a capital, wherever it stands
)

// word is a word, a mark, or a number with its unit. It has two normal forms,
// because a proof and a refutation must err in opposite directions.
type word struct {
	kind kind
	text string
	span abi.Span
	// spelling is shared only by words that are surely the same: "7" and "seven".
	spelling string
	// key is shared by all that may be: "Records" and "record", "1.10" and "1.1".
	key  string
	unit string
}

var fullStop = word{kind: mark, text: ".", spelling: ".", key: "."}

// read returns the words of a text.
func read(text string) []word {
	var words []word
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		w := word{span: abi.Span{at, at + size}}
		switch {
		case unicode.IsSpace(r), r == '`', r == '\u00AD':
			at += size
			continue
		case strings.HasPrefix(text[at:], "**"):
			at += len("**")
			continue
		case startsFigures(text, at):
			w = readFigures(text, at)
		case unicode.IsLetter(r):
			w = readLetters(text, at)
		default:
			w.kind, w.text = mark, text[at:at+size]
			w.spelling = plainMark(w.text)
			w.key = w.spelling
		}
		words, at = appendWord(words, w), w.span[1]
	}
	return joinDates(joinNumbers(words, text))
}

// readLetters reads a word, or one character of a script without spaces.
func readLetters(text string, start int) word {
	end := start
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		apart := end > start && r >= utf8.RuneSelf && (analysis.Unspaced(text[start:]) || analysis.Unspaced(text[end:]))
		if !unicode.IsMark(r) && r != '\u00AD' && (!unicode.IsLetter(r) || apart) {
			break
		}
		end += size
	}
	for _, ending := range [...]string{"'t", "’t"} {
		if text[end-1] == 'n' && strings.HasPrefix(text[end:], ending) {
			end += len(ending)
		}
	}
	return newWord(text[start:end], abi.Span{start, end})
}

func newWord(text string, span abi.Span) word {
	w := word{text: text, span: span, spelling: strings.ReplaceAll(text, "\u00AD", ""), key: keyOf(text)}
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsUpper(first) {
		w.kind = name
	}
	if place := months[w.spelling]; place > 0 {
		w.kind, w.spelling, w.key = month, monthNames[place-1], monthNames[place-1]
	}
	return w
}

func keyOf(text string) string { return string(analysis.Stem(analysis.AppendFold(nil, text))) }

// appendWord writes a contraction out, so that "isn't" is "is not".
func appendWord(words []word, w word) []word {
	verb, contracted := strings.CutSuffix(strings.ReplaceAll(w.text, "’", "'"), "n't")
	if full := contractions[strings.ToLower(verb)]; full != "" && (contracted || strings.EqualFold(verb, "cannot")) {
		verb, contracted = full, true
	}
	if !contracted || verb == "" {
		return append(words, w)
	}
	first, not := newWord(verb, w.span), newWord("not", w.span)
	first.text, not.text = w.text, w.text
	return append(words, first, not)
}

func plainMark(text string) string {
	switch text {
	case "“", "”", "„", "«", "»":
		return `"`
	case "‘", "’":
		return "'"
	case "‐", "‑", "–":
		return "-"
	case "。":
		return "."
	}
	return text
}

// turns reports whether a word may negate, limit or hedge its sentence.
func (w word) turns() bool { return negations[w.key] || negatives[w.key] || limits[w.key] }

// isEnglish reports whether enough words are ones that only English has.
func isEnglish(words []word) bool {
	const rarest = 30 // words for each telltale
	found := 0
	for _, w := range words {
		if telltales[w.spelling] {
			found++
		}
	}
	return found > len(words)/rarest
}
