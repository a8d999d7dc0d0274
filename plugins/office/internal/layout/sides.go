package layout

import (
	"cmp"
	"slices"
)

// sides parts tables that stand side by side. A blank column can also be mere
// spacing: then one side is a single column, or the right has no names of its own.
func sides(rows []Row) [][]Row {
	columns := usedColumns(rows)
	var starts []int32
	for i, start := 2, 0; i < len(columns)-1; i++ {
		if i-start > 1 && columns[i] > columns[i-1]+1 && columns[i+1] == columns[i]+1 {
			starts, start = append(starts, columns[i]), i
		}
	}
	starts = standingAlone(starts, rows)
	if len(starts) == 0 {
		return [][]Row{rows}
	}
	sides := make([][]Row, len(starts)+1)
	lastRow := make([]int, len(sides))
	for r, row := range rows {
		for cells := row.Cells; len(cells) > 0; {
			side, _ := slices.BinarySearch(starts, cells[0].Column+1)
			count := len(cells)
			if side < len(starts) {
				count, _ = slices.BinarySearchFunc(cells, starts[side], func(cell Cell, start int32) int { return cmp.Compare(cell.Column, start) })
			}
			// A title that is merged across both stays with the first.
			if own := slices.IndexFunc(cells[:count], func(cell Cell) bool { return !cell.repeat }); own >= 0 {
				sides[side] = append(sides[side], Row{Cells: cells[own:count], gap: row.gap || lastRow[side] < r-1})
				lastRow[side] = r
			}
			cells = cells[count:]
		}
	}
	return sides
}

// standingAlone keeps the columns that can start a table: those that hold mostly
// names, or that have cells in rows with nothing to their left.
func standingAlone(starts []int32, rows []Row) []int32 {
	if len(starts) == 0 {
		return nil
	}
	names, alone := make([]int, len(starts)), make([]int, len(starts))
	for _, row := range rows {
		for i, cell := range row.Cells {
			start, found := slices.BinarySearch(starts, cell.Column)
			switch {
			case !found:
			case !isValue(cell.Text):
				names[start]++
			case i == 0 && !isYear(cell.Text):
				alone[start]++
			default:
				names[start]--
			}
		}
	}
	var kept []int32
	for i, start := range starts {
		if names[i] > 0 || alone[i] > 1 {
			kept = append(kept, start)
		}
	}
	return kept
}
