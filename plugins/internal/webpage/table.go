package webpage

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/abi"
)

// Limits on what the tables of a file make, with merged cells repeated.
const (
	maxCells    = 12_000_000
	maxRepeated = 64 << 20
	// HTML itself has these two.
	maxColspan = 1000
	maxRowspan = 65534
)

// table is a table of data that is being read.
type table struct {
	level int
	row   row
	// above holds, for each column, the latest cell and how many more rows it spans.
	above []spanning
	// heads are the rows that name the columns, and group is the latest that names
	// the rows below it. They are written together, ahead of the next row of data.
	heads            [][]string
	group            string
	headsDue, inBody bool
	hasData          bool
}

type spanning struct {
	words string
	rows  int
}

type row struct {
	cells []string
	// own counts the row's own cells. Those with words are names or values.
	own, names, values int
	hasPlainWords      bool
}

func (w *walker) tablePart(node *html.Node) {
	f := w.top()
	t := f.table
	switch tag := node.DataAtom; {
	case tag == atom.Table:
		f.table = nil
		// In a cell or a note, a table is only words.
		if len(w.held) == 0 && f.kind == "" && !isLayout(node) {
			w.startEmpty(f.item)
			t = &table{level: f.level}
			f.table, f.onLeave = t, func() { w.endTable(t) }
		}
	case t == nil:
	case tag == atom.Tr:
		t.row = row{}
		f.onLeave = func() { w.endRow(t, node) }
	case tag == atom.Td || tag == atom.Th:
		f.isBlock = true
		w.hold()
		f.onLeave = func() { w.endCell(t, node, strings.TrimSpace(w.release())) }
	default: // no cell spans two groups of rows
		t.above = nil
	}
}

// isLayout reports whether a table only arranges the page: it has one column, or
// no heads and cells that are parts of a document.
func isLayout(root *html.Node) bool {
	columns, cells, size, blocks := 0, 0, 0, 0
	for node := range within(root) {
		switch tag := node.DataAtom; {
		case (tag == atom.Th || tag == atom.Thead || tag == atom.Caption) && !hasWord(root, "role", "presentation", "none"):
			return false
		case tag == atom.Table || headingRank(tag) > 0 || size > 1000 && blocks > 2:
			return true
		case tag == atom.Tr:
			cells = 0
		case tag == atom.Td || tag == atom.Th:
			cells, size, blocks = cells+1, 0, 0
			columns = max(columns, cells)
		case node.Type == html.TextNode:
			size += len(strings.TrimSpace(node.Data))
		case tag == atom.Br || isBlock(node, ""):
			blocks++
		}
	}
	return columns < 2 || size > 1000 && blocks > 2
}

func (w *walker) endCell(t *table, node *html.Node, words string) {
	w.fillFromAbove(t, 0)
	rows := min(number(node, "rowspan", 1), maxRowspan)
	if rows == 0 {
		rows = maxRowspan
	}
	for i := range min(max(number(node, "colspan", 1), 1), maxColspan) {
		column := len(t.row.cells)
		if column == len(t.above) {
			t.above = append(t.above, spanning{})
		}
		t.above[column] = spanning{words, rows - 1}
		t.row.cells = append(t.row.cells, words)
		w.spend(1, min(i, 1)*len(words))
	}
	t.row.own++
	if words != "" && node.DataAtom == atom.Th {
		t.row.names++
	} else if words != "" {
		t.row.values++
	}
}

// fillFromAbove repeats the cells that reach down into the next columns, and
// goes on to that width at least.
func (w *walker) fillFromAbove(t *table, width int) {
	for column := len(t.row.cells); column < len(t.above) && (t.above[column].rows > 0 || column < width); column++ {
		words := ""
		if t.above[column].rows > 0 {
			words = t.above[column].words
			t.above[column].rows--
		}
		t.row.cells = append(t.row.cells, words)
		w.spend(1, len(words))
	}
}

func (w *walker) spend(cells, repeated int) {
	w.cells, w.repeated = w.cells+cells, w.repeated+repeated
	if w.cells > maxCells {
		w.err = errors.New("the tables have more than 12 million cells")
	} else if w.repeated > maxRepeated {
		w.err = errors.New("merged cells repeat more than 64 MiB of text")
	}
}

func (w *walker) endRow(t *table, node *html.Node) {
	for len(t.above) > len(t.row.cells) && t.above[len(t.above)-1].rows <= 0 {
		t.above = t.above[:len(t.above)-1]
	}
	w.fillFromAbove(t, len(t.above))
	r := t.row
	isWide := r.own == 1 && len(r.cells) > 1 && len(slices.Compact(slices.Clone(r.cells))) == 1
	switch {
	case r.names+r.values == 0:
	case isWide && (!r.hasPlainWords || r.names > 0 || !t.hasData && t.heads == nil):
		w.writeGroup(t)
		t.group, t.headsDue = r.cells[0], true
	case !isWide && t.isHead(node):
		if t.inBody {
			t.heads, t.inBody = nil, false
		}
		t.heads, t.headsDue = append(t.heads, r.cells), true
	default:
		w.writeHeads(t)
		if isWide {
			r.cells = r.cells[:1]
		}
		w.writeRow(abi.Row, t.level, r.cells)
		t.inBody, t.hasData = true, t.hasData || r.names+r.values > 1
	}
}

// isHead reports whether the row just read names the columns. Word processors
// mark no heads, so a first row is one if it is bold, or has words above numbers.
func (t *table) isHead(node *html.Node) bool {
	r := t.row
	switch {
	case node.Parent.DataAtom == atom.Thead, r.values == 0 && (r.names > 1 || r.cells[0] == "" || len(r.cells) == 1 && !t.inBody):
		return true
	case t.hasData || t.heads != nil || r.names > 0 || r.values < 2:
		return false
	case !r.hasPlainWords:
		return true
	}
	if r.values < r.own-1 || strings.ContainsAny(strings.Join(r.cells, ""), "0123456789:") {
		return false
	}
	below := 0
	for next := element(node.NextSibling); next != nil && below < 2; next = element(next.NextSibling) {
		if !slices.ContainsFunc(elements(next), func(cell *html.Node) bool { return strings.ContainsAny(textOf(cell), "0123456789") }) {
			return false
		}
		below++
	}
	return below == 2 || below == 1 && r.values > 2
}

// writeGroup writes as a row of its own a group's name that has no rows below it.
func (w *walker) writeGroup(t *table) {
	if t.headsDue && t.group != "" {
		w.writeRow(abi.Row, t.level, []string{t.group})
		t.group, t.headsDue = "", !t.inBody
	}
}

func (w *walker) writeHeads(t *table) {
	if !t.headsDue {
		return
	}
	w.writeRow(abi.TableHead, t.level, []string{t.group})
	for _, cells := range t.heads {
		w.writeRow(abi.TableHead, t.level, cells)
		w.spend(len(cells), len(strings.Join(cells, "")))
	}
	t.group, t.headsDue = "", false
}

func (w *walker) endTable(t *table) {
	w.writeGroup(t)
	w.writeHeads(t)
	w.Text.EndTable()
	w.open = ""
}

func (w *walker) writeRow(kind abi.BlockKind, level int, cells []string) {
	w.Text.Start(kind, level)
	for i, cell := range cells {
		if i > 0 {
			w.Text.NextCell()
		}
		w.Text.Write(cell)
	}
	w.open = ""
}
