package rewrite

import (
	"bytes"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Processors differ in the bits of the NaNs that their arithmetic gives. This
// pass replaces each NaN that a plugin could look at by one canonical NaN.

// shape is the way in which an instruction reads or writes floats.
type shape uint8

const (
	noFloat shape = iota
	f32
	f64
	f32x4
	f64x2
)

// behaviour is what an instruction does to the stack and to NaNs.
type behaviour struct {
	known        bool
	pops, pushes int
	// hides is the shape of the operands whose NaN bits cannot affect the result,
	// other than in the bits of a NaN that the instruction makes.
	hides shape
	// makes is the shape of a result whose NaNs may differ between machines.
	makes shape
}

func plain(pops, pushes int) behaviour       { return behaviour{known: true, pops: pops, pushes: pushes} }
func arithmetic(pops int, s shape) behaviour { return behaviour{true, pops, 1, s, s} }
func comparison(s shape) behaviour           { return behaviour{true, 2, 1, s, noFloat} }
func conversion(from, to shape) behaviour    { return behaviour{true, 1, 1, from, to} }

// behaviourOf knows every instruction that makes NaNs, and enough others to
// follow a value through an expression.
func behaviourOf(op wasm.Opcode) behaviour {
	switch {
	case op == wasm.LocalGet, op == wasm.GlobalGet, op.IsConst(), op == wasm.V128Const:
		return plain(0, 1)
	case op == toll:
		return plain(0, 0)
	case op == wasm.LocalSet, op == wasm.Drop:
		return plain(1, 0)
	case op == wasm.LocalTee, op.IsLoad(), op.Within(wasm.V128Load, wasm.V128Load64Splat), op.IsIntegerConversion():
		return plain(1, 1)
	case op.IsIntegerArithmetic():
		return plain(2, 1)
	case op.Within(wasm.F32Eq, wasm.F32Ge):
		return comparison(f32)
	case op.Within(wasm.F64Eq, wasm.F64Ge):
		return comparison(f64)
	case op.Within(wasm.F32Ceil, wasm.F32Sqrt): // with floor, trunc and nearest
		return arithmetic(1, f32)
	case op.Within(wasm.F64Ceil, wasm.F64Sqrt):
		return arithmetic(1, f64)
	case op.Within(wasm.F32x4Ceil, wasm.F32x4Nearest), op == wasm.F32x4Sqrt:
		return arithmetic(1, f32x4)
	case op == wasm.F64x2Ceil, op == wasm.F64x2Floor, op == wasm.F64x2Trunc, op == wasm.F64x2Nearest, op == wasm.F64x2Sqrt:
		return arithmetic(1, f64x2)
	case op.Within(wasm.F32Add, wasm.F32Max): // with sub, mul, div and min
		return arithmetic(2, f32)
	case op.Within(wasm.F64Add, wasm.F64Max):
		return arithmetic(2, f64)
	case op.Within(wasm.F32x4Add, wasm.F32x4Max):
		return arithmetic(2, f32x4)
	case op.Within(wasm.F64x2Add, wasm.F64x2Max):
		return arithmetic(2, f64x2)
	case op == wasm.F32Demote:
		return conversion(f64, f32)
	case op == wasm.F32x4Demote:
		return conversion(f64x2, f32x4)
	case op == wasm.F64Promote:
		return conversion(f32, f64)
	case op == wasm.F64x2Promote:
		return conversion(f32x4, f64x2)
	}
	return behaviour{}
}

// nanFinder finds the results whose NaNs a plugin could tell apart. In a*b+c the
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
		e := behaviourOf(in.Op)
		rest := 0
		if e.known {
			rest = max(len(f.stack)-e.pops, 0)
		}
		for _, source := range f.stack[rest:] {
			if made := behaviourOf(code[source].Op).makes; made != noFloat && made != e.hides {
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

func makesNaNs(in wasm.Instruction) bool {
	return in.Op >= wasm.F32Ceil && behaviourOf(in.Op).makes != noFloat
}

const (
	nan32 = "\x00\x00\xc0\x7f"
	nan64 = "\x00\x00\x00\x00\x00\x00\xf8\x7f"
)

// maxNaNBranches bounds the branches added to a function, as the time that
// wazero takes to compile it grows with their square.
const maxNaNBranches = 500

// canonicalise replaces any NaN in the result of op by the positive canonical one.
func (w *functionWriter) canonicalise(op wasm.Opcode, branch bool) {
	switch behaviourOf(op).makes {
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
