package style

import (
	"slices"
	"strings"
)

// These stop variables that refer to one another without end.
const (
	maxSubstitutions = 16
	maxValue         = 1024
)

func isVariable(property string) bool { return strings.HasPrefix(property, "--") }

func hasVariables(declarations []declaration) bool {
	return slices.ContainsFunc(declarations, func(d declaration) bool { return isVariable(d.property) })
}

// scope is the declarations of an element that sets variables, weakest first. A
// site sets hundreds, so they are searched only when one is used.
type scope struct {
	declarations [][]declaration
	outer        *scope
}

// with returns the scope within an element. A nil one is empty.
func (s *scope) with(rules []*rule, own []declaration) *scope {
	var setting [][]declaration
	for _, r := range rules {
		if r.hasVariables && r.selector.PseudoElement() == "" {
			setting = append(setting, r.declarations)
		}
	}
	if hasVariables(own) {
		setting = append(setting, own)
	}
	if setting == nil {
		return s
	}
	return &scope{setting, s}
}

func (s *scope) lookUp(name string) (found declaration) {
	for ; s != nil && found.property == ""; s = s.outer {
		for _, declarations := range s.declarations {
			for _, d := range declarations {
				if d.property == name && (d.important || !found.important) {
					found = d
				}
			}
		}
	}
	return found
}

// resolve replaces each var(). One that is not set and has no fallback stays, and
// so hides nothing.
func (s *scope) resolve(value string) string {
	for range maxSubstitutions {
		before, rest, found := strings.Cut(value, "var(")
		end := closingBracket(rest)
		if !found || end < 0 || len(value) > maxValue {
			break
		}
		name, replacement, hasFallback := strings.Cut(rest[:end], ",")
		if set := s.lookUp(strings.TrimSpace(name)); set.property != "" {
			replacement = set.value
		} else if !hasFallback {
			break
		}
		value = before + strings.TrimSpace(replacement) + rest[end+1:]
	}
	return value
}

// closingBracket returns where the bracket that was opened before a text closes, or -1.
func closingBracket(text string) int {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '(':
			depth++
		case text[i] == ')' && depth == 0:
			return i
		case text[i] == ')':
			depth--
		}
	}
	return -1
}
