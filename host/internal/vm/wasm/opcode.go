package wasm

import "encoding/binary"

// Opcode names an instruction. One with a prefix has that in its high byte.
type Opcode uint16

// The opcodes that are handled singly, or that begin or end a range.
const (
	// Control.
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

	// Tail calls and exceptions.
	Throw              Opcode = 0x08
	ThrowRef           Opcode = 0x0a
	ReturnCall         Opcode = 0x12
	ReturnCallIndirect Opcode = 0x13
	TryTable           Opcode = 0x1f

	// The legacy form of exceptions, which compilers wrote before try_table.
	LegacyTry      Opcode = 0x06
	LegacyCatch    Opcode = 0x07
	Rethrow        Opcode = 0x09
	Delegate       Opcode = 0x18
	LegacyCatchAll Opcode = 0x19

	// The stack, variables and tables.
	Drop        Opcode = 0x1a
	Select      Opcode = 0x1b
	SelectTyped Opcode = 0x1c
	LocalGet    Opcode = 0x20
	LocalSet    Opcode = 0x21
	LocalTee    Opcode = 0x22
	GlobalGet   Opcode = 0x23
	GlobalSet   Opcode = 0x24
	TableGet    Opcode = 0x25
	TableSet    Opcode = 0x26

	// Memory.
	I32Load    Opcode = 0x28
	I32Load8U  Opcode = 0x2d
	I64Load32U Opcode = 0x35
	I32Store   Opcode = 0x36
	I64Store   Opcode = 0x37
	I64Store32 Opcode = 0x3e
	MemorySize Opcode = 0x3f
	MemoryGrow Opcode = 0x40

	// Constants and comparisons.
	I32Const Opcode = 0x41
	I64Const Opcode = 0x42
	F32Const Opcode = 0x43
	F64Const Opcode = 0x44
	I32Eqz   Opcode = 0x45
	I32Eq    Opcode = 0x46
	I32GtU   Opcode = 0x4b
	I32GeU   Opcode = 0x4f
	I64Eq    Opcode = 0x51
	I64Ne    Opcode = 0x52
	I64LtS   Opcode = 0x53
	F32Eq    Opcode = 0x5b
	F32Ge    Opcode = 0x60
	F64Eq    Opcode = 0x61
	F64Ge    Opcode = 0x66

	// Arithmetic.
	I32Add      Opcode = 0x6a
	I32Sub      Opcode = 0x6b
	I32Mul      Opcode = 0x6c
	I32DivS     Opcode = 0x6d
	I32RemU     Opcode = 0x70
	I32And      Opcode = 0x71
	I32Or       Opcode = 0x72
	I32Rotr     Opcode = 0x78
	I64Add      Opcode = 0x7c
	I64Sub      Opcode = 0x7d
	I64Mul      Opcode = 0x7e
	I64DivS     Opcode = 0x7f
	I64RemU     Opcode = 0x82
	I64And      Opcode = 0x83
	I64Xor      Opcode = 0x85
	I64Shl      Opcode = 0x86
	I64ShrU     Opcode = 0x88
	I64Rotr     Opcode = 0x8a
	F32Ceil     Opcode = 0x8d
	F32Sqrt     Opcode = 0x91
	F32Add      Opcode = 0x92
	F32Max      Opcode = 0x97
	F32Copysign Opcode = 0x98
	F64Ceil     Opcode = 0x9b
	F64Sqrt     Opcode = 0x9f
	F64Add      Opcode = 0xa0
	F64Max      Opcode = 0xa5
	F64Copysign Opcode = 0xa6

	// Conversions.
	I32Wrap        Opcode = 0xa7
	I32TruncF32S   Opcode = 0xa8
	I32TruncF64U   Opcode = 0xab
	I64ExtendS     Opcode = 0xac
	I64ExtendU     Opcode = 0xad
	I64TruncF32S   Opcode = 0xae
	I64TruncF64U   Opcode = 0xb1
	F32ConvertI32S Opcode = 0xb2
	F32ConvertI64U Opcode = 0xb5
	F32Demote      Opcode = 0xb6
	F64ConvertI32S Opcode = 0xb7
	F64ConvertI64U Opcode = 0xba
	F64Promote     Opcode = 0xbb
	I32FromF32Bits Opcode = 0xbc
	I64FromF64Bits Opcode = 0xbd
	F32FromBits    Opcode = 0xbe
	F64FromBits    Opcode = 0xbf
	I64Extend32S   Opcode = 0xc4

	// References.
	RefNull   Opcode = 0xd0
	RefIsNull Opcode = 0xd1
	RefFunc   Opcode = 0xd2

	// Saturating truncations, and bulk instructions.
	I32TruncSatF32S Opcode = 0xfc00
	I64TruncSatF64U Opcode = 0xfc07
	MemoryInit      Opcode = 0xfc08
	DataDrop        Opcode = 0xfc09
	MemoryCopy      Opcode = 0xfc0a
	MemoryFill      Opcode = 0xfc0b
	TableInit       Opcode = 0xfc0c
	ElemDrop        Opcode = 0xfc0d
	TableCopy       Opcode = 0xfc0e
	TableGrow       Opcode = 0xfc0f
	TableSize       Opcode = 0xfc10
	TableFill       Opcode = 0xfc11

	// Vectors.
	V128Load          Opcode = 0xfd00
	V128Load64Splat   Opcode = 0xfd0a
	V128Store         Opcode = 0xfd0b
	V128Const         Opcode = 0xfd0c
	I8x16Shuffle      Opcode = 0xfd0d
	I64x2Splat        Opcode = 0xfd12
	I8x16ExtractLaneS Opcode = 0xfd15
	I64x2ExtractLane  Opcode = 0xfd1d
	I64x2ReplaceLane  Opcode = 0xfd1e
	F64x2ReplaceLane  Opcode = 0xfd22
	F32x4Eq           Opcode = 0xfd41
	F64x2Eq           Opcode = 0xfd47
	V128Bitselect     Opcode = 0xfd52
	V128Load8Lane     Opcode = 0xfd54
	V128Store64Lane   Opcode = 0xfd5b
	V128Load32Zero    Opcode = 0xfd5c
	V128Load64Zero    Opcode = 0xfd5d
	F32x4Demote       Opcode = 0xfd5e
	F64x2Promote      Opcode = 0xfd5f
	F32x4Ceil         Opcode = 0xfd67
	F32x4Nearest      Opcode = 0xfd6a
	F64x2Ceil         Opcode = 0xfd74
	F64x2Floor        Opcode = 0xfd75
	F64x2Trunc        Opcode = 0xfd7a
	F64x2Nearest      Opcode = 0xfd94
	F32x4Sqrt         Opcode = 0xfde3
	F32x4Add          Opcode = 0xfde4
	F32x4Max          Opcode = 0xfde9
	F64x2Sqrt         Opcode = 0xfdef
	F64x2Add          Opcode = 0xfdf0
	F64x2Max          Opcode = 0xfdf5
)

// The first bytes of prefixed instructions.
const (
	bulkPrefix   = 0xfc
	vectorPrefix = 0xfd
)

// Append appends the encoding of the opcode.
func (op Opcode) Append(out []byte) []byte {
	if !op.IsPrefixed() {
		return append(out, byte(op))
	}
	return binary.AppendUvarint(append(out, byte(op>>8)), uint64(op&0xff))
}
