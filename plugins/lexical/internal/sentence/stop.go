package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isStop reports whether r can end a sentence.
func isStop(r rune) bool {
	switch r {
	case '.', '!', '?', '…', '。', '！', '？', '｡', '؟', '۔', '।', '॥', '։', '።', '။', '។', 0x37E, 0x2029:
		return true
	}
	return false
}

// asksInGreek reports whether text ends with Greek and its question mark, which
// is typed as a semicolon.
func asksInGreek(text string) bool {
	text, found := strings.CutSuffix(text, ";")
	r, _ := utf8.DecodeLastRuneInString(text)
	return found && 0x386 <= r && r <= 0x3CE
}

// Asks reports whether a sentence is a question.
func Asks(sentence string) bool {
	sentence = trimEmphasis(sentence)
	last, _ := utf8.DecodeLastRuneInString(sentence)
	return last == '?' || last == '？' || last == '؟' || last == 0x37E || last == ';' && asksInGreek(sentence)
}

// Stopped reports whether a sentence ends in punctuation, as a heading, a row
// or a link in a menu does not.
func Stopped(sentence string) bool {
	if end := sentence[len(sentence)-1] | 0x20; 'a' <= end && end <= 'z' {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, closers))
	return isStop(last) || last == ':' || last == ';' || last == ','
}

func trimEmphasis(text string) string {
	for text != "" && (text[len(text)-1] == '*' || text[len(text)-1] == '_') {
		text = text[:len(text)-1]
	}
	return text
}

const closers = `"')]*_”’“»«」』）》`

// skipClosers passes further stops, and the quotes, brackets, emphasis, tags and
// footnote marks that close with a sentence.
func skipClosers(text string, i int) int {
	for i < len(text) && text[i] != ' ' {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '[':
			size = strings.IndexByte(text[i:min(i+20, len(text))], ']') + 1
			if size == 0 {
				return i
			}
		case strings.HasPrefix(text[i:], "</"):
			size = strings.IndexByte(text[i:min(i+20, len(text))], '>') + 1
			if size == 0 {
				return i
			}
		case r == '“' && text[i-1] >= utf8.RuneSelf:
			return i // German closes a quotation with it, but Chinese opens one
		case !isStop(r) && !strings.ContainsRune(closers, r):
			return i
		}
		i += size
	}
	return i
}

// endsAtStop reports whether the sentence from start ends with the stop at i,
// whose closers reach to end.
func endsAtStop(text string, start, i, end int) bool {
	if text[i] >= utf8.RuneSelf && !strings.HasPrefix(text[i:], "…") {
		return true
	}
	next := skipSpace(text, end)
	if next == len(text) {
		return true
	}
	if next == end {
		// Only Chinese and Japanese go on without a space.
		r, _ := utf8.DecodeRuneInString(text[end:])
		return (text[i] == '!' || text[i] == '?') && r >= 0x3040
	}
	before, after := wordBefore(text[start:i]), wordAfter(text[next:])
	first, _ := utf8.DecodeRuneInString(after)
	if unicode.IsLower(first) && !strings.ContainsFunc(after, isUpperOrDigit) {
		// "p53" and "mRNA" may open a sentence, but "three" only where the
		// writer uses no capitals.
		opening, _ := utf8.DecodeRuneInString(text[start:])
		return unicode.IsLower(opening) && end == i+1 && len(before) > 3 && !abbreviated(before, first)
	}
	if text[i] != '.' || end > i+1 {
		return true
	}
	if listed(titles, before) || len(before) == i-start && isClauseNumber(before) {
		return false
	}
	return !abbreviated(before, first) || listed(openers, after) ||
		unicode.IsUpper(first) && isUnit(text[start:i-len(before)], before)
}

// isUnit reports whether a word is the symbol after a number, as in "5 km",
// which takes no full stop of its own.
func isUnit(preceding, word string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(preceding, " \u00a0"))
	return unicode.IsDigit(last) && strings.Trim(word, "bcdfghjklmnpqrstvwxz") == ""
}

func isClauseNumber(word string) bool {
	return strings.Contains(word, ".") && strings.Trim(word, "0123456789.") == ""
}

// abbreviated reports whether the full stop between a word and the character
// next may belong to the word.
func abbreviated(word string, next rune) bool {
	first, _ := utf8.DecodeRuneInString(word)
	length := utf8.RuneCountInString(word)
	switch dot := strings.LastIndexByte(word, '.'); {
	case length == 0:
		return false
	case unicode.IsDigit(first):
		// An ordinal, as in "am 3. Mai".
		return length <= 2
	case dot >= 0:
		// "U.S", "z.B" and "Ph.D", but not "example.org".
		return utf8.RuneCountInString(word[dot+1:]) <= 2
	case length == 1:
		return first < 0x2E80
	case length > 6 || strings.ContainsFunc(word[1:], isUpperOrDigit):
		return false
	case unicode.IsDigit(next) && length <= 3:
		return true
	}
	return first < utf8.RuneSelf && length == len(word) && !strings.ContainsAny(word, "aeiouyAEIOUY") ||
		listed(abbreviations, word)
}

// Lists of words between spaces. An abbreviation may end a sentence before an
// opener, which is a word that is no part of a name. A title never does.
const (
	titles        = " Dr Mr Mrs Ms Prof Rev Hon Sr Sra Mme Hr Fr vs cf e.g i.e z.B d.h "
	abbreviations = " al etc approx ca incl excl est esp resp viz ibid vol Vol Fig Figs fig Eq Ref Art art Sec Inc Co Corp" +
		" Bros Dept dept Univ Gen Gov Sen Rep Col Capt Ave Jan Feb Mar Apr Aug Sep Sept Oct Nov Dec" +
		" Abs Abb usw ggf evtl inkl sog Mio ul гг ул им др см ст тыс млн млрд руб проф св стр рис "
	openers = " The This That These Those There It Its In On At An We Our You Your He She They His Her Their If When" +
		" However But For After All Each As Here Der Die Das Ein Eine Es Er Sie Wir Im Diese Le Les Il Elle El Los Las En" +
		" Он Она Они Это На По "
)

func listed(list, word string) bool {
	if word == "" {
		return false
	}
	for at := 1; ; at++ {
		found := strings.Index(list[at:], word)
		if found < 0 {
			return false
		}
		at += found
		if list[at-1] == ' ' && list[at+len(word)] == ' ' {
			return true
		}
	}
}

// longestWord bounds the look at either side of a stop.
const longestWord = 32

// wordBefore returns the letters, digits and inner full stops that end text.
func wordBefore(text string) string {
	text = text[max(0, len(text)-longestWord):]
	for start := len(text); start > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !inWord(r) && r != '.' {
			return text[start:]
		}
		start -= size
	}
	return text
}

// wordAfter returns the first word of text, past any opening punctuation.
func wordAfter(text string) string {
	text = strings.TrimLeft(text[:min(len(text), longestWord)], `("'[*_`)
	for end, r := range text {
		if !inWord(r) {
			return text[:end]
		}
	}
	return text
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)
}

func isUpperOrDigit(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) }

// isThai also covers Lao.
func isThai(r rune) bool { return 0xE00 <= r && r <= 0xEFF }

// endsThaiPhrase reports whether a space at i ends a sentence. Thai has no
// full stop, and also sets names and numbers off by spaces, so only a space
// between two long runs counts.
func endsThaiPhrase(text string, start, i int) bool {
	const before, after = 36 * 3, 16 * 3
	if i-start < before || len(text)-i <= after || text[i] != ' ' {
		return false
	}
	other := func(r rune) bool { return !isThai(r) }
	return !strings.ContainsFunc(text[i-before:i], other) && !strings.ContainsFunc(text[i+1:i+1+after], other)
}
