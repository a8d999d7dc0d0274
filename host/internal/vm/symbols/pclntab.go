package symbols

import (
	"bytes"
	"encoding/binary"
	"sort"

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
	namesWord         = 4
	unitsWord         = 5
	filesWord         = 6
	valuesWord        = 7
	functionsWord     = 8
	headerSize        = 9 * 8

	// The offsets in the record of a function, as far as they are needed.
	nameField       = 4
	frameSizesField = 16
	filesField      = 20
	linesField      = 24
	unitField       = 32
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

// pclntab reads the table in place. What lies outside it reads as zeros, and each
// look takes a bounded time, neither of which debug/gosym promises.
type pclntab struct {
	names, units, files, values, functions heap
	count                                  int
	// shift turns an entry into a counter. Since Go 1.26 it is the function's number.
	shift int
}

// readPclntab returns nil unless the table has a header that makes sense.
func readPclntab(table []byte) *pclntab {
	if len(table) < headerSize {
		return nil
	}
	word := func(i int) uint64 { return min(le.Uint64(table[8*i:]), uint64(len(table))) }
	p := &pclntab{
		names: table[word(namesWord):], units: table[word(unitsWord):], files: table[word(filesWord):],
		values: table[word(valuesWord):], functions: table[word(functionsWord):], count: int(word(functionCountWord)),
	}
	if p.count == 0 || firstGoFunction+p.count >= 1<<(32-pcShift) || len(p.functions) < 8*p.count+4 {
		return nil
	}
	if p.entry(0) < 1<<pcShift {
		p.shift = pcShift
	}
	return p
}

// entry returns the first counter of a function, or the end of the last.
func (p *pclntab) entry(function int) uint64 {
	return uint64(p.functions.word(uint32(8*function))) << p.shift
}

// find returns the frame at a counter and its size, which is negative if unknown.
func (p *pclntab) find(pc uint64) (frame Frame, size int, found bool) {
	function := sort.Search(p.count+1, func(i int) bool { return p.entry(i) > pc }) - 1
	if function < 0 || function == p.count {
		return Frame{}, 0, false
	}
	record := p.functions.word(uint32(8*function + 4))
	field := func(offset uint32) uint32 { return p.functions.word(record + offset) }
	value := func(offset uint32) int { return p.value(field(offset), pc-p.entry(function)) }
	var file string
	if number := value(filesField); number >= 0 {
		file = stringAt(p.files, p.units.word(4*(field(unitField)+uint32(number))))
	}
	return newFrame(withoutTypes(stringAt(p.names, field(nameField))), file, value(linesField)), value(frameSizesField), true
}

// value returns what a function's list has for a counter so far into it, or -1.
// The list is pairs of a change in the value, and for how many counters that holds.
func (p *pclntab) value(list uint32, distance uint64) int {
	if list == 0 || uint64(list) >= uint64(len(p.values)) {
		return -1
	}
	rest, value, end := p.values[list:], int32(-1), uint64(0)
	for step := range 1 << pcShift {
		change, size := binary.Uvarint(rest)
		if size <= 0 || change == 0 && step > 0 {
			break
		}
		length, more := binary.Uvarint(rest[size:])
		if more <= 0 {
			break
		}
		rest, value, end = rest[size+more:], value+(int32(change>>1)^-int32(change&1)), end+length
		if distance < end {
			return int(value)
		}
	}
	return -1
}

// stringAt returns the start of a string that ends in a zero.
func stringAt(strings []byte, at uint32) string {
	const longest = 16 << 10 // the types in a generic function's name can run to that
	rest := strings[min(uint64(at), uint64(len(strings))):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), longest)], []byte{0})
	return string(text)
}
