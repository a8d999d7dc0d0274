package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// table is bands whose pieces fall into columns.
type table struct {
	bands   []band
	columns []column
}

// column is the room that the pieces of a column take.
type column struct{ start, end float64 }

// row holds the lines of each of its cells.
type row [][]*piece

// maxColumns is more than a page has room for.
const maxColumns = 100

// findTable looks for a table from a band on, by the gutters that no piece
// crosses. It also returns the table's first band, which may be earlier.
func findTable(bands []band, seed int) (t *table, first int) {
	if len(bands[seed]) < 2 || len(bands[seed]) > 4*maxColumns {
		return nil, 0
	}
	t = &table{}
	t.columns = widened(nil, bands[seed])
	if len(t.columns) < 2 {
		return nil, 0
	}
	end, lone := seed+1, 0
	for next := end; next < len(bands) && lone < 4 && bands[next-1].step(bands[next]) < 3.6; next++ {
		b, before := bands[next], t.columns
		if !t.admit(b) {
			break
		}
		// A line on its own is a row's only if more rows follow, or it ends a cell.
		if filled := t.filled(b); filled > 1 || end == next && (bands[next-1].step(b) < 1.45 || t.columnOf(b[0]) > 0 && len(before) > 2) {
			end, lone = next+1, 0
		} else {
			lone++
		}
	}
	// The columns are measured again, without the lines that were tried in vain.
	t.columns = nil
	for _, b := range bands[seed:end] {
		t.admit(b)
	}
	// A cell that is set from the bottom starts above the rest of its row.
	first = seed
	for first > 0 && bands[first-1].step(bands[first]) < 1.45 && t.startsCell(bands[first-1], bands[seed]) {
		first--
	}
	t.bands = bands[first:end]
	return t, first
}

// startsCell reports whether a line above a row's band is part of one of its cells.
func (t *table) startsCell(b, below band) bool {
	above := b[0]
	return len(b) == 1 && slices.ContainsFunc(below, func(p *piece) bool {
		readsOn := startsLower(p.text) && !strings.HasSuffix(above.text, ":") && !endsSentence(above.text)
		return p.overlaps(above) && p.sharesSize(above) && p.style == above.style && (above.order > below.firstDrawn() || readsOn)
	}) && t.admit(b)
}

func (b band) firstDrawn() int { return slices.MinFunc(b, byOrder).order }

// widened returns columns with room for the pieces of a band.
func widened(columns []column, b band) []column {
	all := slices.Clone(columns)
	for _, p := range b {
		all = append(all, column{p.start, p.end})
	}
	slices.SortFunc(all, func(a, b column) int { return cmp.Compare(a.start, b.start) })
	merged := all[:1]
	for _, c := range all[1:] {
		if last := &merged[len(merged)-1]; c.start < last.end+0.24*b[0].size {
			last.end = max(last.end, c.end)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// admit widens the columns for a band, and reports whether it fits them.
func (t *table) admit(b band) bool {
	columns := widened(t.columns, b)
	kept := 0 // of the gutters
	for i := 1; i < len(t.columns); i++ {
		if slices.ContainsFunc(columns[1:], func(c column) bool { return t.columns[i-1].end < c.start && c.start <= t.columns[i].start }) {
			kept++
		}
	}
	switch {
	case len(columns) > maxColumns:
		return false
	case kept >= len(t.columns)-1:
		t.columns = columns
		return true
	}
	// A cell may span columns, so long as its row keeps to the others.
	return kept > 0 && len(b) > 1
}

// columnOf returns the first column that a piece reaches into.
func (t *table) columnOf(p *piece) int {
	return min(sort.Search(len(t.columns), func(i int) bool { return t.columns[i].end > p.start }), len(t.columns)-1)
}

// cells sorts the pieces of some bands into columns.
func (t *table) cells(bands []band) row {
	cells := make(row, len(t.columns))
	for _, b := range bands {
		for _, p := range b {
			cells[t.columnOf(p)] = append(cells[t.columnOf(p)], p)
		}
	}
	for i := range cells {
		cells[i] = linesOfCell(cells[i])
	}
	return cells
}

func linesOfCell(pieces []*piece) (lines []*piece) {
	slices.SortFunc(pieces, byHeight)
	for len(pieces) > 0 {
		n := onFirstLine(pieces)
		slices.SortFunc(pieces[:n], byStart)
		lines, pieces = append(lines, joinLine(pieces[:n])), pieces[n:]
	}
	return lines
}

func (t *table) filled(b band) int { return t.cells([]band{b}).filled() }

func (r row) filled() (count int) {
	for _, cell := range r {
		count += min(len(cell), 1)
	}
	return count
}

// drawnByCell says of each band whether it was begun before the row above it
// was finished. Programs draw a table cell by cell, so such a band continues
// the row. If all do, it was drawn by columns, and that says nothing.
func (t *table) drawnByCell() (continues []bool, byColumn bool) {
	continues, byColumn = make([]bool, len(t.bands)), len(t.bands) > 2
	latest := -1
	for i, b := range t.bands {
		continues[i], latest = b.firstDrawn() < latest, max(latest, slices.MaxFunc(b, byOrder).order)
		byColumn = byColumn && (i == 0 || continues[i]) && t.filled(b) > 1
	}
	if byColumn {
		clear(continues)
	}
	return continues, byColumn
}

// rows groups the bands into rows. With ruled, they are between two rules of a
// grid, and are one row unless they plainly are several.
func (t *table) rows(level ruleList, ruled bool) (rows []row) {
	byCell, byColumn := t.drawnByCell()
	for i, b := range t.bands {
		cells := t.cells([]band{b})
		if i == 0 {
			rows = append(rows, cells)
			continue
		}
		open, above := rows[len(rows)-1], t.bands[i-1]
		continues := byCell[i] || t.wraps(open, cells, above.step(b))
		if ruled {
			continues = continues || cells.filled() < 2 || len(cells[0]) == 0 || byColumn && !cells.hasNumber()
		} else if level.between(b[0].base+0.5*b[0].size, above[len(above)-1].base).cover(t.columns[0].end-1, t.columns[1].start+1) {
			continues = false
		}
		if !continues {
			rows = append(rows, cells)
			continue
		}
		for c := range cells {
			open[c] = append(open[c], cells[c]...)
		}
	}
	return rows
}

// wraps reports whether each of some cells reads on from the one above it.
func (t *table) wraps(open, cells row, step float64) bool {
	for c, cell := range cells {
		if len(cell) == 0 {
			continue
		}
		if len(open[c]) == 0 || step > 1.5 {
			return false
		}
		last, next := open[c][len(open[c])-1], cell[0]
		if isNumeric(last.text) || last.style&paint.Bold > next.style&paint.Bold && !startsLower(next.text) {
			return false
		}
		phrase := strings.Contains(last.text, " ") || strings.HasSuffix(last.text, "-") || unspaced(lastRune(last.text))
		full := last.end+next.firstWord+last.size > t.columns[c].end
		readsOn := phrase && full && startsLower(next.text) && !startsLower(open[c][0].text)
		if len(cells[0]) > 0 && !readsOn {
			return false
		}
	}
	return true
}

func (r row) hasNumber() bool {
	return slices.ContainsFunc(r, func(cell []*piece) bool { return len(cell) > 0 && isNumeric(cell[0].text) })
}

// isNumeric reports whether a text is mostly a number: a sum, a date, "6 kg".
func isNumeric(text string) bool {
	digits, letters := 0, 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
		if letters > 3 {
			return false
		}
	}
	return digits > 0
}

// isTable rules out the wide spaces of justified lines that happen to line up.
func (t *table) isTable(rows []row) bool {
	filled, gutter := 0, 0.0
	for _, r := range rows {
		if r.filled() > 1 {
			filled++
		}
	}
	for i := 1; i < len(t.columns); i++ {
		gutter = max(gutter, t.columns[i].start-t.columns[i-1].end)
	}
	lower := 0
	for _, cell := range rows[0] {
		if len(cell) > 0 && startsLower(cell[0].text) && !strings.Contains(cell[0].text, " ") {
			lower++
		}
	}
	if filled <= 3 && lower > 5 {
		return false
	}
	return filled > 2 || filled == 2 && gutter > 1.1*t.bands[0][0].size
}

// isCode reports whether the columns are only the alignment of a listing.
func (t *table) isCode(body body) bool {
	return !body.fixed && !slices.ContainsFunc(t.bands, func(b band) bool {
		return slices.ContainsFunc(b, func(p *piece) bool { return !p.is(paint.Fixed) })
	})
}

// isProse reports whether these are columns of running text: wide, alike, with
// sentences that go on from line to line, and not drawn as the cells of rows.
func (t *table) isProse() bool {
	byCell, _ := t.drawnByCell()
	if len(t.bands) < 2 || slices.Contains(byCell, true) && slices.Contains(byCell[1:], false) {
		return false
	}
	usual := t.columns[0].end - t.columns[0].start
	for c, lines := range t.cells(t.bands) {
		width, readOn := t.columns[c].end-t.columns[c].start, 0
		for i := 1; i < len(lines); i++ {
			last := lines[i-1]
			if last.width() > 0.7*width && strings.Count(last.text, " ") > 2 && !endsSentence(last.text) && !unicode.IsUpper(firstRune(lines[i].text)) {
				readOn++
			}
		}
		if readOn == 0 || 3*readOn < len(lines)-1 || width < 10*lines[0].size || math.Abs(width-usual) > 0.3*usual {
			return false
		}
	}
	return true
}
