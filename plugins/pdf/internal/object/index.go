package object

import (
	"bytes"
	"strconv"

	"github.com/spanseal/spanseal/plugins/pdf/internal/syntax"
)

// place is where an object is: at an offset, or in a pack. Zero is nowhere.
type place struct{ offset, pack int }

// section is the part of the index for a range of object numbers. An entry is
// decoded only when its object is wanted.
type section struct {
	first, count int
	// A table has lines of tableLine bytes in the file, from offset.
	offset int
	// A stream has rows of three fields with these widths.
	rows   []byte
	widths [3]int
}

const (
	tableLine = 20
	// maxUpdates bounds the chain of indexes. A file with more is searched instead.
	maxUpdates = 4096
)

// readIndex follows the chain of indexes from the end of the file, and reports
// whether it is sound.
func (f *File) readIndex() bool {
	tail := f.read(max(0, f.size-2048), 2048)
	at := bytes.LastIndex(tail, []byte("startxref"))
	if at < 0 {
		return false
	}
	s := syntax.Scanner{Data: tail, At: at + len("startxref")}
	offset, seen := whole(s.Next().Number), map[int]bool{}
	for len(seen) < maxUpdates && !seen[offset] {
		seen[offset] = true
		trailer := f.readSections(offset)
		if trailer == nil {
			break
		}
		if f.trailer == nil {
			f.trailer = trailer
		}
		previous, _ := trailer["Prev"].(float64)
		if previous == 0 {
			return true
		}
		offset = whole(previous)
	}
	f.index, f.trailer = nil, nil
	return false
}

// readSections adds the index at an offset, and returns its trailer or nil.
func (f *File) readSections(offset int) (trailer dictionary) {
	s := syntax.Scanner{Data: f.read(offset, 64)}
	if !s.Is(s.Next(), "xref") {
		return f.readStreamSections(offset)
	}
	for offset += s.At; ; {
		s = syntax.Scanner{Data: f.read(offset, 64)}
		first := s.Next()
		if s.Is(first, "trailer") {
			break
		}
		count := s.Next()
		if first.Kind != syntax.Number || count.Kind != syntax.Number || count.Number < 0 {
			return nil
		}
		for s.At < len(s.Data) && syntax.IsSpace(s.Data[s.At]) {
			s.At++
		}
		f.index = append(f.index, section{first: whole(first.Number), count: whole(count.Number), offset: offset + s.At})
		offset += s.At + whole(count.Number)*tableLine
	}
	f.parseAt(offset+s.At, func(p *parser) { trailer, _ = p.object(p.Next(), 0).(dictionary) })
	if hybrid, ok := trailer["XRefStm"].(float64); ok {
		f.readStreamSections(whole(hybrid))
	}
	return trailer
}

func (f *File) readStreamSections(offset int) dictionary {
	_, data := f.objectAt(offset)
	index := f.value(data)
	rows, err := index.Bytes()
	var widths [3]int
	size := 0
	for i := range widths {
		widths[i] = max(0, min(index.Get("W").At(i).Int(), 8))
		size += widths[i]
	}
	if err != nil || size == 0 {
		return nil
	}
	ranges := index.Get("Index").Numbers()
	if len(ranges) == 0 {
		ranges = []float64{0, index.Get("Size").Number()}
	}
	for ; len(ranges) >= 2; ranges = ranges[2:] {
		count := max(0, min(whole(ranges[1]), len(rows)/size))
		f.index = append(f.index, section{first: whole(ranges[0]), count: count, rows: rows, widths: widths})
		rows = rows[count*size:]
	}
	return index.entries()
}

func (f *File) locate(number int) place {
	if f.found != nil {
		return f.found[number]
	}
	for i := range f.index {
		s := &f.index[i]
		if number < s.first || number >= s.first+s.count {
			continue
		}
		if s.offset == 0 {
			return s.row(number - s.first)
		}
		// A table marks as free what it hides from old programs in a stream.
		line := f.read(s.offset+(number-s.first)*tableLine, tableLine)
		if len(line) == tableLine && line[17] != 'f' {
			offset, _ := strconv.Atoi(string(line[:10]))
			return place{offset: offset}
		}
		if f.trailer["XRefStm"] == nil {
			break
		}
	}
	return place{}
}

func (s *section) row(i int) place {
	const free, plain, packed = 0, 1, 2
	row := s.rows[i*(s.widths[0]+s.widths[1]+s.widths[2]):]
	var fields [2]int
	for field := range fields {
		for _, b := range row[:s.widths[field]] {
			fields[field] = fields[field]<<8 | int(b)
		}
		row = row[s.widths[field]:]
	}
	switch {
	case fields[0] == packed:
		return place{pack: fields[1]}
	case fields[0] == plain || fields[0] == free && s.widths[0] == 0:
		return place{offset: fields[1]}
	}
	return place{}
}
