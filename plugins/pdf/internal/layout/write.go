package layout

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// writer does the third step.
type writer struct {
	*document
	text *outline.Text
	nesting
	// section is the page that the latest words are from.
	section int
	// row is the latest row, if nothing but notes and furniture has followed it.
	row *block
}

// writePage writes the blocks that start on a page, between two seams.
func (w *writer) writePage(number int, from, to seam) {
	if number < from.page || to == (seam{page: number}) {
		return
	}
	blocks, written := w.blocks(number), w.runsOver(number-1)
	last, fresh := tail(blocks), true
	for i, b := range blocks {
		if place := (seam{number, i}); b == written || place.before(from) || !place.before(to) {
			continue
		}
		w.start(b, blocks[i+1:], fresh)
		fresh = fresh && b.standsApart()
		w.turnTo(number)
		line := w.writeBlock(b, number)
		for n := number; b == last && w.runsOver(n) != nil; n++ {
			b, last = w.runsOver(n), tail(w.blocks(n+1))
			w.writeLine(line, b.first(), n)
			w.turnTo(n + 1)
			line = w.writeLines(b.lines, n+1)
		}
		w.writeLine(line, nil, number)
	}
}

// resume notes the lists and the table that are open at the end of a page, for a
// range that starts in the middle of them.
func (w *writer) resume(number int) {
	blocks := w.blocks(number)
	for i, b := range blocks {
		w.noteRow(b)
		w.level(b, blocks[i+1:])
	}
}

func (w *writer) noteRow(b *block) {
	if b.cells != nil {
		w.row = b
	} else if !b.standsApart() {
		w.row = nil
	}
}

// runsOver returns the block of the next page that continues a page's last, or nil.
func (d *document) runsOver(number int) *block {
	if last := tail(d.blocks(number)); last != nil && last.isOpen() {
		return last.sequel(d.blocks(number+1), true)
	}
	return nil
}

func (w *writer) turnTo(number int) {
	if w.section != number {
		w.section = number
		w.text.Section(abi.Section{Page: number, Label: w.file.Label(number)})
	}
}

// start begins a block, which with fresh is the first of its page's body.
func (w *writer) start(b *block, following []*block, fresh bool) {
	kind := b.kind
	if b.opensTable {
		if fresh && w.row != nil && len(w.row.cells) == len(b.cells) && !b.sureHead && (kind == abi.Row || !w.row.cells.hasNumber()) {
			kind = abi.Row // the table of the page before goes on
		} else {
			w.text.EndTable()
		}
	}
	w.noteRow(b)
	w.text.Start(kind, w.level(b, following))
}

// writeBlock and writeLines leave the last line to their caller, and return it.
func (w *writer) writeBlock(b *block, number int) string {
	switch b.kind {
	case abi.Row, abi.TableHead:
		return w.writeCells(b, number)
	case abi.CodeBlock:
		for _, l := range b.lines {
			w.text.Write(l.text)
			w.text.LineBreak()
		}
		return ""
	case abi.Item:
		if marker := markerOf(b.first().text); isBullet(marker) {
			bare := *b.first()
			bare.text = bare.text[len(marker):]
			return w.writeLines(append([]*piece{&bare}, b.lines[1:]...), number)
		}
	}
	return w.writeLines(b.lines, number)
}

func (w *writer) writeCells(b *block, number int) (last string) {
	for i, lines := range b.cells {
		if i > 0 {
			w.writeLine(last, nil, number)
			w.text.NextCell()
		}
		last = w.writeLines(lines, number)
	}
	return last
}

func (w *writer) writeLines(lines []*piece, number int) (last string) {
	for i, l := range lines {
		if i > 0 {
			w.writeLine(last, l, number)
		}
		last = l.text
	}
	return last
}

// writeLine writes a line as it reads when next follows.
func (w *writer) writeLine(text string, next *piece, number int) {
	if next == nil {
		w.text.Write(text)
		return
	}
	if head, tail, ok := brokenWord(text, next.text); ok {
		switch {
		case slices.Contains(conjunctions, tail) && !w.mentions(head+tail, number): // "pre- and post-war"
			text += " "
		case w.isOneWord(head, tail, number):
			text = strings.TrimRight(text, hyphens)
		}
		w.text.Write(text)
		return
	}
	w.text.Write(text)
	if !breaksWithoutSpace(text, next.text) {
		w.text.Write(" ")
	}
}
