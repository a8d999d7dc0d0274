package schema

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// value is JSON that has passed checkText, with no space around it. Reading it
// in place spares validation from allocating.
type value []byte

// bareText stands for a string whose content is in the evaluation, unquoted.
var bareText = value(`""`)

// kinds is a set of JSON Schema's types.
type kinds uint8

const (
	kindNull kinds = 1 << iota
	kindBoolean
	kindInteger
	kindNumber
	kindString
	kindArray
	kindObject
)

var kindNames = []string{"null", "boolean", "integer", "number", "string", "array", "object"}

func (v value) kind() kinds {
	switch v[0] {
	case 'n':
		return kindNull
	case 't', 'f':
		return kindBoolean
	case '"':
		return kindString
	case '[':
		return kindArray
	case '{':
		return kindObject
	}
	return kindNumber
}

// text returns the content of a string.
func (v value) text() []byte {
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, []byte(v)) // v is valid
	return text
}

// content is [value.text] for a string that may be [bareText].
func (e *evaluation) content(v value) []byte {
	if e.text != nil {
		return e.text
	}
	return v.text()
}

// children yields an object's names and values, or an array's items with nil.
func (v value) children(yield func(name []byte, child value) bool) {
	for i := nextToken(v, 1); i < len(v)-1; {
		var name []byte
		if v[0] == '{' {
			end := stringEnd(v, i)
			name, i = v[i:end].text(), nextToken(v, end)
		}
		end := valueEnd(v, i)
		if !yield(name, v[i:end]) {
			return
		}
		i = nextToken(v, end)
	}
}

// member returns nil unless v is an object with that member.
func (v value) member(name string) value {
	if v.kind() == kindObject {
		for candidate, child := range v.children {
			if string(candidate) == name {
				return child
			}
		}
	}
	return nil
}

func (v value) count() (n int) {
	for range v.children {
		n++
	}
	return n
}

// plain reports whether a number has neither a fraction nor an exponent.
func (v value) plain() bool {
	for _, c := range v {
		if c == '.' || c > '9' {
			return false
		}
	}
	return true
}

func (v value) rational() *big.Rat {
	number, _ := new(big.Rat).SetString(string(v)) // v is in range
	return number
}

// appendKey appends a form of v that equal values, and only they, share.
func (e *evaluation) appendKey(key []byte, v value) []byte {
	if !e.spend(1 + (len(v)+len(e.text))/2) {
		return key
	}
	switch v.kind() {
	case kindString:
		if e.text != nil || bytes.IndexByte(v, '\\') >= 0 {
			key, _ = jsontext.AppendQuote(key, e.content(v)) // v is valid
			return key
		}
	case kindNumber:
		if !v.plain() || string(v) == "-0" {
			return append(key, e.rational(v).RatString()...)
		}
	case kindArray, kindObject:
		var parts [][]byte
		for name, child := range v.children {
			part, _ := jsontext.AppendQuote(nil, name) // v is valid
			parts = append(parts, e.appendKey(part, child))
		}
		if v.kind() == kindObject {
			slices.SortFunc(parts, bytes.Compare)
		}
		return append(append(append(key, v[0]), bytes.Join(parts, []byte{','})...), v[len(v)-1])
	}
	return append(key, v...)
}

func nextToken(text []byte, i int) int {
	for text[i] <= ' ' || text[i] == ',' || text[i] == ':' {
		i++
	}
	return i
}

// stringEnd returns the position after the string whose opening quote is at start.
func stringEnd(text []byte, start int) int {
	// Most strings are too short to repay the setting up of a vector search.
	const short = 16
	end := start + 1
	for ; end <= start+short && text[end] != '\\'; end++ {
		if text[end] == '"' {
			return end + 1
		}
	}
	for ; ; end++ {
		end += bytes.IndexByte(text[end:], '"')
		escapes := 0
		for text[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end + 1
		}
	}
}

func scalarEnd(text []byte, i int) int {
	for i < len(text) && text[i] > ' ' && text[i] != ',' && text[i] != ']' && text[i] != '}' {
		i++
	}
	return i
}

func valueEnd(text []byte, i int) int {
	for depth := 0; ; {
		switch text[i] {
		case '"':
			i = stringEnd(text, i)
		case '[', '{':
			depth++
			i++
		case ']', '}':
			depth--
			i++
		default:
			if depth == 0 {
				return scalarEnd(text, i)
			}
			i++
		}
		if depth == 0 {
			return i
		}
	}
}
