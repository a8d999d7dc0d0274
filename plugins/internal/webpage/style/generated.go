package style

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"

	"github.com/spanseal/spanseal/plugins/internal/numeral"
)

// Generated is what a style sheet adds to an element: counters, and the text of
// ::before and ::after.
type Generated struct{ own, before, after values }

func generated(own, before, after values) *Generated {
	if before == nil && after == nil && own.of("counter-reset") == "" && own.of("counter-increment") == "" && own.of("counter-set") == "" {
		return nil
	}
	return &Generated{own, before, after}
}

// maxCounters bounds how many are in scope at once.
const maxCounters = 256

// Counters are those in scope, outermost first.
type Counters []counter

type counter struct {
	name         string
	value, depth int
}

// Before counts an element that lies at a depth, and returns the text that starts it.
func (c *Counters) Before(g *Generated, node *html.Node, depth int) string {
	c.count(g.own, depth)
	return c.content(g.before, node, depth+1)
}

// After returns the text that ends an element.
func (c *Counters) After(g *Generated, node *html.Node, depth int) string {
	return c.content(g.after, node, depth+1)
}

// Leave ends the scope of the counters that an element's children made.
func (c *Counters) Leave(depth int) {
	for len(*c) > 0 && (*c)[len(*c)-1].depth > depth {
		*c = (*c)[:len(*c)-1]
	}
}

func (c *Counters) count(v values, depth int) {
	for _, property := range []string{"counter-reset", "counter-increment", "counter-set"} {
		for words := strings.Fields(v.of(property)); len(words) > 0 && words[0] != "none"; {
			name, amount := words[0], 0
			if property == "counter-increment" {
				amount = 1
			}
			words = words[1:]
			if len(words) > 0 {
				if given, err := strconv.Atoi(words[0]); err == nil {
					amount, words = given, words[1:]
				}
			}
			i := c.innermost(name)
			if i < 0 || property == "counter-reset" && (*c)[i].depth < depth {
				*c = append((*c)[:min(len(*c), maxCounters)], counter{name: name, depth: depth})
				i = len(*c) - 1
			}
			if property == "counter-increment" {
				amount += (*c)[i].value
			}
			(*c)[i].value = amount
		}
	}
}

func (c Counters) innermost(name string) int {
	for i, counter := range slices.Backward(c) {
		if counter.name == name {
			return i
		}
	}
	return -1
}

// content counts a pseudo-element, and returns its text.
func (c *Counters) content(v values, node *html.Node, depth int) string {
	look := Canvas()
	look.applyText(v)
	look.applyHiding(v)
	if !isSet(v.of("content")) || look.Absent {
		return ""
	}
	c.count(v, depth)
	var text strings.Builder
	lexer := css.NewLexer(parse.NewInputString(v.of("content")))
	for !look.Unseen() {
		switch kind, data := lexer.Next(); kind {
		case css.ErrorToken, css.DelimToken: // what follows a slash is for screen readers
			return text.String()
		case css.StringToken:
			text.WriteString(unquote(string(data)))
		case css.FunctionToken:
			text.WriteString(c.call(string(data), arguments(lexer), node))
		}
	}
	return ""
}

// arguments returns those of a function, and empty ones after them.
func arguments(lexer *css.Lexer) (words []string) {
	for {
		switch kind, data := lexer.Next(); kind {
		case css.ErrorToken, css.RightParenthesisToken:
			return append(words, "", "", "")
		case css.IdentToken:
			words = append(words, string(data))
		case css.StringToken:
			words = append(words, unquote(string(data)))
		}
	}
}

func (c Counters) call(function string, arguments []string, node *html.Node) string {
	var numbers []string
	switch name := arguments[0]; function {
	case "attr(":
		return Attribute(node, name)
	case "counter(":
		if i := c.innermost(name); i >= 0 {
			return Number(c[i].value, arguments[1])
		}
	case "counters(":
		for _, counter := range c {
			if counter.name == name {
				numbers = append(numbers, Number(counter.value, arguments[2]))
			}
		}
	}
	return strings.Join(numbers, arguments[1])
}

// unquote reads a CSS string. It leaves out the private characters of icon fonts.
func unquote(quoted string) string {
	var text []rune
	for rest := []rune(strings.TrimSuffix(quoted[1:], quoted[:1])); len(rest) > 0; {
		r, size := rest[0], 1
		if r == '\\' && len(rest) > 1 {
			for size < min(len(rest), 7) && unicode.Is(unicode.ASCII_Hex_Digit, rest[size]) {
				size++
			}
			code, err := strconv.ParseUint(string(rest[1:size]), 16, 31)
			r = rune(code)
			if err != nil {
				r, size = rest[1], 2
			} else if size < len(rest) && rest[size] == ' ' {
				size++
			}
		}
		if !unicode.Is(unicode.Co, r) {
			text = append(text, r)
		}
		rest = rest[size:]
	}
	return string(text)
}

// Number spells a list's number in a list-style-type. One that is unknown is decimal.
func Number(n int, listStyle string) string {
	text := strconv.Itoa(n)
	switch {
	case n < 1 || n > numeral.Max:
	case strings.Contains(listStyle, "leading-zero") && n < 10:
		text = "0" + text
	case strings.Contains(listStyle, "-alpha") || strings.Contains(listStyle, "-latin"):
		text = numeral.Column(n)
	case strings.Contains(listStyle, "-roman"):
		text = numeral.Roman(n)
	}
	if strings.Contains(listStyle, "upper-") {
		return text
	}
	return strings.ToLower(text)
}
