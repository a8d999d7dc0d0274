// Package tokenizer cuts text into the tokens of a model's vocabulary, as the
// tokenizer.json that was published with the model defines.
//
// [Pack] turns that file into tables, once. A [Tokenizer] searches them where
// they lie in a blob, so opening one costs nothing, however large the vocabulary.
//
// Text is first normalised and split into words, and then each word is cut into
// pieces. There are three families: WordPiece (BERT), byte-level BPE (RoBERTa)
// and unigram (XLM-RoBERTa). Text that looks like a marker, such as "[SEP]",
// stays text.
package tokenizer

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// Token is a piece of the vocabulary, with the bytes of the text that it stands
// for. A marker stands for none.
type Token struct {
	ID   int
	Span abi.Span
}

type family = uint32

const (
	wordPiece family = iota + 1
	bytePairs
	unigram
)

// Options of a tokeniser.
const (
	lowerCase uint32 = 1 << iota
	stripAccents
	splitIdeographs
	doubleSeparator // two separators stand between the texts of a pair
	secondType      // the second text of a pair has token type 1
)

// header starts the packed tables. After it come the slots, their keys, and the
// character map.
type header struct {
	family, options           uint32
	size                      uint32 // one more than the highest id
	first, separator, unknown uint32 // ids of the markers
	longestPiece              uint32 // in bytes
	longestWord               uint32 // in characters, for WordPiece
	unknownScore              uint32 // the bits of a float, for unigram
	slots, keyBytes, mapBytes uint32
}

const headerBytes = 12 * 4

func (h *header) fields() []*uint32 {
	return []*uint32{
		&h.family, &h.options, &h.size, &h.first, &h.separator, &h.unknown,
		&h.longestPiece, &h.longestWord, &h.unknownScore, &h.slots, &h.keyBytes, &h.mapBytes,
	}
}

func (h *header) has(option uint32) bool { return h.options&option != 0 }

// Tokenizer is for one goroutine at a time.
type Tokenizer struct {
	header
	table      table
	characters characterMap

	// The rest is kept between words, to spare allocations.
	word  word
	key   []byte
	parts []part
	paths []path
}

// Open returns the tokeniser whose tables are the size bytes at an offset.
func Open(blob guest.Blob, offset, size int) (*Tokenizer, error) {
	damaged := errors.New("its tokeniser's tables are damaged")
	if size < headerBytes {
		return nil, damaged
	}
	t := &Tokenizer{}
	raw := blob.Range(offset, headerBytes)
	for i, field := range t.fields() {
		*field = binary.LittleEndian.Uint32(raw[4*i:])
	}
	slots := region{blob, offset + headerBytes, int(t.slots) * slotBytes}
	keys := region{blob, slots.end(), int(t.keyBytes)}
	characters := region{blob, keys.end(), int(t.mapBytes)}
	if characters.end() != offset+size || t.family < wordPiece || t.family > unigram {
		return nil, damaged
	}
	t.table = table{slots: slots, keys: keys}
	t.characters = openCharacterMap(characters)
	return t, nil
}

// Encode returns the first tokens of a text, up to a limit, with no markers.
func (t *Tokenizer) Encode(text string, limit int) []Token {
	tokens := make([]Token, 0, min(limit, len(text)/4+4))
	t.split(text, func(w *word) bool {
		tokens = t.appendPieces(tokens, w)
		return len(tokens) < limit
	})
	return tokens[:min(len(tokens), limit)]
}

// split hands each word of a text to yield, until that returns false.
func (t *Tokenizer) split(text string, yield func(*word) bool) {
	t.word.reset()
	switch t.family {
	case wordPiece:
		t.splitAtPunctuation(text, yield)
	case bytePairs:
		t.splitByClass(text, yield)
	case unigram:
		t.splitAtSpaces(text, yield)
	}
}

func (t *Tokenizer) appendPieces(tokens []Token, w *word) []Token {
	switch t.family {
	case wordPiece:
		return t.appendLongest(tokens, w)
	case bytePairs:
		return t.appendMerged(tokens, w)
	default:
		return t.appendLikeliest(tokens, w)
	}
}

// Sequence is what a model reads: one text or two, between markers.
type Sequence struct {
	Tokens []Token
	// Second is where the second text starts. It ends before the last token.
	Second int
	// Retyped is where token type 1 starts, or else the number of tokens.
	Retyped int
}

// Single returns the sequence of one text, cut to at most limit tokens.
func (t *Tokenizer) Single(text string, limit int) Sequence {
	body := t.Encode(text, limit-2)
	tokens := append(make([]Token, 0, len(body)+2), Token{ID: int(t.first)})
	tokens = append(tokens, body...)
	tokens = append(tokens, Token{ID: int(t.separator)})
	return Sequence{Tokens: tokens, Second: len(tokens) - 1, Retyped: len(tokens)}
}

// Pair returns the sequence of two encoded texts. If it would have more than
// limit tokens, the longer text is cut first.
func (t *Tokenizer) Pair(first, second []Token, limit int) Sequence {
	separators := []Token{{ID: int(t.separator)}}
	if t.has(doubleSeparator) {
		separators = append(separators, separators[0])
	}
	room := limit - 2 - len(separators)
	first = first[:min(len(first), max(room-len(second), room/2))]
	second = second[:min(len(second), room-len(first))]

	tokens := append(make([]Token, 0, len(first)+len(second)+4), Token{ID: int(t.first)})
	tokens = append(tokens, first...)
	tokens = append(tokens, separators...)
	s := Sequence{Second: len(tokens)}
	tokens = append(tokens, second...)
	s.Tokens = append(tokens, separators[0])
	s.Retyped = len(s.Tokens)
	if t.has(secondType) {
		s.Retyped = s.Second
	}
	return s
}

func float(bits uint32) float64 { return float64(math.Float32frombits(bits)) }
