package rewrite

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// TracerModule is where a traced module gets a further import:
//
//	(import "spanseal:tracer" "mark" (func (param $counter i64) (param $place i64) (param $pointer i32)))
//
// A mark says that from this exact counter on, the function at the counter's depth
// is at a [Place]. The pointer is the module's first global, in which compilers
// keep their own stack pointer.
const TracerModule = "spanseal:tracer"

const (
	markImport = "mark"
	reportBit  = -1 << 63
)

// Marks says how often a module tells a tracer where it is. No result and no fuel
// depends on that.
type Marks int

const (
	// NoMarks is for ordinary calls.
	NoMarks Marks = iota
	// AllMarks has one at the start of each run of straight code, and before each
	// call. With a table of lines, it has one before anything that can trap too.
	AllMarks
	// FewMarks keeps only those before calls, and the last before each refill. They
	// are enough to say where fuel ran out, and cost a busy loop nothing.
	FewMarks
)

// Place is an instruction of an original module. It is negative if the instruction
// is a call of Extism's error_set, and zero for none.
type Place int64

// Offset returns where the instruction lies in its module.
func (p Place) Offset() uint32 { return uint32(p) }

// Weight returns the depth that its function takes up.
func (p Place) Weight() int { return int(uint16(p >> 32)) }

// Module returns the number that was given as [Options.Number].
func (p Place) Module() int { return int(uint8(p >> 48)) }

// marking is what is needed to write marks.
type marking struct {
	module   int64
	few      bool
	hasLines bool
	function uint32
	// errorSet has the indexes under which error_set is imported.
	errorSet map[uint32]bool
}

func (l *layout) addMarks(marks *marking) {
	l.marks = marks
	marks.function = l.addImport(TracerModule, markImport, wasm.Signature{Params: []wasm.ValueType{wasm.I64, wasm.I64, wasm.I32}})
	marks.errorSet = map[uint32]bool{}
	var function uint32
	for _, entry := range l.Imports {
		if entry.Kind == wasm.KindFunction {
			marks.errorSet[function] = entry.Module == abi.ExtismModule && entry.Name == "error_set"
			function++
		}
	}
}

// mark writes a mark if one belongs before the instruction.
func (w *functionWriter) mark(in wasm.Instruction) {
	calls := in.Op == wasm.Call || in.Op == wasm.CallIndirect || isLater(in)
	mayTrap := isAccess(in.Op) || !isQuiet(in.Op)
	wanted := w.moved || calls || mayTrap && w.marks.hasLines
	if wanted && !w.dead && in.Offset() != 0 && cost(in.Op) > 0 {
		place := w.place(in.Offset())
		if (in.Op == wasm.Call || in.Op == wasm.ReturnCall) && w.marks.errorSet[in.Arg] {
			place |= reportBit
		}
		if w.marks.few {
			w.i64(place&^reportBit).with(wasm.LocalSet, w.lastPlace())
		}
		if !w.marks.few || calls || in.Op == wasm.Unreachable {
			w.fuelLess(w.owed << FuelShift).i64(place)
			w.callMark()
		}
		w.moved = false
	}
	switch in.Op {
	case wasm.Loop, wasm.If, wasm.Else, wasm.End, wasm.BrIf, wasm.Call, wasm.CallIndirect:
		w.moved = true
	}
}

func (w *functionWriter) place(offset uint32) int64 {
	return w.marks.module<<48 | w.weight<<32 | int64(offset)
}

// lastPlace returns the local in which [FewMarks] keeps the place of the latest mark.
func (w *functionWriter) lastPlace() uint32 { return w.temporary(wasm.I64) }

// markStart gives that local a value, for a function that begins with a loop.
func (w *functionWriter) markStart() {
	if w.marks != nil && w.marks.few {
		w.i64(w.place(uint32(w.body.Start()))).with(wasm.LocalSet, w.lastPlace())
	}
}

// markRefill writes the mark that [FewMarks] has put off.
func (w *functionWriter) markRefill(owed int64) {
	if w.marks != nil && w.marks.few {
		w.fuelLess(owed<<FuelShift).with(wasm.LocalGet, w.lastPlace())
		w.callMark()
	}
}

// callMark follows the counter and the place.
func (w *functionWriter) callMark() {
	if len(w.Globals) > 0 && w.Globals[0].Type == wasm.I32 {
		w.with(wasm.GlobalGet, w.globalIndex(0))
	} else {
		w.i32(0)
	}
	w.with(wasm.Call, w.marks.function)
}
