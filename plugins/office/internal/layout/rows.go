package layout

import (
	"maps"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// tableWriter writes the rows of one table under what governs them.
type tableWriter struct {
	*Document
	columns []int32
	level   int
	head    []Row
	// headWritten says that the head stands above the next row already.
	headWritten bool
	// inBand counts the rows since the open band, with its own.
	inBand int
}

// usedColumns lists the columns in which some cell starts.
func usedColumns(rows []Row) []int32 {
	used := map[int32]bool{}
	var previous []Cell
	for _, row := range rows {
		for i, cell := range row.Cells {
			sameAsAbove := i < len(previous) && previous[i].Column == cell.Column && !previous[i].repeat
			if !cell.repeat && !sameAsAbove {
				used[cell.Column] = true
			}
		}
		previous = row.Cells
	}
	return slices.Sorted(maps.Keys(used))
}

// writeTable writes a title as the lead-in, and a band (a row that titles the
// rows below it) as a term, under which the head is repeated.
func (d *Document) writeTable(rows []Row, level int) {
	w := tableWriter{Document: d, columns: usedColumns(rows), level: level}
	d.text.Grow(0, min(len(rows)*(len(w.columns)+1), maxCells))
	titles := 0
	for titles < len(rows) && w.isBand(rows[titles:]) {
		titles++
	}
	// If the table has other bands and no head, the first is one too.
	if titles > 0 && headRows(rows[titles:]) == 0 && w.hasBand(rows[titles:]) {
		titles--
	}
	d.writeTitle(rows[:titles], level)
	rows = w.takeHead(rows[titles:])
	for len(rows) > 0 && d.err == nil {
		if w.isBand(rows) {
			rows = w.startBand(rows)
			continue
		}
		if rows[0].gap && w.inBand > 1 {
			w.inBand, w.headWritten = 0, false
		}
		w.writeHead()
		w.writeRow(abi.Row, rows[0])
		rows = rows[1:]
	}
	w.writeHead()
	d.text.EndTable()
}

func (w *tableWriter) isBand(rows []Row) bool {
	row := rows[0]
	if len(w.columns) < 2 || len(rows) < 2 || !row.lone() || row.first() > w.columns[0] {
		return false
	}
	return row.band || row.last() >= w.columns[len(w.columns)-1] || row.strong() && !rows[1].Cells[0].Strong
}

func (w *tableWriter) hasBand(rows []Row) bool {
	for i := range rows {
		if w.isBand(rows[i:]) {
			return true
		}
	}
	return false
}

// writeTitle makes one lead-in of some rows, so that all of them govern the table.
func (d *Document) writeTitle(rows []Row, level int) {
	if len(rows) > 0 {
		d.writeLines(abi.LeadIn, level, rows)
	}
}

func (d *Document) writeLines(kind abi.BlockKind, level int, rows []Row) {
	d.text.Start(kind, level)
	for _, row := range rows {
		d.words(strings.TrimSpace(row.join(" ")))
		d.text.LineBreak()
	}
	for _, row := range rows {
		d.Write(row.notes)
	}
}

func (w *tableWriter) takeHead(rows []Row) (rest []Row) {
	if len(rows) == 0 || w.isBand(rows) {
		return rows
	}
	count := headRows(rows)
	w.head, w.headWritten = rows[:count], false
	return rows[count:]
}

func (w *tableWriter) startBand(rows []Row) (rest []Row) {
	count := 1
	for w.isBand(rows[count:]) {
		count++
	}
	w.writeLines(abi.Term, w.level+1, rows[:count])
	w.inBand, w.headWritten = 1, false
	rest = rows[count:]
	if rest[0].marked() || rest[0].strong() && standsOut(rest) {
		return w.takeHead(rest)
	}
	return rest
}

func (w *tableWriter) writeHead() {
	if w.headWritten {
		return
	}
	w.text.EndTable()
	for i, row := range w.head {
		w.writeRow(abi.TableHead, row)
		w.head[i].notes = nil
	}
	w.headWritten = true
}

func (w *tableWriter) writeRow(kind abi.BlockKind, row Row) {
	w.writtenCells += len(w.columns)
	if !w.within(w.writtenCells, w.size) {
		return
	}
	level := w.level
	if w.inBand > 0 {
		level++
		w.inBand++
	}
	w.text.Start(kind, level)
	cells := row.Cells
	for i, column := range w.columns {
		if i > 0 {
			w.text.NextCell()
		}
		for len(cells) > 0 && cells[0].Column < column {
			cells = cells[1:]
		}
		if len(cells) > 0 && cells[0].Column == column {
			w.words(cells[0].Text)
		}
	}
	w.Write(row.notes)
}
