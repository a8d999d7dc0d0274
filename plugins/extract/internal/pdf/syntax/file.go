// Package syntax reads the objects of a PDF, as clause 7 of ISO 32000 lays them
// out. It parses only those that are asked for, and is lenient: an object that
// is missing or of another type is zero.
package syntax

import (
	"bytes"
	"errors"
)

// File is an open PDF.
type File struct {
	data    []byte
	trailer Dict
	// listed is where the file says that its objects are. salvage is made only
	// when that proves wrong.
	listed  places
	salvage *salvage
	// unlocked says that cipher, which is nil for a plain file, is known.
	unlocked bool
	cipher   *fileCipher

	// indexed says that all of listed could be read.
	indexed bool
	losses  int

	loaded map[Ref]Object
	depth  int // of objects that are needed to load others
	packs  map[Ref]*pack
	filters
}

// Open reads a file's index, and finds its key if it is encrypted.
func Open(data []byte) (*File, error) {
	if !bytes.Contains(data[:min(len(data), 1<<20)], []byte("%PDF-")) {
		return nil, errors.New("the PDF is damaged: it does not start as one")
	}
	f := &File{data: data, trailer: Dict{}, loaded: map[Ref]Object{}, packs: map[Ref]*pack{}}
	if f.indexed = f.readIndex(); !f.indexed || f.trailer["Root"] == nil {
		inherit(f.trailer, f.salvaged().trailer)
	}
	if err := f.unlock(); err != nil {
		return nil, err
	}
	return f, nil
}

// Pages returns the root of the tree of pages.
func (f *File) Pages() Dict {
	if pages := f.Dict(f.Dict(f.trailer["Root"])["Pages"]); pages != nil {
		return pages
	}
	return f.Dict(f.salvagedCatalog()["Pages"])
}

// Info returns the dictionary that holds the title.
func (f *File) Info() Dict { return f.Dict(f.trailer["Info"]) }

// Losses grows each time that an object is asked for which damage has taken.
// One that a sound file never had is null, and no loss.
func (f *File) Losses() int { return f.losses }

// maxChain bounds how many objects may wait on one another.
const maxChain = 16

func (f *File) resolve(object Object) Object {
	ref, ok := object.(Ref)
	if !ok {
		return object
	}
	if object, ok = f.loaded[ref]; ok || f.depth == maxChain {
		return object
	}
	f.loaded[ref] = nil // for an object that needs itself
	f.depth++
	if object, ok = f.load(ref, f.listed); !ok {
		object, ok = f.load(ref, f.salvaged().places)
	}
	object = f.resolve(object)
	f.depth--
	f.loaded[ref] = object
	if !ok && (f.listed.get(ref) != nowhere || !f.indexed) {
		f.losses++
		delete(f.loaded, ref)
	}
	return object
}

// load reports whether an object is at the place that from gives.
func (f *File) load(ref Ref, from places) (Object, bool) {
	at := from.get(ref)
	if at == nowhere || at == deleted {
		return nil, at == deleted
	}
	if at.pack != 0 {
		return f.pack(Ref(at.pack)).object(ref)
	}
	p := newParser(f.data, int(at.offset))
	id, ok := p.header()
	if !ok || Ref(id.number) != ref {
		return nil, false
	}
	if f.cipher != nil {
		p.decrypt = func(text []byte) []byte { return f.cipher.decrypt(f.cipher.strings, id, text) }
	}
	return p.body(id), true
}

// pack is an object stream, unpacked.
type pack struct {
	data    []byte
	offsets map[Ref]int
}

func (f *File) pack(ref Ref) *pack {
	if found := f.packs[ref]; found != nil {
		return found
	}
	k := &pack{offsets: map[Ref]int{}}
	f.packs[ref] = k
	k.data, _ = f.Stream(ref)
	first := f.Int(f.Dict(ref)["First"])
	for p := newParser(k.data, 0); p.at < first; {
		number, _ := p.integer()
		offset, ok := p.integer()
		if !ok || p.at > first {
			break
		}
		k.offsets[Ref(number)] = first + offset
	}
	return k
}

func (k *pack) object(ref Ref) (Object, bool) {
	offset, ok := k.offsets[ref]
	if !ok {
		return nil, false
	}
	return newParser(k.data, offset).object(0)
}

// Dict returns a dictionary, or that of a stream.
func (f *File) Dict(object Object) Dict {
	switch object := f.resolve(object).(type) {
	case Dict:
		return object
	case stream:
		return object.dict
	}
	return nil
}

// Array returns an array.
func (f *File) Array(object Object) Array {
	array, _ := f.resolve(object).(Array)
	return array
}

// List returns an array, or an object that stands alone in place of one.
func (f *File) List(object Object) Array {
	if array := f.Array(object); array != nil || object == nil {
		return array
	}
	return Array{object}
}

// Name returns a name without its slash.
func (f *File) Name(object Object) string {
	text, _ := f.resolve(object).(name)
	return string(text)
}

// Bytes returns the content of a string.
func (f *File) Bytes(object Object) []byte {
	text, _ := f.resolve(object).(string)
	return []byte(text)
}

// Number returns a number.
func (f *File) Number(object Object) float64 {
	number, _ := f.resolve(object).(float64)
	return number
}

// Int returns a number without its fraction, or zero past 32 bits.
func (f *File) Int(object Object) int {
	if number := f.Number(object); -1<<32 < number && number < 1<<32 {
		return int(number)
	}
	return 0
}

// Numbers returns an array of numbers.
func (f *File) Numbers(object Object) []float64 {
	array := f.Array(object)
	numbers := make([]float64, len(array))
	for i, element := range array {
		numbers[i] = f.Number(element)
	}
	return numbers
}
