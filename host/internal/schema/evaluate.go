package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Work is counted in steps, so that giving up is as repeatable as any other
// verdict. The budget grows with the text, never with the schema.
const (
	baseSteps    = 1 << 22
	stepsPerByte = 32
	stepsPerNode = 4
	// bytesPerStep is for passing over text.
	bytesPerStep = 8
	// maxApplied bounds the stack, which a cycle of references would fill.
	maxApplied = 16 * MaxDepth
)

// evaluation is the state of one validation.
type evaluation struct {
	budget  int64
	applied int
	path    []step
	scope   []*resource
	key     []byte
	// text is the content of [bareText], if that is the value.
	text []byte
	// wanted is how many violations to collect; none while trying a branch.
	wanted int
	found  []*Violation
}

// step leads to a member, or if name is nil to an item.
type step struct {
	name  []byte
	index int
}

// marks says which children of a value some keyword has evaluated. It is nil
// unless an "unevaluated" keyword is waiting for the answer.
type marks []bool

func (m marks) set(i int) {
	if m != nil {
		m[i] = true
	}
}

func (m marks) add(other marks) {
	for i, marked := range other {
		if marked {
			m.set(i)
		}
	}
}

var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

func evaluate(root *node, v value, text []byte, wanted int) []*Violation {
	e := evaluations.Get().(*evaluation)
	e.budget, e.text, e.wanted = baseSteps+stepsPerByte*int64(len(v)+len(text)), text, wanted
	e.apply(root, v, nil, "false")
	found := e.found
	if e.budget < 0 {
		found = []*Violation{{Keyword: keywordCost, Message: "the schema needs too much work to check this value", Fix: "simplify its nested references, alternatives or patterns"}}
	}
	clear(e.path[:cap(e.path)])
	e.found, e.text = nil, nil
	evaluations.Put(e)
	return found
}

func (e *evaluation) spend(steps int) bool {
	e.budget -= int64(steps)
	return e.budget >= 0
}

// goesOn reports whether to look for more after a violation.
func (e *evaluation) goesOn() bool { return len(e.found) < e.wanted && e.budget >= 0 }

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// fail notes a violation of the current value, and returns false. explain runs
// only if the violation is wanted.
func (e *evaluation) fail(keyword string, explain func() (message, fix string)) bool {
	if !e.goesOn() {
		return false
	}
	violation := &Violation{Keyword: keyword}
	for _, step := range e.path {
		if step.name == nil {
			violation.Pointer += "/" + strconv.Itoa(step.index)
		} else {
			violation.Pointer += "/" + pointerEscaper.Replace(string(step.name))
		}
	}
	violation.Message, violation.Fix = explain()
	e.found = append(e.found, violation)
	return false
}

// reject is fail with a fixed message.
func (e *evaluation) reject(keyword, message string) bool {
	return e.fail(keyword, func() (string, string) { return message, "" })
}

// apply reports whether v satisfies n, to which keyword led.
func (e *evaluation) apply(n *node, v value, evaluated marks, keyword string) bool {
	if e.applied == maxApplied {
		e.budget = -1
	}
	switch {
	case !e.spend(stepsPerNode):
		return false
	case n == anything:
		return true
	case n == nothing:
		return e.reject(keyword, "no value is allowed here")
	}
	outer := len(e.scope)
	if n.resource != nil && (outer == 0 || e.scope[outer-1] != n.resource) {
		e.scope = append(e.scope, n.resource)
	}
	e.applied++
	ok := e.applyKeywords(n, v, evaluated)
	e.applied--
	e.scope = e.scope[:outer]
	return ok
}

func (e *evaluation) applyKeywords(n *node, v value, evaluated marks) bool {
	kind := v.kind()
	if !e.checkType(n, v, kind) || !e.checkChoices(n, v) {
		return false
	}
	rest, keyword := n.unevaluatedProperties, "unevaluatedProperties"
	if kind == kindArray {
		rest, keyword = n.unevaluatedItems, "unevaluatedItems"
	}
	if rest == nil || kind < kindArray {
		return e.checkKind(n, v, kind, evaluated) && e.applyInPlace(n, v, evaluated)
	}
	own := make(marks, e.count(v))
	if !e.checkKind(n, v, kind, own) || !e.applyInPlace(n, v, own) {
		return false
	}
	i := 0
	for name, child := range v.children {
		if !own[i] && !e.descend(rest, step{name, i}, child, keyword) {
			return false
		}
		evaluated.set(i)
		i++
	}
	return true
}

func (e *evaluation) checkKind(n *node, v value, kind kinds, evaluated marks) bool {
	switch kind {
	case kindNumber:
		return e.checkNumber(n, v)
	case kindString:
		return e.checkString(n, v)
	case kindArray:
		return e.checkArray(n, v, evaluated)
	case kindObject:
		return e.checkObject(n, v, evaluated)
	}
	return true
}

func (e *evaluation) descend(n *node, to step, child value, keyword string) bool {
	e.path = append(e.path, to)
	ok := e.apply(n, child, nil, keyword)
	e.path = e.path[:len(e.path)-1]
	return ok
}

// try is apply for a branch whose failure is no violation.
func (e *evaluation) try(n *node, v value, evaluated marks) bool {
	var own marks
	if evaluated != nil && e.spend(len(evaluated)) {
		own = make(marks, len(evaluated))
	}
	wanted := e.wanted
	e.wanted = 0
	ok := e.apply(n, v, own, "")
	e.wanted = wanted
	if ok {
		evaluated.add(own)
	}
	return ok
}

func (e *evaluation) applyInPlace(n *node, v value, evaluated marks) bool {
	for _, part := range n.allOf {
		if !e.apply(part, v, evaluated, "false") {
			return false
		}
	}
	if n.dynamicRef != nil && !e.apply(e.resolve(n), v, evaluated, "false") {
		return false
	}
	if n.not != nil && e.try(n.not, v, nil) {
		return e.reject("not", "has a form that is ruled out")
	}
	if n.anyOf != nil && e.matches(n.anyOf, v, evaluated, 1) == 0 {
		return e.failAlternatives("anyOf", n.anyOf, v)
	}
	if n.oneOf != nil {
		if matches := e.matches(n.oneOf, v, evaluated, 2); matches == 0 {
			return e.failAlternatives("oneOf", n.oneOf, v)
		} else if matches > 1 {
			return e.reject("oneOf", "matches more than one of the allowed forms")
		}
	}
	if n.when == nil {
		return true
	}
	if e.try(n.when, v, evaluated) {
		return n.then == nil || e.apply(n.then, v, evaluated, "then")
	}
	return n.alternative == nil || e.apply(n.alternative, v, evaluated, "else")
}

// resolve finds a dynamic reference's target in the outermost resource.
func (e *evaluation) resolve(n *node) *node {
	e.spend(len(e.scope))
	for _, entered := range e.scope {
		if target := entered.dynamicAnchors[n.dynamicAnchor]; target != nil {
			return target
		}
	}
	return n.dynamicRef
}

// matches counts the branches that v satisfies, stopping at enough unless the
// others' marks are needed.
func (e *evaluation) matches(branches []*node, v value, evaluated marks, enough int) (matches int) {
	for _, branch := range branches {
		if e.try(branch, v, evaluated) {
			matches++
			if matches == enough && evaluated == nil {
				break
			}
		}
	}
	return matches
}

// failAlternatives blames the only branch that is meant for v's type, if there
// is one, since its violation says more.
func (e *evaluation) failAlternatives(keyword string, branches []*node, v value) bool {
	if !e.goesOn() {
		return false
	}
	meant := slices.DeleteFunc(slices.Clone(branches), func(branch *node) bool { return !e.hasType(branch, v, v.kind()) })
	if len(meant) == 1 {
		return e.apply(meant[0], v, nil, keyword)
	}
	return e.fail(keyword, func() (string, string) {
		return fmt.Sprintf("matches none of the %d allowed forms", len(branches)), ""
	})
}
