package sandbox

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
)

// mergeVersion is part of the code cache's key. Raise it when [mergeData] changes.
const mergeVersion = 1

// maxGap is the most zeros that are worth adding to save a data segment.
const maxGap = 256

// mergeData joins a module's data segments where that changes nothing. Go
// writes tens of thousands, and wazero spends time on each at every load.
func mergeData(module []byte) []byte {
	decoded, err := wasm.Decode(module)
	if err != nil || decoded.Section(wasm.SectionDataCount) != nil { // with a count, code may name a segment
		return module
	}
	data, ok := mergeSegments(decoded.Section(wasm.SectionData))
	if !ok {
		return module
	}
	merged := []byte(wasm.Header)
	for _, id := range wasm.SectionOrder {
		if id == wasm.SectionData {
			merged = wasm.AppendSection(merged, id, data)
		} else if section := decoded.Section(id); section != nil {
			merged = wasm.AppendSection(merged, id, section)
		}
	}
	return merged
}

// mergeSegments rewrites a well-formed data section, if its segments are all
// active, at constant addresses, and apart from each other.
func mergeSegments(section []byte) (_ []byte, ok bool) {
	number := func() uint64 {
		value, size := binary.Uvarint(section)
		section = section[size:]
		return value
	}
	type segment struct {
		at   uint64
		data []byte
	}
	var given []segment
	budget := uint64(len(section)) // of padding, so that the section at most doubles
	for range number() {
		if number() != 0 || wasm.Opcode(section[0]) != wasm.I32Const {
			return nil, false
		}
		address := section[1:]
		section = address
		at := number()
		if negative := address[len(address)-len(section)-1]&0x40 != 0; negative {
			return nil, false
		}
		section = section[1:] // the end of the address
		size := number()
		given, section = append(given, segment{at, section[:size]}), section[size:]
	}
	// Go's linker does not write them in the order of their addresses.
	slices.SortStableFunc(given, func(a, b segment) int { return cmp.Compare(a.at, b.at) })

	var segments []segment
	var end, padding uint64
	for _, s := range given {
		if s.at < end {
			return nil, false
		}
		if gap := s.at - end; len(segments) == 0 || gap > maxGap || padding+gap > budget {
			segments, end = append(segments, segment{at: s.at}), s.at
		}
		last := &segments[len(segments)-1]
		last.data = append(append(last.data, make([]byte, s.at-end)...), s.data...)
		padding, end = padding+s.at-end, s.at+uint64(len(s.data))
	}

	merged := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		merged = wasm.End.Append(wasm.AppendSigned(wasm.I32Const.Append(append(merged, 0)), int64(s.at)))
		merged = append(binary.AppendUvarint(merged, uint64(len(s.data))), s.data...)
	}
	return merged, len(segments) > 0
}
