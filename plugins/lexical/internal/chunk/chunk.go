// Package chunk cuts a document into the passages that a search returns.
package chunk

import (
	"errors"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
)

// The default size holds a section or an abstract, and the default overlap a
// sentence or two.
const defaultChars, defaultOverlapShare = 2000, 8

// Cutter cuts passages of whole blocks, each within one section. Only a block
// that is longer than a passage is cut itself, between sentences if it has any.
type Cutter struct {
	chars, overlap int
	// pieces are those of the section in hand.
	pieces    []piece
	sentences []abi.Span
}

// Passage is a span of a page.
type Passage struct {
	abi.Span
	// Blocks is the range of the page's blocks that it overlaps.
	Blocks abi.Span
}

// piece is a block, or a sentence of a long one, or a part of a long sentence.
type piece struct {
	bytes, chars abi.Span
	block        int
	// held is whether it should stay with the one before.
	held bool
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

// Page is like [layout.New], but does not look for the paragraphs of a text that
// will not be cut.
func (c *Cutter) Page(text string, blocks []abi.Block) layout.Page {
	if len(blocks) > 0 || len(text) > c.chars {
		return layout.New(text, blocks)
	}
	return layout.Page{Text: text, Blocks: append(blocks, abi.Block{Kind: abi.Paragraph, Span: abi.Span{0, len(text)}, Parent: abi.NoParent})}
}

// Append appends the passages of a page to dst.
func (c *Cutter) Append(dst []Passage, page layout.Page) []Passage {
	withdrawn := page.Withdrawn
	for number := range page.Blocks {
		block := &page.Blocks[number]
		span := page.Clip(block.Span)
		if !layout.Running(block.Kind) || span.Len() == 0 {
			continue
		}
		if block.Kind == abi.Heading && !c.underHeading(&page, block) {
			dst = c.flush(dst, page.Text)
		}
		c.sentences = append(c.sentences[:0], span)
		if len(withdrawn) > 0 && withdrawn[0][0] < span[1] || c.tooLong(page.Cut(span)) {
			c.sentences = page.AppendSentences(c.sentences[:0], block)
		}
		for i, s := range c.sentences {
			// A passage ends at withdrawn text, unless a sentence goes on past it.
			for ; len(withdrawn) > 0 && withdrawn[0][0] < s[1]; withdrawn = withdrawn[1:] {
				if withdrawn[0][1] <= s[0] {
					dst = c.flush(dst, page.Text)
				}
			}
			c.add(page.Text, piece{bytes: s, block: number, held: i == 0 && c.holds(&page, block)})
		}
	}
	return c.flush(dst, page.Text)
}

func (c *Cutter) tooLong(text string) bool {
	return len(text) > c.chars && utf8.RuneCountInString(text) > c.chars
}

// underHeading reports whether a block's own heading came just before it.
func (c *Cutter) underHeading(page *layout.Page, block *abi.Block) bool {
	return len(c.pieces) > 0 && c.pieces[len(c.pieces)-1].block == block.Parent && page.Blocks[block.Parent].Kind == abi.Heading
}

// holds reports whether a block is the first under its heading, or is among the
// first under a lead-in or the like, so that a list that is short enough to be
// quoted is in one passage.
func (c *Cutter) holds(page *layout.Page, block *abi.Block) bool {
	if block.Parent == abi.NoParent {
		return false
	}
	parent := &page.Blocks[block.Parent]
	return c.underHeading(page, block) || parent.Kind != abi.Heading && block.Span[0]-parent.Span[1] < layout.LongestQuote
}

// add adds a piece, in parts if it is longer than a passage.
func (c *Cutter) add(text string, p piece) {
	for end := p.bytes[1]; c.tooLong(text[p.bytes[0]:min(end, p.bytes[0]+utf8.UTFMax*c.chars+1)]); p.held = false {
		size, _ := layout.Fit(text[p.bytes[0]:end], c.chars)
		p.bytes[1] = p.bytes[0] + size
		c.pieces = append(c.pieces, p)
		p.bytes = abi.Span{p.bytes[1], end}
	}
	c.pieces = append(c.pieces, p)
}

// flush appends the passages of the pieces in hand, and forgets those.
func (c *Cutter) flush(dst []Passage, text string) []Passage {
	if len(c.pieces) == 0 {
		return dst
	}
	c.count(text)
	for first, fresh := 0, 0; fresh < len(c.pieces); {
		end := c.end(first, fresh)
		from, to := &c.pieces[first], &c.pieces[end-1]
		dst = append(dst, Passage{abi.Span{from.bytes[0], to.bytes[1]}, abi.Span{from.block, to.block + 1}})
		first, fresh = c.restart(first, end), end
	}
	c.pieces = c.pieces[:0]
	return dst
}

// count sets the pieces' spans in characters. They stay empty if all fit in one
// passage anyway, as most do.
func (c *Cutter) count(text string) {
	counted, chars := c.pieces[0].bytes[0], 0
	if c.pieces[len(c.pieces)-1].bytes[1]-counted <= c.chars {
		return
	}
	for i := range c.pieces {
		p := &c.pieces[i]
		start := chars + utf8.RuneCountInString(text[min(counted, p.bytes[0]):p.bytes[0]])
		counted, chars = p.bytes[1], start+utf8.RuneCountInString(text[p.bytes[0]:p.bytes[1]])
		p.chars = abi.Span{start, chars}
	}
}

// size returns the characters from one piece up to and including another.
func (c *Cutter) size(first, last int) int { return c.pieces[last].chars[1] - c.pieces[first].chars[0] }

// end returns the piece after the passage that starts at first and holds fresh.
func (c *Cutter) end(first, fresh int) int {
	left := c.size(first, len(c.pieces)-1)
	if left <= c.chars {
		return len(c.pieces)
	}
	// BM25 overrates a short remnant, so the passages share the section evenly.
	enough := left / (left/c.chars + 1)
	end, best := fresh+1, 0
	for ; ; end++ {
		if !c.pieces[end].held {
			best = end
		}
		if best == end && c.size(first, end-1) >= enough || c.size(first, end) > c.chars {
			break
		}
	}
	if best == 0 {
		return end
	}
	return best
}

// restart returns the first piece of the passage after the one from first to
// end. Passages overlap only within a block.
func (c *Cutter) restart(first, end int) int {
	start := end
	for end < len(c.pieces) && start-1 > first && c.pieces[start-1].block == c.pieces[end].block &&
		c.size(start-1, end-1) <= c.overlap && c.size(start-1, end) <= c.chars {
		start--
	}
	return start
}
