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

// longestHeading is the most characters of a heading that a context repeats,
// in passages large enough to bear it.
const longestHeading = 80

// Cutter cuts passages of whole sentences. Only a sentence that is longer than
// a passage is cut itself, between words if it has any.
type Cutter struct {
	chars, overlap int
	pieces         []piece
}

// Passage is a span of a text.
type Passage struct {
	abi.Span
	// Context is what its start stands in, as Markdown: the headings of the
	// sections that began before it, and the fence of a block of code.
	Context string
}

// piece is a sentence, or a part of one that is too long.
type piece struct {
	bytes, chars abi.Span
	context      string
	// held is whether it belongs with the one before: that is its heading, or a
	// reasoner would take the part of a list that ends there for the whole.
	held bool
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

// Append appends the passages of text to dst. Their contexts leave out the title.
func (c *Cutter) Append(dst []Passage, title, text string) []Passage {
	if text == "" {
		return dst
	}
	if len(text) <= c.chars {
		return append(dst, Passage{Span: abi.Span{0, len(text)}})
	}
	c.split(title, sentence.WithLineFeeds(text))
	for first, fresh := 0, 0; fresh < len(c.pieces); {
		end := c.end(first, fresh)
		dst = append(dst, Passage{abi.Span{c.pieces[first].bytes[0], c.pieces[end-1].bytes[1]}, c.pieces[first].context})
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
	end, best, whole := fresh+1, 0, 0
	for ; c.size(first, end) <= c.chars; end++ {
		if !c.pieces[end].opens {
			continue
		}
		if whole = end; c.pieces[end].held {
			continue
		}
		best = end
		if filled := c.size(first, end-1); filled >= enough || c.pieces[end].turns && filled >= c.chars/4 {
			return end
		}
	}
	switch next := &c.pieces[end]; {
	case best > 0 && (!next.opens || next.held):
		return best
	case whole > 0 && !next.opens:
		return whole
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

func (c *Cutter) split(title, text string) {
	c.pieces = c.pieces[:0]
	// A piece is held if the one before it ends by reach.
	counted, chars, reach := 0, 0, -1
	var outline sentence.Outline
	// above holds, for each level, the headings down to it.
	var above [sentence.Levels + 1]string
	// inCode is made once for a block, which may have a million lines.
	var inCode string
	for s, ok := outline.Next(text); ok; s, ok = outline.Next(text) {
		context := above[sentence.Levels]
		if outline.Code {
			if outline.Anew {
				inCode = context + outline.Reopen()
			}
			context = inCode
		} else if s.Kind == sentence.Heading {
			level := s.Level(text)
			context = above[level-1]
			path := context
			if heading := text[s.Span[0]:s.Span[1]]; heading != title {
				size, _ := fit(heading, min(longestHeading, c.chars/4))
				path += "######"[:level] + " " + heading[:size] + "\n"
			}
			for ; level < len(above); level++ {
				above[level] = path
			}
		}
		turns := s.Kind == sentence.Heading || s.Kind == sentence.Prose && outline.Parted && !outline.Code
		held := counted <= reach && (!turns || text[counted-1] == ':' || counted == reach || text[s.Lead-1] != '\n')
		switch {
		case s.Kind == sentence.Heading:
			reach = s.Span[1]
		case text[s.Span[1]-1] == ':':
			reach = max(s.Span[0]+sentence.LongestLed, s.Span[1])
		case !held:
			reach = -1
		}
		for start := s.Lead; start < s.Span[1]; {
			_, skipped := fit(text[counted:start], len(text))
			size, length := fit(text[start:s.Span[1]], c.chars)
			chars += skipped
			c.pieces = append(c.pieces, piece{
				bytes:   abi.Span{start, start + size},
				chars:   abi.Span{chars, chars + length},
				held:    start == s.Lead && held,
				context: context,
				turns:   start == s.Lead && turns,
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
