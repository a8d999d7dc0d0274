package corpus

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// joiner makes one outline of those of consecutive ranges.
type joiner struct {
	rows abi.Outline
	// headings are the numbers of those that are open, outermost first.
	headings []int
	// running is one more than the number of the latest block of the running text.
	running int
}

// add appends the outline of a text that starts at offset. An extractor cannot
// see earlier ranges. So what it left without a parent is governed by their
// headings, or by the list or table that it goes on with.
func (j *joiner) add(outline abi.Outline, offset int) {
	first, resuming := j.rows.Len(), j.running
	lastCells := cellsOf(j.rows, resuming-1)
	j.rows = slices.Grow(j.rows, len(outline))
	for i := range outline.Len() {
		block := outline.Block(i)
		block.Span = block.Span.Shift(offset)
		for block.Kind == abi.Heading && len(j.headings) > 0 && j.rows.Block(j.open()).Level >= block.Level {
			j.headings = j.headings[:len(j.headings)-1]
		}
		runs := block.Kind != abi.Furniture && block.Kind != abi.Note && !block.Kind.Inner()
		if runs && block.Kind != abi.Row && block.Kind != abi.TableHead && (block.Level == 0 || block.Kind == abi.Heading) {
			resuming = 0
		}
		switch {
		case block.Parent != abi.NoParent:
			block.Parent += first
		case runs && resuming > 0:
			block.Parent = j.resumed(resuming-1, lastCells, block, cellsOf(outline, i))
		case j.open() < first && block.Kind != abi.Furniture && !block.Kind.Inner():
			block.Parent = j.open()
		}
		if runs {
			j.running = first + i + 1
		}
		if block.Kind == abi.Heading {
			j.headings = append(j.headings, first+i)
		}
		j.rows = j.rows.Append(block)
	}
}

// resumed returns the parent of a block that has so many cells, and goes on from
// the last of an earlier range, which has lastCells.
func (j *joiner) resumed(last, lastCells int, block abi.Block, cells int) int {
	const deepest = 64
	at := last
	for steps := 0; steps < deepest && at != abi.NoParent; steps++ {
		earlier := j.rows.Block(at)
		switch isTable := earlier.Kind == abi.Row || earlier.Kind == abi.TableHead; {
		case earlier.Kind == abi.Heading:
			return at
		case isTable && lastCells != cells:
			return j.open()
		case earlier.Kind == block.Kind && earlier.Level == block.Level:
			return earlier.Parent
		case earlier.Kind == abi.TableHead && block.Kind == abi.Row, earlier.Level < block.Level && (earlier.Kind == abi.Item || earlier.Kind == abi.Term):
			return at
		case at == last && earlier.Level == 0 && (earlier.Kind == abi.Paragraph || earlier.Kind == abi.LeadIn):
			earlier.Kind = abi.LeadIn
			j.rows[:at*abi.OutlineRow].Append(earlier) // overwrites its row
			return at
		}
		at = earlier.Parent
	}
	return j.open()
}

func cellsOf(outline abi.Outline, row int) (cells int) {
	for row+cells+1 < outline.Len() && outline.Block(row+cells+1).Kind == abi.Cell {
		cells++
	}
	return cells
}

// open returns the innermost open heading.
func (j *joiner) open() int {
	if len(j.headings) == 0 {
		return abi.NoParent
	}
	return j.headings[len(j.headings)-1]
}
