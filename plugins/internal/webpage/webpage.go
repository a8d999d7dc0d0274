// Package webpage reads the text that an HTML file shows.
package webpage

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/spanseal/spanseal/plugins/internal/prose"
)

// Read writes a page's text, title and headings.
func Read(text *prose.Text, file []byte) error {
	// The library would judge by the first kilobyte alone.
	contentType := "text/html"
	if utf8.Valid(file) {
		contentType += "; charset=utf-8"
	}
	encoding, _, _ := charset.DetermineEncoding(file, contentType)
	file, err := encoding.NewDecoder().Bytes(file)
	if err != nil || bytes.IndexByte(file[:min(len(file), 1024)], 0) >= 0 {
		return errors.New("the file is not HTML but binary data")
	}
	root, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(file, []byte("\uFEFF"))))
	if err != nil {
		return fmt.Errorf("the HTML cannot be parsed: %w", err)
	}
	w := walker{text: text}
	// A loop, since the sandbox's stack is shallower than a page may be.
	for node := root; node != nil; node = node.NextSibling {
		for w.enter(node) {
			if node.FirstChild == nil {
				w.leave(node)
				break
			}
			node = node.FirstChild
		}
		for node.NextSibling == nil && node.Parent != nil {
			node = node.Parent
			w.leave(node)
		}
	}
	text.Break(prose.Paragraph)
	return nil
}

type walker struct {
	text *prose.Text
	// How many <pre> and <sup> elements are open.
	preformatted, raised int
}

// enter reports whether the node's content shows.
func (w *walker) enter(node *html.Node) bool {
	if node.Type == html.TextNode {
		w.write(node.Data)
		return false
	}
	if node.DataAtom == atom.Title && node.Namespace == "" && node.FirstChild != nil {
		w.text.SetTitle(node.FirstChild.Data)
	}
	if hidden(node) {
		return false
	}
	switch node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.text.Section(0)
	case atom.Td, atom.Th:
		w.text.Cell()
	case atom.Br:
		if previous := node.PrevSibling; previous != nil && previous.DataAtom == atom.Br {
			w.text.Break(prose.Paragraph)
		}
		w.text.Break(prose.Line)
	}
	w.edge(node, +1)
	return true
}

func (w *walker) leave(node *html.Node) {
	switch node.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.text.Heading()
	}
	w.edge(node, -1)
}

// edge does what is the same at an element's start (+1) and end (-1).
func (w *walker) edge(node *html.Node, step int) {
	switch node.DataAtom {
	case atom.Sup:
		w.raised += step
	case atom.Tr:
		w.text.Row()
	case atom.Button, atom.Label, atom.Svg:
		w.text.Break(prose.Space)
	case atom.Pre, atom.Textarea:
		w.preformatted += step
		w.text.Break(prose.Paragraph)
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li,
		atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Section, atom.Summary, atom.Table, atom.Ul:
		w.text.Break(prose.Paragraph)
	}
	if node.Namespace == "svg" && node.Data == "text" {
		w.text.Break(prose.Paragraph)
	}
}

func (w *walker) write(words string) {
	if w.raised > 0 {
		words = prose.Raise(words)
	}
	if w.preformatted == 0 {
		w.text.Write(words)
		return
	}
	for line := range strings.Lines(words) {
		w.text.Write(line)
		if strings.HasSuffix(line, "\n") {
			w.text.Break(prose.Line)
		}
	}
}

var hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden|text-decoration[a-z-]*\s*:[^;]*line-through`)

// hidden covers what a reader does not see, and what is struck out.
func hidden(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Title, atom.Noscript, atom.Noembed, atom.Noframes, atom.Iframe,
		atom.Select, atom.Datalist, atom.Rt, atom.Rp, atom.Desc, atom.Annotation, atom.Del, atom.S, atom.Strike:
		return true
	}
	for _, attribute := range node.Attr {
		if attribute.Key == "hidden" && attribute.Val != "until-found" || attribute.Key == "style" && hidingStyle.MatchString(attribute.Val) {
			return true
		}
	}
	return false
}
