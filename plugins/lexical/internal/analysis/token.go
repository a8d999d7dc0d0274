package analysis

import (
	"unicode"
	"unicode/utf8"
)

// Token is the place of a term that is not yet folded or stemmed.
type Token struct {
	Start, End uint32
	// Hash is the same for tokens with the same bytes, so that a caller can
	// analyse each spelling once.
	Hash uint32
}

// In returns the token's bytes.
func (t Token) In(text string) string { return text[t.Start:t.End] }

// LongestWord is in bytes. A longer token is encoded data, and matches nothing.
const LongestWord = 160

const hashSeed, hashPrime = 2166136261, 16777619

// Hash returns the FNV-1a hash of s.
func Hash(s string) uint32 {
	hash := uint32(hashSeed)
	for i := range len(s) {
		hash = (hash ^ uint32(s[i])) * hashPrime
	}
	return hash
}

// class is the part that a character plays in a token.
type class uint8

const (
	gap       class = iota // between tokens
	letter                 // in a word; digits too
	mark                   // belongs to the character before it
	syllable               // in a script without spaces: pairs are terms
	ideograph              // likewise, and a term by itself
)

// Kinds of byte.
const (
	asciiGap    = iota
	asciiLetter // or digit
	beyondASCII
	opensMarkup // a gap at which markup may start
)

// plainBytes and markedBytes give each byte's kind.
var plainBytes, markedBytes = func() (plain, marked [256]uint8) {
	for b := range plain {
		if b >= utf8.RuneSelf {
			plain[b] = beyondASCII
		} else if 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' {
			plain[b] = asciiLetter
		}
	}
	marked = plain
	marked[']'], marked['<'], marked['&'], marked['{'] = opensMarkup, opensMarkup, opensMarkup, opensMarkup
	return plain, marked
}()

// AppendTokens appends the tokens of text to dst.
func AppendTokens(dst []Token, text string) []Token { return appendTokens(dst, text, &plainBytes) }

// AppendWords is like [AppendTokens], but leaves out what a reader of Markdown
// does not see: the targets of links, tags and entities.
func AppendWords(dst []Token, text string) []Token { return appendTokens(dst, text, &markedBytes) }

// appendTokens sees every byte of a corpus, so for ASCII it makes no calls,
// which cost a Go guest dearly.
func appendTokens(dst []Token, text string, kinds *[256]uint8) []Token {
	for i := 0; i < len(text); {
		kind := kinds[text[i]]
		if kind == asciiGap {
			i++
			continue
		}
		if kind == opensMarkup {
			i += max(markupSize(text[i:]), 1)
			continue
		}
		start, hash := i, uint32(hashSeed)
		for ; i < len(text); i++ {
			b := text[i]
			kind = kinds[b]
			if kind != asciiLetter {
				break
			}
			hash = (hash ^ uint32(b)) * hashPrime
		}
		if kind == beyondASCII {
			dst, i = appendUnicode(dst, text, start)
		} else {
			dst = append(dst, Token{uint32(start), uint32(i), hash})
		}
	}
	return dst
}

// appendUnicode takes the word, run or gap at start, and returns its end.
func appendUnicode(dst []Token, text string, start int) ([]Token, int) {
	kind, end := classAt(text, start)
	switch kind {
	case letter:
		for end < len(text) {
			next, after := classAt(text, end)
			if next != letter && next != mark {
				break
			}
			end = after
		}
		return append(dst, tokenOf(text, start, end)), end
	case syllable, ideograph:
		return appendRun(dst, text, start)
	}
	return dst, end
}

// appendRun takes a run of characters from scripts without spaces.
func appendRun(dst []Token, text string, start int) ([]Token, int) {
	previous := -1
	for kind, end := classAt(text, start); kind >= syllable; {
		next, after := classAt(text, end)
		for next == mark {
			end = after
			next, after = classAt(text, end)
		}
		if previous >= 0 {
			dst = append(dst, tokenOf(text, previous, end))
		}
		if kind == ideograph || previous < 0 && next < syllable {
			dst = append(dst, tokenOf(text, start, end))
		}
		previous, start, kind, end = start, end, next, after
	}
	return dst, start
}

func tokenOf(text string, start, end int) Token {
	return Token{uint32(start), uint32(end), Hash(text[start:end])}
}

// classAt returns the class and the end of the character at i.
func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return gap, i
	}
	if b := text[i]; b < utf8.RuneSelf {
		return class(plainBytes[b]), i + 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classify(r), i + size
}

// classify takes a character beyond ASCII. The first cases spare the most
// common scripts a search of Unicode's tables.
func classify(r rune) class {
	switch {
	case 0xC0 <= r && r <= 0x24F && r != '×' && r != '÷', 0x3AC <= r && r <= 0x3CE,
		0x400 <= r && r <= 0x481, 0x620 <= r && r <= 0x64A:
		return letter
	case 0x3400 <= r && r <= 0x9FFF, 0xAC00 <= r && r <= 0xD7A3, 0x1100 <= r && r <= 0x115F,
		0xF900 <= r && r <= 0xFAFF, 0x20000 <= r && r <= 0x3FFFF:
		return ideograph // Han, and Hangul, whose words carry particles
	case r == 0xAD, r == 0x200C, r == 0x200D, 0x1160 <= r && r <= 0x11FF, r == 0xFF9E, r == 0xFF9F:
		return mark // soft hyphen, joiners, the rest of a Hangul syllable, voicing
	case unicode.IsLetter(r):
		if 0xE00 <= r && r <= 0xEFF || 0x1000 <= r && r <= 0x109F || 0x1780 <= r && r <= 0x17FF ||
			0x3005 <= r && r <= 0x31FF || 0xFF66 <= r && r <= 0xFF9D {
			return syllable // Thai, Lao, Burmese, Khmer, kana
		}
		return letter
	case unicode.IsMark(r):
		return mark
	case unicode.IsDigit(r), 0x2080 <= r && r <= 0x2089:
		return letter
	}
	return gap
}
