// Package layout puts the glyphs of pages back into words, blocks and an outline.
//
// Each page goes through three steps. Its glyphs become pieces: words that
// stand close together on a line. With the pieces of the pages around it, which
// show what is furniture and what size the body has, these become blocks. Last
// the blocks are written, each with the part that runs over to the next page.
//
// No step looks further than a few pages. So ranges of pages can be read apart,
// and together give the same text as the whole; see [seam].
package layout

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/plugins/pdf/internal/paint"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// reach is how many pages on either side are compared with one. Two, since left
// and right pages have different heads.
const reach = 2

// page is what is kept of a page once its glyphs are pieces.
type page struct {
	number int
	box    paint.Box
	// pieces are in the order of drawing. Those in aside run in another direction
	// than most.
	pieces, aside []*piece
	rules
	// edges holds the outermost lines at the top and at the bottom.
	edges [2][]edgeLine
	// numbers stand in a margin, and countsLines says that they plainly number the lines.
	numbers     []*piece
	countsLines bool

	unread bool
	cause  error

	// blocks is set by the second step, and text on demand.
	blocks []*block
	text   string
}

// document is a file whose pages are read as they are needed.
type document struct {
	file    *object.File
	painter *paint.Painter
	pages   map[int]*page
	count   int
	// hyphenates says that the program which made the file breaks words.
	hyphenates bool
}

// Read writes the pages from first to last, and returns those that have content
// which gave no text. If a fault of the file leaves no text at all, that is an error.
func Read(text *outline.Text, file *object.File, first, last int) (unread []int, err error) {
	d := &document{file: file, painter: paint.New(file), pages: map[int]*page{}, count: file.Pages()}
	maker := strings.ToLower(file.Info().Get("Creator").Text() + file.Info().Get("Producer").Text())
	d.hyphenates = slices.ContainsFunc(typesetters, func(name string) bool { return strings.Contains(maker, name) })

	w, from, anyText := writer{document: d, text: text}, d.seamFrom(first), false
	if from.block == 0 {
		w.resume(from.page - 1)
	}
	for number := first; number <= last; number++ {
		w.writePage(number, from, seam{page: number + 1})
		p := d.page(number)
		anyText = anyText || len(p.pieces) > 0
		if p.unread {
			unread = append(unread, number)
		}
		if err == nil {
			err = p.cause
		}
		delete(d.pages, number-reach-1)
	}
	for number, to := last+1, d.seamFrom(last+1); number <= to.page; number++ {
		w.writePage(number, from, to)
	}
	if anyText {
		return unread, nil
	}
	return unread, err
}

// page returns a page after the first step. One outside the file is empty.
func (d *document) page(number int) *page {
	p := d.pages[number]
	if p == nil {
		p = &page{number: number}
		if 1 <= number && number <= d.count {
			p.read(d.painter.Paint(d.file.Page(number)))
		}
		d.pages[number] = p
	}
	return p
}

// blocks returns a page's blocks, in the order of reading.
func (d *document) blocks(number int) []*block {
	p := d.page(number)
	if p.blocks == nil && len(p.pieces) > 0 {
		var around []*page
		for n := number - reach; n <= number+reach; n++ {
			around = append(around, d.page(n))
		}
		p.arrange(around)
	}
	return p.blocks
}

// read is the first step.
func (p *page) read(painted paint.Page) {
	p.unread, p.cause = painted.Unread, painted.Cause
	angle, fromRight := mainDirection(painted.Glyphs)
	p.box, p.rules = angle.Upright(painted.Box), rulesOf(painted.Rules, angle)
	for _, l := range linesOf(p.level.spellFractions(painted.Glyphs)) {
		if l.angle == angle {
			p.level.spellUnderscores(l)
			p.pieces = l.appendPieces(p.pieces, p.upright, fromRight)
		} else {
			p.aside = l.appendPieces(p.aside, nil, fromRight)
		}
	}
	p.pieces = joinInitials(p.pieces)
	if fromRight {
		p.mirror()
	}
	for i, piece := range p.pieces {
		piece.order = i
	}
	p.findEdges()
	p.findLineNumbers()
}

// arrange is the second step. The page is among those around it.
func (p *page) arrange(around []*page) {
	body := bodyOf(around)
	head, foot, pieces := p.furniture(around, body)
	numbers, pieces := p.lineNumbers(pieces, around)
	pieces = joinMarkers(p.ruledTables(pieces))

	var blocks []*block
	for _, region := range regionsOf(pieces) {
		blocks = append(blocks, p.blocksOf(region, body)...)
	}
	blocks = topDown(blocks)
	p.findNotes(blocks, body)
	body.classify(blocks)
	blocks = p.limitRunOn(joinColumns(blocks))

	p.blocks = slices.Concat(furnitureBlocks(head), furnitureBlocks(numbers), blocks, asideBlocks(p.aside, body), furnitureBlocks(foot))
}
