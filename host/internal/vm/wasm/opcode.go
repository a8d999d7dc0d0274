package wasm

import (
	"encoding/binary"
	"slices"
)

// Opcode names an instruction. One with a prefix has that in its high byte.
type Opcode uint16

// The opcodes that are told apart by name. The rest are handled in ranges.
const (
	Unreachable  Opcode = 0x00
	Nop          Opcode = 0x01
	Block        Opcode = 0x02
	Loop         Opcode = 0x03
	If           Opcode = 0x04
	Else         Opcode = 0x05
	End          Opcode = 0x0b
	Br           Opcode = 0x0c
	BrIf         Opcode = 0x0d
	BrTable      Opcode = 0x0e
	Return       Opcode = 0x0f
	Call         Opcode = 0x10
	CallIndirect Opcode = 0x11
	Drop         Opcode = 0x1a
	Select       Opcode = 0x1b
	SelectTyped  Opcode = 0x1c
	LocalGet     Opcode = 0x20
	LocalSet     Opcode = 0x21
	LocalTee     Opcode = 0x22
	GlobalGet    Opcode = 0x23
	GlobalSet    Opcode = 0x24
	TableGet     Opcode = 0x25
	TableSet     Opcode = 0x26
	I32Load      Opcode = 0x28
	I32Load8U    Opcode = 0x2d
	I64Load32U   Opcode = 0x35
	I32Store     Opcode = 0x36
	I64Store32   Opcode = 0x3e
	MemorySize   Opcode = 0x3f
	MemoryGrow   Opcode = 0x40
	I32Const     Opcode = 0x41
	I64Const     Opcode = 0x42
	F32Const     Opcode = 0x43
	F64Const     Opcode = 0x44
	I32Eqz       Opcode = 0x45
	I32GtU       Opcode = 0x4b
	I64Ne        Opcode = 0x52
	I64LtS       Opcode = 0x53
	F32Ge        Opcode = 0x60
	F64Ge        Opcode = 0x66
	I32Add       Opcode = 0x6a
	I32Sub       Opcode = 0x6b
	I32Or        Opcode = 0x72
	I64Add       Opcode = 0x7c
	I64Sub       Opcode = 0x7d
	I64And       Opcode = 0x83
	I64Shl       Opcode = 0x86
	I64ShrU      Opcode = 0x88
	I32Wrap      Opcode = 0xa7
	I64ExtendU   Opcode = 0xad
	I64Extend32S Opcode = 0xc4
	RefNull      Opcode = 0xd0
	RefIsNull    Opcode = 0xd1
	RefFunc      Opcode = 0xd2

	MemoryInit Opcode = 0xfc08
	DataDrop   Opcode = 0xfc09
	MemoryCopy Opcode = 0xfc0a
	MemoryFill Opcode = 0xfc0b
	TableInit  Opcode = 0xfc0c
	ElemDrop   Opcode = 0xfc0d
	TableCopy  Opcode = 0xfc0e
	TableGrow  Opcode = 0xfc0f
	TableSize  Opcode = 0xfc10
	TableFill  Opcode = 0xfc11

	V128Load      Opcode = 0xfd00
	V128Store     Opcode = 0xfd0b
	V128Const     Opcode = 0xfd0c
	I8x16Shuffle  Opcode = 0xfd0d
	F32x4Eq       Opcode = 0xfd41
	F64x2Eq       Opcode = 0xfd47
	V128Bitselect Opcode = 0xfd52
)

// Within reports whether op lies between two opcodes, both included.
func (op Opcode) Within(first, last Opcode) bool { return first <= op && op <= last }

// Append appends the encoding of the opcode.
func (op Opcode) Append(out []byte) []byte {
	if op <= 0xff {
		return append(out, byte(op))
	}
	return binary.AppendUvarint(append(out, byte(op>>8)), uint64(op&0xff))
}

func (r *reader) opcode() Opcode {
	op := Opcode(r.byte())
	if op != 0xfc && op != 0xfd {
		return op
	}
	number := r.u32()
	if op == 0xfd && 0x100 <= number && number <= 0x113 {
		r.unsupported(relaxedSIMD)
	} else if number > 0xff {
		r.invalid("unknown instruction %#x %d", uint16(op), number)
	}
	return op<<8 | Opcode(number&0xff)
}

// vectorGaps are the numbers below 256 that no vector instruction has.
var vectorGaps = []byte{
	0x9a, 0xa2, 0xa5, 0xa6, 0xaf, 0xb0, 0xb2, 0xb3, 0xb4, 0xbb,
	0xc2, 0xc5, 0xc6, 0xcf, 0xd0, 0xd2, 0xd3, 0xd4, 0xe2, 0xee,
}

// immediates reads what follows an opcode that means the same in any function,
// and returns the instruction's Arg.
func (d *decoder) immediates(op Opcode) uint32 {
	switch {
	case I32Eqz <= op && op <= I64Extend32S, 0xfc00 <= op && op < MemoryInit:
	case I32Load <= op && op <= I64Store32, V128Load <= op && op <= V128Store, op == 0xfd5c, op == 0xfd5d:
		return d.memoryArgument()
	case op == I32Const:
		return uint32(d.signed(32))
	case op == I64Const:
		return uint32(d.signed(64))
	case op == V128Const, op == I8x16Shuffle:
		d.bytes(16)
	case 0xfd15 <= op && op <= 0xfd22: // extract or replace a lane
		d.byte()
	case 0xfd54 <= op && op <= 0xfd5b: // load or store a lane
		d.memoryArgument()
		d.byte()
	case op > V128Load && !slices.Contains(vectorGaps, byte(op)):
	default:
		return d.rareImmediates(op)
	}
	return 0
}

func (d *decoder) rareImmediates(op Opcode) uint32 {
	switch op {
	case Unreachable, Nop, Return, Drop, Select, RefIsNull:
	case GlobalGet, GlobalSet:
		return d.index(len(d.Globals), "global")
	case Call:
		return d.index(len(d.Functions), "function")
	case CallIndirect:
		signature := d.typeIndex()
		d.index(len(d.Tables), "table")
		return signature
	case RefFunc:
		function := d.index(len(d.Functions), "function")
		if !d.referenced[function] {
			d.invalid("undeclared reference to function %d", function)
		}
		return function
	case RefNull:
		d.referenceType()
	case SelectTyped:
		if d.u32() != 1 {
			d.invalid("select must have one result")
		}
		d.valueType()
	case F32Const:
		d.bytes(4)
	case F64Const:
		d.bytes(8)
	case TableGet, TableSet, TableGrow, TableSize, TableFill:
		return d.index(len(d.Tables), "table")
	case TableCopy:
		d.index(len(d.Tables), "table")
		d.index(len(d.Tables), "table")
	case TableInit:
		d.index(len(d.Elements), "element segment")
		d.index(len(d.Tables), "table")
	case ElemDrop:
		return d.index(len(d.Elements), "element segment")
	case DataDrop:
		return d.index(d.dataCount, "data segment")
	case MemoryInit:
		d.index(d.dataCount, "data segment")
		d.memoryIndex()
	case MemoryCopy:
		d.memoryIndex()
		d.memoryIndex()
	case MemorySize, MemoryGrow, MemoryFill:
		d.memoryIndex()
	default:
		d.refuse(op, "WebAssembly 2.0")
	}
	return 0
}

func (r *reader) memoryIndex() {
	if r.byte() != 0 {
		r.unsupported(multiMemory)
	}
}

func (r *reader) memoryArgument() (offset uint32) {
	if alignment := r.u32(); alignment&0x40 != 0 {
		r.unsupported(multiMemory)
	} else if alignment > 4 {
		r.invalid("alignment too large")
	}
	return r.u32()
}

// refuse turns an instruction down, by the name of its feature if it has one.
func (r *reader) refuse(op Opcode, place string) {
	switch op {
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		r.unsupported(exceptions)
	case 0x12, 0x13:
		r.unsupported(tailCalls)
	case 0x14, 0x15, 0xd4, 0xd5, 0xd6:
		r.unsupported(functionRefs)
	case 0xd3, 0xfb:
		r.unsupported(gc)
	case 0xfe:
		r.unsupported(threads)
	case 0xfc13, 0xfc14, 0xfc15, 0xfc16:
		r.unsupported(wideArithmetic)
	default:
		r.invalid("instruction %#x is not part of %s", uint16(op), place)
	}
}
