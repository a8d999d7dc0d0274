// Package schema validates JSON against JSON Schemas, either of which may come
// from a stranger.
//
// The jsonschema library reads a schema: it checks it against its draft and
// resolves its references. This package applies the result to the JSON text in
// place, because a verdict becomes part of a run and so must be the same every
// time and be reached in bounded work, and the library's Validate promises
// neither. The tests hold the two against each other.
//
// "format" and the content keywords are annotations in every draft.
package schema

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	root *node
	cost int
}

// Any allows every JSON text.
var Any = &Schema{root: anything}

// Cost returns an estimate of the work of compiling, which is at most [MaxCost].
func (s *Schema) Cost() int { return s.cost }

// Validate returns the first [*Violation] in text, or nil. Whatever the schema,
// text must be one JSON value in UTF-8 with no duplicate key, no number out of
// range and no nesting beyond [MaxDepth].
func (s *Schema) Validate(text []byte) error { return first(s.check(text, 1)) }

// ValidateText is Validate for the JSON string whose content is text.
func (s *Schema) ValidateText(text []byte) error {
	if !utf8.Valid(text) {
		return &Violation{Keyword: keywordSyntax, Message: "the text is not UTF-8"}
	}
	return first(evaluate(s.root, bareText, text, 1))
}

func first(found []*Violation) error {
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

// Violations is like Validate, but goes on to the other members and items, for
// a person who would rather mend a file once.
func (s *Schema) Violations(text []byte) []*Violation {
	const screenful = 20
	return s.check(text, screenful)
}

func (s *Schema) check(text []byte, wanted int) []*Violation {
	if violation := checkText(text); violation != nil {
		return []*Violation{violation}
	}
	if s.root == anything {
		return nil
	}
	return evaluate(s.root, bytes.TrimSpace(text), nil, wanted)
}

// Violation is a place where JSON departs from a schema.
type Violation struct {
	// Pointer is the RFC 6901 pointer of the value at fault.
	Pointer string
	// Keyword is the schema's keyword, or one of those below.
	Keyword string
	// Message is for people, and so is Fix, which may be empty. Their wording
	// may change, so a record holds only the [Violation.Token].
	Message, Fix string
}

// Keywords of violations that no schema states.
const (
	keywordSyntax = "json"       // not JSON, not UTF-8, or a duplicate key
	keywordRange  = "range"      // a number is out of range
	keywordDepth  = "depth"      // nested beyond MaxDepth
	keywordCost   = "complexity" // the schema needs too much work for a text of this size
)

func (v *Violation) Error() string {
	if v.Pointer == "" {
		return v.Message
	}
	return "at " + quote(v.Pointer) + ": " + v.Message
}

// Token names the violation in a stable form, such as "#/hits/0/score type".
func (v *Violation) Token() string { return "#" + clip(v.Pointer) + " " + v.Keyword }

// clip bounds a stranger's text.
func clip(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
