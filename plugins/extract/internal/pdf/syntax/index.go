package syntax

import "bytes"

// place is an offset, or the number of the object stream that holds an object.
type place struct{ offset, pack int32 }

var nowhere, deleted = place{}, place{offset: -1}

// places is by the number of the object.
type places []place

// maxObjects is twice what the standard asks readers to handle.
const maxObjects = 1 << 24

func (p places) get(ref Ref) place {
	if uint(ref) >= uint(len(p)) {
		return nowhere
	}
	return p[ref]
}

func (p *places) set(ref Ref, at place) {
	if uint(ref) < maxObjects {
		if int(ref) >= len(*p) {
			*p = append(*p, make(places, min(2*int(ref)+1, maxObjects)-len(*p))...)
		}
		(*p)[ref] = at
	}
}

// readIndex follows the cross-reference sections from the newest, and reports
// whether all could be read.
func (f *File) readIndex() bool {
	p := newParser(f.data, bytes.LastIndex(f.data, []byte("startxref")))
	p.take("startxref")
	offset, _ := p.integer()
	for seen := map[int]bool{}; !seen[offset]; {
		seen[offset] = true
		var trailer Dict
		if p := newParser(f.data, offset); p.take("xref") {
			trailer = f.readTable(p)
		} else {
			trailer = f.readIndexStream(offset)
		}
		inherit(f.trailer, trailer)
		if offset = f.Int(trailer["Prev"]); offset == 0 {
			return trailer != nil
		}
	}
	return false
}

// inherit adds the entries that a newer dictionary lacks.
func inherit(newer, older Dict) {
	for key, value := range older {
		if newer[key] == nil {
			newer[key] = value
		}
	}
}

// list keeps the newest place of an object, which is the first to be read.
func (f *File) list(number int, at place) {
	if f.listed.get(Ref(number)) == nowhere {
		f.listed.set(Ref(number), at)
	}
}

// readTable returns the trailer, or nil if the table is malformed.
func (f *File) readTable(p *parser) Dict {
	var freed []int
	for !p.take("trailer") {
		first, _ := p.integer()
		count, ok := p.integer()
		if !ok {
			return nil
		}
		for i := range count {
			offset, _ := p.integer()
			generation, _ := p.integer()
			switch {
			case p.take("n"):
				f.list(first+i, place{offset: int32(offset)})
			case !p.take("f"):
				return nil
			case i == 0 && first == 1 && offset == 0 && generation == 65535: // object 0, which some programs count as 1
				first = 0
			default:
				freed = append(freed, first+i)
			}
		}
	}
	object, _ := p.object(0)
	trailer, _ := object.(Dict)
	// A file for old and new readers hides from the old what its stream lists.
	if offset := f.Int(trailer["XRefStm"]); offset > 0 && f.readIndexStream(offset) == nil {
		return nil
	}
	for _, number := range freed {
		f.list(number, deleted)
	}
	return trailer
}

// readIndexStream returns the stream's dictionary, or nil if it is malformed.
func (f *File) readIndexStream(offset int) Dict {
	p := newParser(f.data, offset)
	id, _ := p.header()
	s, _ := p.body(id).(stream)
	rows, whole := f.Stream(s)
	sizes := f.Array(s.dict["W"])
	if !whole || len(sizes) != 3 {
		return nil
	}
	kindSize, placeSize, restSize := f.Int(sizes[0]), f.Int(sizes[1]), f.Int(sizes[2])
	if kindSize < 0 || placeSize < 1 || restSize < 0 {
		return nil
	}
	ranges := f.Array(s.dict["Index"])
	if ranges == nil { // Size is often too small
		ranges = Array{0.0, float64(len(rows))}
	}
	for size := kindSize + placeSize + restSize; len(ranges) >= 2; ranges = ranges[2:] {
		first := f.Int(ranges[0])
		for i := range min(f.Int(ranges[1]), len(rows)/size) {
			switch kind, value := bigEndian(rows[:kindSize]), bigEndian(rows[kindSize:][:placeSize]); {
			case kind == 1 || kindSize == 0:
				f.list(first+i, place{offset: int32(value)})
			case kind == 2:
				f.list(first+i, place{pack: int32(value)})
			default:
				f.list(first+i, deleted)
			}
			rows = rows[size:]
		}
	}
	return s.dict
}

func bigEndian(data []byte) (n int) {
	for _, b := range data {
		n = n<<8 | int(b)
	}
	return n
}
