// Package outline helps an extractor to describe a document's structure. It is
// told the blocks in reading order, and works out which governs which:
//
//	var b outline.Builder
//	b.Add(abi.Heading, abi.Span{0, 5}, 1)    // Gifts
//	b.Add(abi.Paragraph, abi.Span{7, 22}, 0) // Staff must not:
//	b.Add(abi.Item, abi.Span{24, 37}, 1)     // accept gifts.
//
// Here the paragraph becomes the item's lead-in, and the heading governs both.
package outline

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// Builder is an outline in the making. The zero value is empty.
type Builder struct {
	rows abi.Outline
	// headings and nest are the open headings and the open items and terms,
	// outermost first.
	headings, nest []int
	// lists holds, for each level, what governs the list that is open there.
	lists []int
	// broken is what lists held just before one of them last ended.
	broken []int
	// last is one more than the number of the latest block of the running text.
	last int
	// holder is one more than that of the latest block that can hold others.
	holder int
	// table governs the next row, and aboveTable the whole table, if inTable.
	table, aboveTable int
	inTable           bool
	// leading means that the latest paragraph introduces whatever comes next.
	leading bool
}

// Outline returns the blocks so far.
func (b *Builder) Outline() abi.Outline { return b.rows }

// Add appends a block; level is as in [abi.Block]. A cell or withdrawn text goes
// after the block that holds it. A paragraph becomes a lead-in when a list or a
// table follows it; one that is added as a lead-in also governs a paragraph or
// code that follows.
func (b *Builder) Add(kind abi.BlockKind, span abi.Span, level int) {
	block := abi.Block{Kind: kind, Span: span, Parent: abi.NoParent, Level: level}
	number := b.rows.Len()
	switch kind {
	case abi.Cell, abi.Withdrawn:
		if b.holder > 0 && span[1] <= b.rows.Block(b.holder - 1).Span[1] {
			block.Parent = b.holder - 1
		}
		b.rows = b.rows.Append(block)
		return
	case abi.Note:
		// Notes and furniture interrupt a list or a table without ending it.
		block.Parent = top(b.headings)
	case abi.Furniture:
	default:
		block.Parent = b.place(kind, level, number)
		b.last, b.leading = number+1, kind == abi.LeadIn
	}
	b.rows, b.holder = b.rows.Append(block), number+1
}

// EndTable keeps the next row from joining the table that is open.
func (b *Builder) EndTable() { b.inTable = false }

// EndSection closes the headings of that level and below, with any list or
// table, so that they govern nothing more. Level 1 closes all.
func (b *Builder) EndSection(level int) {
	b.closeSection(level)
	b.last, b.inTable = 0, false
}

// EndList keeps the next item from joining the list that is open.
func (b *Builder) EndList() { b.closeBelow(0) }

// StartList makes the next item at a level the first of a new list, which the
// lead-in of the list before it does not govern.
func (b *Builder) StartList(level int) { b.closeBelow(max(level, 1) - 1) }

// ResumeList says that the next item at a level goes on with the latest list there,
// as its number shows. If a paragraph has interrupted that list, the item keeps the
// list's lead-in. A block that was added as a lead-in still starts a new list.
func (b *Builder) ResumeList(level int) {
	level = max(level, 1)
	if len(b.lists) == level-1 && len(b.broken) >= level && slices.Equal(b.lists, b.broken[:level-1]) && !b.leading {
		b.lists = append(b.lists, b.broken[level-1])
	}
}

// place returns the parent of a block of the running text, and opens and closes
// what the block does.
func (b *Builder) place(kind abi.BlockKind, level, number int) (parent int) {
	inTable := b.inTable
	b.inTable = false
	switch kind {
	case abi.Heading:
		b.closeSection(level)
		parent = top(b.headings)
		b.headings = append(b.headings, number)
	case abi.Item, abi.Term:
		level = max(level, 1)
		b.closeBelow(level)
		if len(b.nest) > 0 && b.rows.Block(top(b.nest)).Kind != kind {
			b.closeBelow(level - 1) // items and terms are never in one list
		}
		b.nest = b.above(b.nest, level)
		if len(b.lists) < level {
			governor := b.introducer(level-1, true)
			for len(b.lists) < level {
				b.lists = append(b.lists, governor)
			}
		}
		parent = b.lists[level-1]
		b.nest = append(b.nest, number)
	case abi.TableHead, abi.Row:
		b.closeBelow(level)
		// A head after rows replaces the table's head; after a head, it adds to that.
		if !inTable {
			b.table = b.introducer(level, true)
			b.aboveTable = b.table
		} else if kind == abi.TableHead && b.rows.Block(b.last-1).Kind == abi.Row {
			b.table = b.aboveTable
		}
		parent, b.inTable = b.table, true
		if kind == abi.TableHead {
			b.table = number
		}
	default:
		b.closeBelow(level)
		parent = b.introducer(level, false)
		if kind == abi.Field && b.last > 0 {
			// The lines of a form share their lead-in.
			if last := b.rows.Block(b.last - 1); last.Kind == abi.Field && last.Level == level {
				parent = last.Parent
			}
		}
	}
	return parent
}

// closeSection ends the headings of a level and below, and every list.
func (b *Builder) closeSection(level int) {
	b.headings, b.nest, b.lists, b.broken = b.above(b.headings, level), nil, nil, nil
}

// closeBelow ends the lists that lie deeper than a level.
func (b *Builder) closeBelow(level int) {
	b.nest = b.above(b.nest, level+1)
	if len(b.lists) > level {
		b.broken, b.lists = append(b.broken[:0], b.lists...), b.lists[:level]
	}
}

// introducer returns what governs the next block at a level: a lead-in just
// before it, or else the open item, term or heading. With promote, any paragraph
// just before it becomes a lead-in.
func (b *Builder) introducer(level int, promote bool) int {
	if b.last > 0 {
		last := b.rows.Block(b.last - 1)
		if last.Level == level && (b.leading || (promote && last.Kind == abi.Paragraph)) {
			last.Kind = abi.LeadIn
			b.rows[:(b.last-1)*abi.OutlineRow].Append(last) // overwrites its row
			return b.last - 1
		}
	}
	if len(b.nest) > 0 {
		return top(b.nest)
	}
	return top(b.headings)
}

// above returns the open blocks whose level is less than the one given.
func (b *Builder) above(open []int, level int) []int {
	for len(open) > 0 && b.rows.Block(top(open)).Level >= level {
		open = open[:len(open)-1]
	}
	return open
}

func top(open []int) int {
	if len(open) == 0 {
		return abi.NoParent
	}
	return open[len(open)-1]
}
