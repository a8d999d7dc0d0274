// Package style works out as much of CSS as decides which words a reader sees.
package style

import (
	"cmp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
)

// Sheet is all the rules of a page. The zero value has none.
type Sheet struct {
	// Incomplete means that the page has rules that could not be had.
	Incomplete bool
	// rules holds each under the id, class or tag that its subject must have.
	rules  map[string][]*rule
	count  int
	inline map[string][]declaration
}

type rule struct {
	selector     cascadia.Sel
	order        int
	declarations []declaration
}

type declaration struct {
	property, value string
	important       bool
}

// properties maps those that matter to the name under which they cascade.
var properties = map[string]string{
	"text-decoration-line": "text-decoration", "background-color": "background", "font": "font-size",
	"list-style-type": "list-style", "animation-name": "animation", "overflow-y": "overflow",
	"-webkit-background-clip": "background-clip", "margin-left": "left",
}

func init() {
	for _, name := range strings.Fields(`display visibility opacity animation text-decoration font-size font-weight font-family mso-list
		color background background-image background-clip text-shadow position float left top bottom text-indent clip clip-path
		overflow width height max-height vertical-align white-space list-style content
		counter-reset counter-set counter-increment`) {
		properties[name] = name
	}
}

// Add appends the rules of a style sheet that hold on a screen.
func (s *Sheet) Add(text string) {
	parser := css.NewParser(parse.NewInputString(text), false)
	var selectors []css.Token
	var declarations []declaration
	// depth counts the open blocks. Those from skipped on do not apply.
	depth, skipped, inRule := 0, 0, false
	for {
		grammar, _, name := parser.Next()
		switch grammar {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return
			}
		case css.AtRuleGrammar:
			s.Incomplete = s.Incomplete || string(name) == "@import"
		case css.BeginAtRuleGrammar, css.BeginRulesetGrammar:
			depth++
			switch {
			case skipped > 0:
			case inRule: // a nested rule
				skipped, s.Incomplete = depth, true
			case grammar == css.BeginRulesetGrammar:
				selectors, declarations, inRule = slices.Clone(parser.Values()), nil, true
			case !applies(string(name), join(parser.Values())):
				skipped = depth
			}
		case css.EndAtRuleGrammar, css.EndRulesetGrammar:
			if skipped == 0 && inRule {
				s.addRules(selectors, declarations)
				inRule = false
			}
			depth--
			if depth < skipped {
				skipped = 0
			}
		case css.DeclarationGrammar:
			if skipped == 0 {
				declarations = declare(declarations, name, parser.Values())
			}
		}
	}
}

func join(tokens []css.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.Write(token.Data)
	}
	return text.String()
}

func declare(declarations []declaration, name []byte, tokens []css.Token) []declaration {
	property := properties[string(name)]
	if property == "" {
		return declarations
	}
	important := len(tokens) > 2 && string(tokens[len(tokens)-2].Data) == "!"
	if important {
		tokens = tokens[:len(tokens)-2]
	}
	value := strings.TrimSpace(join(tokens))
	if property != "content" && !strings.HasPrefix(property, "counter-") {
		value = strings.ToLower(value)
	}
	return append(declarations, declaration{property, value, important})
}

// addRules adds a rule for each selector of a list.
func (s *Sheet) addRules(selectors []css.Token, declarations []declaration) {
	if len(declarations) == 0 {
		return
	}
	start, depth, key := 0, 0, ""
	for i, token := range append(selectors, css.Token{TokenType: css.CommaToken}) {
		switch token.TokenType {
		case css.FunctionToken, css.LeftParenthesisToken, css.LeftBracketToken:
			depth++
		case css.RightParenthesisToken, css.RightBracketToken:
			depth--
		}
		switch word := string(token.Data); {
		case depth > 0:
		case token.TokenType == css.CommaToken:
			s.addRule(key, join(selectors[start:i]), declarations)
			start, key = i+1, ""
		case token.TokenType == css.WhitespaceToken || word == ">" || word == "+" || word == "~":
			key = ""
		case strings.Contains(word, `\`):
		case token.TokenType == css.HashToken:
			key = word
		case token.TokenType != css.IdentToken:
		case i > start && string(selectors[i-1].Data) == ".":
			key = "." + word
		case i == start || selectors[i-1].TokenType != css.ColonToken:
			key = strings.ToLower(word)
		}
	}
}

func (s *Sheet) addRule(key, text string, declarations []declaration) {
	// Counting siblings would make the stripes of a long table cost its square.
	// Any of the elements may have the stripe's colours.
	before, rest, counts := strings.Cut(text, ":nth-")
	if counts && !slices.ContainsFunc(declarations, func(d declaration) bool { return d.property != "background" && d.property != "color" }) {
		_, after, _ := strings.Cut(rest, ")")
		text, declarations = before+":not(none)"+after, []declaration{{"background", "unknown", true}}
	}
	selector, err := cascadia.ParseWithPseudoElement(text)
	if err != nil {
		s.Incomplete = true
		return
	}
	if s.rules == nil {
		s.rules = map[string][]*rule{}
	}
	s.count++
	s.rules[key] = append(s.rules[key], &rule{selector, s.count, declarations})
}

// matching returns the rules for an element and its pseudo-elements, weakest first.
func (s *Sheet) matching(node *html.Node) (rules []*rule) {
	if s.count == 0 {
		return nil
	}
	try := func(key string) {
		for _, r := range s.rules[key] {
			if r.selector.Match(node) {
				rules = append(rules, r)
			}
		}
	}
	try("")
	try(node.Data)
	if id := Attribute(node, "id"); id != "" {
		try("#" + id)
	}
	for class := range strings.FieldsSeq(Attribute(node, "class")) {
		try("." + class)
	}
	slices.SortFunc(rules, func(a, b *rule) int {
		x, y := a.selector.Specificity(), b.selector.Specificity()
		return cmp.Or(slices.Compare(x[:], y[:]), a.order-b.order)
	})
	return rules
}

// ownDeclarations parses a style attribute. Word processors repeat a few many times.
func (s *Sheet) ownDeclarations(text string) []declaration {
	declarations, known := s.inline[text]
	if known || text == "" {
		return declarations
	}
	parser := css.NewParser(parse.NewInputString(text), true)
	for {
		grammar, _, name := parser.Next()
		if grammar == css.DeclarationGrammar {
			declarations = declare(declarations, name, parser.Values())
		} else if grammar == css.ErrorGrammar && !parser.HasParseError() {
			break
		}
	}
	if s.inline == nil || len(s.inline) > 10000 {
		s.inline = map[string][]declaration{}
	}
	s.inline[text] = declarations
	return declarations
}

// values holds the declaration that wins for each property. There are few.
type values []declaration

func (v values) of(property string) string {
	for i := range v {
		if v[i].property == property {
			return v[i].value
		}
	}
	return ""
}

// with lays stronger declarations over those so far.
func (v values) with(declarations []declaration) values {
	for _, d := range declarations {
		i := slices.IndexFunc(v, func(old declaration) bool { return old.property == d.property })
		if i < 0 {
			v = append(v, d)
		} else if d.important || !v[i].important {
			v[i] = d
		}
	}
	return v
}

func cascade(rules []*rule, pseudoElement string) (v values) {
	for _, r := range rules {
		if r.selector.PseudoElement() == pseudoElement {
			v = v.with(r.declarations)
		}
	}
	return v
}

// Attribute returns the value of an element's attribute, or "".
func Attribute(node *html.Node, name string) string {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

// Has reports whether an element has an attribute.
func Has(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}
