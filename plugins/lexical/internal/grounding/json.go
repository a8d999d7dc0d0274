package grounding

import (
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// isJSON reports whether text is an object, an array or a number, as a tool's result may be.
func isJSON(text string) bool {
	r := codec.NewReader(text)
	if kind := r.Peek(); kind != codec.KindObject && kind != codec.KindArray && kind != codec.KindNumber {
		return false
	}
	r.Skip()
	return r.End() == nil
}

// readableJSON returns valid JSON with its escapes undone and every byte in its
// place, and what stands for sentences there: each key with its value, or with
// the first sentence of a longer one.
func readableJSON(text string) (string, []abi.Span) {
	readable := []byte(text)
	var members []abi.Span
	member := abi.Span{-1}
	finish := func() {
		if member[0] >= 0 {
			members = append(members, member)
		}
		member[0] = -1
	}
	extend := func(span abi.Span) {
		if member[0] < 0 {
			member = span
		}
		member[1] = span[1]
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', ':', '[':
		case ',', '{', '}', ']':
			finish()
		case '"':
			start := i + 1
			extend(abi.Span{i, start})
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i += unescape(readable[i:]) - 1
				}
			}
			for n, span := range sentence.Split(string(readable[start:i])) {
				if n > 0 {
					finish()
				}
				extend(span.Shift(start))
			}
			extend(abi.Span{i, i + 1})
		default:
			extend(abi.Span{i, i + 1})
		}
	}
	finish()
	return string(readable), members
}

// unescape overwrites the escape that starts text with its character, padded
// to the same size, which it returns.
func unescape(text []byte) int {
	size := len(`\n`)
	if text[1] == 'u' {
		size = len(`\u0000`)
	}
	// Half a surrogate pair is refused and becomes spaces; few are letters.
	character := codec.NewReader(`"` + string(text[:size]) + `"`).Text()
	// Soft hyphens and a joiner do not end a word.
	padding := [utf8.UTFMax]string{2: "\u00AD\u00AD", 3: "\u200D"}[len(character)]
	return copy(text, (character + padding + "      ")[:size])
}
