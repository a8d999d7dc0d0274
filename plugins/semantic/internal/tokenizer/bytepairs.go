package tokenizer

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// maxRunBytes cuts a longer run of one class of characters, since the time to
// merge a word grows with the square of its length.
const maxRunBytes = 1024

// splitByClass splits text as GPT-2 does, into runs of letters, of digits, of
// signs and of spaces. One space before a run is part of it.
func (t *Tokenizer) splitByClass(text string, yield func(*word) bool) {
	w := &t.word
	for at := 0; at < len(text); {
		for end := at + runLength(text[at:]); at < end; {
			_, size := utf8.DecodeRuneInString(text[at:])
			for i := range size {
				w.addByte(text[at+i], abi.Span{at, at + size})
			}
			at += size
		}
		if len(w.text) > 1 && w.text[0] == ' ' {
			w.origins[0] = w.origins[1] // a token's span leaves out its space
		}
		if !w.finish(yield) {
			return
		}
	}
}

type class uint8

const (
	letter class = iota
	digit
	space
	sign
)

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	case unicode.IsSpace(r):
		return space
	}
	return sign
}

var contractions = [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// runLength returns the length of the word that starts a text.
func runLength(text string) int {
	if text[0] == '\'' {
		for _, contraction := range &contractions {
			if strings.HasPrefix(text, contraction) {
				return len(contraction)
			}
		}
	}
	start := 0
	if text[0] == ' ' && len(text) > 1 {
		start = 1
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	run := classOf(first)
	last := 0
	for offset, r := range text[start:] {
		end := start + offset
		if end >= maxRunBytes {
			return end
		}
		if classOf(r) != run {
			if run == space && last > 0 {
				return last // the last space is left for the next word
			}
			return end
		}
		last = end
	}
	return len(text)
}

// part is a piece of a word that is being merged.
type part struct {
	id    uint32
	start int
	// merged is what it would become with the next part.
	merged entry
}

var noMerge = entry{weight: math.MaxUint32}

// appendMerged starts from a word's bytes, and joins the two neighbours of the
// lowest rank until no two can be joined.
func (t *Tokenizer) appendMerged(tokens []Token, w *word) []Token {
	parts := t.parts[:0]
	for i := range w.text {
		found, _ := t.table.find(w.text[i : i+1]) // Pack saw that each byte is there
		parts = append(parts, part{id: found.id, start: i})
	}
	for i := range parts {
		t.findMerge(parts, i)
	}
	for {
		best := 0
		for i := range parts {
			if parts[i].merged.weight < parts[best].merged.weight {
				best = i
			}
		}
		if parts[best].merged.weight == noMerge.weight {
			break
		}
		parts[best].id = parts[best].merged.id
		parts = slices.Delete(parts, best+1, best+2)
		t.findMerge(parts, best)
		if best > 0 {
			t.findMerge(parts, best-1)
		}
	}
	for i, p := range parts {
		end := len(w.text)
		if i+1 < len(parts) {
			end = parts[i+1].start
		}
		tokens = append(tokens, w.token(p.id, p.start, end))
	}
	t.parts = parts
	return tokens
}

func (t *Tokenizer) findMerge(parts []part, i int) {
	parts[i].merged = noMerge
	if i+1 == len(parts) {
		return
	}
	t.key = appendPairKey(t.key[:0], parts[i].id, parts[i+1].id)
	if found, ok := t.table.find(t.key); ok {
		parts[i].merged = found
	}
}

func appendPairKey(key []byte, left, right uint32) []byte {
	return binary.LittleEndian.AppendUint64(key, uint64(left)|uint64(right)<<32)
}
