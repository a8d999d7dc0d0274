package style

import (
	"iter"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// statements yields the tokens up to each "{", "}" or ";", and which of those it
// is. The library's own parser loses its place among nested rules.
func statements(text string) iter.Seq2[[]css.Token, css.TokenType] {
	return func(yield func([]css.Token, css.TokenType) bool) {
		lexer := css.NewLexer(parse.NewInputString(text))
		var tokens []css.Token
		for depth := 0; ; {
			kind, data := lexer.Next()
			switch {
			case kind == css.ErrorToken:
				yield(trim(tokens), css.RightBraceToken)
				return
			case kind == css.CommentToken || kind == css.CDOToken || kind == css.CDCToken:
			case kind == css.LeftBraceToken || kind == css.RightBraceToken || kind == css.SemicolonToken && depth <= 0:
				if !yield(trim(tokens), kind) {
					return
				}
				tokens, depth = tokens[:0], 0
			default:
				tokens, depth = append(tokens, css.Token{TokenType: kind, Data: data}), depth+nesting(kind)
			}
		}
	}
}

// nesting is 1 for a token that opens a bracket, and -1 for one that closes it.
func nesting(kind css.TokenType) int {
	switch kind {
	case css.FunctionToken, css.LeftParenthesisToken, css.LeftBracketToken:
		return 1
	case css.RightParenthesisToken, css.RightBracketToken:
		return -1
	}
	return 0
}

func trim(tokens []css.Token) []css.Token {
	for len(tokens) > 0 && tokens[0].TokenType == css.WhitespaceToken {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].TokenType == css.WhitespaceToken {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

// declareStatement adds a statement, if it is a declaration that matters.
func declareStatement(declarations []declaration, tokens []css.Token) []declaration {
	if len(tokens) > 0 {
		if rest := trim(tokens[1:]); len(rest) > 0 && rest[0].TokenType == css.ColonToken {
			return declare(declarations, string(tokens[0].Data), rest[1:])
		}
	}
	return declarations
}

// block is what an open "{" applies to.
type block struct {
	selectors []selector
	skipped   bool
}

// Add appends the rules of a style sheet that hold on a screen. It has imports add
// those of each sheet that this one imports.
func (s *Sheet) Add(text string, imports func(href string)) {
	open := []block{{}}
	var declarations []declaration
	for tokens, end := range statements(text) {
		outer := open[len(open)-1]
		switch {
		case end == css.LeftBraceToken:
			open = append(open, s.within(outer, tokens))
		case outer.skipped:
		case outer.selectors != nil:
			declarations = declareStatement(declarations, tokens)
		case atRule(tokens) == "@import" && len(tokens) > 1:
			s.addImport(trim(tokens[1:]), imports)
		}
		if end != css.SemicolonToken && len(declarations) > 0 {
			for _, selector := range outer.selectors {
				s.addRule(selector, declarations)
			}
			declarations = nil
		}
		if end == css.RightBraceToken && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
}

// atRule returns the name of one, or "".
func atRule(tokens []css.Token) string {
	if len(tokens) == 0 || tokens[0].TokenType != css.AtKeywordToken {
		return ""
	}
	return strings.ToLower(string(tokens[0].Data))
}

// within returns the block that some tokens open.
func (s *Sheet) within(outer block, prelude []css.Token) block {
	switch name := atRule(prelude); {
	case outer.skipped || len(prelude) == 0:
		return block{skipped: true}
	case name != "":
		return block{outer.selectors, !applies(name, strings.Join(strings.Fields(join(prelude[1:])), " "))}
	}
	selectors := selectorsOf(slices.Clone(prelude), outer.selectors)
	s.Incomplete = s.Incomplete || selectors == nil
	return block{selectors, selectors == nil}
}

func (s *Sheet) addImport(tokens []css.Token, imports func(href string)) {
	href, media := string(tokens[0].Data), strings.TrimSpace(join(tokens[1:]))
	if tokens[0].TokenType == css.URLToken {
		href = strings.TrimSuffix(href[strings.IndexByte(href, '(')+1:], ")")
	}
	if OnScreen(media) || strings.HasPrefix(media, "layer") {
		imports(strings.Trim(href, `"' `))
	}
}
