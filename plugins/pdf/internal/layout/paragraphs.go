package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// block is lines that read on from one to the next, or a row of a table.
type block struct {
	kind  abi.BlockKind
	lines []*piece
	// level is a heading's rank.
	level int
	// full says that its last line reaches the margin, so it may go on elsewhere.
	// closed says that it must not.
	full, closed bool

	cells row
	// opensTable is set in a table's first row, and sureHead in a head that looks like one.
	opensTable, sureHead bool
}

func (b *block) first() *piece { return b.lines[0] }

func (b *block) last() *piece { return b.lines[len(b.lines)-1] }

// paragraphs groups lines, which are in the order of reading.
func paragraphs(lines []*piece, body body) (blocks []*block) {
	leading := usualLeading(lines)
	for start, i := 0, 0; i < len(lines); i++ {
		room := margin(lines, i) - lines[i].end
		if i+1 < len(lines) && !endsList(lines, start, i) && body.readsOn(lines[start:i+1], lines[i+1], room, leading) {
			continue
		}
		full := room < lines[i].width()/4 && lines[i].isLong() && !lines[i].gapped
		blocks = append(blocks, &block{kind: abi.Paragraph, lines: lines[start : i+1 : i+1], full: full})
		start = i + 1
	}
	return blocks
}

// endsList reports whether the item that runs from line start to line i is the
// last before a paragraph. Among short lines any may seem full, and the gaps
// between paragraphs may seem the usual step, so the indent has to tell.
func endsList(lines []*piece, start, i int) bool {
	first, last, next := lines[start], lines[i], lines[i+1]
	marker, step := markerOf(first.text), last.base-next.base
	if marker == "" || startsLower(next.text) || next.start > first.start-0.7*next.size || step < 1.5*next.size {
		return false
	}
	// A numbered paragraph may be indented in its first line only, and double-spaced.
	return isBullet(marker) || i > 0 && step > 1.3*math.Abs(lines[i-1].base-last.base)
}

// usualLeading returns the step from line to line within a paragraph, in ems.
func usualLeading(lines []*piece) float64 {
	const tightest, single, double = 0.8, 1.2, 2.8
	var steps []float64
	for i := 1; i < len(lines); i++ {
		if step := (lines[i-1].base - lines[i].base) / lines[i].size; tightest < step && step < double {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return single
	}
	slices.Sort(steps)
	return steps[len(steps)/3]
}

// margin returns how far the lines near one reach, within its column.
func margin(lines []*piece, i int) float64 {
	const near = 4
	l := lines[i]
	margin := l.end
	for _, other := range lines[max(0, i-near):min(len(lines), i+near+1)] {
		if other.end > margin && math.Abs(other.start-l.start) < 4*l.size && other.sharesSize(l) && !other.is(paint.Fixed) {
			margin = other.end
		}
	}
	return margin
}

// isLong tells a line of running text from a label or a cell.
func (p *piece) isLong() bool { return p.width() > 10*p.size }

// hasLeader reports whether a line is of a table of contents or an index.
func (p *piece) hasLeader() bool {
	text := strings.TrimRight(p.text, "0123456789ivx, ")
	return len(text) < len(p.text) && (strings.HasSuffix(text, ". . .") || strings.HasSuffix(text, "....."))
}

// readsOn decides whether next continues a paragraph, whose last line left room at its end.
func (body body) readsOn(paragraph []*piece, next *piece, room, leading float64) bool {
	first, last := paragraph[0], paragraph[len(paragraph)-1]
	size := min(last.size, next.size)
	step := (last.base - next.base) / size
	if body.isCode(first) && body.isCode(last) && body.isCode(next) {
		return 0.5 < step && step < 2.7
	}
	if step < 0.5 || !last.overlaps(next) || last.hasLeader() {
		return false
	}
	ended := endsSentence(last.text)
	full := room < next.firstWord+1.5*size && last.width() > 6*size && !last.gapped
	alike := last.sharesSize(next) && (last.style^next.style)&paint.Bold == 0
	indented, outdented := next.start > last.indent+0.7*size, next.start < last.start-0.7*size
	marker := markerOf(next.text)
	switch {
	// A number may also come to the start of a line by chance.
	case marker != "" && (isBullet(marker) || !full || ended || outdented || strings.ContainsRune(":;", lastRune(last.text))):
		return false
	case marker != "" && markerOf(first.text) != "" && math.Abs(first.start-next.start) < size:
		return false
	case ended && (step > 1.7 || strings.ContainsRune(raisedDigits, firstRune(next.text))):
		return false
	case body.isCode(next) && !body.isCode(last) && (indented || !full), body.isCode(first) && !body.isCode(next) && len(paragraph) > 1 && body.isCode(last):
		return false
	case !ended && startsLower(next.text):
		return step < max(1.3*leading, 1.8) && (full && (alike || last.isLong()) || alike && !indented && !outdented)
	case next.is(paint.Field) || first.is(paint.Field) && next.start < first.start+size:
		return false
	case last.size > larger*body.size && alike: // a heading breaks where it likes
		return step < 1.5
	case len(paragraph) > 1 && (indented || outdented) && ended:
		return false
	}
	return full && alike && step < 1.25*leading
}

// isOpen reports whether a block's last sentence is not finished.
func (b *block) isOpen() bool {
	switch b.kind {
	case abi.Paragraph, abi.Item, abi.Row:
		return !b.closed && !endsSentence(b.last().text) && !strings.HasSuffix(b.last().text, ":") && !b.last().hasLeader()
	}
	return false
}

// isCaption reports whether a block is such as "Figure 3: ...".
func (b *block) isCaption() bool {
	name, rest, _ := strings.Cut(b.first().text, " ")
	number, _, _ := strings.Cut(rest, " ")
	return !startsLower(name) && len(name) < 16 && isNumeric(number) && (strings.ContainsRune(".:", lastRune(number)) || name == "Figure" || name == "Table")
}

func (b *block) standsApart() bool { return b.kind == abi.Note || b.kind == abi.Furniture }

// floats reports whether a block may stand in the middle of another's sentence.
func (b *block) floats(in *block) bool {
	return b.cells != nil || b.kind == abi.Paragraph && (b.isCaption() || !b.first().sharesSize(in.last()))
}

// sequel returns the block that continues b's last sentence, among those that
// follow on its page or, with turned, on the next. It is nil if there is none.
func (b *block) sequel(following []*block, turned bool) *block {
	if !b.isOpen() {
		return nil
	}
	const most = 60
	last, passed := b.last(), false
	for _, next := range following[:min(len(following), most)] {
		first := next.first()
		beside := !turned && !first.overlaps(last)
		newColumn := turned || beside && first.base > last.base && first.start > last.start
		fits := next.kind == abi.Paragraph && first.sharesSize(last) && !next.isCaption()
		switch {
		case next.standsApart():
			continue
		case fits && startsLower(first.text) && (b.full && (newColumn || passed && !beside) || turned && !passed && (b.cells == nil || last.isLong())):
			return next
		case fits && newColumn && !passed && b.full && (len(next.lines) > 1 || endsSentence(first.text)) && !next.isIndented():
			return next
		case !next.floats(b) && !beside && (!turned || passed || len(next.lines) > 1 || next.kind != abi.Paragraph || endsSentence(first.text)):
			return nil
		}
		passed = true
	}
	return nil
}

func (b *block) isIndented() bool {
	return len(b.lines) > 1 && b.lines[0].start > b.lines[1].start+0.7*b.lines[0].size
}

// joinColumns mends the sentences that a column's end or a float interrupts.
func joinColumns(blocks []*block) []*block {
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		for next := b.sequel(blocks[i+1:], false); next != nil; next = b.sequel(blocks[i+1:], false) {
			b.lines, b.full = append(b.lines, next.lines...), next.full
			at := i + slices.Index(blocks[i:], next)
			blocks = slices.Delete(blocks, at, at+1)
		}
	}
	return blocks
}

// tail returns the block of a page that may run over to the next, or nil.
func tail(blocks []*block) *block {
	var floating *block
	for _, b := range slices.Backward(blocks) {
		switch {
		case b.standsApart():
		case b.cells == nil && !b.isCaption() && (floating == nil || b.isOpen() && b.full):
			return b
		case b.cells == nil && !b.isCaption():
			return floating
		case floating == nil:
			floating = b
		}
	}
	return floating
}

// limitRunOn keeps a paragraph from running on for ever, since the range of
// pages in which it starts has to finish it. Every so many pages, one that
// fills a page is cut after a sentence.
func (p *page) limitRunOn(blocks []*block) []*block {
	b := tail(blocks)
	if p.number%stride != 0 || b == nil || b.cells != nil || slices.ContainsFunc(blocks[:slices.Index(blocks, b)], func(before *block) bool {
		return !before.standsApart() && !before.floats(b) && len(before.lines) > 1
	}) {
		return blocks
	}
	for i, l := range slices.Backward(b.lines) {
		end := strings.LastIndex(l.text, ". ")
		if end < 0 || startsLower(l.text[end+2:]) {
			continue
		}
		before, after := *l, *l
		before.text, after.text = l.text[:end+1], l.text[end+2:]
		rest := &block{kind: abi.Paragraph, lines: append([]*piece{&after}, b.lines[i+1:]...), full: b.full}
		b.lines = append(b.lines[:i:i], &before)
		return slices.Insert(blocks, slices.Index(blocks, b)+1, rest)
	}
	b.closed = len(b.lines) > 10
	return blocks
}
