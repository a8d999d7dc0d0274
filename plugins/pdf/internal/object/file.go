// Package object opens a PDF and loads only the objects that are asked for, so
// that reading some pages of a long file costs no more than those pages.
package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// Limits of a file.
const (
	// MaxStream bounds what one stream may unpack to, in bytes.
	MaxStream = 128 << 20
	// maxObject bounds the bytes of one object, without its stream.
	maxObject = 8 << 20
	// maxDepth bounds the nesting of objects, and of the trees made of them.
	maxDepth = 64
)

// File is an open PDF.
type File struct {
	source io.ReaderAt
	// base is the offset of the header, from which all others count.
	base, size int

	trailer dictionary
	// index has the newest section first. Once it proves wrong, found replaces it.
	index []section
	found map[int]place

	objects map[int]any
	packs   map[int]*pack
	depth   int
	decrypt func(number, generation int, data []byte) ([]byte, error)
	inflater

	// leaves lists the pages of a file whose tree counts them wrongly.
	leaves []Value
	// Losses counts the times that a damaged file lacked an object.
	Losses int
}

// Open reads a file's index.
func Open(source io.ReaderAt, size int) (*File, error) {
	f := &File{source: source, size: size, objects: map[int]any{}, packs: map[int]*pack{}}
	base := bytes.Index(f.read(0, 1<<10), []byte("%PDF-"))
	if base < 0 {
		return nil, errors.New("the PDF is damaged, or is no PDF: it lacks the header")
	}
	f.base, f.size = base, size-base
	if f.readIndex() {
		if err := f.unlock(); err != nil {
			return nil, err
		}
	}
	if !f.Root().Get("Pages").Exists() && f.found == nil {
		if err := f.repair(); err != nil {
			return nil, err
		}
	}
	f.checkCount()
	switch {
	case f.Pages() == 0:
		return nil, errors.New("the PDF is damaged: it has no pages")
	case f.Root().Get("NeedsRendering").Bool():
		return nil, errors.New("the PDF is an XFA form, whose pages only Adobe's programs draw; print it to a PDF")
	}
	return f, nil
}

// Root returns the document's catalog.
func (f *File) Root() Value { return f.value(f.trailer["Root"]) }

// Info returns the dictionary with the title and the producer.
func (f *File) Info() Value { return f.value(f.trailer["Info"]) }

// read returns up to size bytes at an offset.
func (f *File) read(offset, size int) []byte {
	if offset < 0 || offset >= f.size || size <= 0 {
		return nil
	}
	data := make([]byte, min(size, f.size-offset))
	n, _ := f.source.ReadAt(data, int64(f.base+offset)) // a short read is a short file
	return data[:n]
}

// load returns an object by its number, or nil.
func (f *File) load(number int) any {
	data, known := f.objects[number]
	if !known && f.depth < maxDepth {
		f.objects[number] = nil // for an object that needs itself
		f.depth++
		data = f.fetch(number)
		f.depth--
		f.objects[number] = data
	}
	if data == nil && f.found != nil {
		f.Losses++
	}
	return data
}

func (f *File) fetch(number int) any {
	where := f.locate(number)
	switch {
	case where.pack != 0:
		if data, ok := f.unpack(where.pack).object(number); ok {
			return data
		}
	case where.offset == 0:
		return nil
	default:
		if got, data := f.objectAt(where.offset); got == number {
			return data
		}
	}
	if f.found != nil || f.repair() != nil {
		return nil
	}
	return f.fetch(number)
}

// pack is a stream of objects.
type pack struct {
	data    []byte
	offsets map[int]int
}

func (f *File) unpack(number int) *pack {
	if known := f.packs[number]; known != nil {
		return known
	}
	p, container := &pack{}, f.value(reference(number))
	f.packs[number] = p
	p.data, _ = container.Bytes() // the objects of a damaged one are missing
	first, count := container.Get("First").Int(), container.Get("N").Int()
	s := syntax.Scanner{Data: p.data[:max(0, min(first, len(p.data)))]}
	s.Operator()
	p.offsets = make(map[int]int, len(s.Operands)/2)
	for i := range min(count, len(s.Operands)/2) {
		p.offsets[whole(s.Operands[2*i].Number)] = first + whole(s.Operands[2*i+1].Number)
	}
	return p
}

func (p *pack) object(number int) (data any, ok bool) {
	offset, ok := p.offsets[number]
	if !ok || offset < 0 || offset > len(p.data) {
		return nil, false
	}
	objects := parser{Scanner: syntax.Scanner{Data: p.data, At: offset}}
	return objects.object(objects.Next(), 0), true
}

func damaged(err error) error { return fmt.Errorf("the PDF is damaged: %w", err) }
