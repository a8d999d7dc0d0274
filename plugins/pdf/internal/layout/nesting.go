package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
)

// nesting works out from indents how deep each block lies in lists.
type nesting struct {
	open []opener
	// last is the latest line, which shows when a new column or page begins.
	last *piece
}

// opener is an item or a term that more may follow under.
type opener struct {
	start float64
	// form is the same for the markers of one list.
	form string
}

func openerOf(b *block) opener { return opener{b.first().start, formOf(markerOf(b.first().text))} }

// level returns a block's level in the sense of [abi.Block]. It is told the
// blocks in order, each with those that follow on its page.
func (n *nesting) level(b *block, following []*block) int {
	if b.standsApart() {
		return 0
	}
	first := b.first()
	turned := n.last != nil && first.base > n.last.base+3*first.size
	introduced := n.last != nil && strings.HasSuffix(n.last.text, ":") && first.start > n.last.start && first.start < n.last.start+6*first.size
	n.last = b.last()
	if b.kind == abi.Heading {
		n.open = nil
		return b.level
	}
	if b.kind != abi.Item && b.kind != abi.Term {
		if b.cells != nil && !b.opensTable {
			return len(n.open)
		}
		left := min(first.start, b.last().start)
		n.closeFrom(func(o opener) bool { return left < o.start+0.7*first.size || turned && left > o.start+12*first.size })
		return len(n.open)
	}

	this := openerOf(b)
	if i := slices.IndexFunc(n.open, func(o opener) bool { return o.form == this.form }); turned && i >= 0 && !introduced {
		n.realign(this, i, first.size, following)
	}
	// Numbers are often aligned at their ends, and clauses nest without an indent.
	n.closeFrom(func(o opener) bool {
		switch {
		case o.form == this.form && isBullet(o.form):
			return this.start < o.start+0.3*first.size
		case o.form == this.form:
			return this.start < o.start+first.size
		}
		return this.start < o.start-0.7*first.size || this.start < o.start+0.7*first.size && !nestsFlush(o.form, this.form)
	})
	const deepest = 32
	n.open = append(n.open[:min(len(n.open), deepest)], this)
	return len(n.open)
}

// realign moves the open lists to the margin of a new column or page, unless an
// item there already lines up with one of them.
func (n *nesting) realign(item opener, like int, size float64, following []*block) {
	linesUp := func(item opener) bool {
		return slices.ContainsFunc(n.open, func(o opener) bool { return o.form == item.form && math.Abs(o.start-item.start) < size })
	}
	if linesUp(item) {
		return
	}
	for _, b := range following {
		if b.kind == abi.Heading {
			break
		}
		if b.kind == abi.Item && linesUp(openerOf(b)) {
			return
		}
	}
	shift := item.start - n.open[like].start
	for i := range n.open {
		n.open[i].start += shift
	}
}

func (n *nesting) closeFrom(closes func(opener) bool) {
	if i := slices.IndexFunc(n.open, closes); i >= 0 {
		n.open = n.open[:i]
	}
}

// formOf returns "1.1" for "4.12", and "(a)" for "(c)" or "(iv)".
func formOf(marker string) string {
	return string(slices.Compact([]rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '1'
		case unicode.IsLower(r):
			return 'a'
		case unicode.IsUpper(r):
			return 'A'
		}
		return r
	}, marker))))
}

// nestsFlush reports whether items of one form lie under another's at the same
// indent, as "(a)" and "1.1" do under "1.".
func nestsFlush(outer, inner string) bool {
	return strings.Contains(outer, "1") && inner != "" && (!strings.Contains(inner, "1") || strings.Count(inner, "1") > strings.Count(outer, "1"))
}
