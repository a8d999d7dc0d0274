package symbols

import (
	"slices"
	"sort"
	"strings"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Go keeps a stack of its own in memory, with a return address above each frame.
// To grow that stack or to switch goroutines it returns from all WebAssembly
// functions, and then a loop calls only the innermost again. So beneath that loop,
// the callers must be read from memory.

const returnAddressSize = 8

// goPlace is what is needed to find the caller of a location in Go.
type goPlace struct {
	// frameSize is the distance from the stack pointer to the return address.
	frameSize int
	// resumes says that this is the loop, and outermost that there is no caller.
	resumes, outermost bool
}

// Resumes reports whether the location is in the loop by which Go resumes a
// goroutine. The rest of the stack then comes from [Table.Unwind].
func (l *Location) Resumes() bool { return l.resumes }

// outermost are the functions at which a stack of Go's begins.
var outermost = []string{"runtime.goexit", "runtime.mstart", "runtime.mcall", "runtime.morestack", "runtime.systemstack", "runtime.rt0_go"}

// goTable locates the code of a module that Go compiled.
type goTable struct {
	module   *wasm.Module
	table    *pclntab
	exported map[int]bool // by body
	steps    map[int][]step
	known    map[uint64]*Location // by counter
}

// step is the low bits of the program counter, from an offset on.
type step struct {
	offset uint32
	pc     uint64
	// calling says that a return address has been pushed.
	calling bool
}

func readGo(module *wasm.Module) *goTable {
	table := readPclntab(findPclntab(module))
	if table == nil {
		return nil
	}
	g := &goTable{module, table, map[int]bool{}, map[int][]step{}, map[uint64]*Location{}}
	for _, export := range module.Exports {
		if export.Kind == wasm.KindFunction {
			g.exported[int(export.Index)-module.ImportedFunctions] = true
		}
	}
	return g
}

// at returns the location of a program counter, or nil if it is none.
func (g *goTable) at(pc uint64) *Location {
	if location := g.known[pc]; location != nil {
		return location
	}
	frame, frameSize, found := g.table.find(pc)
	if !found {
		return nil
	}
	location := &Location{[]Frame{frame}, goPlace{
		frameSize: frameSize,
		resumes:   strings.HasPrefix(frame.Function, "wasm_pc_f_loop"),
		outermost: frameSize < 0 || g.exported[int(pc>>pcShift)-firstGoFunction] || slices.Contains(outermost, frame.Function),
	}}
	g.known[pc] = location
	return location
}

// withoutTypes shortens the name of a generic function, as Go's own stacks do.
func withoutTypes(name string) string {
	from, to := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']')
	if from < 0 || to < from {
		return name
	}
	return name[:from] + "[...]" + name[to+1:]
}

func (g *goTable) locate(body int, offset uint32) *Location {
	if g.steps[body] == nil {
		g.steps[body] = g.readSteps(body)
	}
	steps := g.steps[body]
	s := steps[sort.Search(len(steps), func(i int) bool { return steps[i].offset > offset })-1]
	location := g.at(uint64(firstGoFunction+body)<<pcShift | s.pc)
	if location != nil && s.calling {
		location = new(*location)
		location.frameSize += returnAddressSize
	}
	return location
}

// readSteps follows the program counter through a function. The code shows it in
// each return address, and in the br_table that leads to where it can resume.
func (g *goTable) readSteps(body int) []step {
	steps := []step{{}}
	var code wasm.Code
	if g.module.Instructions(g.module.Bodies[body], &code) != nil {
		return steps
	}
	firstPC := map[uint32]uint64{} // by label
	var ifs []uint32
	for i, in := range code.Instructions[:len(code.Instructions)-1] {
		next, last := code.Instructions[i+1], steps[len(steps)-1]
		switch {
		case in.Op == wasm.BrTable && len(firstPC) == 0:
			for pc, label := range slices.Backward(code.Labels(in)) {
				firstPC[label] = uint64(uint16(pc))
			}
		case in.Op == wasm.If:
			ifs = append(ifs, in.Arg)
		case in.Op == wasm.End && len(ifs) > 0 && ifs[len(ifs)-1] == in.Arg:
			ifs = ifs[:len(ifs)-1]
		case in.Op == wasm.End:
			if pc, resumes := firstPC[in.Arg]; resumes {
				steps = append(steps, step{offset: next.Offset(), pc: pc})
			}
		case in.Op == wasm.GlobalSet && in.Arg == 0 && last.pc == 0 && len(ifs) == 0:
			// The function has made room for its frame.
			steps = append(steps, step{offset: next.Offset(), pc: 1})
		case in.Op == wasm.I64Const && next.Op == wasm.I64Store && in.Arg>>pcShift == uint32(uint16(firstGoFunction+body)):
			steps = append(steps, step{next.Offset(), beforeReturn(uint64(uint16(in.Arg))), true})
		case last.calling && (in.Op == wasm.Call || in.Op == wasm.CallIndirect):
			steps = append(steps, step{offset: next.Offset(), pc: last.pc})
		}
	}
	return steps
}

// beforeReturn returns the counter of the call that a return address follows.
func beforeReturn(address uint64) uint64 {
	if uint16(address) == 0 {
		return address
	}
	return address - 1
}

// Unwind extends a stack whose last function Go has resumed, given the memory and
// that function's stack pointer.
func (t *Table) Unwind(stack []*Location, memory []byte, pointer uint32) []*Location {
	at := uint64(pointer)
	for last := stack[len(stack)-1]; !last.outermost && len(stack) < MaxStack; at += returnAddressSize {
		at += uint64(last.frameSize)
		if at+returnAddressSize > uint64(len(memory)) {
			break
		}
		last = t.golang.at(beforeReturn(le.Uint64(memory[at:])))
		if last == nil {
			break
		}
		stack = append(stack, last)
	}
	return stack
}
