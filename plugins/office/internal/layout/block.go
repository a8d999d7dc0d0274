// Package layout is what the readers of all formats share. A reader gathers
// text in a [Line], cells in a [Table] and both as blocks. A [Document] then
// works out the structure that a person would see in them, and writes it.
package layout

import (
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Block is a paragraph of some kind, a table or an aside.
type Block struct {
	Kind abi.BlockKind
	Text string
	// Level is a heading's rank, or an item's within its List, from 1.
	Level int
	List  string
	// Resumes says that an item's number follows that of an earlier one.
	Resumes bool
	// Indent is the left margin, in a unit that is the same throughout the file.
	Indent int
	// Strong says that all the text is bold.
	Strong bool

	table *Table
	aside []Block
}

// Aside returns blocks that stand beside the running text, such as a footnote
// or a text box. Their paragraphs become notes; lists and tables keep their shape.
func Aside(blocks []Block) []Block {
	if len(blocks) == 0 {
		return nil
	}
	for i := range blocks {
		leads := i+1 < len(blocks) && (blocks[i+1].Kind == abi.Item || blocks[i+1].Kind == abi.Field || blocks[i+1].table != nil)
		switch block := &blocks[i]; {
		case block.Kind != abi.Paragraph && block.Kind != abi.Heading:
		case leads:
			block.Kind = abi.Paragraph
		default:
			block.Kind = abi.Note
		}
	}
	return []Block{{aside: blocks}}
}

// Furniture returns the blocks of a header or a footer as one.
func Furniture(blocks []Block) []Block {
	return []Block{{Kind: abi.Furniture, Text: Flatten(blocks)}}
}

// Flatten returns blocks as one line.
func Flatten(blocks []Block) string { return flatten(blocks, true) }

func flatten(blocks []Block, withAsides bool) string {
	if len(blocks) == 1 && blocks[0].Kind != "" {
		return blocks[0].Text
	}
	var parts []string
	for i, block := range blocks {
		text := block.Text
		if block.table != nil {
			text = block.table.flatten()
		} else if withAsides && block.aside != nil {
			text = flatten(block.aside, true)
		}
		if block.Kind == abi.Item && i+1 < len(blocks) && !endsWithAny(text, ".,;:") {
			text += ";"
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, " ")
}

func endsWithAny(text, marks string) bool {
	return text != "" && strings.IndexByte(marks, text[len(text)-1]) >= 0
}
