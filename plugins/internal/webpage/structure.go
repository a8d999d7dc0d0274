package webpage

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/symbols"
	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
)

// asideRank puts the headings of an aside below all those of the page.
const asideRank = 10

type list struct {
	// next is the number of the next item, and step is 1 or -1.
	next, step int
	// style is a list-style-type.
	style string
}

// item is a list's item. Its first block is the item in the outline.
type item struct {
	outer   *item
	number  string
	level   int
	started bool
}

// structure works out where in the outline the words of the element just opened go.
func (w *walker) structure(node *html.Node) {
	f := w.top()
	switch node.DataAtom {
	case atom.Table, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		w.tablePart(node)
	case atom.Ol, atom.Ul, atom.Menu, atom.Dl:
		f.list, f.level = newList(node), f.level+1
	case atom.Li:
		w.listItem(node)
	}
	if f.kind == "" && len(w.held) == 0 && (f.isBlock || node.DataAtom == atom.Dt) {
		w.chooseKind(node)
	}
}

func (w *walker) chooseKind(node *html.Node) {
	f := w.top()
	rank := headingRank(node.DataAtom)
	if hasWord(node, "role", "heading") {
		rank = min(max(number(node, "aria-level", 2), 1), 6)
	}
	switch tag := node.DataAtom; {
	case tag == atom.Nav || hasWord(node, "role", "navigation", "doc-toc"):
		f.kind = abi.Furniture
	case isFootnote(node) || tag == atom.Aside && !hasStructure(node):
		f.kind = abi.Note
	case tag == atom.Aside:
		// Notes govern nothing, so one with a heading or a list is a section instead.
		f.aside = asideRank
		f.onLeave = func() { w.Text.EndSection(asideRank) }
	case rank > 0:
		f.kind, f.rank = abi.Heading, w.Rank+f.aside+rank
	case strings.Contains(f.look.WordList, " level") && tag != atom.Li:
		_, depth, _ := strings.Cut(f.look.WordList+" ", " level")
		f.level += min(max(int(depth[0])-'0', 1), 9)
		f.item = &item{outer: f.item, level: f.level}
	case tag == atom.Dt:
		f.kind, f.level, w.open = abi.Term, max(f.level, 1), ""
	case tag == atom.Summary || tag == atom.Legend:
		// It governs the rest of its parent.
		f.kind, f.level = abi.Term, f.level+1
		level := f.level
		f.onLeave = func() { w.top().level = level }
	case tag == atom.Caption:
		f.kind = abi.LeadIn
	case tag == atom.Pre:
		f.kind = abi.CodeBlock
	}
}

func hasStructure(root *html.Node) bool {
	for node := range within(root) {
		if tag := node.DataAtom; headingRank(tag) > 0 || tag == atom.Li || tag == atom.Table || tag == atom.Dt {
			return true
		}
	}
	return false
}

// number returns the value of a numeric attribute, if the element has one.
func number(node *html.Node, attribute string, otherwise int) int {
	if text := style.Attribute(node, attribute); text != "" {
		if value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil {
			return int(value)
		}
	}
	return otherwise
}

var listTypes = map[string]string{"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}

func newList(node *html.Node) *list {
	if node.DataAtom != atom.Ol {
		return &list{next: 1, step: 1}
	}
	l := &list{next: 1, step: 1, style: cmp.Or(listTypes[style.Attribute(node, "type")], "decimal")}
	if style.Has(node, "reversed") {
		l.next, l.step = len(elements(node)), -1
	}
	l.next = number(node, "start", l.next)
	return l
}

var withoutPosition = strings.NewReplacer("inside", "", "outside", "")

func (w *walker) listItem(node *html.Node) {
	f := w.top()
	f.level = max(f.level, 1)
	it := &item{outer: f.item, level: f.level}
	if l := f.list; l != nil {
		value := number(node, "value", l.next)
		l.next = value + l.step
		listStyle := withoutPosition.Replace(f.look.ListStyle)
		listStyle = cmp.Or(strings.TrimSpace(listStyle), listTypes[style.Attribute(node, "type")], l.style)
		counts := strings.Contains(listStyle, "decimal") || strings.Contains(listStyle, "lower-") || strings.Contains(listStyle, "upper-")
		if counts && (f.look.Display == "" || f.look.Display == "list-item") {
			it.number = style.Number(value, listStyle) + ". "
		}
	}
	if len(w.held) > 0 {
		w.text(it.number)
		return
	}
	f.item, f.isBlock, w.open = it, true, ""
}

// withoutBullet returns the label of an item in Word's HTML, if it says something.
func withoutBullet(label string) string {
	if label != "o" && strings.ContainsFunc(label, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return label
	}
	return symbols.Mark(label)
}
