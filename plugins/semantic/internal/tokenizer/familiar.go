package tokenizer

import (
	"unicode"
	"unicode/utf8"
)

const (
	// A vocabulary of at least multilingualSize pieces serves many languages, and
	// so has few words of any one whole.
	multilingualSize = 100_000
	// sampleLetters is enough to tell a language.
	sampleLetters = 2000
)

// Familiarity returns the share of a text's letters, from 0 to 1, that stand in
// words which the vocabulary knows. A vocabulary of one language must have the
// word in one piece, and a multilingual one must have its characters. A text
// without letters gives 1.
func (t *Tokenizer) Familiarity(text string) float64 {
	var known, all int
	var pieces []Token
	t.split(text, func(w *word) bool {
		letters := 0
		for _, r := range string(w.text) {
			if unicode.IsLetter(r) {
				letters++
			}
		}
		if letters == 0 {
			return true
		}
		pieces = t.appendPieces(pieces[:0], w)
		if t.knows(w, pieces, letters) {
			known += letters
		}
		all += letters
		return all < sampleLetters
	})
	if all == 0 {
		return 1
	}
	return float64(known) / float64(all)
}

func (t *Tokenizer) knows(w *word, pieces []Token, letters int) bool {
	for _, piece := range pieces {
		if t.family != bytePairs && piece.ID == int(t.unknown) {
			return false
		}
	}
	if t.size >= multilingualSize {
		return true
	}
	// A vocabulary has single characters of scripts that it cannot read.
	return len(pieces) == 1 && (letters > 1 || w.text[len(w.text)-1] < utf8.RuneSelf)
}
