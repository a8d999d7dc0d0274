package syntax

import (
	"bytes"
	"maps"
	"slices"
)

// salvage is what a search of the whole file finds. Of two versions of an
// object, it keeps the later.
type salvage struct {
	places  places
	trailer Dict
	// packs are the object streams that have yet to be looked into, in order.
	packs []Ref
}

func (f *File) salvaged() *salvage {
	if f.salvage == nil {
		f.salvage = search(f.data)
	}
	s := f.salvage
	if f.unlocked {
		packs := s.packs
		s.packs = nil
		for _, ref := range packs {
			offset := s.places.get(ref).offset
			for packed := range f.pack(ref).offsets {
				if s.places.get(packed).offset < offset {
					s.places.set(packed, place{offset, int32(ref)})
				}
			}
		}
	}
	return s
}

// salvagedCatalog serves a file whose trailer is lost or names another object.
func (f *File) salvagedCatalog() Dict {
	for number, at := range slices.Backward(f.salvaged().places) {
		if at == nowhere {
			continue
		}
		if dict := f.Dict(Ref(number)); f.Name(dict["Type"]) == "Catalog" && f.Dict(dict["Pages"]) != nil {
			return dict
		}
	}
	return nil
}

func search(data []byte) *salvage {
	s := &salvage{trailer: Dict{}}
	for at := nextHeader(data, 0); at < len(data); {
		p := newParser(data, at)
		id, _ := p.header()
		ref, next := Ref(id.number), nextHeader(data, p.at)
		s.places.set(ref, place{offset: int32(at)})
		p.data = data[:next] // an unclosed string must not hide the objects after it
		switch object := p.body(id).(type) {
		case Dict:
			if object["Filter"] == name("Standard") && object["U"] != nil {
				s.trailer["Encrypt"] = ref
			}
		case stream:
			switch object.dict["Type"] {
			case name("ObjStm"):
				s.packs = append(s.packs, ref)
			case name("XRef"):
				maps.Copy(s.trailer, object.dict)
			}
			// A stream may hold another PDF, whose objects are not this one's.
			length, _ := object.dict["Length"].(float64)
			if p.at += len(rawBytes(data, object.start, int(length))); p.at > next {
				next = nextHeader(data, p.at)
			}
		}
		if _, rest, ok := bytes.Cut(data[p.at:next], []byte("trailer")); ok {
			object, _ := newParser(rest, 0).object(0)
			trailer, _ := object.(Dict)
			maps.Copy(s.trailer, trailer)
		}
		at = next
	}
	return s
}

// nextHeader returns where the next "12 0 obj" starts, or the end of data.
func nextHeader(data []byte, from int) int {
	const blank, digits = "\x00\t\n\f\r ", "0123456789"
	for {
		i := bytes.Index(data[from:], []byte("obj"))
		if i < 0 {
			return len(data)
		}
		before := data[from : from+i]
		for range 2 {
			before = bytes.TrimRight(bytes.TrimRight(before, blank), digits)
		}
		start, end := from+len(before), from+i+len("obj")
		if _, ok := newParser(data[:end], start).header(); ok {
			return start
		}
		from = end
	}
}
