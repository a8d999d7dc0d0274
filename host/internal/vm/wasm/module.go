package wasm

import (
	"math"
	"slices"
)

// Kind says what is imported or exported.
type Kind byte

// The kinds of import and export.
const (
	KindFunction Kind = iota
	KindTable
	KindMemory
	KindGlobal
	KindTag
)

func (k Kind) String() string { return [...]string{"function", "table", "memory", "global", "tag"}[k] }

// Import is something that a module needs.
type Import struct {
	Module, Name string
	Kind         Kind
	Signature    Signature // of a function or a tag
	// Encoded is the whole entry.
	Encoded []byte
}

// Export is something that a module offers.
type Export struct {
	Name      string
	Kind      Kind
	Index     uint32
	Signature Signature // of a function or a tag
}

// Limits are the sizes that a memory, in pages, or a table may have.
type Limits struct {
	Min, Max uint32
	HasMax   bool
}

// Global is a global variable.
type Global struct {
	Type    ValueType
	Mutable bool
	Init    Constant // unless it is imported
}

// Module is a decoded module. Imported functions, tables, memories, tags and
// globals come first in their lists, as they do in their index spaces.
type Module struct {
	Types     []Signature
	Imports   []Import
	Functions []uint32 // the type of each
	Tables    []Limits
	Memories  []Limits
	Tags      []uint32 // the type of each kind of exception
	Globals   []Global
	Exports   []Export

	ImportedFunctions, ImportedTags, ImportedGlobals int

	// [Interface] leaves the rest empty.

	HasStart bool
	Start    uint32
	Elements []Element
	Bodies   []Body // of the functions that are not imported
	Data     []Data
	// CodeStart is the offset of the code section's content.
	CodeStart int

	binary     []byte
	sections   [SectionTag + 1][]byte
	referenced map[uint32]bool // the functions that code may take a reference to
	dataCount  int             // as the data count section has it
	locals     uint64
	elements   uint64
}

// Interface reads a module as far as its exports, which is quick at any size.
func Interface(module []byte) (*Module, error) { return decode(module, SectionExport, nil) }

// Decode reads all of a module but the instructions in its bodies, which
// [Module.Instructions] reads.
func Decode(module []byte) (*Module, error) {
	m, err := decode(module, SectionData, nil)
	if err != nil {
		return nil, err
	}
	r := reader{data: module, pos: len(module)}
	if defined := len(m.Functions) - m.ImportedFunctions; defined != len(m.Bodies) {
		r.invalid("%d functions have %d bodies", defined, len(m.Bodies))
	}
	if m.Section(SectionDataCount) != nil && m.dataCount != len(m.Data) {
		r.invalid("%d data segments are counted as %d", len(m.Data), m.dataCount)
	}
	if r.err != nil {
		return nil, r.err
	}
	return m, nil
}

// Section returns the content of a section, or nil if there is none.
func (m *Module) Section(id SectionID) []byte { return m.sections[id] }

// Signature returns the type of a function.
func (m *Module) Signature(function uint32) Signature { return m.Types[m.Functions[function]] }

// Payload returns the types of the values that an exception with a tag carries.
func (m *Module) Payload(tag uint32) []ValueType { return m.Types[m.Tags[tag]].Params }

func decode(module []byte, last SectionID, usage *Usage) (*Module, error) {
	wanted := SectionOrder[:slices.Index(SectionOrder, last)+1]
	m := &Module{binary: module, referenced: map[uint32]bool{}}
	err := eachSection(module, func(s section) error {
		if !slices.Contains(wanted, s.id) {
			return nil
		}
		m.sections[s.id] = module[s.content:s.end:s.end]
		d := decoder{reader{data: module[:s.end], pos: s.content, usage: usage}, m}
		d.section(s.id)
		if d.more() {
			d.invalid("section %d is longer than its content", s.id)
		}
		return d.err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// decoder reads a part of a module in the light of the parts before it.
type decoder struct {
	reader
	*Module
}

func (d *decoder) section(id SectionID) {
	r := &d.reader
	switch id {
	case SectionType:
		d.Types = vector(r, MaxTypes, "types", d.signature)
	case SectionImport:
		d.Imports = vector(r, MaxImports, "imports", d.importEntry)
		d.ImportedFunctions, d.ImportedTags, d.ImportedGlobals = len(d.Functions), len(d.Tags), len(d.Globals)
	case SectionFunction:
		d.Functions = append(d.Functions, vector(r, MaxFunctions, "functions", d.typeIndex)...)
	case SectionTable:
		d.Tables = append(d.Tables, vector(r, MaxTables, "tables", d.table)...)
	case SectionMemory:
		d.Memories = append(d.Memories, vector(r, MaxImports, "memories", d.limits)...)
	case SectionTag:
		d.Tags = append(d.Tags, vector(r, MaxTags, "tags", d.tag)...)
	case SectionGlobal:
		d.Globals = append(d.Globals, vector(r, MaxGlobals, "globals", d.global)...)
	case SectionExport:
		d.Exports = vector(r, MaxExports, "exports", d.export)
	case SectionStart:
		d.start()
	case SectionElement:
		d.Elements = vector(r, MaxSegments, "element segments", d.element)
	case SectionDataCount:
		d.dataCount = int(min(d.u32(), math.MaxInt32))
	case SectionCode:
		d.CodeStart = d.pos
		d.bodies()
	case SectionData:
		d.Data = vector(r, MaxSegments, "data segments", d.dataSegment)
	}
	d.limit(uint64(len(d.Tables)), MaxTables, "tables")
	d.limit(uint64(len(d.Tags)), MaxTags, "tags")
	d.limit(uint64(len(d.Globals)), MaxGlobals, "globals")
	if len(d.Memories) > 1 {
		d.unsupported(multiMemory)
	}
}

func (d *decoder) typeIndex() uint32 { return d.index(len(d.Types), "type") }

// reference reads the index of a function outside the code, which entitles the
// code to take a reference to it.
func (d *decoder) reference() uint32 {
	function := d.index(len(d.Functions), "function")
	d.referenced[function] = true
	return function
}

func (d *decoder) kind() Kind {
	kind := Kind(d.byte())
	if kind > KindTag {
		d.invalid("unknown kind of import or export %#x", byte(kind))
	}
	return kind
}

func (d *decoder) importEntry() Import {
	start := d.pos
	entry := Import{Module: d.name(), Name: d.name(), Kind: d.kind()}
	switch entry.Kind {
	case KindFunction:
		if index := d.typeIndex(); d.err == nil {
			d.Functions = append(d.Functions, index)
			entry.Signature = d.Types[index]
		}
	case KindTable:
		d.Tables = append(d.Tables, d.table())
	case KindMemory:
		d.Memories = append(d.Memories, d.limits())
	case KindGlobal:
		d.Globals = append(d.Globals, d.globalType())
	case KindTag:
		if index := d.tag(); d.err == nil {
			d.Tags = append(d.Tags, index)
			entry.Signature = d.Types[index]
		}
	}
	entry.Encoded = d.data[start:d.pos]
	return entry
}

func (d *decoder) export() Export {
	entry := Export{Name: d.name(), Kind: d.kind()}
	switch entry.Kind {
	case KindFunction:
		entry.Index = d.reference()
		if d.err == nil {
			entry.Signature = d.Signature(entry.Index)
		}
	case KindTable:
		entry.Index = d.index(len(d.Tables), "table")
	case KindMemory:
		entry.Index = d.index(len(d.Memories), "memory")
	case KindGlobal:
		entry.Index = d.index(len(d.Globals), "global")
	case KindTag:
		entry.Index = d.index(len(d.Tags), "tag")
		if d.err == nil {
			entry.Signature = d.Types[d.Tags[entry.Index]]
		}
	}
	return entry
}

// tag reads the declaration of a tag, and returns its type.
func (d *decoder) tag() uint32 {
	if attribute := d.byte(); attribute != 0 {
		d.invalid("unknown kind of tag %#x", attribute)
	}
	index := d.typeIndex()
	switch {
	case d.err != nil:
	case len(d.Types[index].Results) > 0:
		d.invalid("a tag has results")
	case slices.Contains(d.Types[index].Params, FuncRef):
		d.unsupported("exceptions that carry a funcref")
	}
	return index
}

func (d *decoder) limits() Limits {
	const hasMax, shared, wide, hasPageSize = 1, 2, 4, 8
	flags := d.byte()
	switch {
	case flags > hasMax|shared|wide|hasPageSize:
		d.invalid("unknown form of limits %#x", flags)
	case flags&shared != 0:
		d.unsupported(threads)
	case flags&wide != 0:
		d.unsupported(memory64)
	case flags&hasPageSize != 0:
		d.unsupported(customPages)
	}
	limits := Limits{Min: d.u32(), HasMax: flags == hasMax}
	if limits.HasMax {
		limits.Max = d.u32()
	}
	return limits
}

func (d *decoder) table() Limits {
	const hasInitialValue = 0x40
	if d.peek() == hasInitialValue {
		d.unsupported(functionRefs)
	}
	d.referenceType()
	limits := d.limits()
	d.limit(uint64(limits.Min), MaxTableSize, "elements in a table")
	return limits
}

func (d *decoder) globalType() Global {
	t, mutability := d.valueType(), d.byte()
	if mutability > 1 {
		d.invalid("unknown mutability %#x", mutability)
	}
	return Global{Type: t, Mutable: mutability == 1}
}

func (d *decoder) global() Global {
	global := d.globalType()
	global.Init = d.constant()
	return global
}

func (d *decoder) start() {
	d.HasStart, d.Start = true, d.index(len(d.Functions), "function")
	if d.err != nil {
		return
	}
	if s := d.Signature(d.Start); len(s.Params)+len(s.Results) > 0 {
		d.invalid("the start function has type %s", s)
	}
}
