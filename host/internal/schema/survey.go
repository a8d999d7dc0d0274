package schema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Limits of one schema. The library's time to compile grows with the square of
// the subschemas, and with the length of their addresses.
const (
	maxSchemaBytes = 256 << 10
	maxSubschemas  = 2000
	maxAddress     = 1024
	// maxPatternSize is for all patterns together, repetitions written out.
	maxPatternSize = 100_000
)

// The rest of that time is estimated, in units in which a plain value costs one.
const (
	// MaxCost bounds [Schema.Cost].
	MaxCost       = 10_000 * subschemaCost
	subschemaCost = 16
	// Each anchor or id that is looked up makes the library scan all subschemas.
	lookupsPerScan = 100
	// Go's parser spells out each Unicode class, and each wide range of a pattern
	// that ignores case.
	classCost       = 4 * subschemaCost
	foldedRangeCost = 250 * subschemaCost
)

// survey goes through a schema's text before the library compiles it. It refuses
// a schema that would take the library too long, and notes the anchors, which the
// library does not report. Its pointers are escaped as the library's are.
type survey struct {
	subschemas, patternSize, cost, lookups int
	// The pointers of subschemas with an id, with a $dynamicAnchor, and with a
	// $dynamicRef that names no anchor.
	resources, dynamicAnchors, staticRefs []string
	// anchors maps a resource and a name to the subschema that declares it.
	anchors map[[2]string]string
}

// role is what a value is to the schema around it.
type role int

const (
	asSchema role = iota // a schema, or a list of them
	asNames              // an object of schemas
	asData               // neither, but a reference may still point into it
)

func (r role) of(name string) role {
	if r != asSchema {
		return [...]role{asNames: asSchema, asData: asData}[r]
	}
	switch name {
	case "properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas":
		return asNames
	case "", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
		"additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema":
		return asSchema
	}
	return asData
}

func (s *survey) walk(v value, pointer, resource string, as role) error {
	// The library words each complaint with a path that it builds quadratically.
	depth := strings.Count(pointer, "/")
	cost := 1 + depth*depth/64
	if as == asSchema && v.kind() != kindArray || as == asData && v.kind()&(kindBoolean|kindObject) != 0 {
		cost *= subschemaCost
		s.subschemas++
		if s.subschemas > maxSubschemas {
			return fmt.Errorf("the schema has more than %d subschemas", maxSubschemas)
		}
	}
	if err := s.charge(cost); err != nil {
		return err
	}
	if len(pointer) > maxAddress {
		return fmt.Errorf("the schema has a path of more than %d bytes", maxAddress)
	}
	if v.kind() < kindArray {
		return nil
	}
	if id := v.member("$id"); as == asSchema && id != nil && id.kind() == kindString && !bytes.HasPrefix(id.text(), []byte("#")) {
		resource, s.resources = pointer, append(s.resources, pointer)
	}
	i := 0
	for name, child := range v.children {
		token := strconv.Itoa(i)
		i++
		if name != nil {
			token = url.PathEscape(pointerEscaper.Replace(string(name)))
		}
		if err := s.note(string(name), child, pointer, resource, as); err != nil {
			return fmt.Errorf("at %s: %w", quote(pointer+"/"+token), err)
		}
		if err := s.walk(child, pointer+"/"+token, resource, as.of(string(name))); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) charge(cost int) error {
	s.cost += cost
	if s.cost > MaxCost {
		return hint.Wrap(errors.New("the schema needs too much work to compile"), `nest it less by moving parts into "$defs", or simplify its patterns`)
	}
	return nil
}

// note looks at one keyword of the subschema at pointer.
func (s *survey) note(keyword string, v value, pointer, resource string, as role) error {
	if keyword == "patternProperties" && v.kind() == kindObject && as != asNames {
		for name := range v.children {
			if err := s.notePattern(string(name), as); err != nil {
				return err
			}
		}
	}
	if v.kind() != kindString {
		return nil
	}
	text := string(v.text())
	switch keyword {
	case "pattern":
		return s.notePattern(text, as)
	case "$id", "id", "$ref", "$dynamicRef", "$anchor", "$dynamicAnchor":
		if len(text) > maxAddress {
			return fmt.Errorf("longer than %d bytes", maxAddress)
		}
		if !strings.HasPrefix(text, "#/") {
			s.lookups++
		}
	default:
		return nil
	}
	if as != asSchema {
		return nil
	}
	_, anchor, _ := strings.Cut(text, "#")
	switch keyword {
	case "$ref":
		return nil
	case "$dynamicRef":
		if anchor == "" || anchor[0] == '/' {
			s.staticRefs = append(s.staticRefs, pointer)
		}
		return nil
	case "$dynamicAnchor":
		s.dynamicAnchors = append(s.dynamicAnchors, pointer)
		anchor = text
	case "$anchor":
		anchor = text
	}
	// The library would pick one of two such anchors at random.
	key := [2]string{resource, anchor}
	if other, declared := s.anchors[key]; declared && other != pointer && anchor != "" {
		return fmt.Errorf("the anchor %s is declared twice", quote(anchor))
	}
	s.anchors[key] = pointer
	return nil
}

var (
	ignoresCase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?[msU]*i`) })
	wideRange   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(?:\\x|[^[:ascii:]])`) })
)

func (s *survey) notePattern(pattern string, as role) error {
	cost := len(pattern)/4 + classCost*strings.Count(strings.ToLower(pattern), `\p`)
	if ignoresCase().MatchString(pattern) {
		cost += foldedRangeCost * len(wideRange().FindAllStringIndex(pattern, -1))
	}
	if err := s.charge(cost); err != nil {
		return err
	}
	size, err := patternSize(pattern)
	if cause, ok := errors.AsType[*syntax.Error](err); ok && as == asSchema {
		reason := cause.Code.String() + " " + quote(cause.Expr)
		for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
			if strings.HasPrefix(cause.Expr, opening) {
				reason = "lookahead and lookbehind are not supported"
			}
		}
		return hint.Wrap(fmt.Errorf("the pattern %s cannot be used: %s", quote(pattern), reason),
			`patterns are RE2, which has no lookaround or backreferences; combine plain ones with "allOf" and "not"`)
	}
	s.patternSize += size
	if s.patternSize > maxPatternSize {
		return hint.Wrap(errors.New("the schema's patterns are too large"), `bound a length with "maxLength", not with a counted repetition`)
	}
	return nil
}

// patternSize estimates the states of a pattern's automaton.
func patternSize(pattern string) (int, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, err
	}
	return treeSize(tree), nil
}

func treeSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, part := range tree.Sub {
		size += treeSize(part) * max(1, tree.Min, tree.Max)
	}
	return size
}
