package markup

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"

	"github.com/spanseal/spanseal/abi"
)

// Markdown returns the title and outline of CommonMark with GitHub's tables,
// strikethrough and task lists, definition lists, footnotes and front matter.
func Markdown(text []byte) (title string, blocks abi.Outline) {
	m := &markdown{document: newDocument(text)}
	title = m.frontMatter()
	m.scan = m.findWithdrawn
	parseBlocks(m.text, func(node ast.Node) { m.block(node, 0) })
	return m.finish(title)
}

type markdown struct {
	*document
	// underBold means that the latest heading is a bold paragraph.
	underBold bool
	// quoted is added to the rank of a heading.
	quoted int
	// headings counts those so far.
	headings int
	// unclosed counts the searches for an end that found none.
	unclosed int
	scratch  []line
}

// block adds a node that lies within floor items and terms.
func (m *markdown) block(node ast.Node, floor int) {
	floor = min(floor, len(m.open)) // a heading closes them all
	switch node := node.(type) {
	case *ast.Heading:
		m.heading(m.withoutAnchor(m.span(node.Source())), m.quoted+node.Level)
	case *ast.Blockquote:
		m.quotation(node, floor)
	case *ast.Paragraph:
		if lines := m.lines(node.Source()); floor > 0 || !m.boldHeading(lines) {
			m.prose(lines, floor)
		}
	case *ast.ListItem:
		m.listItem(node, floor)
	case *ast.CodeBlock:
		m.code(node, floor)
	case *ast.HTMLBlock:
		span := m.span(node.Value.Segments())
		m.html(span, m.under(m.line(span[0], span[1]).column, floor))
	case *ast.ThematicBreak:
		m.add(abi.Furniture, m.restOfLine(node.Pos()), 0)
	case *ast.LinkReferenceDefinition:
		m.reference(node)
	case *extended.Table:
		m.table(node, m.under(m.line(node.Pos(), node.Pos()).column, floor))
	case *extended.DefinitionTerm:
		m.open = append(m.open[:floor], clause{})
		m.add(abi.Term, m.span(node.Source()), floor+1)
	case *extended.DefinitionDescription:
		m.children(node.FirstChild(), floor+1)
	case *extended.DefinitionList:
		m.children(node.FirstChild(), floor)
		m.under(0, floor)
	case *extended.FootnoteDefinition:
		m.footnote(node)
	case *unparsed:
		m.add(abi.Paragraph, m.span(node.Source()), m.under(0, floor))
	default:
		m.children(node.FirstChild(), floor)
	}
}

func (m *markdown) children(first ast.Node, floor int) {
	for node := first; node != nil; node = node.NextSibling() {
		m.block(node, floor)
	}
}

// quotation keeps the headings of a call-out from governing what follows it.
func (m *markdown) quotation(node *ast.Blockquote, floor int) {
	outer, underBold, headings := m.quoted, m.underBold, m.headings
	m.quoted = impliedRank
	m.children(node.FirstChild(), floor)
	m.quoted, m.underBold = outer, underBold
	if m.headings > headings {
		m.blocks.EndSection(impliedRank + 1)
	}
}

func (m *markdown) span(segments []text.Segment) abi.Span {
	if len(segments) == 0 {
		return abi.Span{m.done, m.done}
	}
	return m.trim(abi.Span{segments[0].Start, segments[len(segments)-1].Stop})
}

// lines returns those that are not blank. The next call overwrites them.
func (m *markdown) lines(segments []text.Segment) []line {
	m.scratch = m.scratch[:0]
	for _, segment := range segments {
		if l := m.line(segment.Start, segment.Stop); l.Len() > 0 {
			m.scratch = append(m.scratch, l)
		}
	}
	return m.scratch
}

func (d *document) restOfLine(start int) abi.Span {
	text, _, _ := bytes.Cut(d.text[start:], []byte("\n"))
	return d.trim(abi.Span{start, start + len(text)})
}

func (m *markdown) heading(span abi.Span, level int) {
	m.open, m.underBold = m.open[:0], level == impliedRank
	m.headings++
	m.add(abi.Heading, span, level)
}

// withoutAnchor leaves out the "{#name}" that may end a heading.
func (m *markdown) withoutAnchor(span abi.Span) abi.Span {
	if hasSuffix(m.at(span), "}") {
		if i := bytes.LastIndex(m.at(span), []byte(" {#")); i > 0 {
			span[1] = span[0] + i
		}
	}
	return m.trim(span)
}

// boldHeading adds a short line that is wholly bold, and is no sentence, as a heading.
func (m *markdown) boldHeading(lines []line) bool {
	if len(lines) != 1 || lines[0].Len() > 100 || lines[0].Len() < len("**a**") {
		return false
	}
	whole := m.at(lines[0].Span)
	mark := whole[:2]
	if string(mark) != "**" && string(mark) != "__" {
		return false
	}
	words, after, closed := bytes.Cut(whole[2:], mark)
	if !closed || len(words) == 0 || len(bytes.Trim(after, "*_:")) > 0 || bytes.ContainsAny(words[len(words)-1:], ".! ") {
		return false
	}
	// With a colon it only introduces what follows, unless it must end a bold heading.
	if endsInColon(whole) && !m.underBold {
		return false
	}
	start := lines[0].Span[0] + leading(whole, "*_")
	m.heading(abi.Span{start, lines[0].Span[0] + len(mark) + len(words)}, m.quoted+impliedRank)
	return true
}

// listItem nests by how the item is indented as well as by what holds it, since
// writers often indent a sublist by less than CommonMark asks.
func (m *markdown) listItem(node *ast.ListItem, floor int) {
	start := node.Pos() + leading(m.text[node.Pos():], " \t")
	list := node.Parent().(*ast.List)
	first := m.line(start, start+leading(m.text[start:], "0123456789")+1)
	c := clause{style: style{symbols: string(list.Marker), parts: 1}, numbered: list.IsOrdered(), size: first.Len(), column: first.column}
	if c.numbered {
		c.readNumber(m.text[start : first.Span[1]-1])
	}
	lines, rest := []line{first}, node.FirstChild()
	if paragraph, ok := rest.(*ast.Paragraph); ok {
		if own := m.lines(paragraph.Source()); len(own) > 0 {
			own[0].Span[0] = start
			lines, rest = own, rest.NextSibling()
		}
	}
	lines = m.item(c, lines, floor)
	level := len(m.open)
	m.prose(lines, level)
	m.children(rest, level)
}

func (m *markdown) code(node *ast.CodeBlock, floor int) {
	lines := m.lines(node.Value.Segments())
	if len(lines) == 0 {
		return
	}
	// Clauses that are indented too far are still clauses.
	c, ok := m.clause(lines[0])
	if ok && node.CodeBlockKind == ast.CodeBlockKindIndented && (c.numbered || len(m.open) > 0) {
		m.prose(lines, floor)
		return
	}
	m.add(abi.CodeBlock, spanOf(lines), m.under(m.line(node.Pos(), node.Pos()).column, floor))
}

func (m *markdown) reference(node *ast.LinkReferenceDefinition) {
	last := max(node.Pos(), node.Destination.Index().Stop)
	for _, index := range node.Title.Indices() {
		last = max(last, index.Stop)
	}
	rest, _, _ := bytes.Cut(m.text[last:], []byte("\n"))
	m.add(abi.Furniture, m.trim(abi.Span{node.Pos(), last + len(rest)}), 0)
}

func (m *markdown) table(table *extended.Table, level int) {
	var cells []abi.Span
	add := func(kind abi.BlockKind, row ast.Node) {
		cells = cells[:0]
		end := row.Pos()
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			span := abi.Span{end, end} // for one that a short row lacks
			if source := cell.(*extended.TableCell).Source(); len(source) > 0 {
				span = m.span(source)
			}
			cells, end = append(cells, span), span[1]
		}
		m.addRow(kind, level, cells)
	}
	add(abi.TableHead, table.FirstChild())
	if body := table.FirstChild().NextSibling(); body != nil {
		for row := range body.Children() {
			add(abi.Row, row)
		}
	}
	m.blocks.EndTable()
}

// footnote adds each paragraph as a note. The first keeps its label.
func (m *markdown) footnote(node *extended.FootnoteDefinition) {
	for child := range node.Children() {
		paragraph, ok := child.(*ast.Paragraph)
		if !ok {
			m.block(child, 0)
			continue
		}
		span := m.span(paragraph.Source())
		if child == node.FirstChild() {
			span[0] = node.Label.Index().Start - len("[^")
		}
		m.add(abi.Note, span, 0)
	}
}
