package markup

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// The parsers are made at their first use, so that a module that reads only
// plain text does not hold them.
var (
	blockParser, inlineParser parser.Parser
	makeParsers               sync.Once
)

// newBlockParser knows no emphasis or links, which an outline does not need.
func newBlockParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized[parser.BlockParser](gate{parser.NewParagraphParser(), []byte("#>-*+:[0123456789")}, 0),
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewHTMLBlockParser(), 900),
			util.Prioritized[parser.BlockParser](gate{parser.NewParagraphParser(), nil}, 950),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithParagraphTransformers(
			util.Prioritized[parser.ParagraphTransformer](sparseTables{}, 0),
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
		),
		parser.WithExtensions(extension.NewTableParser(), extension.NewDefinitionListParser(), extension.NewFootnoteParser()),
	)
}

// newInlineParser reads one block's text for what may withdraw some of it.
func newInlineParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
		),
		parser.WithExtensions(extension.NewStrikethroughParser()),
	)
}

var visitKey = parser.NewContextKey()

// parseBlocks visits each outermost block, in order.
func parseBlocks(source []byte, visit func(ast.Node)) {
	makeParsers.Do(func() { blockParser, inlineParser = newBlockParser(), newInlineParser() })
	context := parser.NewContext()
	context.Set(visitKey, visit)
	for node := range blockParser.Parse(source, parser.WithContext(context)).Children() {
		visit(node)
	}
}

// gate is asked before each block opens. It hands on the blocks that are
// finished, so that the tree of a long text is never in memory, and it turns
// what nests too deeply into a paragraph.
type gate struct {
	parser.BlockParser
	trigger []byte
}

func (g gate) Trigger() []byte { return g.trigger }

func (g gate) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if _, ok := parent.(*ast.Document); ok {
		// The last two may yet become a heading or a definition list.
		for first := parent.FirstChild(); first != nil && first != parent.LastChild() && first.NextSibling() != parent.LastChild(); first = parent.FirstChild() {
			context.Get(visitKey).(func(ast.Node))(first)
			parent.RemoveChild(first)
		}
		return nil, parser.NoChildren
	}
	// A list and its item are a block each, and a list holds nothing but items.
	if _, isList := parent.(*ast.List); !isList && len(context.OpenedBlocks()) >= 2*maxDepth {
		return g.BlockParser.Open(parent, reader, context)
	}
	return nil, parser.NoChildren
}

// sparseTables keeps a paragraph from becoming a table with far more cells than
// it has bytes, as a wide head over many short rows would.
type sparseTables struct{}

// unparsed is a paragraph that must stay one.
type unparsed struct{ ast.Paragraph }

func (sparseTables) Transform(node *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines := node.Source()
	if len(lines) < 32 {
		return
	}
	widest := 0
	for _, l := range lines {
		widest = max(widest, bytes.Count(reader.Source()[l.Start:l.Stop], []byte("|")))
	}
	if widest*len(lines) > 4*(lines[len(lines)-1].Stop-lines[0].Start) {
		flat := &unparsed{}
		flat.Init(flat)
		flat.SetSource(lines)
		node.Parent().ReplaceChild(node, flat)
	}
}
