// Package symbols says which function, file and line an instruction of a module
// came from. It reads the table that Go keeps in every program, DWARF, the name
// section, and the lines of a script. None of these is trusted, and one that is
// damaged is passed over.
package symbols

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

const (
	// MaxStack is the most frames of a stack that are kept, from the innermost on.
	MaxStack = 128
	// maxName is the most bytes of a name that are kept.
	maxName = 512
)

// Frame is a function on a stack, and the line that it had reached. The names are
// the module's own, and so are not to be trusted.
type Frame struct {
	Function string `json:"function"`
	// File and Line are absent if the module does not have them.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

func newFrame(function, file string, line int) Frame {
	return Frame{tidy(function), tidy(file), max(line, 0)}
}

func tidy(name string) string { return strings.ToValidUTF8(name[:min(len(name), maxName)], "\uFFFD") }

// readable undoes the mangling of a name from Rust or C++.
func readable(name string) (plain string) {
	const longest = 9 // as a power of two
	defer ignorePanic()
	plain = tidy(name)
	return demangle.Filter(plain, demangle.NoParams, demangle.MaxLength(longest))
}

// Location is a place in the code.
type Location struct {
	// Frames are the function, and before it any that were inlined there.
	Frames []Frame

	goPlace
}

// Table locates the instructions of one module. It is not safe for concurrent use.
type Table struct {
	module  *wasm.Module
	names   map[uint32]string // by function
	exports map[uint32]string
	golang  *goTable     // or nil
	dwarf   *dwarfTable  // or nil
	script  *scriptTable // or nil
	known   map[uint32]*Location
}

// Read returns the table of a module. Nothing bounds the time and memory that
// hostile DWARF makes it take, so it must be tried under limits first. Looking up
// is then cheap.
func Read(binary []byte) (*Table, error) {
	module, err := wasm.Decode(binary)
	if err != nil {
		return nil, err
	}
	t := &Table{module: module, names: wasm.FunctionNames(binary), exports: map[uint32]string{}, known: map[uint32]*Location{}}
	for _, export := range module.Exports {
		if export.Kind == wasm.KindFunction {
			t.exports[export.Index] = export.Name
		}
	}
	t.golang, t.dwarf, t.script = readGo(module), readDWARF(binary, module), readScript(binary)
	return t, nil
}

// Locate returns the location of the instruction at an offset of the module. It is
// the same pointer each time.
func (t *Table) Locate(offset uint32) *Location {
	location := t.known[offset]
	if location == nil {
		location = t.locate(offset)
		t.known[offset] = location
	}
	return location
}

func (t *Table) locate(offset uint32) *Location {
	body := bodyAt(t.module, uint64(offset))
	if t.golang != nil {
		if location := t.golang.locate(body, offset); location != nil {
			return location
		}
	}
	frames := []Frame{{}}
	if t.dwarf != nil {
		frames = t.dwarf.frames(body, uint64(offset))
	}
	function, own := uint32(t.module.ImportedFunctions+body), &frames[len(frames)-1]
	own.Function = tidy(cmp.Or(readable(t.names[function]), own.Function, t.exports[function], "function "+strconv.Itoa(int(function))))
	return &Location{Frames: frames}
}

// bodyAt returns the index of the body that an offset lies in, or else of the next.
func bodyAt(module *wasm.Module, offset uint64) int {
	return sort.Search(len(module.Bodies), func(i int) bool {
		return uint64(module.Bodies[i].Start()+module.Bodies[i].Size()) > offset
	})
}

// raisers begin the names of the functions with which Go and Rust raise a panic.
var raisers = []string{
	"runtime.gopanic", "runtime.panic", "runtime.goPanic", "runtime.sigpanic", "runtime.throw", "runtime.fatal",
	"core::panicking::", "std::panicking::begin_panic",
}

// AtFault returns a stack without the frames that raise and handle a panic, so that
// it starts at the cause.
func AtFault(stack []Frame) []Frame {
	for i, frame := range slices.Backward(stack) {
		raises := func(prefix string) bool { return strings.HasPrefix(frame.Function, prefix) }
		if i+1 < len(stack) && slices.ContainsFunc(raisers, raises) {
			return stack[i+1:]
		}
	}
	return stack
}
