package codec

import (
	"errors"
	"strconv"
)

// MaxDepth is how deeply a [Reader] lets objects and arrays nest.
const MaxDepth = 256

// Reader takes values from a JSON text, in order:
//
//	for r.Object(); r.Member(); {
//		switch r.Key() {
//		case "name":
//			name = r.Text()
//		default:
//			r.Skip()
//		}
//	}
//
// Every method reads null as its zero value. Strings without escapes share
// the text's memory.
type Reader struct {
	text  string
	at    int
	key   string
	depth int
	place place
	err   error
}

// place is where a reader stands in the innermost object or array.
type place uint8

const (
	afterValue place = iota
	afterOpening
	afterNull // null stood for the whole container
)

// NewReader returns a reader of text.
func NewReader(text string) *Reader { return &Reader{text: text} }

// End returns the first error, or one for anything after the value just read.
func (r *Reader) End() error {
	r.next()
	if r.at < len(r.text) {
		r.Fail("expected the end")
	}
	return r.err
}

// Fail stops the reader with an error that says where it stands.
func (r *Reader) Fail(problem string) {
	if r.err == nil {
		problem = "JSON: " + problem + " at byte " + strconv.Itoa(r.at)
		if r.key != "" {
			problem += `, after the key "` + r.key + `"`
		}
		r.err = errors.New(problem)
	}
	r.at = len(r.text)
}

// next moves to the next token and returns its first byte, or zero at the end.
func (r *Reader) next() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// Kind is a type of JSON value.
type Kind uint8

// Kinds of value.
const (
	KindInvalid Kind = iota
	KindNull
	KindBool
	KindNumber
	KindText
	KindArray
	KindObject
)

// Peek returns the kind of the next value, without reading it.
func (r *Reader) Peek() Kind {
	switch c := r.next(); {
	case c == '"':
		return KindText
	case c == '-' || isDigit(c):
		return KindNumber
	case c == '{':
		return KindObject
	case c == '[':
		return KindArray
	case c == 't' || c == 'f':
		return KindBool
	case c == 'n':
		return KindNull
	}
	return KindInvalid
}

func (r *Reader) word(word string) bool {
	if len(r.text)-r.at < len(word) || r.text[r.at:r.at+len(word)] != word {
		return false
	}
	r.at += len(word)
	return true
}

// Null reads the next value if it is null, and reports whether it was.
func (r *Reader) Null() bool { return r.next() == 'n' && r.word("null") }

func (r *Reader) nullOr(expected string) {
	if !r.Null() {
		r.Fail("expected " + expected)
	}
}

// Bool reads true or false.
func (r *Reader) Bool() bool {
	c := r.next()
	if c == 't' && r.word("true") {
		return true
	}
	if c != 'f' || !r.word("false") {
		r.nullOr("true or false")
	}
	return false
}

// Object starts an object. Call [Reader.Member] until it returns false.
func (r *Reader) Object() { r.open('{', "an object") }

// Array starts an array. Call [Reader.Element] until it returns false.
func (r *Reader) Array() { r.open('[', "an array") }

func (r *Reader) open(opening byte, expected string) {
	if r.next() != opening {
		r.nullOr(expected)
		r.place = afterNull
		return
	}
	r.at++
	r.place = afterOpening
	r.depth++
	if r.depth > MaxDepth {
		r.Fail("nested too deeply")
	}
}

// Element reports whether the array has another value, which must then be read.
func (r *Reader) Element() bool { return r.more(']') }

func (r *Reader) more(closing byte) bool {
	c, place := r.next(), r.place
	r.place = afterValue
	switch {
	case place == afterNull:
		return false
	case c == ',' && place == afterValue:
		r.at++
		return true
	case c == closing:
		r.at++
		r.depth--
		return false
	case place == afterOpening:
		return r.err == nil
	}
	r.Fail("expected , or " + string(rune(closing)))
	return false
}

// Member reports whether the object has another member, whose value must then
// be read.
func (r *Reader) Member() bool {
	// Most keys follow a comma at once and need no unescaping. Taking them here
	// saves calls, which are dear in WebAssembly.
	if rest := r.text[r.at:]; r.place == afterValue && len(rest) > 2 && rest[:2] == `,"` {
		if end, valid := plainEnd(rest, 2); valid && end+2 <= len(rest) && rest[end:end+2] == `":` {
			r.key, r.at = rest[2:end], r.at+end+2
			return true
		}
	}
	if !r.more('}') {
		return false
	}
	if r.next() != '"' {
		r.Fail("expected a key")
		return false
	}
	r.key = r.Text()
	if r.next() != ':' {
		r.Fail("expected :")
		return false
	}
	r.at++
	return true
}

// Key returns the key of the member that was started last.
func (r *Reader) Key() string { return r.key }

// Skip checks the next value and passes over it.
func (r *Reader) Skip() {
	switch r.Peek() {
	case KindText:
		r.Text()
	case KindNumber:
		r.Number()
	case KindBool:
		r.Bool()
	case KindArray:
		for r.Array(); r.Element(); {
			r.Skip()
		}
	case KindObject:
		for r.Object(); r.Member(); {
			r.Skip()
		}
	default:
		r.nullOr("a value")
	}
}

// Raw returns the next value as it was written.
func (r *Reader) Raw() string {
	r.next()
	start := r.at
	r.Skip()
	if r.err != nil {
		return ""
	}
	return r.text[start:r.at]
}

// Unmarshal hands the next value to a type that parses JSON by itself.
func (r *Reader) Unmarshal(v interface{ UnmarshalJSON([]byte) error }) {
	if raw := r.Raw(); raw != "" {
		if err := v.UnmarshalJSON([]byte(raw)); err != nil {
			r.Fail(err.Error())
		}
	}
}

// Extend returns a slice that is being read, with one more zero element. It
// grows in fewer steps than append, since allocating is slow in WebAssembly.
func Extend[S ~[]E, E any](s S) S {
	if len(s) == cap(s) {
		s = append(make(S, 0, max(4, 2*len(s))), s...)
	}
	return s[:len(s)+1]
}
