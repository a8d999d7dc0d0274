package wasm

// Constant is a constant expression: one instruction and an end. The only
// global that it can name is an imported one.
type Constant struct {
	// Encoded is the whole expression. It is nil for a reference to Function.
	Encoded  []byte
	Function uint32
}

// Element is an element segment.
type Element struct {
	// Head is the encoding of all that comes before the items: the mode, table,
	// offset and type.
	Head []byte
	// The items are either Functions or, if that is nil, Constants.
	Functions []uint32
	Constants []Constant
}

func (d *decoder) constant() Constant {
	start := d.pos
	var constant Constant
	op := d.opcode()
	switch op {
	case RefFunc:
		constant.Function = d.reference()
	case GlobalGet:
		if global := d.index(d.ImportedGlobals, "imported global"); d.err == nil && d.Globals[global].Mutable {
			d.invalid("a constant expression reads a mutable global")
		}
	case I32Const, I64Const, F32Const, F64Const, V128Const, RefNull:
		d.immediates(op)
	default:
		d.refuse(op, "a constant expression")
	}
	switch next := d.opcode(); next {
	case End:
	case I32Const, I64Const, GlobalGet:
		d.unsupported(extendedConst)
	default:
		d.refuse(next, "a constant expression")
	}
	if op != RefFunc {
		constant.Encoded = d.data[start:d.pos]
	}
	return constant
}

func (d *decoder) element() Element {
	const inactive, explicit, expressions = 1, 2, 4
	start := d.pos
	mode := d.u32()
	if mode > inactive|explicit|expressions {
		d.invalid("unknown form of element segment %d", mode)
	}
	if mode&inactive == 0 {
		if mode&explicit != 0 {
			d.index(len(d.Tables), "table")
		}
		d.offset()
	}
	if mode&(inactive|explicit) != 0 {
		if mode&expressions != 0 {
			d.referenceType()
		} else if d.byte() != 0 {
			d.invalid("unknown kind of element")
		}
	}
	element := Element{Head: d.data[start:d.pos]}
	if mode&expressions != 0 {
		element.Constants = vector(&d.reader, MaxElements, "elements in segments", d.constant)
	} else {
		element.Functions = vector(&d.reader, MaxElements, "elements in segments", d.reference)
	}
	d.elements += uint64(len(element.Constants) + len(element.Functions))
	d.limit(d.elements, MaxElements, "elements in segments")
	return element
}

func (d *decoder) offset() {
	if d.constant().Encoded == nil {
		d.invalid("an offset is a function")
	}
}

func (d *decoder) dataSegment() struct{} {
	const active, passive, explicit = 0, 1, 2
	switch mode := d.u32(); mode {
	case explicit:
		d.index(len(d.Memories), "memory")
		d.offset()
	case active:
		d.offset()
	case passive:
	default:
		d.invalid("unknown form of data segment %d", mode)
	}
	d.bytes(d.u32())
	return struct{}{}
}
