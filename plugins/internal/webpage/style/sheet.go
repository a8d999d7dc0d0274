// Package style works out as much of CSS as decides which words a reader sees.
package style

import (
	"cmp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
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
	// source is set until the rule is compiled. selector stays nil if that fails.
	source       selector
	selector     cascadia.Sel
	specificity  cascadia.Specificity
	hasVariables bool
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

func join(tokens []css.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.Write(token.Data)
	}
	return text.String()
}

// valueOf leaves out the spaces beside a comma or a slash, and evens out the others.
func valueOf(tokens []css.Token) string {
	separates := func(i int) bool {
		return i < 0 || i == len(tokens) || tokens[i].TokenType == css.CommaToken || string(tokens[i].Data) == "/"
	}
	var text strings.Builder
	for i, token := range tokens {
		if token.TokenType != css.WhitespaceToken {
			text.Write(token.Data)
		} else if !separates(i-1) && !separates(i+1) {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func declare(declarations []declaration, name string, tokens []css.Token) []declaration {
	name = strings.ToLower(name)
	property := properties[name]
	if isVariable(name) {
		property = name
	}
	if property == "" {
		return declarations
	}
	value := valueOf(tokens)
	if property != "content" && !strings.HasPrefix(property, "counter-") {
		value = strings.ToLower(value)
	}
	bang := strings.LastIndexByte(value, '!')
	important := bang >= 0 && strings.EqualFold(strings.TrimSpace(value[bang+1:]), "important")
	if important {
		value = value[:bang]
	}
	return append(declarations, declaration{property, strings.TrimSpace(value), important})
}

func (s *Sheet) addRule(selector selector, declarations []declaration) {
	if s.rules == nil {
		s.rules = map[string][]*rule{}
	}
	s.count++
	key := selector.key()
	s.rules[key] = append(s.rules[key], &rule{source: selector, order: s.count, declarations: declarations})
}

// compile waits until an element might match, since a page uses few of a site's rules.
func (s *Sheet) compile(r *rule) {
	text := r.source.spell(true)
	// Counting siblings would make the stripes of a long table cost its square.
	// Any of the elements may have the stripe's colours.
	before, rest, counts := strings.Cut(text, ":nth-")
	if counts && !slices.ContainsFunc(r.declarations, func(d declaration) bool {
		return d.property != "background" && d.property != "color" && !isVariable(d.property)
	}) {
		_, after, _ := strings.Cut(rest, ")")
		text, r.declarations = before+":not(none)"+after, []declaration{{"background", "unknown", true}}
	}
	var err error
	if r.selector, err = cascadia.ParseWithPseudoElement(text); err != nil {
		r.selector, s.Incomplete = nil, true
	} else if weighed, err := cascadia.ParseWithPseudoElement(r.source.spell(false)); err == nil {
		r.specificity = weighed.Specificity()
	}
	r.source, r.hasVariables = nil, hasVariables(r.declarations)
}

// matching returns the rules for an element and its pseudo-elements, weakest first.
func (s *Sheet) matching(node *html.Node) (rules []*rule) {
	if s.count == 0 {
		return nil
	}
	try := func(key string) {
		for _, r := range s.rules[key] {
			if r.source != nil {
				s.compile(r)
			}
			if r.selector != nil && r.selector.Match(node) {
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
		return cmp.Or(slices.Compare(a.specificity[:], b.specificity[:]), a.order-b.order)
	})
	return rules
}

// ownDeclarations parses a style attribute. Word processors repeat a few many times.
func (s *Sheet) ownDeclarations(text string) []declaration {
	declarations, known := s.inline[text]
	if known || text == "" {
		return declarations
	}
	for statement := range statements(text) {
		declarations = declareStatement(declarations, statement)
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
		if isVariable(d.property) {
			continue
		}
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
