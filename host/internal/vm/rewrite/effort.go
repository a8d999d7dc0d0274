package rewrite

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// wazero cannot be stopped while it compiles a function, and for some shapes of
// function its time grows with the fourth power of their size. So the effort is
// estimated first, from the code alone, which gives every machine the same
// verdict. The unit is what one plain instruction takes. The weights are fitted
// to the worst shapes known, which BenchmarkWorstFunction compiles.
const (
	maxFunctionSpace = 3_000_000
	maxFunctionTime  = 30_000_000
	maxModuleTime    = 250_000_000
)

func tooComplex(format string, args ...any) error {
	return hint.Wrap(fmt.Errorf("module too complex: "+format, args...),
		"build it with optimisation and less inlining, split its largest functions, or split it into several plugins")
}

// estimator reckons the effort of compiling functions, reusing its memory.
type estimator struct {
	*layout
	tally
	frames []frame // by label
	// setIn has the block in which each local, and then each global, was last
	// written. Blocks are numbered through the module, so it needs no clearing.
	setIn []int
	// carriedIn has the first block of the last function that carried it.
	carriedIn    []int
	first, block int

	total int64 // the time for all functions so far
}

// tally is what the effort of one function depends on.
type tally struct {
	size     int // instructions, by what they expand to
	branches int
	calls    int
	carried  int // variables that are read outside the block that wrote them
	stacked  int // operands that wait beneath a branch, summed over branches
	walked   int // the runs at which labels are reached, summed

	height int // of the operand stack, or more
	// run counts the branches since two paths last met. The compiler walks
	// back over them for each variable.
	run            int
	loops, deepest int // loops open
}

// frame is an open block, loop or if.
type frame struct {
	base, params, results int
	loop                  bool
	runAtStart, runAtEnd  int
	entries               int
}

// admit adds a function to the total, or refuses it.
func (e *estimator) admit(index int, c *wasm.Code, code []wasm.Instruction, labels int) error {
	function, locals := e.ImportedFunctions+index, e.Bodies[index].LocalCount
	if missing := locals + len(e.Globals) - len(e.setIn); missing > 0 {
		e.setIn, e.carriedIn = append(e.setIn, make([]int, missing)...), append(e.carriedIn, make([]int, missing)...)
	}
	e.frames = slices.Grow(e.frames[:0], labels)[:labels]
	e.frames[0] = frame{results: len(e.Signature(uint32(function)).Results)}
	e.block++
	e.first, e.tally = e.block, tally{size: 16 + locals + len(e.Globals)/16, calls: 1, carried: 1} // the fuel
	for _, in := range code[1:] {
		e.count(c, in, locals)
	}

	// Whole numbers, since a machine that fuses float operations rounds differently.
	// Each factor is cut where it alone is too much, so no product overflows.
	branches, carried, deepest := int64(min(e.branches, 1<<20)), int64(e.carried), int64(min(e.deepest, 1<<12))
	space := int64(e.size) + int64(e.calls)*int64(e.mutableGlobals)/2 + carried*branches/3 + int64(e.stacked)/8
	time := space + branches*branches/64 + 2*carried*branches + int64(min(e.walked, 1<<40))*carried/64 +
		carried*(carried+branches)*deepest*deepest/256
	e.total += time
	switch {
	case space > maxFunctionSpace:
		return tooComplex("function %d needs %d units of memory to compile, and the limit is %d", function, space, maxFunctionSpace)
	case time > maxFunctionTime:
		return tooComplex("function %d needs %d units of time to compile, and the limit is %d", function, time, maxFunctionTime)
	}
	return checkTotal(e.total)
}

func checkTotal(time int64) error {
	if time > maxModuleTime {
		return tooComplex("its functions together need more than the limit of %d units of time to compile", maxModuleTime)
	}
	return nil
}

func (e *estimator) count(c *wasm.Code, in wasm.Instruction, locals int) {
	e.size += expansion(in.Op)
	e.height += stackChange(in.Op)
	switch in.Op {
	case wasm.LocalGet:
		e.read(int(in.Arg))
	case wasm.GlobalGet:
		e.read(locals + int(in.Arg))
	case wasm.LocalSet, wasm.LocalTee:
		e.setIn[in.Arg] = e.block
	case wasm.Call:
		e.call(e.Signature(in.Arg))
	case wasm.CallIndirect:
		e.call(e.Types[in.Arg])
	case wasm.Block, wasm.Loop, wasm.If:
		e.open(in, c.Encoding(in))
	case wasm.Else:
		f := &e.frames[in.Arg]
		e.height, e.run = f.base+f.params, f.runAtStart
		e.block++
	case wasm.End:
		e.close(in.Arg)
	case wasm.Return:
		e.size += e.frames[0].results
	case wasm.Br:
		e.reach(in.Arg)
		e.run = 0
	case wasm.BrIf:
		e.reach(in.Arg)
		e.branch(1)
	case wasm.BrTable:
		for _, label := range c.Labels(in) {
			e.reach(label)
			e.size += 8 + e.carried/3
		}
		e.run = 0
	case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit, wasm.MemoryGrow,
		wasm.TableCopy, wasm.TableFill, wasm.TableInit, wasm.TableGrow:
		e.size += 100
		e.calls += 2
		e.branch(3)
	}
}

func (e *estimator) read(variable int) {
	if e.setIn[variable] != e.block && e.carriedIn[variable] != e.first {
		e.carriedIn[variable] = e.first
		e.carried++
	}
}

func (e *estimator) call(callee wasm.Signature) {
	e.size += len(callee.Params) + len(callee.Results)
	e.height += len(callee.Results) - len(callee.Params)
	e.calls++
}

// branch starts a new block, after code that compiles to so many branches.
func (e *estimator) branch(count int) {
	e.branches += count
	e.stacked += count * max(e.height, 0)
	e.run++
	e.block++
}

func (e *estimator) open(in wasm.Instruction, encoding []byte) {
	f := frame{loop: in.Op == wasm.Loop}
	if len(encoding) > 0 {
		f.params, f.results = e.BlockArity(encoding)
	}
	f.base = e.height - f.params
	e.size += 4 * (f.params + f.results)
	e.frames[in.Arg] = f
	switch in.Op {
	case wasm.Loop:
		e.loops++
		e.deepest = max(e.deepest, e.loops)
		e.calls++
		e.branch(4)
	case wasm.If:
		e.reach(in.Arg)
		e.branch(1)
		e.frames[in.Arg].runAtStart = e.run
	}
}

func (e *estimator) reach(label uint32) {
	f := &e.frames[label]
	f.entries, f.runAtEnd = f.entries+1, e.run
	e.size += f.params + f.results
	e.walked += e.run
}

func (e *estimator) close(label uint32) {
	f := &e.frames[label]
	e.height = f.base + f.results
	e.walked += e.run
	switch {
	case f.loop:
		e.loops--
	case f.entries > 1:
		e.run = 0
	default:
		e.run = max(e.run, f.runAtEnd)
	}
	e.branch(1)
}

// expansion is the size of what an instruction compiles to. What can trap
// takes a test and an exit.
func expansion(op wasm.Opcode) int {
	switch {
	case op == wasm.LocalGet, op == wasm.Nop, op == toll:
		return 0
	case op == wasm.Block, op == wasm.End, op == wasm.Br:
		return 2
	case op == wasm.CallIndirect, op == wasm.Loop:
		return 32
	case op <= wasm.Call, op == wasm.TableGet, op == wasm.TableSet, isAccess(op), op.IsDivision(), op.IsPrefixed(),
		op.Within(wasm.I32TruncF32S, wasm.I64TruncF64U):
		return 8
	case op.Within(wasm.F32Ceil, wasm.F64Copysign), op.Within(wasm.F32ConvertI32S, wasm.F64Promote):
		return 4 // with the test for NaN
	}
	return 1
}

// stackChange is what an instruction adds to the operand stack, but for the
// values in a signature. Most vector instructions count as taking one operand.
func stackChange(op wasm.Opcode) int {
	switch {
	case op == wasm.LocalGet, op == wasm.GlobalGet, op == wasm.MemorySize, op == wasm.TableSize,
		op.IsConst(), op == wasm.V128Const, op == wasm.RefNull, op == wasm.RefFunc:
		return 1
	case op == wasm.LocalSet, op == wasm.GlobalSet, op == wasm.Drop, op == wasm.If, op == wasm.BrIf, op == wasm.CallIndirect,
		op.IsComparison(), op.IsIntegerArithmetic(), op.IsFloatArithmetic():
		return -1
	case op.IsStore(), op == wasm.V128Store, op == wasm.Select, op == wasm.SelectTyped:
		return -2
	case op == wasm.MemoryCopy, op == wasm.MemoryFill:
		return -3
	}
	return 0
}
