package tokenizer

import (
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// word is normalised text that no token reaches beyond.
type word struct {
	text []byte
	// origins has, for each byte, the character of the original that gave it.
	origins []abi.Span
}

func (w *word) reset() { w.text, w.origins = w.text[:0], w.origins[:0] }

func (w *word) addByte(b byte, origin abi.Span) {
	w.text = append(w.text, b)
	w.origins = append(w.origins, origin)
}

func (w *word) add(r rune, origin abi.Span) {
	w.text = utf8.AppendRune(w.text, r)
	for len(w.origins) < len(w.text) {
		w.origins = append(w.origins, origin)
	}
}

// finish hands the word to yield unless it is empty, and starts another. It
// reports whether more are wanted.
func (w *word) finish(yield func(*word) bool) bool {
	more := len(w.text) == 0 || yield(w)
	w.reset()
	return more
}

// token returns the token for the word's bytes from start up to end.
func (w *word) token(id uint32, start, end int) Token {
	return Token{ID: int(id), Span: abi.Span{w.origins[start][0], w.origins[end-1][1]}}
}

// isBoundary reports whether an offset cuts no character.
func (w *word) isBoundary(offset int) bool {
	return offset == len(w.text) || utf8.RuneStart(w.text[offset])
}
