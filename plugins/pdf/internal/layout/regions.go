package layout

import (
	"math"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
)

// regionsOf cuts the pieces where drawing goes far back up the page, as it does
// for a new column. Only pieces of one region can make a table.
func regionsOf(pieces []*piece) (regions [][]*piece) {
	const far = 9 // ems
	for start, i := 0, 1; i <= len(pieces); i++ {
		if i == len(pieces) || pieces[i].base-pieces[i-1].base > far*pieces[i].size || pieces[i].table != nil || pieces[i-1].table != nil {
			regions, start = append(regions, pieces[start:i]), i
		}
	}
	return regions
}

// band is pieces that stand side by side: a line, or lines that are staggered
// as those of a row are when its cells are centred in height.
type band []*piece

func bandsOf(pieces []*piece) (bands []band) {
	pieces = slices.SortedFunc(slices.Values(pieces), byHeight)
	for start, i := 0, 1; i <= len(pieces); i++ {
		if i == len(pieces) || pieces[i-1].base-pieces[i].base > 0.85*min(pieces[i-1].size, pieces[i].size) {
			bands, start = append(bands, pieces[start:i:i]), i
		}
	}
	return bands
}

// step returns the distance down to the next band, in ems.
func (b band) step(next band) float64 { return (b[len(b)-1].base - next[0].base) / next[0].size }

// blocksOf finds the tables of a region. The rest is read in the order of drawing.
func (p *page) blocksOf(region []*piece, body body) (blocks []*block) {
	if region[0].table != nil {
		return region[0].table
	}
	var prose []*piece
	flush := func() {
		slices.SortFunc(prose, byOrder)
		main, side := sideNotes(prose, body)
		blocks = append(blocks, paragraphs(joinLines(main), body)...)
		blocks, prose = append(blocks, paragraphs(joinLines(side), body)...), nil
	}
	bands := bandsOf(region)
	for done, i := 0, 0; i < len(bands); {
		t, first := findTable(bands[done:], i-done)
		if t == nil {
			prose = append(prose, bands[i]...)
			i++
			continue
		}
		end, rows := done+first+len(t.bands), t.rows(p.level, false)
		isColumns := t.isProse()
		if t.isCode(body) || !isColumns && !t.isTable(rows) {
			prose, i = append(prose, slices.Concat(bands[i:end]...)...), end
			done = end
			continue
		}
		prose = prose[:len(prose)-len(slices.Concat(bands[done+first:i]...))]
		flush()
		switch {
		case isColumns:
			for _, column := range t.cells(t.bands) {
				blocks = append(blocks, paragraphs(column, body)...)
			}
		case isList(rows):
			blocks = append(blocks, paragraphs(linesOfCell(slices.Concat(t.bands...)), body)...)
		default:
			blocks = append(blocks, rowBlocks(rows, p.level)...)
		}
		done, i = end, end
	}
	flush()
	return blocks
}

// isList reports whether rows are items whose markers were drawn apart.
func isList(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		return len(r) != 2 || len(r[0]) != 1 || markerOf(r[0][0].text+" x") != r[0][0].text || len(r[1]) == 0 || isNumeric(r[1][0].text)
	})
}

// sideNotes sets apart the small text in the margins beside running text.
func sideNotes(pieces []*piece, body body) (main, side []*piece) {
	text := piece{start: math.Inf(1), end: math.Inf(-1)}
	for _, p := range pieces {
		if p.isLong() && p.size > smaller*body.size {
			text.start, text.end = min(text.start, p.start), max(text.end, p.end)
		}
	}
	for _, p := range pieces {
		if p.size < smaller*body.size && text.width() > 0 && !p.overlaps(&text) && len(p.text) > 3 {
			side = append(side, p)
		} else {
			main = append(main, p)
		}
	}
	return main, side
}

// topDown moves each block before any that is under it but was drawn earlier.
// Browsers draw what floats or is positioned last, wherever it stands.
func topDown(blocks []*block) []*block {
	const most = 1000
	if len(blocks) > most {
		return blocks
	}
	sorted, at := make([]*block, 0, len(blocks)), 0
	for _, b := range blocks {
		if b.cells != nil && !b.opensTable { // it follows the row before
			at++
		} else {
			at = 0
			for at < len(sorted) && !b.isOver(sorted[at]) {
				at++
			}
		}
		sorted = slices.Insert(sorted, at, b)
	}
	return sorted
}

func (b *block) isOver(other *block) bool {
	below := other.first()
	return below.base < b.last().base-below.size/2 && below.overlaps(b.first()) && (other.cells == nil || other.opensTable)
}

// joinLines makes one piece of those that follow each other on a line.
func joinLines(pieces []*piece) (lines []*piece) {
	for start, i := 0, 1; i <= len(pieces); i++ {
		if i == len(pieces) || !pieces[i].sharesLine(pieces[i-1]) || pieces[i].start < pieces[i-1].start {
			lines, start = append(lines, joinLine(pieces[start:i])), i
		}
	}
	return lines
}

func joinLine(pieces []*piece) *piece {
	if len(pieces) == 1 {
		return pieces[0]
	}
	return joinLine(pieces[:len(pieces)/2]).followedBy(joinLine(pieces[len(pieces)/2:]))
}

// joinMarkers joins the bullet or number of an item to its text, so that a list
// is not taken for a table of two columns.
func joinMarkers(pieces []*piece) []*piece {
	joined := pieces[:0]
	for i := 0; i < len(pieces); i++ {
		p := pieces[i]
		if i+1 < len(pieces) && (len(joined) == 0 || !joined[len(joined)-1].sharesLine(p)) && marks(asMarker(p), pieces[i+1], pieces[i+2:]) {
			i++
			p = asMarker(p)
			p = p.followedBy(pieces[i])
			p.indent, p.style = pieces[i].start, pieces[i].style|p.style&paint.Field
		}
		joined = append(joined, p)
	}
	return joined
}

// asMarker knows the second bullet of Word, which is a letter of Courier.
func asMarker(p *piece) *piece {
	if p.text != "o" || !p.is(paint.Fixed) {
		return p
	}
	bullet := *p
	bullet.text = "◦"
	return &bullet
}

// marks reports whether a piece is the marker of the text after it.
func marks(marker, text *piece, rest []*piece) bool {
	gap := (text.start - marker.end) / text.size
	if len(marker.text) > 16 || !marker.sharesLine(text) || gap < 0 || gap > 4 || text.table != nil || marker.table != nil {
		return false
	}
	if len(rest) > 0 && rest[0].sharesLine(text) && rest[0].start-text.end > 1.5*text.size { // there are more columns
		return isBullet(marker.text)
	}
	if strings.Trim(marker.text, "0123456789") == "" {
		return gap < 1.3 && !isNumeric(text.text)
	}
	return markerOf(marker.text+" x") != "" && !isNumeric(text.text)
}
