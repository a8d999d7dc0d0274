// Package codec reads and writes JSON without reflection, which is slow in
// WebAssembly and makes a module large. The codecgen command writes the
// methods of [Readable] and [Writable] for a plugin's own structs.
//
// Both directions are strict: text must be valid UTF-8, a number must fit its
// type, and keys match by case. A [Reader] or [Writer] keeps its first error
// and carries on harmlessly, so a caller checks once, at the end.
package codec

// Readable is a value that can fill itself from JSON.
type Readable interface{ ReadJSON(*Reader) }

// Writable is a value that can write itself as JSON.
type Writable interface{ WriteJSON(*Writer) }

// Unmarshal fills v from data, which must hold one JSON value.
func Unmarshal(data []byte, v Readable) error {
	r := NewReader(string(data))
	v.ReadJSON(r)
	return r.End()
}

// Marshal returns v as JSON.
func Marshal(v Writable) ([]byte, error) {
	var w Writer
	v.WriteJSON(&w)
	return w.End()
}

// Number is a JSON number as it was written, so that 19.90 stays 19.90.
type Number string

// ReadJSON implements [Readable].
func (n *Number) ReadJSON(r *Reader) { *n = r.Number() }

// WriteJSON implements [Writable].
func (n Number) WriteJSON(w *Writer) { w.Number(n) }
