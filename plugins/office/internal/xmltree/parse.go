// Package xmltree parses the XML of office files into a compact tree.
//
// A part can be a hundred times the size of its file, and on that encoding/xml
// runs out of fuel. Here a node is four numbers that point into the source, and
// attributes and text are decoded only when they are asked for. Names are
// compared without their prefixes, so the strict and the transitional forms of
// Office Open XML read alike.
package xmltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth = 256
	maxNodes = 16_000_000
)

var (
	errCutShort  = errors.New("the XML is cut short")
	errMalformed = errors.New("the XML is malformed")
	errTooMany   = fmt.Errorf("the XML has more than %d million elements and texts", maxNodes/1_000_000)
)

type tree struct {
	source string
	// nodes are in document order, so those within a node directly follow it.
	nodes []node
}

type node struct {
	// start and end enclose an element's name without its prefix, or a text.
	start, end int32
	// tagEnd is where an element's attributes end, or else escaped or literal.
	tagEnd int32
	// next is the first node that is not within this one.
	next int32
}

// The kinds of text.
const (
	escaped = 0
	literal = -1 // a CDATA section
)

type parser struct {
	tree
	at   int
	open []openElement
}

type openElement struct {
	index int
	name  string // with its prefix
}

// Parse returns the root element of a source of less than 2 GiB. Where the XML
// offers alternatives (mc:AlternateContent), the first stands in their place.
func Parse(source string) (Node, error) {
	if !utf8.ValidString(source) {
		return Node{}, errors.New("the XML is not UTF-8")
	}
	p := &parser{tree: tree{source: source}}
	for len(p.nodes) == 0 || len(p.open) > 0 {
		if err := p.step(); err != nil {
			return Node{}, err
		}
	}
	return Node{&p.tree, 0}, nil
}

// step reads the next piece of markup, and the text before it.
func (p *parser) step() error {
	length := 0
	if p.at == len(p.source) || p.source[p.at] != '<' {
		length = strings.IndexByte(p.source[p.at:], '<')
	}
	if length < 0 || p.at+length+1 == len(p.source) {
		return errCutShort
	}
	if len(p.nodes) >= maxNodes {
		return errTooMany
	}
	if len(p.nodes)+2 > cap(p.nodes) {
		p.grow()
	}
	p.addText(p.at, p.at+length, escaped)
	p.at += length + 1
	switch p.source[p.at] {
	case '/':
		return p.endTag()
	case '?', '!':
		return p.special()
	}
	return p.startTag()
}

// grow makes room for as many nodes as the source so far suggests, which wastes
// less memory than doubling, and less fuel than counting them first.
func (p *parser) grow() {
	const sample = 4096
	expected := int64(min(sample, len(p.source)/4))
	if len(p.nodes) > 0 {
		expected = int64(len(p.nodes)) * int64(len(p.source)-p.at) / int64(p.at+1)
	}
	p.nodes = slices.Grow(p.nodes, int(min(expected+expected/8, maxNodes))+2)
}

func (p *parser) addText(start, end int, kind int32) {
	if start < end && len(p.open) > 0 {
		p.nodes = append(p.nodes, node{int32(start), int32(end), kind, int32(len(p.nodes) + 1)})
	}
}

func (p *parser) startTag() error {
	s := p.source
	start, end := scanName(s, p.at)
	tagEnd := closingBracket(s, end)
	switch {
	case tagEnd < 0:
		return errCutShort
	case start == end:
		return errMalformed
	case len(p.open) == maxDepth:
		return fmt.Errorf("the XML is nested more than %d deep", maxDepth)
	}
	p.open = append(p.open, openElement{len(p.nodes), s[p.at:end]})
	p.nodes = append(p.nodes, node{start: int32(start), end: int32(end), tagEnd: int32(tagEnd)})
	p.at = tagEnd + 1
	if s[tagEnd-1] == '/' {
		p.closeElement()
	}
	return nil
}

// scanName returns where the name at an offset starts after its prefix, and ends.
func scanName(s string, at int) (start, end int) {
	start = at
	for i := uint(at); i < uint(len(s)); i++ {
		switch c := s[i]; {
		case c > '>': // letters come first, for speed
		case c == ':':
			start = int(i) + 1
		case c <= ' ' || c == '>' || c == '/' || c == '=':
			return start, int(i)
		}
	}
	return start, len(s)
}

// closingBracket finds the next ">" that is not within quotes, or returns -1.
func closingBracket(s string, at int) int {
	if at < len(s) && s[at] == ' ' {
		// No attribute can hold a "<", so one right after the bracket settles it.
		if end := at + strings.IndexByte(s[at:], '>'); end > at && end+1 < len(s) && s[end+1] == '<' {
			return end
		}
	}
	for ; at < len(s); at++ {
		switch c := s[at]; c {
		case '>':
			return at
		case '"', '\'':
			for at++; at < len(s) && s[at] != c; {
				at++
			}
		}
	}
	return -1
}

func (p *parser) endTag() error {
	if len(p.open) == 0 {
		return errMalformed
	}
	rest, matches := strings.CutPrefix(p.source[p.at+1:], p.open[len(p.open)-1].name)
	rest = trimSpace(rest)
	if !matches || !strings.HasPrefix(rest, ">") {
		return errMalformed
	}
	p.at = len(p.source) - len(rest) + 1
	p.closeElement()
	return nil
}

func (p *parser) closeElement() {
	index := p.open[len(p.open)-1].index
	p.open = p.open[:len(p.open)-1]
	p.nodes[index].next = int32(len(p.nodes))
	if element := (Node{&p.tree, int32(index)}); element.Name() == "AlternateContent" {
		p.keepFirstAlternative(element)
	}
}

// keepFirstAlternative drops the others, and turns the two elements around the
// first into empty texts, which leaves its content to their parent.
func (p *parser) keepFirstAlternative(alternatives Node) {
	if first := alternatives.First(); first.Exists() {
		p.nodes = p.nodes[:p.nodes[first.index].next]
		for i := alternatives.index; i <= first.index; i++ {
			p.nodes[i] = node{next: i + 1}
		}
	}
}

// special reads a comment, an instruction, a CDATA section or a document type.
func (p *parser) special() error {
	rest, opening, closing := p.source[p.at:], "!", ">"
	switch {
	case rest[0] == '?':
		opening, closing = "?", "?>"
	case strings.HasPrefix(rest, "!--"):
		opening, closing = "!--", "-->"
	case strings.HasPrefix(rest, "![CDATA["):
		opening, closing = "![CDATA[", "]]>"
	}
	content, _, closed := strings.Cut(rest[len(opening):], closing)
	if !closed {
		return errCutShort
	}
	if opening == "!" && strings.Contains(content, "[") {
		return errors.New("the XML declares entities of its own")
	}
	start := p.at + len(opening)
	if opening == "![CDATA[" {
		p.addText(start, start+len(content), literal)
	}
	p.at = start + len(content) + len(closing)
	return nil
}

func trimSpace(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	return s
}
