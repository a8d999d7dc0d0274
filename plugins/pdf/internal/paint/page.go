// Package paint follows what a page draws, as a viewer would, and gives the
// glyphs that a reader ends up seeing, with the lines that are ruled among them.
package paint

import (
	"errors"

	"github.com/spanseal/spanseal/plugins/pdf/internal/font"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// Limits of one page. Past them it counts as unread.
const (
	maxGlyphs    = 1 << 20
	maxShapes    = 1 << 19
	maxFormDepth = 16
	maxContent   = object.MaxStream
)

// Glyph is one character on a page that is turned so that its writing is
// upright. A ligature is several.
type Glyph struct {
	Start, End, Base, Size float64
	Rune                   rune
	Angle                  Angle
	Style                  Style
}

// Style is a set of traits.
type Style uint8

// Traits of a glyph.
const (
	Bold  Style = 1 << iota
	Fixed       // of fixed pitch
	Field       // part of a form's field, or a box to tick
)

// Page is what a reader sees of a page.
type Page struct {
	// Glyphs are in the order of drawing.
	Glyphs []Glyph
	// Rules are the thin lines, level or upright.
	Rules []Box
	Box   Box
	// Unread says that the page shows something that should be text and is not
	// among the glyphs. Cause is set if a fault of the file is to blame.
	Unread bool
	Cause  error
}

// Painter paints the pages of one file.
type Painter struct {
	file   *object.File
	fonts  map[int]*font.Font
	layers map[int]bool // by object number, whether each is on

	// view turns the page as a viewer shows it.
	view matrix
	state
	text, lineStart matrix
	path            path
	// lastSpace is the spacing of characters in the text shown last.
	lastSpace float64

	// What the page has drawn so far. The room is used again for the next.
	glyphs, seen []Glyph
	runs         []run
	areas        []area
	marks        []mark
	rules        []Box
	// drawn says that something is painted that could be text, but is not.
	drawn          bool
	pictures       float64 // their area
	cause          error
	depth, content int
}

// New returns a painter for a file.
func New(file *object.File) *Painter {
	return &Painter{file: file, fonts: map[int]*font.Font{}, layers: layersOf(file)}
}

// Paint returns a page, whose lists are good until the next call.
func (p *Painter) Paint(page object.Value) Page {
	*p = Painter{
		file: p.file, fonts: p.fonts, layers: p.layers, path: p.path.emptied(),
		glyphs: p.glyphs[:0], seen: p.seen[:0], runs: p.runs[:0], areas: p.areas[:0], marks: p.marks[:0], rules: p.rules[:0],
	}
	if !page.Exists() {
		return Page{Unread: true, Cause: errors.New("the PDF is damaged: a page is missing")}
	}
	box := boxOf(page.Inherited("MediaBox").Numbers())
	if box.area() == 0 {
		box = Box{0, 0, 612, 842}
	}
	if cropped := boxOf(page.Inherited("CropBox").Numbers()).within(box); cropped.area() > 0 {
		box = cropped
	}

	var content []byte
	for i, stream := range page.Get("Contents").List() {
		if i == 0 {
			content = p.load(stream)
		} else {
			content = append(append(content, '\n'), p.load(stream)...)
		}
	}
	p.view = turned(page.Inherited("Rotate").Int())
	box = p.view.around(box)
	p.state = initial(p.view, box)
	p.run(content, page.Inherited("Resources"))
	p.annotate(page, box)
	p.keepVisible(box)
	p.readMarks()
	p.gather()
	return p.judge(box)
}

func (p *Painter) load(stream object.Value) []byte {
	if p.content > maxContent {
		p.fail(object.ErrTooLarge)
		return nil
	}
	content, err := stream.Bytes()
	const overhead = 1024 // so that many empty forms also count
	p.content += len(content) + overhead
	p.fail(err)
	return content
}

var errCrowded = errors.New("the PDF is too large: a page has too many glyphs, shapes or nested forms")

// fail notes that some content could not be followed.
func (p *Painter) fail(err error) {
	if p.cause == nil {
		p.cause = err
	}
}

// judge decides whether the glyphs are the page's text.
func (p *Painter) judge(box Box) Page {
	letters, unknowns := 0, 0
	for i := range p.seen {
		if r := p.seen[i].Rune; r == font.Unknown {
			unknowns++
		} else if r != ' ' {
			letters++
		}
	}
	if unknowns > letters {
		return Page{Box: box, Unread: true, Cause: p.cause}
	}
	// A scan may carry a stamp or a page number as real text.
	const stamp, covered = 100, 0.8
	scanned := letters < stamp && p.pictures > covered*box.area()
	unread := p.cause != nil || scanned || letters == 0 && p.drawn || unknowns > letters/10
	return Page{p.seen, p.rules, box, unread, p.cause}
}
