package webpage

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
)

// within yields a node's descendants in order. It is a loop, since the sandbox's
// stack is shallower than a page may be.
func within(root *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for node := root.FirstChild; node != nil && yield(node); {
			if node.FirstChild != nil {
				node = node.FirstChild
				continue
			}
			for node.NextSibling == nil && node.Parent != root {
				node = node.Parent
			}
			node = node.NextSibling
		}
	}
}

// element returns the first element among a node and its later siblings, or nil.
func element(node *html.Node) *html.Node {
	for node != nil && node.Type != html.ElementNode {
		node = node.NextSibling
	}
	return node
}

func elements(parent *html.Node) (children []*html.Node) {
	for child := element(parent.FirstChild); child != nil; child = element(child.NextSibling) {
		children = append(children, child)
	}
	return children
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for node := range within(root) {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return strings.TrimSpace(text.String())
}

// hasWord reports whether an attribute's list of words has any of those given.
func hasWord(node *html.Node, attribute string, words ...string) bool {
	for word := range strings.FieldsSeq(style.Attribute(node, attribute)) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

func headingRank(tag atom.Atom) int {
	return slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, tag) + 1
}

// isBlock reports whether an element has lines of its own.
func isBlock(node *html.Node, display string) bool {
	switch display {
	case "block", "flex", "grid", "list-item", "table", "table-row", "flow-root":
		return true
	case "inline", "inline-block", "table-cell":
		return false
	}
	switch node.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li,
		atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table, atom.Td,
		atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return node.Namespace == "svg" && node.Data == "text"
}

// neverShows reports whether an element's content is not for reading.
func neverShows(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Title, atom.Noscript, atom.Noembed, atom.Noframes, atom.Iframe,
		atom.Datalist, atom.Rt, atom.Rp, atom.Desc, atom.Audio, atom.Video, atom.Canvas:
		return true
	}
	if node.Namespace == "svg" {
		return node.Data == "defs" || node.Data == "metadata" || style.Attribute(node, "display") == "none"
	}
	// A printed book's page numbers would break into its sentences.
	return hasWord(node, "role", "doc-pagebreak", "doc-backlink") || hasWord(node, "epub:type", "pagebreak")
}

func isFootnote(node *html.Node) bool {
	return hasWord(node, "role", "doc-footnote", "doc-endnote", "doc-endnotes") ||
		hasWord(node, "epub:type", "footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes") ||
		hasWord(node, "class", "footnote", "Footnote", "footnotes", "sidenote", "marginnote", "MsoFootnoteText") ||
		strings.HasPrefix(style.Attribute(node, "id"), "sdfootnote") // LibreOffice's
}
