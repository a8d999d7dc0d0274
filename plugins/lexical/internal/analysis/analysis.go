// Package analysis turns text in any script into terms, without being told
// its language. Each word is treated by its own script's rules.
package analysis

import (
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Term is a word, or in a script without spaces one or two characters.
type Term struct {
	// Word is in lower case, without accents or compatibility forms.
	Word string
	// Stem is Word without its inflection. Terms match when their stems do.
	Stem string
	// Span is where the term stands in the text.
	Span abi.Span
}

// Terms returns the terms of a text, ordered by where they end. They overlap
// only in scripts without spaces. Any punctuation ends a word, so "isn't" is
// "isn" and "t", and "19.90" is "19" and "90".
func Terms(text string) []Term {
	var terms []Term
	buffer := make([]byte, 0, 64)
	for _, token := range AppendTokens(nil, text) {
		buffer = AppendFold(buffer[:0], token.In(text))
		word := string(buffer)
		stem := word
		buffer = Stem(buffer)
		if string(buffer) != word {
			stem = string(buffer)
		}
		terms = append(terms, Term{word, stem, abi.Span{int(token.Start), int(token.End)}})
	}
	return terms
}

// Unspaced reports whether a term is from a script that is matched by
// characters instead of words, such as Chinese or Thai.
func Unspaced(term string) bool {
	r, _ := utf8.DecodeRuneInString(term)
	return r >= 0xE00 && classify(r) >= syllable
}

// FileName returns a document's id less its extension, or nothing if it has
// none. People name a file after what is in it, and then ask for it by that name.
func FileName(id string) string {
	const longest = len(".markdown")
	for i := len(id) - 1; i > 0 && len(id)-i <= longest; i-- {
		if id[i] == '.' && len(id)-i > 2 {
			return id[:i]
		}
		if lower := id[i] | 0x20; lower < 'a' || lower > 'z' {
			break
		}
	}
	return ""
}
