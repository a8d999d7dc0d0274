package layout

import (
	"maps"
	"slices"
	"sort"

	"github.com/spanseal/spanseal/abi"
)

// grid is rules that meet each other, as those of a table do.
type grid struct {
	rules
	// xs and ys are the borders of its columns and rows, both rising.
	xs, ys []float64
}

// ruledTables puts one piece in the place of those of each ruled table.
func (p *page) ruledTables(pieces []*piece) []*piece {
	for _, g := range p.grids() {
		var inside []*piece
		for _, piece := range pieces {
			if g.has(piece) {
				inside = append(inside, piece)
			}
		}
		rows := g.rows(inside)
		if !slices.ContainsFunc(rows, func(r row) bool { return r.filled() > 1 }) {
			continue
		}
		whole := *inside[0]
		whole.table = rowBlocks(rows, p.level)
		if len(rows) > 2 && whole.table[0].kind == abi.TableHead && rows[0].spans() && !rows[1].hasNumber() {
			whole.table[1].kind = abi.TableHead // it divides what the first row joins
		}
		pieces[slices.Index(pieces, inside[0])] = &whole
		pieces = slices.DeleteFunc(pieces, g.has)
	}
	return pieces
}

// spans reports whether a cell of the row is repeated for several columns.
func (r row) spans() bool {
	for c := 1; c < len(r); c++ {
		if len(r[c]) > 0 && len(r[c-1]) > 0 && r[c][0] == r[c-1][0] {
			return true
		}
	}
	return false
}

// grids groups the rules that cross or touch.
func (r rules) grids() (grids []*grid) {
	const most = 1 << 20
	if len(r.upright) == 0 || len(r.level)*len(r.upright) > most {
		return nil
	}
	// A union-find over the level rules, and after them the upright ones.
	leaders := make([]int, len(r.level)+len(r.upright))
	for i := range leaders {
		leaders[i] = i
	}
	leader := func(i int) int {
		for leaders[i] != i {
			leaders[i] = leaders[leaders[i]]
			i = leaders[i]
		}
		return i
	}
	for i, l := range r.level {
		for j, u := range r.upright {
			if l.from-slack < u.at && u.at < l.to+slack && u.from-slack < l.at && l.at < u.to+slack {
				leaders[leader(len(r.level)+j)] = leader(i)
			}
		}
	}
	groups := map[int]*grid{}
	for i := range leaders {
		if groups[leader(i)] == nil {
			groups[leader(i)] = &grid{}
		}
		if g := groups[leader(i)]; i < len(r.level) {
			g.level = append(g.level, r.level[i])
		} else {
			g.upright = append(g.upright, r.upright[i-len(r.level)])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		if g := groups[key]; len(g.level) > 0 && len(g.upright) > 0 {
			g.xs, g.ys = borders(g.upright, g.level), borders(g.level, g.upright)
			if len(g.xs) > 2 && len(g.xs) <= maxColumns && len(g.ys) > 1 {
				grids = append(grids, g)
			}
		}
	}
	return grids
}

// borders returns where rules are, and where those across them end, since a
// table may be open at its sides.
func borders(along, across ruleList) []float64 {
	low, high := along[0].at, along[len(along)-1].at
	for _, r := range across {
		low, high = min(low, r.from), max(high, r.to)
	}
	places := []float64{low}
	for _, r := range append(slices.Clip(along), rule{at: high}) {
		if r.at > places[len(places)-1]+2*slack {
			places = append(places, r.at)
		}
	}
	return places
}

// place returns the column and row, from the bottom, that a piece is in.
func (g *grid) place(p *piece) (x, y int) {
	return sort.SearchFloat64s(g.xs, p.start+min(p.width(), p.size)/2) - 1, sort.SearchFloat64s(g.ys, p.base+0.3*p.size) - 1
}

func (g *grid) has(p *piece) bool {
	x, y := g.place(p)
	return p.table == nil && 0 <= x && x < len(g.xs)-1 && 0 <= y && y < len(g.ys)-1
}

// cell is a room of a grid, which may reach over several columns and rows.
type cell struct {
	lines []*piece
	// x and y are its first column and its top row.
	x, y int
}

// cells returns the cell at each place, by row from the bottom and by column.
// It is nil if some room is no rectangle, as between the boxes of a diagram.
func (g *grid) cells(pieces []*piece) [][]*cell {
	cells := make([][]*cell, len(g.ys)-1)
	for y := len(cells) - 1; y >= 0; y-- {
		cells[y] = make([]*cell, len(g.xs)-1)
		for x := range cells[y] {
			middleX, middleY := (g.xs[x]+g.xs[x+1])/2, (g.ys[y]+g.ys[y+1])/2
			openLeft := x > 0 && !g.upright.between(g.xs[x]-slack, g.xs[x]+2*slack).cover(middleY, middleY)
			openAbove := y+1 < len(cells) && !g.level.between(g.ys[y+1]-slack, g.ys[y+1]+2*slack).cover(middleX, middleX)
			switch {
			case openLeft && openAbove != (cells[y][x-1].y > y), openLeft && openAbove && cells[y][x-1] != cells[y+1][x]:
				return nil
			case openLeft:
				cells[y][x] = cells[y][x-1]
			case openAbove:
				cells[y][x] = cells[y+1][x]
			default:
				cells[y][x] = &cell{x: x, y: y}
			}
		}
	}
	for _, p := range pieces {
		x, y := g.place(p)
		cells[y][x].lines = append(cells[y][x].lines, p)
	}
	return cells
}

// rows returns the grid's rows, or nil if its rules are a frame or a drawing.
// A merged cell is repeated in each row and column, so that any reads rightly alone.
func (g *grid) rows(pieces []*piece) (rows []row) {
	const tallest, longest = 40, 3 // lines of any cell, and of one that is repeated
	cells, split := g.cells(pieces), 0
	var used []int // the columns in which some text starts
	for y := range cells {
		for x, c := range cells[y] {
			if c.x != x || c.y != y || len(c.lines) == 0 {
				continue
			}
			count := len(c.lines)
			c.lines = linesOfCell(c.lines)
			if len(c.lines) > tallest && len(cells) < 3 && !isNumeric(c.lines[1].text) {
				return nil
			}
			split, used = split+count-len(c.lines), append(used, x)
		}
	}
	if 3*split > len(pieces) { // it has columns without rules too
		return nil
	}
	slices.Sort(used)
	used = slices.Compact(used)
	for y := len(cells) - 1; y >= 0 && len(used) > 1; y-- {
		r, whole, plain, fresh := make(row, len(used)), cells[y][used[0]] == cells[y][used[len(used)-1]], true, false
		for i, x := range used {
			c := cells[y][x]
			own := c.x == x && c.y == y
			if own || !whole && len(c.lines) <= longest {
				r[i] = slices.Clip(c.lines)
			}
			fresh, plain = fresh || own && len(c.lines) > 0, plain && own
		}
		if fresh && plain {
			rows = append(rows, r.divided()...)
		} else if fresh {
			rows = append(rows, r)
		}
	}
	return rows
}

// divided returns the rows between two rules: one, unless only columns are ruled.
func (r row) divided() []row {
	t := &table{bands: bandsOf(slices.Concat(r...))}
	if len(t.bands) < 2 {
		return []row{r}
	}
	end := t.bands[0][0].start - 1e4
	for _, lines := range r {
		c := column{end, end}
		for _, l := range lines {
			c.end = max(c.end, l.end)
		}
		t.columns, end = append(t.columns, c), c.end
	}
	// Where cells wrap, rows have gaps; where each line is a row, most lines are full.
	rows := t.rows(nil, true)
	if len(rows) < 2 || len(rows) == 2 && !rows[1].hasNumber() {
		return []row{r}
	}
	return rows
}
