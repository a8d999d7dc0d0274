package tokenizer

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// wordStart is the character that begins each word of unigram.
const wordStart = '▁'

// splitAtSpaces puts text through the character map, and splits it at spaces.
func (t *Tokenizer) splitAtSpaces(text string, yield func(*word) bool) {
	w := &t.word
	for at := 0; at < len(text); {
		normal, size := t.characters.next(text[at:])
		origin := abi.Span{at, at + size}
		at += size
		for _, r := range normal {
			isSpace := unicode.IsSpace(r)
			if (isSpace || r == wordStart) && !w.finish(yield) {
				return
			}
			if isSpace {
				continue
			}
			if len(w.text) == 0 && r != wordStart {
				w.add(wordStart, origin)
			}
			w.add(r, origin)
		}
	}
	w.finish(yield)
}

// path is the best way found to cut a word up to some offset.
type path struct {
	reached bool
	score   float64
	// id and start are those of its last piece.
	id    uint32
	start int
}

// appendLikeliest cuts a word into the pieces whose scores have the highest sum.
func (t *Tokenizer) appendLikeliest(tokens []Token, w *word) []Token {
	paths := slices.Grow(t.paths[:0], len(w.text)+1)[:len(w.text)+1]
	clear(paths)
	t.paths = paths
	for start := range w.text {
		if !w.isBoundary(start) {
			continue
		}
		_, size := utf8.DecodeRune(w.text[start:])
		last := min(len(w.text), start+max(size, int(t.longestPiece)))
		for end := start + size; end <= last; end++ {
			if !w.isBoundary(end) {
				continue
			}
			piece, ok := t.table.find(w.text[start:end])
			if !ok && end > start+size {
				continue
			}
			if !ok {
				piece = entry{t.unknown, t.unknownScore}
			}
			if score := paths[start].score + float(piece.weight); !paths[end].reached || score > paths[end].score {
				paths[end] = path{true, score, piece.id, start}
			}
		}
	}
	before := len(tokens)
	for end := len(w.text); end > 0; {
		id, start := paths[end].id, paths[end].start
		for id == t.unknown && start > 0 && paths[start].id == t.unknown {
			start = paths[start].start // unknown neighbours make one token
		}
		tokens = append(tokens, w.token(id, start, end))
		end = start
	}
	slices.Reverse(tokens[before:])
	return tokens
}
