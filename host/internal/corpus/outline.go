package corpus

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// These decide what a run records, so they change only with its format.
const (
	// maxGoverning is the most bytes that are given of a block before a passage.
	// Any word of a lead-in may be its "not", so this is more than a page.
	maxGoverning = 4096
	// maxAncestors is how far a chain of parents is followed beyond a passage.
	maxAncestors = 32
	// maxEarlier bounds what is listed of a block's inside, before a passage
	// that starts within it. No clipped table head has more columns.
	maxEarlier = maxGoverning
	// A block is clipped at one of spaces, if there is one within longestWord bytes.
	spaces, longestWord = " \t\r\n", 100
)

// Outline returns the blocks around a span, as [abi.Evidence] describes them, or
// nil if the document has no outline. If the span starts within a row, the row's
// earlier cells are listed too, so that columns can be counted. A block that
// governs another has as much of its text as lies before the span.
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
		e.completeParent(number, span[0])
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

// completeParent gives a block's parent its text before the passage, if the passage
// starts within that parent.
func (e *excerpt) completeParent(number, start int) {
	child := e.chosen[number]
	parent, known := e.chosen[child.Parent]
	if !known || child.Kind.Inner() || parent.Text != "" || parent.Span[0] >= start || parent.Span[1] <= start {
		return
	}
	before := abi.Span{parent.Span[0], start}
	kept, text := e.readEnd(before)
	parent.Span[0], parent.Text, parent.Clipped = kept[0], text, kept != before
	e.chosen[child.Parent] = parent
}

// chooseGoverning adds a block that lies before the passage, with its text and
// the blocks within it. Of one that is too long it keeps what matters most to
// the blocks under it: the end of a lead-in, and the start of any other.
func (e *excerpt) chooseGoverning(number int) {
	block, read := e.block(number), e.readStart
	if block.Kind == abi.LeadIn {
		read = e.readEnd
	}
	kept, text := read(block.Span)
	block.Span, block.Text, block.Clipped = kept, text, kept != block.Span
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

// readStart returns a span with its text. If it is too long, it ends after a word,
// or in a script without spaces after a character.
func (e *excerpt) readStart(span abi.Span) (abi.Span, string) {
	text := e.read(abi.Span{span[0], min(span[1], span[0]+maxGoverning+1)})
	if len(text) > maxGoverning {
		end := bytes.LastIndexAny(text, spaces)
		if end < maxGoverning-longestWord {
			end = maxGoverning
		}
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	return abi.Span{span[0], span[0] + len(text)}, e.valid(text)
}

// readEnd is like readStart, but keeps the end.
func (e *excerpt) readEnd(span abi.Span) (abi.Span, string) {
	text := e.read(abi.Span{max(span[0], span[1]-maxGoverning-1), span[1]})
	if len(text) > maxGoverning {
		text = text[1+max(bytes.IndexAny(text[:longestWord], spaces), 0):]
		for len(text) > 0 && !utf8.RuneStart(text[0]) {
			text = text[1:]
		}
	}
	return abi.Span{span[1] - len(text), span[1]}, e.valid(text)
}

func (e *excerpt) read(span abi.Span) []byte {
	text, err := e.text.read(span)
	e.err = cmp.Or(e.err, err)
	return text
}

// valid refuses the text of a block that starts or ends within a character.
func (e *excerpt) valid(text []byte) string {
	if !utf8.Valid(text) {
		e.err = cmp.Or(e.err, badOutline(e.id))
	}
	return string(text)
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
