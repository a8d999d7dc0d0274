package compiler

import (
	"github.com/spanseal/spanseal/host/internal/vm/memory"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Data is what a module's memory starts with. In a stub, wazero would copy and
// hash it at each load, and copy it again for instances that start from a snapshot.
type Data struct {
	Segments []Segment
	// Bytes are those of all the segments, in order.
	Bytes []byte
}

// Segment is a range of memory.
type Segment struct{ At, Size int }

// Fill writes the data to a new instance's memory.
func (d Data) Fill(memory []byte) {
	rest := d.Bytes
	for _, s := range d.Segments {
		rest = rest[copy(memory[s.At:], rest[:s.Size]):]
	}
}

// separableData returns a module's data, unless the engine must see it: because
// code may name a segment, or one is not simply written to the module's own memory.
func separableData(module []byte) (d Data) {
	m, err := wasm.Decode(module)
	// Rewriting may have taken it past a limit that is meant for originals.
	if err != nil || m.Section(wasm.SectionMemory) == nil || len(m.Memories) != 1 || m.Section(wasm.SectionDataCount) != nil {
		return Data{}
	}
	for _, s := range m.Data {
		if s.At < 0 || s.End() > int64(m.Memories[0].Min)*memory.PageSize {
			return Data{}
		}
		d.Segments, d.Bytes = append(d.Segments, Segment{int(s.At), len(s.Bytes)}), append(d.Bytes, s.Bytes...)
	}
	return d
}
