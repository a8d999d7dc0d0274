package canonical

import (
	"encoding"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// Write writes what [Marshal] returns. Putting members in order takes most of
// the time, so that is skipped for a value which has them in order already. The
// order of a struct's fields therefore decides the speed, and never the bytes.
func Write(w io.Writer, value any) error {
	if inOrder(reflect.ValueOf(value)) {
		return json.MarshalWrite(w, value)
	}
	text, err := Marshal(value)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// inOrder reports whether a value's plain encoding is certain to be canonical.
func inOrder(v reflect.Value) bool {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return false
	case (kind == reflect.Pointer || kind == reflect.Slice) && v.IsNil():
		return true
	case !isPlain(v.Type()):
		return false
	case kind == reflect.Pointer:
		return inOrder(v.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		return all(v.Len(), v.Index)
	case kind == reflect.Struct:
		return all(v.NumField(), v.Field)
	}
	return true
}

func all(count int, part func(int) reflect.Value) bool {
	for i := range count {
		if !inOrder(part(i)) {
			return false
		}
	}
	return true
}

var plainTypes sync.Map // reflect.Type to bool

// isPlain reports whether a type is encoded canonically if its parts are.
func isPlain(t reflect.Type) bool {
	plain, known := plainTypes.Load(t)
	if !known {
		plain = !encodesItself(t) && hasPlainShape(t)
		plainTypes.Store(t, plain)
	}
	return plain.(bool)
}

func encodesItself(t reflect.Type) bool {
	switch reflect.New(t).Interface().(type) {
	case json.Marshaler, json.MarshalerTo, encoding.TextMarshaler, encoding.TextAppender:
		return true
	}
	return false
}

// hasPlainShape rules out floats, maps, and structs whose members are not all
// named by tags, in lower case and in order.
func hasPlainShape(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.String, reflect.Bool, reflect.Int, reflect.Int64, reflect.Uint64, reflect.Pointer, reflect.Slice, reflect.Array:
		return true
	case reflect.Struct:
		previous := ""
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name <= previous || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
				return false
			}
			previous = name
		}
		return true
	}
	return false
}
