package markup

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"golang.org/x/net/html"

	"github.com/spanseal/spanseal/abi"
)

// maxUnclosed bounds the searches to the end of the text that find nothing.
// After that many, an element's end is sought only in its own block.
const maxUnclosed = 16

// templateComments are those of Liquid and MDX, which a site's readers never see.
var templateComments = [][2]string{{"{% comment %}", "{% endcomment %}"}, {"{%- comment -%}", "{%- endcomment -%}"}, {"{/*", "*/}"}}

// findWithdrawn notes the comments and the struck or hidden text that start in a block.
func (m *markdown) findWithdrawn(block abi.Span) {
	text := m.at(block)
	if !mayWithdraw(text) {
		return
	}
	for paragraph := range inlineParser.Parse(text).Children() {
		for node := range paragraph.Children() {
			m.inline(node, block)
		}
	}
}

// signsOfHiding has a part of each comment, and of each tag that [token.hides].
var signsOfHiding = []string{"<!", "<del", "<s>", "<s ", "<strike", "<script", "<template", "hidden", "style"}

// mayWithdraw spares most blocks the parsing of their text.
func mayWithdraw(text []byte) bool {
	if bytes.IndexByte(text, '~') >= 0 {
		return true
	}
	for _, comment := range templateComments {
		if bytes.Contains(text, []byte(comment[0])) {
			return true
		}
	}
	if bytes.IndexByte(text, '<') < 0 {
		return false
	}
	text = bytes.ToLower(text)
	return slices.ContainsFunc(signsOfHiding, func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
}

func (m *markdown) inline(node ast.Node, block abi.Span) {
	start := block[0] + node.Pos()
	switch node := node.(type) {
	case *extended.Strikethrough:
		m.strikethrough(node, block)
	case *ast.RawHTML:
		if start >= m.withdrawnTo() && !hasPrefix(m.text[start:], "</") {
			indices := node.Value.Indices()
			m.withdrawElement(m.tokens(abi.Span{start, block[0] + indices[len(indices)-1].Stop}).next(), block[1])
		}
	case *ast.Text:
		m.templateComments(abi.Span{start, block[0] + node.Value.Index().Stop})
	}
}

func (m *markdown) strikethrough(node *extended.Strikethrough, block abi.Span) {
	span := abi.Span{block[0] + node.Pos(), block[1]}
	if next := node.NextSibling(); next != nil {
		span[1] = max(span[0], block[0]+next.Pos())
	}
	span[1] = span[0] + bytes.LastIndexByte(m.at(span), '~') + 1
	// Single tildes within words are ranges or subscripts: 5~10, H~2~O.
	inWord := span[0] > 0 && isAlphanumeric(m.text[span[0]-1]) || span[1] < len(m.text) && isAlphanumeric(m.text[span[1]])
	if hasPrefix(m.at(span), "~~") || !inWord {
		m.withdraw(span)
	}
}

func (m *markdown) templateComments(text abi.Span) {
	for start := max(text[0], m.withdrawnTo()); start < text[1]; start = max(start+1, m.withdrawnTo()) {
		for _, comment := range templateComments {
			if m.unclosed >= maxUnclosed || !hasPrefix(m.text[start:], comment[0]) {
				continue
			}
			if size := bytes.Index(m.text[start:], []byte(comment[1])); size >= 0 {
				m.withdraw(abi.Span{start, start + size + len(comment[1])})
			} else {
				m.unclosed++
			}
		}
	}
}

// withdrawElement withdraws a comment, or an element that hides or strikes out
// its content. One that is never closed ends with its block.
func (m *markdown) withdrawElement(t token, blockEnd int) {
	switch {
	case t.kind == html.CommentToken:
		m.withdraw(t.span)
	case t.kind == html.StartTagToken && t.hides():
		m.withdraw(abi.Span{t.span[0], m.elementEnd(t, blockEnd)})
	}
}

// elementEnd returns the end of the tag that closes an element, or else blockEnd.
func (m *markdown) elementEnd(start token, blockEnd int) int {
	rest := abi.Span{start.span[0], len(m.text)}
	if m.unclosed >= maxUnclosed {
		rest[1] = blockEnd
	}
	tokens, depth := m.tokens(rest), 0
	for t := tokens.next(); t.kind != html.ErrorToken; t = tokens.next() {
		if t.name == start.name && t.kind == html.StartTagToken {
			depth++
		} else if t.name == start.name && t.kind == html.EndTagToken {
			depth--
		}
		if depth == 0 {
			return t.span[1]
		}
	}
	m.unclosed++
	return blockEnd
}

func (t token) hides() bool {
	switch t.name {
	case "del", "s", "strike", "script", "style", "template":
		return true
	case "img", "br", "hr", "input":
		return false // they have no content
	}
	_, hidden := t.attributes["hidden"]
	style := strings.ToLower(strings.ReplaceAll(t.attributes["style"], " ", ""))
	return hidden || strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") || strings.Contains(style, "line-through")
}
