package object

import (
	"maps"
	"slices"

	"github.com/carlos7ags/folio/core"
)

// An object is nil, a bool, a float64, or one of these.
type (
	name       string
	text       string
	array      []any
	dictionary map[string]any
	reference  int
	stream     struct {
		dictionary
		// start is where its bytes are in the file. The others decide its key.
		start, number, generation int
	}
)

// Value is an object of a file. Its methods follow references, and give zero
// for what is missing or of another type, so they can be chained.
type Value struct {
	file *File
	data any
	// ID is the object's number, or zero if it is written inside another.
	ID int
}

func (f *File) value(data any) Value {
	if number, ok := data.(reference); ok {
		return Value{f, f.load(int(number)), int(number)}
	}
	return Value{file: f, data: data}
}

// Exists reports whether there is such an object.
func (v Value) Exists() bool { return v.data != nil }

// IsStream reports whether the object has bytes besides its entries.
func (v Value) IsStream() bool {
	_, ok := v.data.(*stream)
	return ok
}

func (v Value) entries() dictionary {
	if s, ok := v.data.(*stream); ok {
		return s.dictionary
	}
	entries, _ := v.data.(dictionary)
	return entries
}

// Get returns an entry of a dictionary or a stream.
func (v Value) Get(key string) Value { return v.file.value(v.entries()[key]) }

// Keys returns the sorted keys of a dictionary.
func (v Value) Keys() []string { return slices.Sorted(maps.Keys(v.entries())) }

// Inherited returns an entry of a dictionary or of the nearest parent that has it.
func (v Value) Inherited(key string) Value {
	for range maxDepth {
		if found := v.Get(key); found.Exists() || !v.Exists() {
			return found
		}
		v = v.Get("Parent")
	}
	return Value{}
}

// Len returns the length of an array.
func (v Value) Len() int {
	elements, _ := v.data.(array)
	return len(elements)
}

// At returns an element of an array.
func (v Value) At(i int) Value {
	elements, _ := v.data.(array)
	if i < 0 || i >= len(elements) {
		return Value{}
	}
	return v.file.value(elements[i])
}

// List returns the elements of an array. Any other object is a list of itself,
// since PDF allows that in most places.
func (v Value) List() []Value {
	elements, ok := v.data.(array)
	if !ok && (v.Exists() || v.ID != 0) {
		return []Value{v}
	}
	list := make([]Value, len(elements))
	for i, element := range elements {
		list[i] = v.file.value(element)
	}
	return list
}

// Bool returns a truth value.
func (v Value) Bool() bool { return v.data == true }

// Number returns a number.
func (v Value) Number() float64 {
	number, _ := v.data.(float64)
	return number
}

// Int returns a whole number. One that no file could mean is zero.
func (v Value) Int() int { return whole(v.Number()) }

func whole(number float64) int {
	if -1<<40 < number && number < 1<<40 {
		return int(number)
	}
	return 0
}

// Numbers returns an array of numbers.
func (v Value) Numbers() []float64 {
	elements, _ := v.data.(array)
	numbers := make([]float64, len(elements))
	for i, element := range elements {
		numbers[i] = v.file.value(element).Number()
	}
	return numbers
}

// Name returns a name.
func (v Value) Name() string {
	n, _ := v.data.(name)
	return string(n)
}

// Raw returns the bytes of a string.
func (v Value) Raw() string {
	t, _ := v.data.(text)
	return string(t)
}

// Text returns a string that is meant for people, in UTF-8.
func (v Value) Text() string { return DecodeText(v.Raw()) }

// DecodeText returns the UTF-8 of a string that is meant for people.
func DecodeText(raw string) string { return core.DecodeTextString(raw) }
