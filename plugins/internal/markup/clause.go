package markup

import (
	"bytes"
	"slices"
	"strings"
)

// maxDepth is how deep items and quotations nest. What lies deeper is read as
// if it lay at this depth.
const maxDepth = 64

// style is what the items of one list have in common.
type style struct {
	// symbols is the bullet, or the first of its series: "1", "a", "A", "i" or "I".
	symbols string
	// parts counts the numbers in 2.1.3, and the stars of AsciiDoc's "**".
	parts int
	// brackets is 0 for "a.", 1 for "a)" and 2 for "(a)".
	brackets int
}

// clause is the mark with which an item starts, and where that stands.
type clause struct {
	style
	numbered bool
	value    int
	// size is that of the mark, in bytes.
	size   int
	column int
	// leads means that the item ends in a colon.
	leads bool
	// flush means that its lines are not indented, so indenting puts nothing under it.
	flush bool
}

var bullets = []string{"-", "*", "+", "•", "◦", "▪", "‣", "·", "●", "○", "■", "–"}

// clause returns the bullet or number with which a line starts, if it has one.
func (d *document) clause(l line) (clause, bool) {
	text := d.at(l.Span)
	size := 0
	for size < len(text) && size < 16 && text[size] > ' ' {
		size++
	}
	if size == 0 || size == 16 {
		return clause{}, false
	}
	c := clause{size: size, column: l.column}
	mark, rest := text[:size], bytes.TrimLeft(text[size:], " \t")
	if !isAlphanumeric(mark[0]) && mark[0] != '(' {
		if hasSuffix(text, " *") {
			return c, false // the sides of a box
		}
		c.symbols, c.parts = string(mark), 1
		if leading(mark, "*") == size || leading(mark, ".") == size && size != len("...") { // AsciiDoc
			c.symbols, c.parts = string(mark[:1]), size
			return c, len(rest) > 0
		}
		return c, len(rest) > 0 && slices.Contains(bullets, c.symbols)
	}
	c.numbered = true
	switch last := mark[size-1]; {
	case last == ')' && mark[0] == '(':
		mark, c.brackets = mark[1:size-1], 2
	case last == ')':
		mark, c.brackets = mark[:size-1], 1
	case last == '.':
		mark = mark[:size-1]
	case !isDigit(last) || !bytes.Contains(mark, []byte(".")) || len(rest) == 0 || 'a' <= rest[0] && rest[0] <= 'z':
		return c, false // a word, or an amount such as "2.5 million"
	}
	ok := len(mark) > 0 && (c.readNumber(mark) || c.readLetters(mark, d.open))
	return c, ok
}

// readNumber reads 7 or 2.1.3.
func (c *clause) readNumber(mark []byte) bool {
	c.symbols, c.parts = "1", 1
	digits := 0
	for _, b := range mark {
		switch {
		case isDigit(b) && digits < 3:
			c.value, digits = c.value*10+int(b-'0'), digits+1
		case b == '.' && digits > 0:
			c.value, c.parts, digits = 0, c.parts+1, 0
		default:
			return false
		}
	}
	return digits > 0
}

var romanNumbers = strings.Fields("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv")

// readLetters reads a letter or a Roman number. An "i" is a letter after an "h".
func (c *clause) readLetters(mark []byte, open []clause) bool {
	letters, romans := "a", "i"
	if mark[0] < 'a' {
		letters, romans = "A", "I"
	}
	c.symbols, c.parts, c.value = letters, 1, int(mark[0]-letters[0])+1
	isLetter := len(mark) == 1 && 1 <= c.value && c.value <= 26
	if isLetter && slices.ContainsFunc(open, c.follows) {
		return true
	}
	if leading(mark, "ivxIVX") < len(mark) {
		return isLetter
	}
	c.symbols, c.value = romans, slices.Index(romanNumbers, strings.ToLower(string(mark)))+1
	return c.value > 0
}

// follows reports whether the clause is the next after another in its list.
func (c clause) follows(other clause) bool {
	return c.numbered && c.style == other.style && c.value == other.value+1
}

// beside reports whether two clauses are indented alike. Numbers that are
// aligned at their right start a column apart.
func (c clause) beside(other clause) bool {
	return c.column-other.column <= 1 && other.column-c.column <= 1
}

// nest opens an item and returns its level. The first floor open items stay
// open, since the markup says that they hold this one.
func (d *document) nest(c clause, floor int) int {
	depth := min(d.depthOf(c, floor), maxDepth-1)
	// Only after bullets does a 1 start a list, since writers may give every item that number.
	if depth < len(d.open) && !d.open[depth].numbered && c.value == 1 {
		d.blocks.StartList(depth + 1)
	}
	if c.follows(d.latest[depth]) {
		d.blocks.ResumeList(depth + 1)
	}
	d.open, d.latest[depth] = append(d.open[:depth], c), c
	return len(d.open)
}

// depthOf counts the open items that hold a new one.
func (d *document) depthOf(c clause, floor int) int {
	for i := len(d.open) - 1; i >= floor; i-- {
		if c.style == d.open[i].style && c.beside(d.open[i]) {
			return i
		}
	}
	depth := len(d.open)
	for depth > floor && !d.open[depth-1].holds(c) {
		depth--
	}
	return depth
}

// holds reports whether an item of another list lies under this one.
func (c clause) holds(inner clause) bool {
	switch {
	case inner.follows(c) && inner.column <= c.column+3:
		return false
	case !c.beside(inner):
		return c.column < inner.column
	case c.symbols == inner.symbols && c.brackets == inner.brackets:
		return c.parts < inner.parts
	}
	return c.numbered || c.leads
}

// under closes the items that a block in that column does not lie under, and
// returns the block's level.
func (d *document) under(column, floor int) int {
	for len(d.open) > floor && (d.open[len(d.open)-1].column >= column || d.open[len(d.open)-1].flush) {
		d.open = d.open[:len(d.open)-1]
	}
	return len(d.open)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isAlphanumeric(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }
