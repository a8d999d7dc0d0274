package layout

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Body writes the running text of a document. Authors do not always use styles
// for what they mean, so it first gives the blocks the roles that readers see.
func (d *Document) Body(blocks []Block) {
	var running []*Block
	for i := range blocks {
		if blocks[i].aside == nil {
			running = append(running, &blocks[i])
		}
	}
	findClauses(running)
	findBoldHeadings(running)
	findInterruptions(running)
	d.Write(blocks)
}

// findClauses is for contracts, which number whole clauses with heading styles.
// From the first rank whose numbered headings are mostly sentences, they are items.
func findClauses(blocks []*Block) {
	const minWords = 8
	var votes [boldRank]int
	isNumbered := func(block *Block) bool {
		return block.Kind == abi.Heading && block.List != "" && block.Level < boldRank
	}
	for _, block := range blocks {
		switch {
		case !isNumbered(block):
		case endsWithAny(block.Text, ";,") || endsWithAny(block.Text, ".:") && len(strings.Fields(block.Text)) >= minWords:
			votes[block.Level]++
		default:
			votes[block.Level]--
		}
	}
	first := slices.IndexFunc(votes[:], func(vote int) bool { return vote > 0 })
	for _, block := range blocks {
		if first > 0 && isNumbered(block) && block.Level >= first {
			block.Kind = abi.Item
		}
	}
}

// boldRank is below that of any heading style.
const boldRank = 11

// findBoldHeadings takes a short bold line above plain text for a heading.
func findBoldHeadings(blocks []*Block) {
	const maxLength = 80
	for i := 1; i < len(blocks); i++ {
		line, next := blocks[i-1], blocks[i]
		isName := len(line.Text) <= maxLength && !endsWithAny(line.Text, ".,;!") && !strings.Contains(line.Text, ":")
		introduced := i > 1 && endsWithAny(blocks[i-2].Text, ":")
		if line.Kind == abi.Paragraph && line.Strong && isName && !introduced && !next.Strong && next.Kind != abi.Heading {
			line.Kind, line.Level = abi.Heading, boldRank
		}
	}
}

// findInterruptions keeps a list open across the sentences between (a) and (b),
// so that (b) has the same lead-in. They continue (a).
func findInterruptions(blocks []*Block) {
	var next *Block
	for _, block := range slices.Backward(blocks) {
		switch {
		case block.Kind == abi.Item && block.Resumes:
			next = block
		case next != nil && (block.table != nil || block.Kind == abi.Paragraph && endsWithAny(block.Text, ".;,")):
			block.List, block.Level, block.Resumes = next.List, next.Level, true
		default:
			next = nil
		}
	}
}
