package schema

import (
	"encoding/json" // the library's values hold its Number
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// node is a subschema, ready to be evaluated. It is the same for every draft, and
// has a fixed order wherever the library keeps a map.
type node struct {
	types kinds // none means all
	// plainIntegers refuses 1.0 and 1e2 as integers, as Go's decoder does.
	plainIntegers bool
	choices       []choice

	bounds     []bound
	multipleOf *big.Rat

	length  extent
	pattern *pattern
	// meaning is what a built-in schema says of its pattern in words.
	meaning string

	members               extent
	properties            map[string]property
	required              []string
	patternProperties     []patternProperty
	additionalProperties  *node
	propertyNames         *node
	dependents            []dependent
	unevaluatedProperties *node

	itemCount         extent
	prefixItems       []*node
	items             *node
	unique            bool
	contains          *node
	containsCount     extent
	containsEvaluates bool
	unevaluatedItems  *node

	allOf, anyOf, oneOf          []*node // allOf holds $ref too
	not, when, then, alternative *node

	// dynamicRef is the target unless a resource in scope has dynamicAnchor.
	dynamicRef    *node
	dynamicAnchor string
	resource      *resource
}

// The two boolean schemas.
var anything, nothing = new(node), new(node)

// resource is a schema with an id of its own.
type resource struct{ dynamicAnchors map[string]*node }

// recursiveAnchor stands for draft 2019's nameless dynamic anchor.
const recursiveAnchor = "#"

// choice is "enum" or "const".
type choice struct {
	keyword string
	keys    map[string]bool
	texts   []string
}

// extent bounds a count; a negative side is open.
type extent struct{ least, most int }

// newExtent corrects a huge minimum. The library converts it from a float, which
// overflows to a negative number on some processors.
func newExtent(least, most int) extent {
	if least < -1 {
		least = math.MaxInt
	}
	return extent{least, most}
}

type property struct {
	schema   *node // nil if the name is only required
	required bool
}

type pattern struct {
	*regexp.Regexp
	size int
}

type patternProperty struct {
	pattern *pattern
	schema  *node
}

// dependent is what an object must satisfy if it has a member.
type dependent struct {
	name     string
	required []string
	schema   *node
}

// lowering turns the library's schemas into nodes.
type lowering struct {
	nodes map[*jsonschema.Schema]*node
	// resourceOf is nil where there are no dynamic references.
	resourceOf func(*jsonschema.Schema) *resource
	// staticRefs holds the schemas whose $dynamicRef names no anchor.
	staticRefs    map[*jsonschema.Schema]bool
	plainIntegers bool
}

func (l *lowering) lower(s *jsonschema.Schema) *node {
	switch {
	case s == nil:
		return nil
	case s.Always != nil:
		return l.either(*s.Always)
	case l.nodes[s] != nil:
		return l.nodes[s]
	}
	n := &node{plainIntegers: l.plainIntegers}
	l.nodes[s] = n
	lowerScalars(n, s)
	l.lowerObject(n, s)
	l.lowerArray(n, s)
	l.lowerApplicators(n, s)
	return n
}

// either lowers a field in which the library keeps a boolean or a schema.
func (l *lowering) either(field any) *node {
	switch field {
	case true:
		return anything
	case false:
		return nothing
	}
	s, _ := field.(*jsonschema.Schema)
	return l.lower(s)
}

func (l *lowering) each(schemas []*jsonschema.Schema) (nodes []*node) {
	for _, s := range schemas {
		nodes = append(nodes, l.lower(s))
	}
	return nodes
}

func lowerScalars(n *node, s *jsonschema.Schema) {
	for _, name := range s.Types {
		n.types |= 1 << slices.Index(kindNames, name)
	}
	if s.Constant != nil {
		n.choices = append(n.choices, newChoice("const", s.Constant))
	}
	if s.Enum != nil {
		n.choices = append(n.choices, newChoice("enum", s.Enum))
	}
	for _, b := range []bound{
		{keyword: "minimum", phrase: "at least", limit: s.Minimum, side: 1, inclusive: true},
		{keyword: "exclusiveMinimum", phrase: "more than", limit: s.ExclusiveMinimum, side: 1},
		{keyword: "maximum", phrase: "at most", limit: s.Maximum, side: -1, inclusive: true},
		{keyword: "exclusiveMaximum", phrase: "less than", limit: s.ExclusiveMaximum, side: -1},
	} {
		if b.limit != nil {
			b.double, _ = b.limit.Float64()
			n.bounds = append(n.bounds, b)
		}
	}
	n.multipleOf = s.MultipleOf
	n.length = newExtent(s.MinLength, s.MaxLength)
	if s.Pattern != nil {
		n.pattern, n.meaning = newPattern(s.Pattern), s.Description
	}
}

func newChoice(keyword string, values []any) choice {
	c := choice{keyword: keyword, keys: make(map[string]bool, len(values))}
	unbounded := evaluation{budget: math.MaxInt64}
	for _, decoded := range values {
		text, _ := json.Marshal(decoded) // it was JSON before
		c.keys[string(unbounded.appendKey(nil, text))] = true
		c.texts = append(c.texts, string(text))
	}
	return c
}

func newPattern(compiled *regexp.Regexp) *pattern {
	size, _ := patternSize(compiled.String()) // it has compiled
	return &pattern{compiled, size}
}

func (l *lowering) lowerObject(n *node, s *jsonschema.Schema) {
	n.members = newExtent(s.MinProperties, s.MaxProperties)
	n.required = append(n.required, s.Required...)
	if size := len(s.Properties) + len(s.Required); size > 0 {
		n.properties = make(map[string]property, size)
	}
	for name, child := range s.Properties {
		n.properties[name] = property{schema: l.lower(child)}
	}
	for _, name := range s.Required {
		n.properties[name] = property{n.properties[name].schema, true}
	}
	for compiled, child := range s.PatternProperties {
		n.patternProperties = append(n.patternProperties, patternProperty{newPattern(compiled), l.lower(child)})
	}
	slices.SortFunc(n.patternProperties, func(a, b patternProperty) int {
		return strings.Compare(a.pattern.String(), b.pattern.String())
	})
	n.additionalProperties = l.either(s.AdditionalProperties)
	n.propertyNames = l.lower(s.PropertyNames)
	n.unevaluatedProperties = l.lower(s.UnevaluatedProperties)
	lowerDependents(l, n, s.Dependencies)
	lowerDependents(l, n, s.DependentRequired)
	lowerDependents(l, n, s.DependentSchemas)
}

func lowerDependents[T any](l *lowering, n *node, byName map[string]T) {
	if len(byName) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		required, _ := any(byName[name]).([]string)
		schema, _ := any(byName[name]).(*jsonschema.Schema)
		n.dependents = append(n.dependents, dependent{name, required, l.lower(schema)})
	}
}

func (l *lowering) lowerArray(n *node, s *jsonschema.Schema) {
	n.itemCount, n.unique = newExtent(s.MinItems, s.MaxItems), s.UniqueItems
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		n.items = l.lower(items)
	case []*jsonschema.Schema:
		n.prefixItems, n.items = l.each(items), l.either(s.AdditionalItems)
	default:
		n.prefixItems, n.items = l.each(s.PrefixItems), l.lower(s.Items2020)
	}
	n.contains, n.containsEvaluates = l.lower(s.Contains), s.ContainsEval
	n.containsCount = newExtent(s.MinContains, s.MaxContains)
	n.unevaluatedItems = l.lower(s.UnevaluatedItems)
}

func (l *lowering) lowerApplicators(n *node, s *jsonschema.Schema) {
	if s.Ref != nil {
		n.allOf = []*node{l.lower(s.Ref)}
	}
	n.allOf, n.anyOf, n.oneOf = append(n.allOf, l.each(s.AllOf)...), l.each(s.AnyOf), l.each(s.OneOf)
	n.not, n.when, n.then, n.alternative = l.lower(s.Not), l.lower(s.If), l.lower(s.Then), l.lower(s.Else)
	if l.resourceOf == nil {
		return
	}
	n.resource = l.resourceOf(s)
	if s.DynamicAnchor != "" {
		n.resource.dynamicAnchors[s.DynamicAnchor] = n
	}
	if s.RecursiveAnchor {
		n.resource.dynamicAnchors[recursiveAnchor] = n
	}
	switch {
	case s.DynamicRef != nil:
		n.dynamicRef, n.dynamicAnchor = l.lower(s.DynamicRef), s.DynamicRef.DynamicAnchor
		if l.staticRefs[s] {
			n.dynamicAnchor = ""
		}
	case s.RecursiveRef != nil:
		n.dynamicRef = l.lower(s.RecursiveRef)
		if s.RecursiveRef.RecursiveAnchor {
			n.dynamicAnchor = recursiveAnchor
		}
	}
}
