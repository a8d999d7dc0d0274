package sentence

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Outline guesses the structure of a text that no reader has outlined, from the
// marks of Markdown that open its lines. Each sentence is a block of its own.
func Outline(text string) []abi.Block {
	o := outliner{text: text, table: abi.NoParent}
	end, inCode := 0, false
	for s, ok := Next(text, 0); ok; s, ok = Next(text, end) {
		gap, fenced := text[end:s.Lead], false
		for line := range strings.Lines(gap) {
			if isFence(strings.TrimSpace(line)) {
				inCode, fenced = !inCode, true
			}
		}
		switch {
		case inCode && !fenced:
			o.blocks[len(o.blocks)-1].Span[1] = s.Span[1]
		case inCode:
			o.add(abi.CodeBlock, abi.Span{s.Lead, s.Span[1]})
		default:
			o.addSentence(s, gap)
		}
		end = s.Span[1]
	}
	return o.blocks
}

type outliner struct {
	text   string
	blocks []abi.Block
	// open are the blocks that may govern the next, outermost first.
	open []governor
	// table is the head of the table that is under way.
	table int
}

// governor ends at the next block whose depth is not greater.
type governor struct{ block, depth int }

// Depths. That of a heading is its rank, and an item's grows with its indent.
const (
	proseDepth = 10
	itemDepth  = 11
)

func (o *outliner) addSentence(s Sentence, gap string) {
	indent := len(gap) - 1 - strings.LastIndexByte(gap, '\n')
	parted := strings.Count(gap, "\n") > 1
	if s.Kind != Row || parted && !strings.Contains(gap, "|") {
		o.table = abi.NoParent
	}
	leads := strings.HasSuffix(trimEmphasis(o.text[s.Span[0]:s.Span[1]]), ":")
	inItem := len(o.open) > 0 && o.open[len(o.open)-1].depth >= itemDepth && (!parted || indent > 0)
	switch {
	case s.Kind == Heading:
		o.govern(abi.Heading, s.Span, min(strings.Count(o.text[s.Lead:s.Span[0]], "#"), proseDepth-1))
	case s.Kind == Row:
		o.addRow(s.Span)
	case s.Kind == Item:
		o.govern(abi.Item, s.Span, itemDepth+indent)
	case inItem && (!leads || indent > 0 || gap == " "):
		o.govern(abi.Item, s.Span, o.open[len(o.open)-1].depth)
	case leads:
		o.govern(abi.LeadIn, s.Span, proseDepth)
	default:
		o.close(proseDepth)
		o.add(abi.Paragraph, s.Span)
	}
}

func (o *outliner) close(depth int) {
	for len(o.open) > 0 && o.open[len(o.open)-1].depth >= depth {
		o.open = o.open[:len(o.open)-1]
	}
}

func (o *outliner) govern(kind abi.BlockKind, span abi.Span, depth int) {
	o.close(depth)
	number := o.add(kind, span)
	o.open = append(o.open, governor{number, depth})
}

func (o *outliner) add(kind abi.BlockKind, span abi.Span) (number int) {
	parent := abi.NoParent
	if len(o.open) > 0 {
		parent = o.open[len(o.open)-1].block
	}
	o.blocks = append(o.blocks, abi.Block{Kind: kind, Span: span, Parent: parent})
	return len(o.blocks) - 1
}

// addRow takes the first row of a table for its head.
func (o *outliner) addRow(span abi.Span) {
	o.close(itemDepth)
	row := o.add(abi.Row, span)
	if o.table == abi.NoParent {
		o.blocks[row].Kind, o.table = abi.TableHead, row
	} else {
		o.blocks[row].Parent = o.table
	}
	at := span[0] + len("|")
	for cell := range strings.SplitSeq(strings.TrimSuffix(o.text[at:span[1]], "|"), "|") {
		o.blocks = append(o.blocks, abi.Block{Kind: abi.Cell, Span: abi.Span{at, at + len(cell)}, Parent: row})
		at += len(cell) + len("|")
	}
}
