package schema

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// pass charges for going through an array or an object once.
func (e *evaluation) pass(v value) bool { return e.spend(1 + len(v)/bytesPerStep) }

func (e *evaluation) count(v value) int {
	e.pass(v)
	return v.count()
}

func (e *evaluation) has(v value, name string) bool { return e.pass(v) && v.member(name) != nil }

func (e *evaluation) checkObject(n *node, v value, evaluated marks) bool {
	if n.properties == nil && n.patternProperties == nil && n.additionalProperties == nil && n.propertyNames == nil && n.members.open() {
		return e.checkDependents(n, v, evaluated)
	}
	if !e.pass(v) {
		return false
	}
	ok, count, required := true, 0, 0
	for name, child := range v.children {
		declared := n.properties[string(name)]
		if declared.required {
			required++
		}
		e.path = append(e.path, step{name: name})
		covered, valid := e.checkMember(n, declared.schema, name, child)
		e.path = e.path[:len(e.path)-1]
		ok = ok && valid
		if !ok && !e.goesOn() {
			return false
		}
		if covered {
			evaluated.set(count)
		}
		count++
	}
	// A mistyped key is also a missing one, and is reported once.
	return ok && (required == len(n.required) || e.checkRequired("required", n.required, v)) &&
		e.checkExtent(n.members, count, "Properties", "keys") && e.checkDependents(n, v, evaluated)
}

// checkMember also reports whether any keyword covers the member.
func (e *evaluation) checkMember(n, declared *node, name []byte, child value) (covered, ok bool) {
	if n.propertyNames != nil {
		quoted, _ := jsontext.AppendQuote(nil, name) // the name is valid
		if !e.apply(n.propertyNames, quoted, nil, "propertyNames") {
			return false, false
		}
	}
	covered = declared != nil
	if covered && !e.apply(declared, child, nil, "properties") {
		return false, false
	}
	for _, p := range n.patternProperties {
		if e.match(p.pattern, name) {
			covered = true
			if !e.apply(p.schema, child, nil, "patternProperties") {
				return false, false
			}
		}
	}
	switch {
	case covered || n.additionalProperties == nil:
		return covered, e.spend(1)
	case n.additionalProperties != nothing:
		return true, e.apply(n.additionalProperties, child, nil, "additionalProperties")
	}
	return false, e.fail("additionalProperties", func() (string, string) {
		fix := "remove it"
		if nearest := hint.Nearest(clip(string(name)), slices.Sorted(maps.Keys(n.properties))); nearest != "" {
			fix = "the nearest known key is " + quote(nearest)
		}
		return "unknown key " + quote(string(name)), fix
	})
}

func (e *evaluation) checkRequired(keyword string, names []string, v value) bool {
	for _, name := range names {
		if !e.has(v, name) {
			return e.fail(keyword, func() (string, string) { return "the key " + quote(name) + " is missing", "" })
		}
	}
	return true
}

func (e *evaluation) checkDependents(n *node, v value, evaluated marks) bool {
	for _, d := range n.dependents {
		if !e.has(v, d.name) {
			continue
		}
		if !e.checkRequired("dependentRequired", d.required, v) || d.schema != nil && !e.apply(d.schema, v, evaluated, "dependentSchemas") {
			return false
		}
	}
	return true
}

func (e *evaluation) checkArray(n *node, v value, evaluated marks) bool {
	if n.prefixItems == nil && n.items == nil && n.contains == nil && !n.unique && n.itemCount.open() {
		return true
	}
	if !e.pass(v) {
		return false
	}
	ok, count, contained := true, 0, 0
	for _, item := range v.children {
		schema, keyword := n.items, "items"
		if count < len(n.prefixItems) {
			schema, keyword = n.prefixItems[count], "prefixItems"
		}
		if schema != nil {
			evaluated.set(count)
			ok = e.descend(schema, step{index: count}, item, keyword) && ok
			if !ok && !e.goesOn() {
				return false
			}
		}
		if n.contains != nil && e.try(n.contains, item, nil) {
			contained++
			if n.containsEvaluates {
				evaluated.set(count)
			}
		}
		count++
	}
	return ok && e.checkExtent(n.itemCount, count, "Items", "items") &&
		(n.contains == nil || e.checkExtent(n.containsCount, contained, "Contains", "matching items")) &&
		(!n.unique || e.checkUnique(v))
}

func (e *evaluation) checkUnique(v value) bool {
	seen := map[string]int{}
	for _, item := range v.children {
		e.key = e.appendKey(e.key[:0], item)
		if !e.spend(2 * stepsPerNode) {
			return false
		}
		if first, repeated := seen[string(e.key)]; repeated {
			return e.fail("uniqueItems", func() (string, string) {
				return fmt.Sprintf("items %d and %d are the same", first, len(seen)), "remove one"
			})
		}
		seen[string(e.key)] = len(seen)
	}
	return true
}
