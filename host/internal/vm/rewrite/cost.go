package rewrite

import "github.com/spanseal/spanseal/host/internal/vm/wasm"

// exceptionCost is the fuel for a throw, for trying a clause that names a tag, and
// for each value that is thrown or caught. Each of them is a call of the host.
const exceptionCost = 100

// cost returns the fuel that an instruction takes whatever its operands.
func cost(op wasm.Opcode) int64 {
	switch op {
	case wasm.Nop, wasm.Block, wasm.Loop, wasm.Else, wasm.End:
		return 0
	case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit, wasm.MemoryGrow,
		wasm.TableCopy, wasm.TableFill, wasm.TableInit, wasm.TableGrow, wasm.RefFunc,
		wasm.ReturnCall, wasm.ReturnCallIndirect:
		return 8
	case wasm.Throw, wasm.ThrowRef, wasm.Rethrow:
		return exceptionCost
	}
	return 1
}

// entryCost returns the fuel that a function takes to begin. It is nothing unless
// there are so many locals that clearing them is work of its own.
func entryCost(body wasm.Body) int64 { return int64(max(body.LocalCount-256, 0) / 4) }

// sizeShift gives the further cost of an instruction whose last operand is a
// size. The fuel is that size shifted left by the result, or right if negative.
func sizeShift(op wasm.Opcode) int64 {
	switch op {
	case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit:
		return -4 // 1 for 16 bytes
	case wasm.MemoryGrow:
		return 16 - 4 // the same for each byte of a page
	}
	return 0 // 1 for an element of a table
}

// valuesPerWeight is the size of a frame that weighs one. At 16 bytes a value,
// a stack of MaxDepth stays below the 50 MB at which wazero's compiler gives up.
const valuesPerWeight = 1024

// weightOf returns the depth that a call of a function takes up. A compiler may
// keep any value in the frame, so each one that the code computes is counted.
func (l *layout) weightOf(body wasm.Body, code *wasm.Code) int64 {
	values, trampoline := body.LocalCount, int64(0)
	for _, in := range code.Instructions {
		switch op := in.Op; {
		case op == wasm.Call:
			values += len(l.Signature(in.Arg).Results)
		case op == wasm.CallIndirect:
			values += len(l.Types[in.Arg].Results)
		case op.IsTailCall():
			values += len(l.Types[l.TailCall(code.Encoding(in)).Type].Results)
			trampoline = l.chains.weight
		case op.IsTry():
			for _, catch := range code.Catches[in.Arg] {
				values += catchValues(l.Module, catch)
			}
		case op == wasm.Select, op == wasm.SelectTyped, op == wasm.GlobalGet, op == wasm.TableGet,
			op.IsLoad(), op == wasm.MemorySize, op == wasm.MemoryGrow, op >= wasm.I32Eqz:
			values++
		}
	}
	return min(int64(1+values/valuesPerWeight)+trampoline, MaxDepth+1)
}
