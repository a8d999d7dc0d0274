package style

import (
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/css"
)

// selector is one of a rule's list.
type selector []css.Token

// maxNested bounds the tokens of a nested rule's selectors, which multiply with each level.
const maxNested = 4096

func token(kind css.TokenType, text string) css.Token {
	return css.Token{TokenType: kind, Data: []byte(text)}
}

func isParent(t css.Token) bool { return string(t.Data) == "&" }

// selectorsOf splits a list, which may be nested in a rule with other selectors. It
// returns nil if they grow too long.
func selectorsOf(list []css.Token, parents []selector) (selectors []selector) {
	start, depth, size := 0, 0, 0
	for i, t := range append(list, css.Token{TokenType: css.CommaToken}) {
		if depth += nesting(t.TokenType); depth > 0 || t.TokenType != css.CommaToken {
			continue
		}
		own := selector(trim(list[start:i]))
		if start = i + 1; parents != nil {
			own = own.under(parents)
			if size += len(own); size > maxNested {
				return nil
			}
		}
		selectors = append(selectors, own)
	}
	return selectors
}

// under puts the parents in place of each "&", or else in front.
func (s selector) under(parents []selector) (whole selector) {
	if !slices.ContainsFunc(s, isParent) {
		s = append(selector{token(css.DelimToken, "&"), token(css.WhitespaceToken, " ")}, s...)
	}
	for i, t := range s {
		switch {
		case len(whole) > maxNested:
			return whole
		case !isParent(t):
			whole = append(whole, t)
		case i == 0 && len(parents) == 1: // this keeps its key
			whole = append(whole, parents[0]...)
		default:
			whole = append(whole, token(css.ColonToken, ":"), token(css.FunctionToken, "is("))
			for _, parent := range parents {
				whole = append(append(whole, parent...), token(css.CommaToken, ","))
			}
			whole[len(whole)-1] = token(css.RightParenthesisToken, ")")
		}
	}
	return whole
}

// key returns an id, class or tag that the subject must have, or "".
func (s selector) key() (key string) {
	depth := 0
	for i, t := range s {
		depth += nesting(t.TokenType)
		switch word := string(t.Data); {
		case depth > 0:
		case t.TokenType == css.WhitespaceToken || word == ">" || word == "+" || word == "~":
			key = ""
		case strings.Contains(word, `\`):
		case t.TokenType == css.HashToken:
			key = word
		case t.TokenType != css.IdentToken:
		case i > 0 && string(s[i-1].Data) == ".":
			key = "." + word
		case i == 0 || s[i-1].TokenType != css.ColonToken:
			key = strings.ToLower(word)
		}
	}
	return key
}

// spell writes the selector for cascadia, which lacks :is() and :where() but can
// negate twice. Without withWhere, what that holds is left out, as from specificity.
func (s selector) spell(withWhere bool) string {
	var text strings.Builder
	// doubled has the depths at which a bracket closes twice. From skipped on, nothing is written.
	var doubled []int
	depth, skipped := 0, 0
	for _, t := range s {
		depth += nesting(t.TokenType)
		if skipped > 0 && depth >= skipped {
			continue
		}
		skipped = 0
		switch word := strings.ToLower(string(t.Data)); {
		case word == "is(" || word == "where(":
			doubled = append(doubled, depth)
			text.WriteString("not(:not(")
			if word == "where(" && !withWhere {
				skipped = depth
				text.WriteString("*")
			}
		case len(doubled) > 0 && depth < doubled[len(doubled)-1]:
			doubled = doubled[:len(doubled)-1]
			text.WriteString("))")
		default:
			text.Write(t.Data)
		}
	}
	return text.String()
}
