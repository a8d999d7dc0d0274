package wasm

import "slices"

func (r *reader) opcode() Opcode {
	op := Opcode(r.byte())
	if op != bulkPrefix && op != vectorPrefix {
		return op
	}
	number := r.u32()
	const firstRelaxed, lastRelaxed = 0x100, 0x113
	if op == vectorPrefix && firstRelaxed <= number && number <= lastRelaxed {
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

// immediates reads the operands that are written after an opcode, and returns the
// instruction's Arg. It is not for those that name a local or a label.
func (d *decoder) immediates(op Opcode) uint32 {
	switch {
	case op.Within(I32Eqz, I64Extend32S), op.Within(I32TruncSatF32S, I64TruncSatF64U):
	case op.IsLoad(), op.IsStore(), op.Within(V128Load, V128Store), op == V128Load32Zero, op == V128Load64Zero:
		return d.memoryArgument()
	case op == I32Const:
		return uint32(d.signed(32))
	case op == I64Const:
		return uint32(d.signed(64))
	case op == V128Const, op == I8x16Shuffle:
		d.bytes(16)
	case op.Within(I8x16ExtractLaneS, F64x2ReplaceLane):
		d.byte()
	case op.Within(V128Load8Lane, V128Store64Lane):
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
	case Unreachable, Nop, Return, Drop, Select, RefIsNull, ThrowRef:
	case GlobalGet, GlobalSet:
		return d.index(len(d.Globals), "global")
	case Throw:
		return d.index(len(d.Tags), "tag")
	case Call, ReturnCall:
		return d.index(len(d.Functions), "function")
	case CallIndirect, ReturnCallIndirect:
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
	const namesAMemory = 0x40
	if alignment := r.u32(); alignment&namesAMemory != 0 {
		r.unsupported(multiMemory)
	} else if alignment > 4 {
		r.invalid("alignment too large")
	}
	return r.u32()
}

// laterInstructions gives the feature of each instruction that is not supported.
var laterInstructions = map[Opcode]string{
	0x14:   functionRefs,   // call_ref
	0x15:   functionRefs,   // return_call_ref
	0xd3:   gc,             // ref.eq
	0xd4:   functionRefs,   // ref.as_non_null
	0xd5:   functionRefs,   // br_on_null
	0xd6:   functionRefs,   // br_on_non_null
	0xfb:   gc,             // the prefix of the rest
	0xfe:   threads,        // the prefix of atomics
	0xfc13: wideArithmetic, // i64.add128
	0xfc14: wideArithmetic, // i64.sub128
	0xfc15: wideArithmetic, // i64.mul_wide_s
	0xfc16: wideArithmetic, // i64.mul_wide_u
}

// refuse turns an instruction down, by the name of its feature if it has one.
func (r *reader) refuse(op Opcode, place string) {
	if feature, known := laterInstructions[op]; known {
		r.unsupported(feature)
	} else {
		r.invalid("instruction %#x is not part of %s", uint16(op), place)
	}
}
