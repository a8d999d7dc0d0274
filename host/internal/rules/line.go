package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
)

// Line returns a validated claim as the answer gives it.
func (l *Ledger) Line(id string) string {
	entry := l.entryByID[id]
	if entry.Kind == abi.Derived {
		// On two lines, the first would pass for a quotation.
		return l.derivedLine(entry, squeeze(entry.Statement))
	}
	item, sentence := l.itemByID[entry.Supports[0].Ref], entry.Supports[0].Span
	if len(entry.disposition.Sentences) > 0 {
		sentence = entry.disposition.Sentences[0]
	}
	span := overlap(sentence, abi.Span{0, len(item.Text)})
	if !whole(item.Text, span) {
		span = entry.Supports[0].Span
	}
	switch {
	case !l.format.HasFrames():
		return item.Text[span[0]:span[1]]
	case item.FromTool():
		return item.Text[span[0]:span[1]] + " (from " + item.call() + ")"
	}
	// A passage may cut a sentence short, and the line must not hide that.
	var before, after string
	if sentence[0] < 0 {
		before = "… "
	}
	if sentence[1] > len(item.Text) {
		after = " …"
	}
	return item.prefix(span) + before + item.body(span) + after
}

func (l *Ledger) derivedLine(entry *entry, statement string) string {
	if !l.format.HasFrames() {
		return statement + " (derived)"
	}
	notes := []string{"derived"}
	if entry.basis == abi.ByModel {
		notes = append(notes, "judged")
	}
	for _, ground := range entry.grounds {
		if item := l.itemByID[ground.Ref]; item != nil && item.FromTool() {
			notes = append(notes, "with "+item.call())
		}
	}
	return statement + " (" + strings.Join(distinct(notes), ", ") + ")"
}

// call words the call that gave a tool's result, which says nothing without it.
func (item *Item) call() string { return string(item.Function) + " " + squeeze(item.Asked()) }

// Line returns a span as it is read rightly: after its frame, and with each cell
// of a row after the head of its column.
func (item *Item) Line(span abi.Span) string { return item.prefix(span) + item.body(span) }

// prefix words the frame of a span, as in "Gifts: Staff must not: ".
func (item *Item) prefix(span abi.Span) string {
	var prefix strings.Builder
	frame := slices.DeleteFunc(item.Frame(span), func(block abi.Block) bool {
		return block.Kind == abi.TableHead || squeeze(block.Text) == ""
	})
	for i, block := range frame {
		text := squeeze(block.Text)
		prefix.WriteString(text)
		if i+1 < len(frame) && frame[i+1].Kind == abi.Heading {
			prefix.WriteString(" › ")
		} else {
			prefix.WriteString(joint(text, ": "))
		}
	}
	return prefix.String()
}

// joint returns what goes after a text: a space if it ends in punctuation, which
// emphasis may follow, or else mark.
func joint(text, mark string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, "*_"))
	if strings.ContainsRune(".,:;?!。：；？！", last) {
		return " "
	}
	return mark
}

// body words the blocks in a span, without the markup between them.
func (item *Item) body(span abi.Span) string {
	var line strings.Builder
	framed, lastRow := item.governing(span), -1
	for number, block := range item.blocksIn(span) {
		if block.Kind == abi.Row {
			lastRow = number
		}
	}
	for number, block := range item.blocksIn(span) {
		var text string
		switch _, inFrame := slices.BinarySearch(framed, number); {
		case inFrame:
		case block.Kind == abi.Row:
			text = item.row(number, span)
		case block.Kind == abi.TableHead && number < lastRow:
			// Its words stand before the cells of the rows that follow.
		case block.Kind == abi.CodeBlock:
			text = item.Visible(overlap(block.Span, span))
		default:
			text = squeeze(item.Visible(overlap(block.Span, span)))
		}
		if text != "" && line.Len() > 0 {
			line.WriteString(joint(line.String(), "; "))
		}
		line.WriteString(text)
	}
	return cmp.Or(line.String(), item.Visible(span))
}

const (
	// maxOtherCell is the size up to which a cell is shown with a quote from its row.
	maxOtherCell = 100
	// maxHeads bounds the rows of a table's head, and maxLabel the bytes of its
	// cells, since those are repeated for every row.
	maxHeads, maxLabel = 8, 600
)

// row words a row as "City: Paris; Limit: 190". Beside the cells in span it has
// the first and the short ones, which say what the row is about.
func (item *Item) row(number int, span abi.Span) string {
	var heads [][]abi.Span
	for head := item.parent(number); len(heads) < maxHeads && head != abi.NoParent && item.blocks[head].Kind == abi.TableHead; head = item.parent(head) {
		heads = slices.Insert(heads, 0, item.cells[head])
	}
	var cells []string
	for column, cell := range item.cells[number] {
		long, cut := cell.Len() > maxOtherCell, !cell.Within(len(item.Text))
		if quoted := overlap(cell, span); quoted.Len() > 0 && (long || cut) {
			cell = quoted
		} else if (column > 0 && long) || cut {
			continue
		}
		var labels []string
		for _, head := range heads {
			if column < len(head) {
				labels = append(labels, item.Visible(overlap(head[column], abi.Span{0, maxLabel}.Shift(head[column][0]))))
			}
		}
		label, value := squeeze(strings.Join(distinct(labels), " ")), squeeze(item.Visible(cell))
		if label != "" && value != "" {
			value = label + joint(label, ": ") + value
		}
		if value != "" {
			cells = append(cells, value)
		}
	}
	return strings.Join(cells, "; ")
}
