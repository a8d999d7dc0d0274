package rewrite

import (
	"encoding/binary"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// assembler appends WebAssembly to out.
type assembler struct{ out []byte }

func (a *assembler) raw(encoded ...byte) *assembler {
	a.out = append(a.out, encoded...)
	return a
}

func (a *assembler) number(n uint32) *assembler {
	a.out = binary.AppendUvarint(a.out, uint64(n))
	return a
}

func (a *assembler) signed(n int64) *assembler {
	a.out = wasm.AppendSigned(a.out, n)
	return a
}

func (a *assembler) name(name string) *assembler {
	a.out = wasm.AppendName(a.out, name)
	return a
}

// extend copies a vector, which may be absent, and counts items yet to be added.
func (a *assembler) extend(vector []byte, added int) *assembler {
	count, width := binary.Uvarint(vector)
	return a.number(uint32(count) + uint32(added)).raw(vector[width:]...)
}

func (a *assembler) op(op wasm.Opcode) *assembler {
	a.out = op.Append(a.out)
	return a
}

// with writes an instruction that takes an index.
func (a *assembler) with(op wasm.Opcode, index uint32) *assembler { return a.op(op).number(index) }

func (a *assembler) i32(n int32) *assembler { return a.op(wasm.I32Const).signed(int64(n)) }
func (a *assembler) i64(n int64) *assembler { return a.op(wasm.I64Const).signed(n) }

// zero gives a value of a type.
func (a *assembler) zero(t wasm.ValueType) *assembler {
	switch t {
	case wasm.I32:
		return a.i32(0)
	case wasm.I64:
		return a.i64(0)
	case wasm.F32:
		return a.op(wasm.F32Const).raw(make([]byte, 4)...)
	case wasm.F64:
		return a.op(wasm.F64Const).raw(make([]byte, 8)...)
	case wasm.V128:
		return a.op(wasm.V128Const).raw(make([]byte, 16)...)
	}
	return a.op(wasm.RefNull).raw(byte(t))
}

// open begins a block, loop or if that has no parameters or results.
func (a *assembler) open(op wasm.Opcode) *assembler { return a.op(op).raw(wasm.EmptyBlock) }

// toll is a made-up instruction that does nothing but cost the fuel in its Arg,
// which is signed. Any other instruction that a pass adds is free, so a pass
// that replaces instructions adds a toll for what they would have cost.
const toll wasm.Opcode = 0xff

// encodeAdded returns the encoding of an instruction that a pass has added.
func encodeAdded(buffer []byte, in wasm.Instruction) []byte {
	a := assembler{buffer}
	switch in.Op {
	case toll:
	case wasm.Block, wasm.Loop, wasm.If:
		a.open(in.Op)
	case wasm.I32Const:
		a.i32(int32(in.Arg))
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		a.with(in.Op, in.Arg)
	default:
		a.op(in.Op)
		if isAccess(in.Op) {
			a.raw(0).number(in.Arg) // alignment is only a hint
		}
	}
	return a.out
}
