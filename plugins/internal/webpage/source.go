package webpage

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
)

// pieceSize is about how many tokens are parsed at once. A tree takes many times
// the memory of its source, so a long page is parsed in pieces.
var pieceSize = 200_000

// tableOpening is how many tokens of a table stay in one piece, to show its kind.
const tableOpening = 1000

// source is a page that is ready for an HTML parser.
type source struct {
	text  []byte
	sheet style.Sheet
	// linked counts the style sheets that were asked for.
	linked int
	// cuts holds the start and end of each tag that begins a further piece.
	cuts [][2]int
}

// scan gathers the style sheets, chooses the cuts, and respells XHTML as HTML.
func scan(text []byte, page Page) *source {
	s := &source{text: text}
	if page.XML || hasXMLDeclaration(text) {
		s.text = asHTML(text)
	}
	tokens := html.NewTokenizer(bytes.NewReader(s.text))
	offset, templates, inStyle := 0, 0, false
	// The tokens that must pass before the next cut, and before any in the latest table.
	untilCut, opening := pieceSize, 0
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := offset
		offset += len(tokens.Raw())
		untilCut, opening = untilCut-1, opening-1
		if inStyle && kind == html.TextToken {
			s.sheet.Add(withoutCDATA.Replace(string(tokens.Raw())), func(href string) { s.addSheet(href, page) })
		}
		inStyle = false
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); {
		case tag == atom.Template && kind == html.EndTagToken:
			templates = max(templates-1, 0)
		case tag == atom.Template:
			templates++
		case tag == atom.Table && kind == html.EndTagToken:
			opening = 0
		case tag == atom.Table:
			opening = tableOpening
		case kind == html.EndTagToken || templates > 0:
		case tag == atom.Style:
			inStyle = style.OnScreen(attributes(tokens)["media"])
		case tag == atom.Link:
			s.link(attributes(tokens), page)
		case kind == html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // as in SVG's <title/>
		case untilCut < 0 && opening <= 0 && (tag == atom.Tr || tag == atom.P || tag == atom.Li || tag == atom.Div || tag == atom.Dt || headingRank(tag) > 0):
			s.cuts, untilCut = append(s.cuts, [2]int{start, offset}), pieceSize
		}
	}
	return s
}

var withoutCDATA = strings.NewReplacer("<![CDATA[", "", "]]>", "")

func attributes(tokens *html.Tokenizer) map[string]string {
	all := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		all[string(key)] = string(value)
	}
	return all
}

func (s *source) link(attributes map[string]string, page Page) {
	if strings.EqualFold(strings.TrimSpace(attributes["rel"]), "stylesheet") && style.OnScreen(attributes["media"]) {
		s.addSheet(attributes["href"], page)
	}
}

// maxSheets also ends a circle of imports.
const maxSheets = 64

// addSheet adds the rules at an address, which starts from the page's.
func (s *source) addSheet(href string, page Page) {
	var text []byte
	found := false
	if s.linked++; page.StyleSheet != nil && s.linked <= maxSheets {
		text, found = page.StyleSheet(href)
	}
	s.sheet.Incomplete = s.sheet.Incomplete || !found
	s.sheet.Add(strings.TrimPrefix(string(text), "\uFEFF"), func(imported string) {
		if !path.IsAbs(imported) && !strings.Contains(imported, ":") {
			imported = path.Join(path.Dir(href), imported)
		}
		s.addSheet(imported, page)
	})
}

// asHTML gives each empty element an end tag, drops the prefixes of SVG and
// MathML, and escapes character data.
func asHTML(text []byte) []byte {
	out := make([]byte, 0, len(text)+len(text)/8)
	tokens := html.NewTokenizer(bytes.NewReader(text))
	tokens.AllowCDATA(true)
	inStyle := false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := len(out)
		out = append(out, tokens.Raw()...)
		if kind == html.TextToken && bytes.HasPrefix(tokens.Raw(), []byte("<![CDATA[")) && !inStyle {
			out = append(out[:start], html.EscapeString(withoutCDATA.Replace(string(tokens.Raw())))...)
		}
		name, _ := tokens.TagName()
		inStyle = kind == html.StartTagToken && string(name) == "style"
		if colon := bytes.IndexByte(name, ':'); colon > 0 && slices.Contains([]string{"m", "mml", "math", "svg", "html", "xhtml"}, string(name[:colon])) {
			at := start + bytes.IndexByte(out[start:], ':')
			out, name = slices.Delete(out, at-colon, at+1), name[colon+1:]
		}
		if kind == html.SelfClosingTagToken {
			tokens.NextIsNotRawText()
			if string(name) != "br" { // whose end tag is another break
				out = append(out[:len(out)-len("/>")], "></"+string(name)+">"...)
			}
		}
	}
	return out
}

// cutMark is a comment that shows where in a tree a piece starts or ends.
const cutMark = "cut here"

var errCut = errors.New("the HTML cannot be parsed: it is too long for how it nests")

// parse calls walk for each piece, with the node at which the piece starts and
// the one before which it ends, if any. Each tree has the open elements of the
// one before it.
func (s *source) parse(walk func(first, end *html.Node) error) error {
	start, reopened := 0, ""
	for _, cut := range append(s.cuts, [2]int{len(s.text), len(s.text)}) {
		isLast := cut[0] == len(s.text)
		piece := s.text[start:cut[1]]
		if len(s.cuts) > 0 {
			piece = slices.Concat([]byte(reopened), piece)
		}
		if !isLast {
			piece = append(piece, "<!--"+cutMark+"-->"...)
		}
		root, err := html.Parse(bytes.NewReader(piece))
		if err != nil {
			return errors.New("the HTML cannot be parsed: " + err.Error())
		}
		first, end := root.FirstChild, (*html.Node)(nil)
		if len(s.cuts) > 0 {
			opening, closing := findMarks(root)
			if opening == nil {
				return errCut
			}
			if start > 0 {
				first = opening
			}
			if !isLast {
				end = closing.Parent
			}
		}
		if err := walk(first, end); err != nil || isLast {
			return err
		}
		start, reopened = cut[0], "<!doctype html>"+startTags(end.Parent)+"<!--"+cutMark+"-->"
	}
	return nil
}

func findMarks(root *html.Node) (first, last *html.Node) {
	for node := range within(root) {
		if node.Type == html.CommentNode && node.Data == cutMark {
			last = node
			if first == nil {
				first = node
			}
		}
	}
	return first, last
}

// startTags returns those that open an element and all that it lies in.
func startTags(node *html.Node) (tags string) {
	for ; node != nil && node.Type == html.ElementNode; node = node.Parent {
		tags = html.Token{Type: html.StartTagToken, Data: node.Data, Attr: node.Attr}.String() + tags
	}
	return tags
}
