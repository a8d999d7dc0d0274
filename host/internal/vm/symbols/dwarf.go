package symbols

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// maxRecords bounds the files, rows and ranges that are read. Entries can share
// them, so the size of the module does not.
const maxRecords = 4 << 20

var errTooMany = errors.New("too many records")

// dwarfTable is a module's DWARF, with addresses as offsets in the module.
type dwarfTable struct {
	data   *dwarf.Data
	module *wasm.Module
	rows   []row // in order
	// scopes has those of each body, each before those that it contains.
	scopes    map[int][]scope
	functions map[dwarf.Offset]function
	records   int
}

// function is an entry that has a name, or else the offset of one that may.
type function struct {
	name   string
	origin dwarf.Offset
}

type span struct{ from, to uint64 }

func (s span) has(offset uint64) bool { return s.from <= offset && offset < s.to }

// source is a line of a file.
type source struct {
	file string
	line int
}

// row is code from one line.
type row struct {
	span
	source
}

// scope is code from one function. If that was inlined, it has the line of the call.
type scope struct {
	span
	entry   dwarf.Offset
	inlined bool
	call    source
}

// readDWARF returns nil if the module has none that can be read.
func readDWARF(binary []byte, module *wasm.Module) (table *dwarfTable) {
	defer ignorePanic()
	section := func(name string) []byte {
		content, _ := wasm.CustomSection(binary, ".debug_"+name)
		return content
	}
	data, err := dwarf.New(section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str"))
	if err != nil {
		return nil
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if data.AddSection(".debug_"+name, section(name)) != nil {
			return nil
		}
	}
	d := &dwarfTable{data: data, module: module, scopes: map[int][]scope{}, functions: map[dwarf.Offset]function{}}
	if d.read(len(section("info"))) != nil {
		return nil
	}
	slices.SortStableFunc(d.rows, func(a, b row) int { return cmp.Compare(a.from, b.from) })
	return d
}

// ignorePanic is deferred around a library that may panic on what is malformed.
func ignorePanic() { _ = recover() }

// read takes the size of the entries. Each has a byte at least, and the reader gives
// empty ones for ever if the last is cut short.
func (d *dwarfTable) read(size int) error {
	var files []*dwarf.LineFile
	entries := d.data.Reader()
	for range size {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return err
		}
		switch entry.Tag {
		case dwarf.TagCompileUnit:
			files, err = d.readLines(entry)
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			err = d.readScope(entry, files)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *dwarfTable) count(records int) error {
	d.records += records
	if d.records > maxRecords {
		return errTooMany
	}
	return nil
}

// spanOf turns addresses, which count from the code section, into offsets. The
// linker gives the code that it dropped addresses outside the bodies.
func (d *dwarfTable) spanOf(from, to uint64) (s span, kept bool) {
	start := uint64(d.module.CodeStart)
	return span{start + from, start + to}, 0 < from && from < to && to <= uint64(len(d.module.Section(wasm.SectionCode)))
}

func (d *dwarfTable) readLines(unit *dwarf.Entry) ([]*dwarf.LineFile, error) {
	lines, err := d.data.LineReader(unit)
	if lines == nil || err != nil {
		return nil, err
	}
	for last := (dwarf.LineEntry{EndSequence: true}); ; {
		var next dwarf.LineEntry
		if err := cmp.Or(lines.Next(&next), d.count(1)); errors.Is(err, io.EOF) {
			return lines.Files(), d.count(len(lines.Files()))
		} else if err != nil {
			return nil, err
		}
		if s, kept := d.spanOf(last.Address, next.Address); kept && !last.EndSequence && last.File != nil {
			d.rows = append(d.rows, row{s, source{last.File.Name, last.Line}})
		}
		last = next
	}
}

func (d *dwarfTable) readScope(entry *dwarf.Entry, files []*dwarf.LineFile) error {
	ranges, err := d.data.Ranges(entry)
	if err != nil {
		return err
	}
	name, _ := cmp.Or(entry.Val(dwarf.AttrLinkageName), entry.Val(dwarf.AttrName)).(string)
	origin, _ := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
	d.functions[entry.Offset] = function{name, origin}
	s := scope{entry: entry.Offset, inlined: entry.Tag == dwarf.TagInlinedSubroutine}
	if file, ok := entry.Val(dwarf.AttrCallFile).(int64); ok && uint64(file) < uint64(len(files)) && files[file] != nil {
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		s.call = source{files[file].Name, int(line)}
	}
	for _, addresses := range ranges {
		var kept bool
		if s.span, kept = d.spanOf(addresses[0], addresses[1]); kept {
			body := bodyAt(d.module, s.from)
			d.scopes[body] = append(d.scopes[body], s)
		}
	}
	return d.count(len(ranges))
}

// frames returns at least one frame, which may be empty.
func (d *dwarfTable) frames(body int, offset uint64) (frames []Frame) {
	var at source
	if i := sort.Search(len(d.rows), func(i int) bool { return d.rows[i].from > offset }); i > 0 && d.rows[i-1].has(offset) {
		at = d.rows[i-1].source
	}
	for _, s := range slices.Backward(d.scopes[body]) {
		if !s.has(offset) {
			continue
		}
		frames = append(frames, newFrame(d.name(s.entry), at.file, at.line))
		if !s.inlined || len(frames) == MaxStack {
			return frames
		}
		at = s.call
	}
	return append(frames, newFrame("", at.file, at.line))
}

// name returns that of a function, which its entry may leave to another.
func (d *dwarfTable) name(offset dwarf.Offset) string {
	const mostSteps = 4
	for range mostSteps {
		function := d.functions[offset]
		if function.name != "" {
			return readable(function.name)
		}
		offset = function.origin
	}
	return ""
}
