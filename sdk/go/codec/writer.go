package codec

import (
	"errors"
	"slices"
)

// Writer builds a JSON text from values in order, and puts in the commas. The
// zero value is ready to use.
type Writer struct {
	// Every value in buf is followed by a comma, which a closing bracket replaces.
	buf []byte
	err error
}

// NewWriter returns a writer that overwrites buf until it needs more room.
func NewWriter(buf []byte) *Writer { return &Writer{buf: buf[:0]} }

// End returns the text, or the first error.
func (w *Writer) End() ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	return w.trimmed(), nil
}

func (w *Writer) fail(problem string) {
	if w.err == nil {
		w.err = errors.New("JSON: " + problem)
	}
}

func (w *Writer) trimmed() []byte {
	if last := len(w.buf) - 1; last >= 0 && w.buf[last] == ',' {
		return w.buf[:last]
	}
	return w.buf
}

// Object starts an object: a key before each value, then [Writer.EndObject].
func (w *Writer) Object() { w.buf = append(w.buf, '{') }

// EndObject closes the innermost object.
func (w *Writer) EndObject() { w.buf = append(w.trimmed(), '}', ',') }

// Array starts an array: values, then [Writer.EndArray].
func (w *Writer) Array() { w.buf = append(w.buf, '[') }

// EndArray closes the innermost array.
func (w *Writer) EndArray() { w.buf = append(w.trimmed(), ']', ',') }

// Key writes the key of the next value.
func (w *Writer) Key(key string) {
	w.Text(key)
	w.buf[len(w.buf)-1] = ':'
}

// QuotedKey is a faster [Writer.Key] for a constant that already has its
// quotes and colon.
func (w *Writer) QuotedKey(key string) { w.buf = append(w.buf, key...) }

// Null writes null.
func (w *Writer) Null() { w.buf = append(w.buf, "null,"...) }

// Bool writes true or false.
func (w *Writer) Bool(b bool) {
	if b {
		w.buf = append(w.buf, "true,"...)
	} else {
		w.buf = append(w.buf, "false,"...)
	}
}

// Raw writes a value that is already JSON, having checked that it is.
func (w *Writer) Raw(value string) {
	r := Reader{text: value}
	r.Skip()
	if err := r.End(); err != nil && w.err == nil {
		w.err = err
	}
	w.buf = append(append(w.buf, value...), ',')
}

// Marshal writes a type that makes its own JSON.
func (w *Writer) Marshal(v interface{ MarshalJSON() ([]byte, error) }) {
	value, err := v.MarshalJSON()
	if err != nil {
		w.fail(err.Error())
	}
	w.Raw(string(value))
}

// SortedKeys returns a map's keys in the order in which to write them, so that
// the output does not depend on the call's seed.
func SortedKeys[K ~string, V any](m map[K]V) []K {
	keys := make([]K, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
