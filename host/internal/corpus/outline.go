package corpus

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// These decide what a run records, so they change only with its format.
const (
	// maxGoverning is the most bytes that are given of a block before a passage.
	maxGoverning = 600
	// maxAncestors is how far a chain of parents is followed beyond a passage.
	maxAncestors = 32
	// maxEarlier bounds what is listed of a block's inside, before a passage
	// that starts within it. No clipped table head has more columns.
	maxEarlier = maxGoverning
)

// Outline returns the blocks around a span, as [abi.Evidence] describes them, or
// nil if the document has no outline. If the span starts within a row, the row's
// earlier cells are listed too, so that columns can be counted.
func (s *Snapshot) Outline(id string, span abi.Span) ([]abi.Block, error) {
	found, err := s.locate(id)
	if err != nil {
		return nil, err
	}
	if err := checkSpan(id, span, found.size()); err != nil {
		return nil, err
	}
	outline, err := remember(&found.outline, func() (parts, error) { return s.findOutline(id, found.parts) })
	if err != nil || outline == nil {
		return nil, err
	}
	e := excerpt{rows: rows{id: id, outline: outline, textSize: found.size()}, text: found.parts, chosen: map[int]abi.Block{}}
	for _, number := range e.chooseOverlapping(span) {
		e.chooseAncestors(number)
	}
	if e.err != nil {
		return nil, e.err
	}
	return e.list(span[0]), nil
}

// excerpt gathers the blocks that bear on a passage, by their numbers.
type excerpt struct {
	rows
	text   parts
	chosen map[int]abi.Block
}

// overlaps counts an empty block, such as a cell, that lies at either end.
func overlaps(block, span abi.Span) bool {
	if block.Len() == 0 {
		return span[0] <= block[0] && block[0] <= span[1]
	}
	return block[0] < span[1] && span[0] < block[1]
}

// chooseOverlapping returns the numbers that it chose, in order.
func (e *excerpt) chooseOverlapping(span abi.Span) (numbers []int) {
	first := e.startingAt(span[0])
	if first > 0 {
		// Only the last block to start before the span can reach into it.
		if holder := holderOf(e.block, first-1); e.block(holder).Span[1] > span[0] {
			first = holder
		}
	}
	for i := first; i < e.len() && e.err == nil; i++ {
		block := e.block(i)
		if block.Span[0] > span[1] {
			break
		}
		wanted := overlaps(block.Span, span)
		if holder := holderOf(e.block, i); holder != i {
			_, held := e.chosen[holder]
			earlier := block.Span[1] <= span[0] && i-holder <= maxEarlier
			wanted = held && (wanted || earlier)
		}
		if wanted {
			e.chosen[i], numbers = block, append(numbers, i)
		}
	}
	return numbers
}

func (e *excerpt) chooseAncestors(number int) {
	for range maxAncestors {
		number = e.chosen[number].Parent
		if _, known := e.chosen[number]; known || number == abi.NoParent {
			return
		}
		e.chooseGoverning(number)
	}
}

// chooseGoverning adds a block that lies before the passage, with its text and
// the blocks within it.
func (e *excerpt) chooseGoverning(number int) {
	block := e.block(number)
	block.Span, block.Text = e.clip(block)
	e.chosen[number] = block
	for i := number + 1; i < e.len() && holderOf(e.block, i) == number; i++ {
		inner := e.block(i)
		if inner.Span[0] > block.Span[1] {
			break
		}
		if overlaps(inner.Span, block.Span) {
			inner.Span = abi.Span{max(inner.Span[0], block.Span[0]), min(inner.Span[1], block.Span[1])}
			e.chosen[i] = inner
		}
	}
}

// clip returns the part of a block that matters most to what it governs: the
// end of a lead-in, and the start of any other.
func (e *excerpt) clip(block abi.Block) (abi.Span, string) {
	span := block.Span
	if block.Kind == abi.LeadIn {
		span[0] = max(span[0], span[1]-maxGoverning)
	} else {
		span[1] = min(span[1], span[0]+maxGoverning+1) // one more shows where a character ends
	}
	text, err := e.text.read(span)
	for len(text) > 0 && span[0] > block.Span[0] && !utf8.RuneStart(text[0]) {
		text, span[0] = text[1:], span[0]+1
	}
	if end := maxGoverning; len(text) > end {
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text, span[1] = text[:end], span[0]+end
	}
	if err == nil && !utf8.Valid(text) {
		err = badOutline(e.id)
	}
	e.err = cmp.Or(e.err, err)
	return span, string(text)
}

// list returns the chosen blocks in order, with spans that count from start.
func (e *excerpt) list(start int) (blocks []abi.Block) {
	numbers := slices.Sorted(maps.Keys(e.chosen))
	for _, number := range numbers {
		block := e.chosen[number]
		parent, listed := slices.BinarySearch(numbers, block.Parent)
		if !listed {
			parent = abi.NoParent
		}
		block.Span, block.Parent = block.Span.Shift(-start), parent
		blocks = append(blocks, block)
	}
	return blocks
}
