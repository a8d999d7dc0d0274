package object

import (
	"bytes"
	"iter"
	"maps"

	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// repair replaces a wrong index by searching the whole file for its objects.
// Of two with one number, the later is the newer.
func (f *File) repair() error {
	f.found, f.objects, f.packs = map[int]place{}, map[int]any{}, map[int]*pack{}
	f.decrypt = nil
	trailer := dictionary{}
	for offset := range f.search("trailer", 0) {
		f.parseAt(offset+len("trailer"), func(p *parser) {
			entries, _ := p.object(p.Next(), 0).(dictionary)
			maps.Copy(trailer, entries)
		})
	}
	var packs []int
	for keyword := range f.search("obj", 0) {
		offset, ok := f.headerBefore(keyword)
		if !ok {
			continue
		}
		number, data := f.objectAt(offset)
		f.found[number] = place{offset: offset}
		entries := Value{data: data}.entries()
		switch entries["Type"] {
		case name("XRef"):
			maps.Copy(trailer, entries)
		case name("ObjStm"):
			packs = append(packs, number)
		case name("Catalog"):
			trailer["Root"] = reference(number)
		}
	}
	f.trailer = trailer
	if err := f.unlock(); err != nil {
		return err
	}
	for _, container := range packs {
		for number := range f.unpack(container).offsets {
			if f.found[number].offset < f.found[container].offset {
				f.found[number] = place{pack: container}
			}
		}
	}
	clear(f.objects)
	return nil
}

// headerBefore finds the start of "12 0 " before the keyword "obj".
func (f *File) headerBefore(keyword int) (offset int, ok bool) {
	start := max(0, keyword-32)
	before := f.read(start, keyword-start)
	at := len(before)
	for range 2 {
		for at > 0 && syntax.IsSpace(before[at-1]) {
			at--
		}
		end := at
		for at > 0 && before[at-1]-'0' <= 9 {
			at--
		}
		if at == end {
			return 0, false
		}
	}
	return start + at, true
}

// search yields the offsets of a word in the file, from an offset on.
func (f *File) search(word string, from int) iter.Seq[int] {
	const step = 64 << 10
	return func(yield func(int) bool) {
		for start := from; start < f.size; start += step {
			chunk := f.read(start, step+len(word)-1)
			for at := 0; ; at += len(word) {
				i := bytes.Index(chunk[at:], []byte(word))
				if i < 0 {
					break
				}
				at += i
				if !yield(start + at) {
					return
				}
			}
		}
	}
}
