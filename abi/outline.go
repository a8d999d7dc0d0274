package abi

import "errors"

// BlockKind says what a [Block] is to a reader.
type BlockKind string

// Kinds of block.
const (
	Paragraph BlockKind = "paragraph"
	Heading   BlockKind = "heading"
	LeadIn    BlockKind = "lead_in" // the paragraph that introduces a list, a table or the like
	Item      BlockKind = "item"
	Term      BlockKind = "term" // what the blocks under it define
	TableHead BlockKind = "table_head"
	Row       BlockKind = "row"
	Cell      BlockKind = "cell" // within a row or a table's head; it may be empty
	CodeBlock BlockKind = "code"
	Note      BlockKind = "note"      // a footnote, a text box, a speaker's note
	Field     BlockKind = "field"     // a line of a form
	Furniture BlockKind = "furniture" // running heads, page numbers, front matter
	Withdrawn BlockKind = "withdrawn" // struck or commented out; it cannot be cited
)

// blockKinds gives each kind its number in an [Outline]. Only append to it.
var blockKinds = [...]BlockKind{Paragraph, Heading, LeadIn, Item, Term, TableHead, Row, Cell, CodeBlock, Note, Field, Furniture, Withdrawn}

// Inner reports whether blocks of the kind lie within their parent. Those of
// any other kind follow their parent, and do not overlap each other.
func (k BlockKind) Inner() bool { return k == Cell || k == Withdrawn }

// NoParent is the parent of a block that nothing governs.
const NoParent = -1

// Block is one part of a document's structure.
type Block struct {
	Kind BlockKind `json:"kind"`
	Span Span      `json:"span"`
	// Parent is the number of the earlier block that governs this one's meaning:
	// its heading, lead-in, item, term or table head. The chain of parents is
	// the block's frame.
	Parent int `json:"parent"`
	// Level is a heading's rank, from 1. For another block it is how many items
	// and terms it lies under, itself included.
	Level int `json:"level,omitzero"`
	// Text is set only in [Evidence], to what of a governing block lies before the passage.
	Text string `json:"text,omitzero"`
	// Clipped, beside Text, says that the block is too long to be given whole. Span
	// and Text then lack its start, if it is a lead-in or the passage begins within
	// it, and otherwise its end.
	Clipped bool `json:"clipped,omitzero"`
}

// Marked returns the block's text with an ellipsis where the block is clipped.
func (b Block) Marked(text string) string {
	switch {
	case !b.Clipped:
		return text
	case b.Kind == LeadIn || b.Span[1] > 0:
		return "… " + text
	}
	return text + " …"
}

// Outline is the blocks of a document, in the order of their starts, with each
// before the blocks within it. A block takes [OutlineRow] bytes, so any one is
// read without decoding the others: its kind's number and its level in a byte
// each, two zero bytes, and then start, end and parent as signed little-endian
// numbers of 32 bits.
type Outline []byte

// OutlineRow is the size of one block in an [Outline].
const OutlineRow = 16

// Len returns the number of blocks.
func (o Outline) Len() int { return len(o) / OutlineRow }

// Block returns the block with that number. Its kind is empty if it is unknown.
func (o Outline) Block(i int) Block {
	row := o[i*OutlineRow : (i+1)*OutlineRow]
	block := Block{Span: Span{number(row, 1), number(row, 2)}, Parent: number(row, 3), Level: int(row[1])}
	if int(row[0]) < len(blockKinds) {
		block.Kind = blockKinds[row[0]]
	}
	return block
}

// Append returns the outline with one more block.
func (o Outline) Append(block Block) Outline {
	kind := 0
	for kind < len(blockKinds) && blockKinds[kind] != block.Kind {
		kind++
	}
	return appendNumbers(o, kind|min(block.Level, 255)<<8, block.Span[0], block.Span[1], block.Parent)
}

// ErrOutline says that bytes are not the outline of a text.
var ErrOutline = errors.New("malformed outline")

// Check returns [ErrOutline] unless the blocks are in order within a text of
// that size, and each parent is an earlier block that is not [BlockKind.Inner].
func (o Outline) Check(size int) error {
	if len(o)%OutlineRow != 0 {
		return ErrOutline
	}
	start, end := 0, 0 // of the last block, and of the last that is not within another
	for i := range o.Len() {
		block := o.Block(i)
		if block.Kind == "" || block.Span[0] < start || block.Span.Len() < 0 || block.Span[1] > size ||
			block.Parent < NoParent || block.Parent >= i {
			return ErrOutline
		}
		var parent Block
		if block.Parent != NoParent {
			parent = o.Block(block.Parent)
		}
		within := block.Kind.Inner() && block.Parent != NoParent && parent.Span[1] == end && block.Span[1] <= end
		if parent.Kind.Inner() || (!within && (block.Span[0] < end || block.Kind == Cell)) {
			return ErrOutline
		}
		start, end = block.Span[0], max(end, block.Span[1])
	}
	return nil
}
