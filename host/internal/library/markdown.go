package library

import (
	"regexp"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/spanseal/spanseal/abi"
)

// maxMarkdown is the longest block whose markup is read. A longer one shows it.
const maxMarkdown = 16 << 10

var (
	unescape = text.NewDecoder()

	// inlineParser knows no blocks, since the outline has found those.
	inlineParser = sync.OnceValue(func() parser.Parser {
		return parser.New(
			parser.WithDefaultParsers(false),
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewRawHTMLParser(), 400),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)
	})

	// templateLink matches a link's target that a site's generator would fill in,
	// such as ({% page "leave" %}). With its spaces, it is no link to the parser.
	templateLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\]\((\{[%{][^()]*)\)`) })

	// plainTag matches the tags that can be hidden with no change of meaning. Any
	// other stays: without its <sup>, 10² would read as 102.
	plainTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^</?(?:(br)|a|b|code|em|i|span|strong|u)[\s/>]`) })
)

// readMarkdown hides the markup of links, emphasis and code, in each cell or else
// in the whole block.
func (s *styled) readMarkdown(cells []abi.Span) {
	if len(s.text) > maxMarkdown {
		return
	}
	if cells == nil {
		cells = []abi.Span{s.span}
	}
	for _, cell := range cells {
		at := s.local(cell)
		for at[0] < at[1] && s.text[at[0]] <= ' ' {
			at[0]++ // the parser would skip an indented line
		}
		inline := styled{abi.Span{0, at.Len()}, s.text[at[0]:at[1]], s.styles[at[0]:at[1]]}
		source := onOneLine(inline.text)
		for _, match := range templateLink().FindAllSubmatchIndex(source, -1) {
			for i := match[2]; i < match[3]; i++ {
				source[i] = 'x'
			}
		}
		inline.set(inline.span, markup)
		inline.reveal(inlineParser().Parse(source), 0)
	}
}

// reveal shows the text within a node. All that lies between texts is markup.
func (s *styled) reveal(node ast.Node, outer style) {
	show := func(as style, indices ...text.Index) {
		for _, index := range indices {
			for i := index.Start; i < index.Stop; i++ {
				s.styles[i] = outer | as
			}
		}
	}
	switch node := node.(type) {
	case *ast.Text:
		show(escaped, node.Value.Index())
	case *ast.CodeSpan:
		show(code, node.Value.Indices()...)
	case *ast.RawHTML:
		start := node.Value.Index().Start
		tag := plainTag().FindSubmatch(s.text[start:])
		if tag == nil {
			show(0, node.Value.Indices()...)
		} else if isBreak := tag[1] != nil; isBreak {
			s.text[start] = ' '
			show(0, text.NewIndex(start, start+1))
		}
	case *ast.Strong:
		outer |= strong
	case *ast.Emphasis:
		outer |= emphasis
	}
	for child := range node.Children() {
		s.reveal(child, outer)
	}
}
