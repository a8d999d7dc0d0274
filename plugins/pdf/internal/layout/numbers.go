package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// findLineNumbers finds the rising numbers in a margin, and decides whether they
// plainly count lines: unlike those of clauses and rows, such numbers pay no
// heed to where sentences start.
func (p *page) findLineNumbers() {
	isNumber := func(p *piece) bool { return len(p.text) <= 5 && strings.Trim(p.text, "0123456789") == "" }
	left, right, edge := math.Inf(1), math.Inf(-1), 0.07*p.box.Height()
	var numbers, text []*piece
	for _, piece := range p.pieces {
		if isNumber(piece) {
			numbers = append(numbers, piece)
		} else if p.box.Bottom+edge < piece.base && piece.base < p.box.Top-edge {
			left, right, text = min(left, piece.start), max(right, piece.end), append(text, piece)
		}
	}
	numbers = slices.DeleteFunc(numbers, func(n *piece) bool { return n.end >= left && n.start <= right })
	slices.SortFunc(numbers, byHeight)
	const most = 200
	if len(numbers) > most || !countEvenly(numbers) {
		return
	}
	midSentence := 0
	for i := 1; i < len(text); i++ {
		before, line := text[i-1], text[i]
		if before.width() > 20*before.size && !endsSentence(before.text) && startsLower(line.text) && slices.ContainsFunc(numbers, line.sharesLine) {
			midSentence++
		}
	}
	// Ruled paper for courts has its numbers printed, whatever is written on it.
	printed := len(numbers) >= 20 && numbers[0].text == "1" && numbers[len(numbers)-1].order-numbers[0].order == len(numbers)-1 &&
		slices.ContainsFunc(numbers, func(n *piece) bool { return !slices.ContainsFunc(text, n.sharesLine) })
	p.numbers, p.countsLines = numbers, len(numbers) >= 3 && (4*midSentence >= len(numbers) || printed)
}

// countEvenly reports whether most numbers rise by one step. Those of footnotes
// may start anew.
func countEvenly(numbers []*piece) bool {
	steps, before := map[int]int{}, 0
	for i, number := range numbers {
		value, _ := strconv.Atoi(number.text) // it is a few digits
		if step := value - before; i > 0 && step > 0 {
			steps[step]++
			if 3*steps[step] >= 2*(len(numbers)-1) {
				return true
			}
		}
		before = value
	}
	return false
}

// lineNumbers sets apart a page's line numbers, as one piece. A page of short
// lines has them if a page nearby plainly does, in the same place.
func (p *page) lineNumbers(pieces []*piece, around []*page) (numbers, rest []*piece) {
	if len(p.numbers) == 0 || !slices.ContainsFunc(around, func(other *page) bool {
		return other.countsLines && other.numbers[0].overlaps(p.numbers[0])
	}) {
		return nil, pieces
	}
	for _, piece := range pieces {
		if slices.Contains(p.numbers, piece) {
			numbers = append(numbers, piece)
		} else {
			rest = append(rest, piece)
		}
	}
	if len(numbers) == 0 {
		return nil, rest
	}
	return []*piece{joinLine(numbers)}, rest
}
