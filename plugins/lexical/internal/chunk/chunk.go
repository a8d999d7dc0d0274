// Package chunk cuts a document into the passages that a search returns.
package chunk

import (
	"errors"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// The default size holds a paragraph or an abstract, and the default overlap a
// sentence or two.
const defaultChars, defaultOverlapShare = 2000, 8

// Cutter cuts passages of whole sentences. Only a sentence that is longer than
// a passage is cut itself, between words if it has any.
type Cutter struct {
	chars, overlap int
	pieces         []piece
}

// piece is a sentence, or a part of one that is too long.
type piece struct {
	bytes, chars abi.Span
	heading      bool
	// turns is whether it starts a new section or paragraph.
	turns bool
	// opens is whether the piece reads the same with nothing before it, as it
	// must if it is to start a passage that a reasoner will split again.
	opens bool
}

// New returns a cutter that follows a spec's wishes.
func New(wish abi.Chunking) (*Cutter, error) {
	c := &Cutter{chars: defaultChars}
	if wish.ChunkChars != nil {
		c.chars = *wish.ChunkChars
	}
	c.overlap = c.chars / defaultOverlapShare
	if wish.OverlapChars != nil {
		c.overlap = *wish.OverlapChars
	}
	switch {
	case c.chars < 1:
		return nil, errors.New("chunk_chars must be at least 1")
	case c.overlap < 0 || c.overlap >= c.chars:
		return nil, errors.New("overlap_chars must be at least 0 and less than chunk_chars, which is 2000 unless set")
	}
	return c, nil
}

// Append appends the spans of text's passages to dst.
func (c *Cutter) Append(dst []abi.Span, text string) []abi.Span {
	if text == "" {
		return dst
	}
	if len(text) <= c.chars {
		return append(dst, abi.Span{0, len(text)})
	}
	c.split(sentence.WithLineFeeds(text))
	for first, fresh := 0, 0; fresh < len(c.pieces); {
		end := c.end(first, fresh)
		dst = append(dst, abi.Span{c.pieces[first].bytes[0], c.pieces[end-1].bytes[1]})
		first, fresh = c.restart(first, end), end
	}
	return dst
}

// size returns the characters from one piece up to and including another.
func (c *Cutter) size(first, last int) int { return c.pieces[last].chars[1] - c.pieces[first].chars[0] }

// end returns the piece after the passage that starts at first and holds fresh.
func (c *Cutter) end(first, fresh int) int {
	left := c.size(first, len(c.pieces)-1)
	if left <= c.chars {
		return len(c.pieces)
	}
	// BM25 overrates a short remnant, so the last two passages share evenly.
	enough := min(c.chars, (left+c.overlap)/2)
	end, best := fresh+1, 0
	for ; c.size(first, end) <= c.chars; end++ {
		if !c.pieces[end].opens || c.pieces[end-1].heading {
			continue
		}
		best = end
		if filled := c.size(first, end-1); filled >= enough || c.pieces[end].turns && filled >= c.chars/4 {
			return end
		}
	}
	if best > 0 && (!c.pieces[end].opens || c.pieces[end-1].heading) {
		return best
	}
	return end
}

// restart returns the first piece of the passage after the one from first to end.
func (c *Cutter) restart(first, end int) int {
	start := end
	if end == len(c.pieces) || c.pieces[end].turns {
		return start
	}
	for i := end - 1; i > first && c.size(i, end-1) <= c.overlap && c.size(i, end) <= c.chars; i-- {
		if c.pieces[i].opens {
			start = i
		}
	}
	return start
}

func (c *Cutter) split(text string) {
	c.pieces = c.pieces[:0]
	counted, chars := 0, 0
	for s, ok := sentence.Next(text, 0); ok; s, ok = sentence.Next(text, s.Span[1]) {
		for start := s.Lead; start < s.Span[1]; {
			_, skipped := fit(text[counted:start], len(text))
			size, length := fit(text[start:s.Span[1]], c.chars)
			chars += skipped
			c.pieces = append(c.pieces, piece{
				bytes:   abi.Span{start, start + size},
				chars:   abi.Span{chars, chars + length},
				heading: s.Kind == sentence.Heading,
				turns:   s.Kind == sentence.Heading || s.Kind == sentence.Prose && sentence.Parted(text[counted:start]),
				opens:   start == s.Lead && s.StandsAlone(text),
			})
			start, counted, chars = start+size, start+size, chars+length
		}
	}
}

// fit returns the bytes and characters of the longest start of text that has at
// most limit characters, ending after a space if the text goes on.
func fit(text string, limit int) (size, chars int) {
	spaceSize, spaceChars := 0, 0
	for ; size < len(text); size++ {
		b := text[size]
		if !utf8.RuneStart(b) {
			continue
		}
		if chars == limit {
			if spaceChars > limit/2 {
				return spaceSize, spaceChars
			}
			break
		}
		if chars++; b <= ' ' {
			spaceSize, spaceChars = size+1, chars
		}
	}
	return size, chars
}
