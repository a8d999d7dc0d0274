package webpage

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// walker reads the nodes of one page in order.
type walker struct {
	*Reader
	sheet    *style.Sheet
	counters style.Counters
	// frames has one for the page, and then one for each open element.
	frames []frame
	// open is the kind of the block that takes the next word, or "" if that starts one.
	open abi.BlockKind
	// held is where words go while a cell, or raised text, is being read.
	held []*holder
	// last is the latest byte that was written.
	last byte
	// twin is the drawing of a formula that has been read from its MathML.
	twin *html.Node
	err  error
}

// frame is the state within an element.
type frame struct {
	look style.Look
	place
	// isBlock and isBox mean that lines, or spaces, part the element from its neighbours.
	isBlock, isBox bool
	// onLeave, if set, runs at the element's end.
	onLeave func()
}

// place is where in the outline an element's words go. Children inherit it.
type place struct {
	// kind is empty for running text.
	kind        abi.BlockKind
	level, rank int
	// aside is added to the rank of a heading.
	aside int
	list  *list
	item  *item
	table *table
}

func (w *walker) top() *frame { return &w.frames[len(w.frames)-1] }

// walk reads from one node up to another, or to the end of the tree.
func (w *walker) walk(node, end *html.Node) error {
	for node != nil && node != end && w.err == nil {
		if node.Type == html.TextNode {
			w.text(node.Data)
		} else if node.Type == html.ElementNode {
			if w.enter(node) && node.FirstChild != nil {
				node = node.FirstChild
				continue
			}
			w.leave(node)
		}
		for node.NextSibling == nil && node.Parent.Type == html.ElementNode && len(w.frames) > 1 {
			node = node.Parent
			w.leave(node)
		}
		node = node.NextSibling
	}
	if end != nil && node != end && w.err == nil {
		return errCut
	}
	return w.err
}

// enter opens an element, and reports whether its children are to be read.
func (w *walker) enter(node *html.Node) bool {
	parent := w.top()
	f := frame{look: w.sheet.Look(node, &parent.look), place: parent.place}
	inRow := strings.HasSuffix(parent.look.Display, "flex") || strings.HasSuffix(parent.look.Display, "grid")
	if standsIn(node) { // hidden only because a drawing takes its place
		f.look = parent.look
		f.look.Generated, f.look.Display, f.look.VerticalAlign = nil, "", ""
	}
	w.note(node)
	f.look.Absent = f.look.Absent || neverShows(node) || node == w.twin
	if !f.look.Absent {
		f.isBlock = isBlock(node, f.look.Display)
		f.isBox = inRow || w.isBox(node, &f)
	}
	w.part(&f)
	w.frames = append(w.frames, f)
	if f.look.Absent {
		return true
	}
	w.structure(node)
	if g := f.look.Generated; g != nil {
		w.generated(w.counters.Before(g, node, len(w.frames)), true)
	}
	return w.inline(node)
}

// isBox reports whether an element's words are apart from those beside it.
func (w *walker) isBox(node *html.Node, f *frame) bool {
	isNotesLabel := node.DataAtom == atom.A && f.kind == abi.Note && w.open == ""
	isInlined := f.look.Display != "" && isBlock(node, "")
	return isNotesLabel || isInlined || f.look.Display == "table-cell" || f.look.Floats || node.DataAtom == atom.Button || node.DataAtom == atom.Label
}

func (w *walker) leave(node *html.Node) {
	f := w.top()
	if g := f.look.Generated; g != nil && !f.look.Absent {
		w.generated(w.counters.After(g, node, len(w.frames)), false)
	}
	w.counters.Leave(len(w.frames))
	left := *f
	w.frames = w.frames[:len(w.frames)-1]
	if left.onLeave != nil {
		left.onLeave()
	}
	w.part(&left)
}

// note remembers what an element says about the page as a whole.
func (w *walker) note(node *html.Node) {
	switch node.DataAtom {
	case atom.Title:
		if w.Title == "" && node.Namespace == "" {
			w.Title = outline.Title(textOf(node))
		}
	case atom.Img, atom.Svg, atom.Canvas, atom.Script, atom.Iframe, atom.Frame, atom.Object, atom.Embed:
		w.HasPictures = true
	}
}

// standsIn reports whether an element holds what a page commonly hides and then
// draws in another way: the box of a form, or a formula.
func standsIn(node *html.Node) bool { return isTickBox(node) || mathTwin(node) != nil }

// inline reads the elements that are more than their text, and reports whether
// the children are still to be read.
func (w *walker) inline(node *html.Node) bool {
	f := w.top()
	if twin := mathTwin(node); twin != nil {
		w.twin = twin
	}
	switch {
	case node.DataAtom == atom.Br:
		w.lineBreak()
	case node.DataAtom == atom.Math:
		w.math(node)
		return false
	case w.control(node):
		return false
	case f.onLeave != nil || f.isBlock:
	case f.look.VerticalAlign == "super" || f.look.VerticalAlign == "sub":
		raised := f.look.VerticalAlign == "super"
		w.hold()
		f.onLeave = func() { w.write(equation.Shifted(w.release(), raised)) }
	case f.look.WordList == "ignore":
		w.hold()
		f.onLeave = func() { w.write(withoutBullet(strings.TrimSpace(w.release())) + " ") }
	case node.DataAtom == atom.Span && isFootnote(node):
		// Its words must not pass for those of the sentence that it interrupts.
		w.hold()
		f.onLeave = func() {
			if words := strings.TrimSpace(w.release()); words != "" {
				w.write(" [" + strings.Trim(words, "[]") + "]")
			}
		}
	}
	return true
}
