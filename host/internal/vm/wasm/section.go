// Package wasm reads the binary format of WebAssembly, in which a module is
// a header and then sections: its types, imports, exports, code and so on.
// [Interface] reads what a module needs and offers, and [Decode] reads the rest
// for the rewriter. It knows version 2.0 and the three later features that
// [Survey] looks for.
//
// It refuses what is malformed, too large or of another feature, and any
// index that points outside its space. Checking types is left to the engine.
// Results share memory with the module that they were read from.
package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Header begins every module.
const Header = "\x00asm\x01\x00\x00\x00"

// SectionID says what a section holds.
type SectionID byte

// The sections of a module.
const (
	SectionCustom SectionID = iota
	SectionType
	SectionImport
	SectionFunction
	SectionTable
	SectionMemory
	SectionGlobal
	SectionExport
	SectionStart
	SectionElement
	SectionCode
	SectionData
	SectionDataCount
	SectionTag
)

// SectionOrder lists all but custom sections in the order that a module has them.
var SectionOrder = []SectionID{
	SectionType, SectionImport, SectionFunction, SectionTable, SectionMemory, SectionTag, SectionGlobal,
	SectionExport, SectionStart, SectionElement, SectionDataCount, SectionCode, SectionData,
}

// section locates a section in its module.
type section struct {
	id                  SectionID
	name                string // of a custom section, whose content follows it
	start, content, end int
}

// eachSection checks the framing of a module and visits its sections.
func eachSection(module []byte, visit func(section) error) error {
	r := reader{data: module}
	r.limit(uint64(len(module)), MaxModuleSize, "bytes")
	switch {
	case !bytes.HasPrefix(module, []byte(Header[:4])):
		return hint.Wrap(errors.New("not a WebAssembly module"), "give a compiled .wasm file")
	case len(module) >= len(Header) && module[6] == 1:
		r.unsupported("the component model")
	case string(r.bytes(uint32(len(Header)))) != Header:
		r.invalid("unknown version")
	}
	for last := -1; r.more(); {
		s := section{start: r.pos}
		s.id = SectionID(r.byte())
		size := len(r.bytes(r.u32()))
		s.content, s.end = r.pos-size, r.pos
		switch place := slices.Index(SectionOrder, s.id); {
		case s.id == SectionCustom:
			inner := reader{data: module[:s.end], pos: s.content}
			s.name = inner.name()
			s.content = inner.pos
			if inner.err != nil {
				r.stop(inner.err)
			}
		case place <= last:
			r.invalid("section %d is unknown, repeated or out of order", s.id)
		default:
			last = place
		}
		if r.err != nil {
			break
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	return r.err
}

// CustomSection returns the content of the custom section with the given name,
// or nil if there is none. Two of that name are an error, since tools would
// disagree on which counts.
func CustomSection(module []byte, name string) ([]byte, error) {
	var content []byte
	err := eachSection(module, func(s section) error {
		if s.id != SectionCustom || s.name != name {
			return nil
		}
		if content != nil {
			return hint.Wrap(errors.New("the module has two custom sections named "+name), "build it again with one")
		}
		content = module[s.content:s.end:s.end]
		return nil
	})
	if err != nil {
		return nil, err
	}
	return content, nil
}

// FunctionNames returns the names in a module's name section, by function, as
// far as they can be read.
func FunctionNames(module []byte) map[uint32]string {
	const functionNames = 1
	content, _ := CustomSection(module, "name")
	names := map[uint32]string{}
	for r := (reader{data: content}); r.more(); {
		kind := r.byte()
		part := reader{data: r.bytes(r.u32())}
		if kind != functionNames {
			continue
		}
		for range part.count(MaxFunctions+MaxImports, "names") {
			function := part.u32()
			if name := part.name(); part.err == nil {
				names[function] = name
			}
		}
	}
	return names
}

// HasLines reports whether a module has DWARF's table of source lines.
func HasLines(module []byte) bool {
	lines, _ := CustomSection(module, ".debug_line")
	return lines != nil
}

// WithCustomSection returns a copy of module that ends in the given custom
// section and has no other of that name.
func WithCustomSection(module []byte, name string, data []byte) ([]byte, error) {
	out := append(make([]byte, 0, len(module)+len(name)+len(data)+16), Header...)
	err := eachSection(module, func(s section) error {
		if s.id != SectionCustom || s.name != name {
			out = append(out, module[s.start:s.end]...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return AppendSection(out, SectionCustom, AppendName(nil, name), data), nil
}

// AppendSection appends a section whose content is the parts, joined.
func AppendSection(out []byte, id SectionID, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	out = slices.Grow(binary.AppendUvarint(append(out, byte(id)), uint64(size)), size)
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

// AppendName appends a name with its length.
func AppendName(out []byte, name string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(name))), name...)
}

// AppendSigned appends an integer in signed LEB128. The unsigned form is that
// of [binary.AppendUvarint].
func AppendSigned(out []byte, value int64) []byte {
	for value < -64 || value >= 64 {
		out = append(out, byte(value)|0x80)
		value >>= 7
	}
	return append(out, byte(value)&0x7f)
}
