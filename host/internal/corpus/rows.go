package corpus

import (
	"cmp"
	"sort"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// fits reports whether an outline is valid for a text, and cuts no character.
func fits(outline abi.Outline, text []byte) bool {
	if outline.Check(len(text)) != nil {
		return false
	}
	for i := range outline.Len() {
		for _, at := range outline.Block(i).Span {
			if at < len(text) && !utf8.RuneStart(text[at]) {
				return false
			}
		}
	}
	return true
}

// holderOf returns the number of the block that block i lies within, or else i.
func holderOf(block func(int) abi.Block, i int) int {
	inner := block(i)
	if inner.Kind.Inner() && inner.Parent != abi.NoParent && inner.Span[1] <= block(inner.Parent).Span[1] {
		return inner.Parent
	}
	return i
}

// findOutline returns the parts of a document's outline, or nil if it has none.
// One lies beside each part of the text, and together they have every row.
func (s *Snapshot) findOutline(id string, text parts) (parts, error) {
	if s.outlines.Slots == 0 {
		return nil, nil
	}
	var found parts
	home, end := homeSlot(id, s.outlines.Slots), 0
	for i := range text {
		next, ok, err := s.outlines.findIn((home+i)%s.outlines.Slots, id)
		switch {
		case err != nil, i == 0 && !ok:
			return nil, err
		case !ok || next.Offset > end || i > 0 && next.Size != found.size():
			return nil, badOutline(id)
		}
		found, end = append(found, next), max(end, next.Offset+next.Text.Len())
	}
	if end != found.size() || end%abi.OutlineRow != 0 {
		return nil, badOutline(id)
	}
	return found, nil
}

func badOutline(id string) error { return malformed("the outline of %.200q does not fit its text", id) }

// rowsPerRead is how many rows are read at once, since neighbours are wanted next.
const rowsPerRead = 128

// rows reads single blocks of a stored outline. After an error it gives blocks
// that lead nowhere, so a caller need look at err only once it has finished.
type rows struct {
	id       string
	outline  parts
	textSize int
	err      error

	// held is the rows that were read last, from the one numbered first.
	held  abi.Outline
	first int
}

func (r *rows) len() int { return r.outline.size() / abi.OutlineRow }

func (r *rows) block(i int) abi.Block {
	if r.err == nil && (i < r.first || i >= r.first+r.held.Len()) {
		r.first = i - i%rowsPerRead
		r.held, r.err = r.outline.read(abi.Span{r.first * abi.OutlineRow, min(r.first+rowsPerRead, r.len()) * abi.OutlineRow})
	}
	if r.err == nil {
		block := r.held.Block(i - r.first)
		if block.Kind != "" && abi.NoParent <= block.Parent && block.Parent < i && checkSpan(r.id, block.Span, r.textSize) == nil {
			return block
		}
	}
	r.err = cmp.Or(r.err, badOutline(r.id))
	return abi.Block{Parent: abi.NoParent}
}

// startingAt returns the number of the first block that starts at or after an offset.
func (r *rows) startingAt(offset int) int {
	return sort.Search(r.len(), func(i int) bool { return r.block(i).Span[0] >= offset })
}

// wholeOutline returns nil for a document that has none.
func (s *Snapshot) wholeOutline(id string, text parts) (abi.Outline, error) {
	outline, err := s.findOutline(id, text)
	if err != nil {
		return nil, err
	}
	return outline.whole()
}
