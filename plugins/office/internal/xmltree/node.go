package xmltree

import (
	"iter"
	"strconv"
	"strings"
)

// Node is an element or a text. The zero value stands for one that is absent:
// it has no name, attributes or children, so lookups can be chained.
type Node struct {
	tree  *tree
	index int32
}

// Exists reports whether the node is not the absent one.
func (n Node) Exists() bool { return n.tree != nil }

// Name returns an element's name without its prefix. A text has none.
func (n Node) Name() string {
	if n.tree == nil {
		return ""
	}
	if node := &n.tree.nodes[n.index]; node.tagEnd > 0 {
		return n.tree.source[node.start:node.end]
	}
	return ""
}

// within returns the range of the nodes inside this one.
func (n Node) within() (first, end int32) {
	if n.tree == nil {
		return 0, 0
	}
	return n.index + 1, n.tree.nodes[n.index].next
}

// Content yields the children, both elements and texts.
func (n Node) Content() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.within(); i < end && yield(Node{n.tree, i}); {
			i = n.tree.nodes[i].next
		}
	}
}

// Children yields the child elements.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.within(); i < end; i = n.tree.nodes[i].next {
			if n.tree.nodes[i].tagEnd > 0 && !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// All yields the children that have a name.
func (n Node) All(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.within(); i < end; i = n.tree.nodes[i].next {
			if n.tree.named(i, name) && !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Descendants yields the outermost elements of a name within the node.
func (n Node) Descendants(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.within(); i < end; {
			if !n.tree.named(i, name) {
				i++
			} else if yield(Node{n.tree, i}) {
				i = n.tree.nodes[i].next
			} else {
				return
			}
		}
	}
}

// First returns the first child element.
func (n Node) First() Node {
	for child := range n.Children() {
		return child
	}
	return Node{}
}

// Child follows a path of names, taking the first child of each.
func (n Node) Child(path ...string) Node {
	for _, name := range path {
		i, end := n.within()
		for i < end && !n.tree.named(i, name) {
			i = n.tree.nodes[i].next
		}
		if i >= end {
			return Node{}
		}
		n.index = i
	}
	return n
}

// Find returns the first element of a name, at any depth within the node.
func (n Node) Find(name string) Node {
	for i, end := n.within(); i < end; i++ {
		if n.tree.named(i, name) {
			return Node{n.tree, i}
		}
	}
	return Node{}
}

func (t *tree) named(index int32, name string) bool {
	node := &t.nodes[index]
	return int(node.end-node.start) == len(name) && node.tagEnd > 0 && t.source[node.start:node.end] == name
}

// Text returns all the text in the node.
func (n Node) Text() string {
	first, end := n.within()
	if first+1 == end {
		return n.tree.text(first)
	}
	var all strings.Builder
	for i := n.index; i < end; i++ {
		all.WriteString(n.tree.text(i))
	}
	return all.String()
}

// OnlyText returns the text of a node that has just one child, which has a name
// and holds just one text. Most cells of a sheet are like that.
func (n Node) OnlyText(child string) (text string, ok bool) {
	first, end := n.within()
	if first+2 != end || n.tree.nodes[first].next != end || n.tree.nodes[first+1].tagEnd > 0 || !n.tree.named(first, child) {
		return "", false
	}
	return n.tree.text(first + 1), true
}

// text returns nothing for an element.
func (t *tree) text(index int32) string {
	switch node := t.nodes[index]; node.tagEnd {
	case escaped:
		return unescape(t.source[node.start:node.end])
	case literal:
		return t.source[node.start:node.end]
	}
	return ""
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// unescape gives U+FFFD for a reference that XML does not define.
func unescape(text string) string {
	for i := range len(text) { // most texts are too short to be worth a call
		if text[i] == '&' {
			return replaceReferences(text)
		}
	}
	return text
}

func replaceReferences(text string) string {
	before, rest, found := strings.Cut(text, "&")
	var plain strings.Builder
	for found {
		plain.WriteString(before)
		name, after, closed := strings.Cut(rest, ";")
		if !closed {
			return plain.String() + "&" + rest
		}
		plain.WriteRune(character(name))
		before, rest, found = strings.Cut(after, "&")
	}
	return plain.String() + before
}

func character(reference string) rune {
	if r, known := entities[reference]; known {
		return r
	}
	base := 16
	digits, isNumber := strings.CutPrefix(reference, "#x")
	if !isNumber {
		base = 10
		digits, isNumber = strings.CutPrefix(reference, "#")
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if !isNumber || err != nil {
		return '\uFFFD'
	}
	return rune(code)
}
