package symbols

import (
	"bytes"
	"debug/gosym"
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Go's program counter has the number of a function in its high bits, and in its low
// 16 a count that grows through that function.
const (
	pcShift         = 16
	firstGoFunction = 0x1000
)

// The layout of the table, which is called the pclntab, since Go 1.20.
const (
	pclntabMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// The words of the header.
	functionCountWord = 1
	fileCountWord     = 2
	namesWord         = 4
	functionsWord     = 8
	headerSize        = 9 * 8

	// The offsets in the record of a function, as far as they are needed.
	entryField      = 0
	nameField       = 4
	frameSizesField = 16
	linesField      = 24
	functionSize    = 28
)

var le = binary.LittleEndian

// findPclntab returns the data of a module from the start of the table on, or nil.
func findPclntab(module *wasm.Module) []byte {
	const mostZeros = 16 << 20
	for _, first := range module.Data {
		at := bytes.Index(first.Bytes, []byte(pclntabMagic))
		if at < 0 || first.At < 0 {
			continue
		}
		// The linker leaves out runs of zeros, so the table lies in many segments.
		start := first.At + int64(at)
		var end, size int64
		for _, segment := range module.Data {
			end, size = max(end, segment.End()), size+int64(len(segment.Bytes))
		}
		table := make([]byte, min(end-start, size+mostZeros))
		for _, segment := range module.Data {
			if from := segment.At - start; 0 <= from && from < int64(len(table)) {
				copy(table[from:], segment.Bytes)
			}
		}
		copy(table, first.Bytes[at:])
		return table
	}
	return nil
}

// readPclntab returns two tables: one of lines, and one whose "lines" are the sizes
// of frames, which have the same encoding but which gosym does not offer. Both are
// nil if the table is damaged. It changes its argument.
func readPclntab(table []byte) (lines, frameSizes *gosym.Table) {
	functions := functionsOf(table)
	if functions == nil {
		return nil, nil
	}
	read := func(table []byte) *gosym.Table {
		parsed, _ := gosym.NewTable(nil, gosym.NewLineTable(table, 0))
		return parsed
	}
	lines = read(slices.Clone(table))
	for _, function := range functions {
		copy(function[linesField:functionSize], function[frameSizesField:])
	}
	return lines, read(table)
}

// functionsOf checks a table, and returns the record of each function. Since Go 1.26
// an entry is a function's number, which it turns into the counter that gosym expects.
func functionsOf(table []byte) (functions [][]byte) {
	if len(table) < headerSize {
		return nil
	}
	word := func(i int) uint64 { return min(le.Uint64(table[8*i:]), uint64(len(table))) }
	count, list := word(functionCountWord), table[word(functionsWord):]
	if count == 0 || firstGoFunction+count >= 1<<(32-pcShift) || uint64(len(list)) < 8*count+4 || word(fileCountWord) > wasm.MaxFunctions {
		return nil
	}
	shift := 0
	if le.Uint32(list) < 1<<pcShift {
		shift = pcShift
	}
	// gosym copies every name, and functions can share one.
	names, room := table[word(namesWord):], len(table)
	for i := range count {
		at := uint64(le.Uint32(list[8*i+4:]))
		if at+functionSize > uint64(len(list)) {
			return nil
		}
		name := names[min(uint64(le.Uint32(list[at+nameField:])), uint64(len(names))):]
		length := bytes.IndexByte(name, 0)
		room -= length
		if length < 0 || room < 0 {
			return nil
		}
		entry := le.Uint32(list[8*i:]) << shift
		le.PutUint32(list[8*i:], entry)
		le.PutUint32(list[at+entryField:], entry)
		functions = append(functions, list[at:])
	}
	le.PutUint32(list[8*count:], le.Uint32(list[8*count:])<<shift)
	return functions
}
