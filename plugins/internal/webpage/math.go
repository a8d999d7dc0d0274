package webpage

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/plugins/internal/equation"
	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
)

const maxMathDepth = 100

// mathTwin returns the drawing that follows an element that holds only MathML,
// as KaTeX and Wikipedia write formulas. Otherwise it returns nil.
func mathTwin(node *html.Node) *html.Node {
	if only := node.FirstChild; only == nil || only.DataAtom != atom.Math || element(only.NextSibling) != nil {
		return nil
	}
	if next := element(node.NextSibling); next != nil && style.Attribute(next, "aria-hidden") == "true" {
		return next
	}
	return nil
}

func (w *walker) math(node *html.Node) {
	spelled := equation.Spaced(equation.MathML(w.formula(node, &w.top().look, 0)))
	words := strings.Join(strings.Fields(spelled), " ")
	if words != "" && isDigit(w.last) {
		words = " " + words // 2 and ½ are not 21/2
	}
	w.text(words)
}

// formula returns as much of some MathML as shows.
func (w *walker) formula(node *html.Node, look *style.Look, depth int) equation.Element {
	if depth > maxMathDepth {
		w.err = errors.New("a formula nests more than 100 deep")
	}
	if w.err != nil || look.Unseen() {
		return equation.Element{}
	}
	e := equation.Element{Name: node.Data, Attributes: map[string]string{}}
	for _, attribute := range node.Attr {
		e.Attributes[attribute.Key] = attribute.Val
	}
	for _, child := range elements(node) {
		childLook := w.sheet.Look(child, look)
		e.Children = append(e.Children, w.formula(child, &childLook, depth+1))
	}
	if e.Children == nil || e.Name == "mtext" {
		e.Text = textOf(node)
	}
	return e
}
