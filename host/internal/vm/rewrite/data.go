package rewrite

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// maxGap is the most zeros that are worth adding to save a data segment.
const maxGap = 256

// data joins the data segments where that changes nothing. Go writes tens of
// thousands, and wazero spends time on each at every load.
func (l *layout) data() []byte {
	original := l.Section(wasm.SectionData)
	borrowsMemory := slices.ContainsFunc(l.Imports, func(entry wasm.Import) bool { return entry.Kind == wasm.KindMemory })
	// With a count, code may name a segment.
	if original == nil || borrowsMemory || l.Section(wasm.SectionDataCount) != nil {
		return original
	}
	// Go's linker does not write them in the order of their addresses.
	segments := slices.Clone(l.Data)
	slices.SortStableFunc(segments, func(a, b wasm.Data) int { return cmp.Compare(a.At, b.At) })

	var starts []int // of the runs that become one segment each
	var end, padding int64
	for i, s := range segments {
		if s.At < end { // they overlap, or its address is not a constant
			return original
		}
		// The section may at most double.
		if gap := s.At - end; i == 0 || gap > maxGap || padding+gap > int64(len(original)) {
			starts = append(starts, i)
		} else {
			padding += gap
		}
		end = s.End()
	}

	a := assembler{binary.AppendUvarint(make([]byte, 0, len(original)+int(padding)), uint64(len(starts)))}
	starts = append(starts, len(segments))
	for i, next := range starts[1:] {
		run := segments[starts[i]:next]
		end = run[0].At
		a.raw(0).i32(int32(end)).op(wasm.End).number(uint32(run[len(run)-1].End() - end))
		for _, s := range run {
			a.out, end = append(append(a.out, make([]byte, s.At-end)...), s.Bytes...), s.End()
		}
	}
	return a.out
}
