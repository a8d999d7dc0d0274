package rewrite

import (
	"bytes"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// shape is the way in which an instruction reads or writes floats.
type shape uint8

const (
	noFloat shape = iota
	f32
	f64
	f32x4
	f64x2
)

// effect is what an instruction does to the stack and to NaNs.
type effect struct {
	known        bool
	pops, pushes int
	// hides is the shape of operands whose NaNs all give the same result, but
	// for the bits of a NaN that it makes.
	hides shape
	// makes is the shape of a result whose NaNs may differ between machines.
	makes shape
}

func arithmetic(pops int, s shape) effect { return effect{true, pops, 1, s, s} }
func plain(pops, pushes int) effect       { return effect{known: true, pops: pops, pushes: pushes} }

// effectOf knows every instruction that makes NaNs, and enough others to follow
// a value through an expression.
func effectOf(op wasm.Opcode) effect {
	switch {
	case op == wasm.LocalGet, op == wasm.GlobalGet, op.Within(wasm.I32Const, wasm.F64Const), op == wasm.V128Const:
		return plain(0, 1)
	case op == toll:
		return plain(0, 0)
	case op == wasm.LocalSet, op == wasm.Drop:
		return plain(1, 0)
	case op == wasm.LocalTee, op.Within(wasm.I32Load, wasm.I64Load32U), op.Within(wasm.V128Load, wasm.V128Store-1),
		op.Within(0xb2, 0xb5), op.Within(0xb7, 0xba), op == 0xa7, op.Within(0xac, 0xad): // and conversions of integers
		return plain(1, 1)
	case op.Within(0x6a, 0x78), op.Within(0x7c, 0x8a): // integer arithmetic
		return plain(2, 1)
	case op.Within(0x5b, 0x60): // comparisons
		return effect{true, 2, 1, f32, noFloat}
	case op.Within(0x61, 0x66):
		return effect{true, 2, 1, f64, noFloat}
	case op.Within(0x8d, 0x91): // ceil, floor, trunc, nearest, sqrt
		return arithmetic(1, f32)
	case op.Within(0x9b, 0x9f):
		return arithmetic(1, f64)
	case op.Within(0xfd67, 0xfd6a), op == 0xfde3:
		return arithmetic(1, f32x4)
	case op.Within(0xfd74, 0xfd75), op == 0xfd7a, op == 0xfd94, op == 0xfdef:
		return arithmetic(1, f64x2)
	case op.Within(0x92, 0x97): // add, sub, mul, div, min, max
		return arithmetic(2, f32)
	case op.Within(0xa0, 0xa5):
		return arithmetic(2, f64)
	case op.Within(0xfde4, 0xfde9):
		return arithmetic(2, f32x4)
	case op.Within(0xfdf0, 0xfdf5):
		return arithmetic(2, f64x2)
	case op == 0xb6: // demote
		return effect{true, 1, 1, f64, f32}
	case op == 0xfd5e:
		return effect{true, 1, 1, f64x2, f32x4}
	case op == 0xbb: // promote
		return effect{true, 1, 1, f32, f64}
	case op == 0xfd5f:
		return effect{true, 1, 1, f32x4, f64x2}
	}
	return effect{}
}

// nanFinder finds the results whose NaNs a guest could tell apart. In a*b+c the
// product is not among them: whichever NaN it is, the sum is a NaN too.
type nanFinder struct {
	stack   []int // the positions of the instructions that gave the top values
	exposed []int
}

// find returns, in order, the positions of the instructions to canonicalise.
func (f *nanFinder) find(code []wasm.Instruction) []int {
	f.stack, f.exposed = f.stack[:0], f.exposed[:0]
	if !slices.ContainsFunc(code, makesNaNs) {
		return nil
	}
	for at, in := range code {
		e := effectOf(in.Op)
		rest := 0
		if e.known {
			rest = max(len(f.stack)-e.pops, 0)
		}
		for _, source := range f.stack[rest:] {
			if made := effectOf(code[source].Op).makes; made != noFloat && made != e.hides {
				f.exposed = append(f.exposed, source)
			}
		}
		f.stack = f.stack[:rest]
		if e.pushes > 0 {
			f.stack = append(f.stack, at)
		}
	}
	slices.Sort(f.exposed)
	return f.exposed
}

func makesNaNs(in wasm.Instruction) bool { return in.Op >= 0x8d && effectOf(in.Op).makes != noFloat }

const (
	nan32 = "\x00\x00\xc0\x7f"
	nan64 = "\x00\x00\x00\x00\x00\x00\xf8\x7f"
)

// maxNaNBranches bounds the branches added to a function, as the time that
// wazero takes to compile it grows with their square.
const maxNaNBranches = 500

// canonicalise replaces any NaN in the result of op by the positive canonical one.
func (w *functionWriter) canonicalise(op wasm.Opcode, branch bool) {
	switch effectOf(op).makes {
	case f32:
		w.canonicalScalar(wasm.F32, wasm.F32Ge, wasm.F32Const, nan32, branch)
	case f64:
		w.canonicalScalar(wasm.F64, wasm.F64Ge, wasm.F64Const, nan64, branch)
	case f32x4:
		w.canonicalLanes(wasm.F32x4Eq, nan32)
	case f64x2:
		w.canonicalLanes(wasm.F64x2Eq, nan64)
	}
}

// canonicalScalar tests x >= x, which only a NaN fails: on amd64 that takes one
// jump where x == x takes two. A branch runs faster than a select.
func (w *functionWriter) canonicalScalar(t wasm.ValueType, atLeast, constant wasm.Opcode, nan string, branch bool) {
	value := w.temporary(t)
	if !branch {
		w.with(wasm.LocalTee, value).op(constant).raw([]byte(nan)...)
		w.with(wasm.LocalGet, value).with(wasm.LocalGet, value).op(atLeast).op(wasm.Select)
		return
	}
	w.with(wasm.LocalSet, value).open(wasm.Block)
	w.with(wasm.LocalGet, value).with(wasm.LocalGet, value).op(atLeast).with(wasm.BrIf, 0)
	w.op(constant).raw([]byte(nan)...).with(wasm.LocalSet, value)
	w.op(wasm.End).with(wasm.LocalGet, value)
}

func (w *functionWriter) canonicalLanes(equal wasm.Opcode, nan string) {
	value := w.temporary(wasm.V128)
	w.with(wasm.LocalTee, value).op(wasm.V128Const).raw(bytes.Repeat([]byte(nan), 16/len(nan))...)
	w.with(wasm.LocalGet, value).with(wasm.LocalGet, value).op(equal).op(wasm.V128Bitselect)
}
