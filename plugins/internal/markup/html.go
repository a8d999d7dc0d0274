package markup

import (
	"bytes"
	"strconv"

	"golang.org/x/net/html"

	"github.com/spanseal/spanseal/abi"
)

// token is a tag, a comment or a run of text, with its place in the document.
type token struct {
	kind       html.TokenType
	span       abi.Span
	name       string
	attributes map[string]string
}

type tokens struct {
	tokenizer *html.Tokenizer
	offset    int
}

func (m *markdown) tokens(span abi.Span) *tokens {
	return &tokens{html.NewTokenizer(bytes.NewReader(m.at(span))), span[0]}
}

func (s *tokens) next() token {
	t := token{kind: s.tokenizer.Next()}
	t.span = abi.Span{s.offset, s.offset + len(s.tokenizer.Raw())}
	s.offset = t.span[1]
	name, more := s.tokenizer.TagName()
	t.name = string(name)
	for more {
		var key, value []byte
		key, value, more = s.tokenizer.TagAttr()
		switch key := string(key); key {
		case "hidden", "style", "colspan", "rowspan":
			if t.attributes == nil {
				t.attributes = map[string]string{}
			}
			t.attributes[key] = string(value)
		}
	}
	return t
}

// htmlBlock is the state of reading HTML that stands in Markdown.
type htmlBlock struct {
	*markdown
	// base is the level of the HTML itself, and lists counts those open in it.
	base, lists int
	// The open block or cell has this kind, and its words so far are in words.
	kind  abi.BlockKind
	rank  int
	words abi.Span

	tables   int
	inCell   bool
	cell     token
	cells    []abi.Span
	hasValue bool
	// covered says, for each column, how many more rows a cell above spans.
	covered []int
}

// html adds the blocks of some HTML. A table is read to its end, even if blank
// lines make several blocks of it for Markdown.
func (m *markdown) html(span abi.Span, level int) {
	span[0] = max(span[0], m.done)
	if span.Len() <= 0 {
		return
	}
	scan := m.scan
	m.scan = nil
	h := htmlBlock{markdown: m, base: level, kind: abi.Paragraph}
	tokens := m.tokens(span)
	for t := tokens.next(); t.kind != html.ErrorToken; t = tokens.next() {
		if t.span[0] < m.withdrawnTo() {
			continue
		}
		m.withdrawElement(t, span[1])
		if t.span[0] < m.withdrawnTo() {
			continue
		}
		if t.name == "table" && t.kind == html.StartTagToken && h.tables == 0 {
			if end := m.elementEnd(t, span[1]); end > span[1] {
				span = abi.Span{t.span[1], m.restOfLine(end - 1)[1]}
				tokens = m.tokens(span)
			}
		}
		h.token(t)
	}
	h.endRow()
	h.endBlock()
	m.scan = scan
	if m.withdrawnTo() <= span[1] {
		m.flush(span[1])
		m.done = span[1]
	}
}

func (h *htmlBlock) token(t token) {
	opens := t.kind == html.StartTagToken
	switch {
	case t.kind == html.TextToken:
		if words := h.trim(t.span); words.Len() > 0 {
			if h.words.Len() == 0 {
				h.words[0] = words[0]
			}
			h.words[1] = words[1]
		}
	case t.name == "table":
		h.table(opens)
	case h.tables == 1 && t.name == "tr":
		h.endRow()
	case h.tables == 1 && (t.name == "td" || t.name == "th"):
		h.endCell()
		if opens {
			h.endBlock()
			h.inCell, h.cell = true, t
		}
	case !h.inCell:
		h.blockTag(t.name, opens)
	}
}

func (h *htmlBlock) blockTag(name string, opens bool) {
	kind, rank := abi.Paragraph, 0
	switch name {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		kind, rank = abi.Heading, int(name[1]-'0')
	case "li":
		kind = abi.Item
	case "dt":
		kind = abi.Term
	case "pre":
		kind = abi.CodeBlock
	case "summary", "caption":
		kind = abi.LeadIn
	case "p", "div":
		if opens && h.words.Len() == 0 {
			return // it holds the words of what has just opened
		}
	case "ul", "ol", "dl", "dd", "blockquote", "details", "section", "figure", "figcaption", "hr", "center":
	default:
		return
	}
	h.endBlock()
	if opens {
		h.kind, h.rank = kind, rank
	}
	if name == "ul" || name == "ol" || name == "dl" {
		h.lists = step(h.lists, opens)
	}
}

func step(depth int, opens bool) int {
	if opens {
		return depth + 1
	}
	return max(depth-1, 0)
}

func (h *htmlBlock) level() int { return min(h.base+h.lists, maxDepth) }

func (h *htmlBlock) endBlock() {
	switch {
	case h.words.Len() == 0:
	case h.kind == abi.Heading:
		h.heading(h.words, h.quoted+h.rank)
	case h.kind == abi.Paragraph:
		h.paragraph(h.words, h.level())
	case h.kind == abi.Item || h.kind == abi.Term:
		h.add(h.kind, h.words, max(h.level(), h.base+1))
	default:
		h.add(h.kind, h.words, h.level())
	}
	h.kind, h.words = abi.Paragraph, abi.Span{}
}

// table notes a table's start or end. One within a cell is just words of that cell.
func (h *htmlBlock) table(opens bool) {
	if opens && h.tables == 0 || !opens && h.tables == 1 {
		h.endRow()
		h.endBlock()
		h.blocks.EndTable()
		h.covered = nil
	}
	h.tables = step(h.tables, opens)
}

// maxColumns bounds the empty cells that stand for merged ones in a row.
const maxColumns = 64

// endCell gives a merged cell's other places empty cells, so that each value
// stays under its own head.
func (h *htmlBlock) endCell() {
	if !h.inCell {
		return
	}
	here := abi.Span{h.cell.span[1], h.cell.span[1]}
	if h.words.Len() == 0 {
		h.words = here
	}
	for len(h.cells) < len(h.covered) && h.covered[len(h.cells)] > 0 {
		h.cells = append(h.cells, abi.Span{h.words[0], h.words[0]})
	}
	columns, _ := strconv.Atoi(h.cell.attributes["colspan"])
	rows, _ := strconv.Atoi(h.cell.attributes["rowspan"])
	for i := 0; i == 0 || i < columns && len(h.cells) < maxColumns; i++ {
		if column := len(h.cells); column < maxColumns {
			h.covered = append(h.covered, make([]int, max(column+1-len(h.covered), 0))...)
			h.covered[column] = rows
		}
		h.cells = append(h.cells, h.words)
		h.words[0] = h.words[1]
	}
	h.hasValue = h.hasValue || h.cell.name == "td"
	h.inCell, h.words = false, abi.Span{}
}

func (h *htmlBlock) endRow() {
	h.endCell()
	if len(h.cells) == 0 {
		return
	}
	kind := abi.TableHead
	if h.hasValue {
		kind = abi.Row
	}
	h.addRow(kind, h.level(), h.cells)
	h.cells, h.hasValue = h.cells[:0], false
	for i := range h.covered {
		h.covered[i]--
	}
}
