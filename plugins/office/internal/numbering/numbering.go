// Package numbering works out the automatic numbers of lists, which files do
// not store: Clause 7, (a), 1.2.3.
package numbering

import (
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/symbols"
)

// Depth is how many levels a list can have.
const Depth = 10

// List says how each level is numbered, outermost first.
type List [Depth]Level

// Level says how the items of one level are numbered.
type Level struct {
	// Pattern is the label, with %1 for the number of the first level, and so on.
	Pattern string
	// Format has the names of Office Open XML, such as "lowerRoman" and "bullet".
	Format string
	Start  int
	// Legal turns all the numbers in the label into digits.
	Legal bool
	// Outlasts counts the levels right above it whose items do not restart it.
	Outlasts int
	Indent   int
}

// Counter counts the items of a list. The zero value is before the first.
type Counter struct {
	values  [Depth]int
	started [Depth]bool
}

// Restart gives the next item of a level a value.
func (c *Counter) Restart(level, value int) { c.values[level], c.started[level] = value-1, true }

// Resumes reports whether the next item of a level has a number that follows another.
func (c *Counter) Resumes(list *List, level int) bool {
	return c.started[level] && list[level].Format != "bullet" && list[level].Pattern != ""
}

// Next counts an item, and returns its label. A plain bullet has none.
func (c *Counter) Next(list *List, level int) string {
	for i := range level + 1 {
		switch {
		case !c.started[i]:
			c.values[i] = list[i].Start
		case i == level:
			c.values[i]++
		}
		c.started[i] = true
	}
	for i := level + 1; i < Depth; i++ {
		c.started[i] = c.started[i] && i-level <= list[i].Outlasts
	}
	return c.label(list, level)
}

func (c *Counter) label(list *List, level int) string {
	const maxPattern = 256
	pattern := list[level].Pattern
	pattern = pattern[:min(len(pattern), maxPattern)]
	if list[level].Format == "bullet" {
		return symbols.Mark(pattern)
	}
	var label strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] != '%' || i+1 == len(pattern) || pattern[i+1] < '1' || pattern[i+1] > '9' {
			label.WriteByte(pattern[i])
			continue
		}
		i++
		shown := int(pattern[i] - '1')
		format := list[shown].Format
		if list[level].Legal && format != "decimalZero" && format != "none" {
			format = "decimal"
		}
		if shown <= level {
			label.WriteString(Spell(c.values[shown], format))
		}
	}
	return label.String()
}
