package tokenizer

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/spanseal/spanseal/abi"
)

// continuation starts each piece of WordPiece that does not start a word.
const continuation = "##"

// splitAtPunctuation normalises text as BERT does. Spaces end a word, and each
// sign or ideograph is a word by itself.
func (t *Tokenizer) splitAtPunctuation(text string, yield func(*word) bool) {
	w := &t.word
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		origin := abi.Span{at, at + size}
		at += size
		if isDropped(r) {
			continue
		}
		plain := text[origin[0]:at]
		if r >= utf8.RuneSelf && t.has(stripAccents) {
			plain = norm.NFD.String(plain)
		}
		for _, r := range plain {
			if !t.addNormalised(r, origin, yield) {
				return
			}
		}
	}
	w.finish(yield)
}

// addNormalised adds a character to the word, and reports whether more are wanted.
func (t *Tokenizer) addNormalised(r rune, origin abi.Span, yield func(*word) bool) bool {
	w := &t.word
	switch {
	case 'a' <= r && r <= 'z':
		w.addByte(byte(r), origin)
	case unicode.IsSpace(r):
		return w.finish(yield)
	case isSign(r) || t.has(splitIdeographs) && isIdeograph(r):
		if !w.finish(yield) {
			return false
		}
		w.add(r, origin)
		return w.finish(yield)
	case r >= utf8.RuneSelf && t.has(stripAccents) && unicode.Is(unicode.Mn, r):
	case t.has(lowerCase):
		w.add(unicode.ToLower(r), origin)
	default:
		w.add(r, origin)
	}
	return true
}

func isDropped(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == unicode.MaxASCII
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isSign counts the symbols of ASCII as punctuation, but no others.
func isSign(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are the blocks that BERT splits into characters.
var ideographs = [...][2]rune{
	{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2A6DF},
	{0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F},
}

func isIdeograph(r rune) bool {
	for _, block := range &ideographs {
		if r <= block[1] {
			return r >= block[0]
		}
	}
	return false
}

// appendLongest cuts the longest known piece off a word, again and again. If
// none fits somewhere, the whole word is unknown.
func (t *Tokenizer) appendLongest(tokens []Token, w *word) []Token {
	before := len(tokens)
	known := utf8.RuneCount(w.text) <= int(t.longestWord)
	for start := 0; known && start < len(w.text); {
		var id uint32
		var end int
		if id, end, known = t.longestAt(w, start); known {
			tokens = append(tokens, w.token(id, start, end))
		}
		start = end
	}
	if !known {
		return append(tokens[:before], w.token(t.unknown, 0, len(w.text)))
	}
	return tokens
}

func (t *Tokenizer) longestAt(w *word, start int) (id uint32, end int, ok bool) {
	t.key = t.key[:0]
	if start > 0 {
		t.key = append(t.key, continuation...)
	}
	prefix := len(t.key)
	t.key = append(t.key, w.text[start:]...)
	for end = min(len(w.text), start+int(t.longestPiece)); end > start; end-- {
		if !w.isBoundary(end) {
			continue
		}
		if found, ok := t.table.find(t.key[:prefix+end-start]); ok {
			return found.id, end, true
		}
	}
	return 0, 0, false
}
