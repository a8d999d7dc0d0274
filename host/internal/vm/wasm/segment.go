package wasm

// Constant is a constant expression. The only global that it can name is an
// imported one.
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

// Data is a data segment.
type Data struct {
	// At is the address to which Bytes are copied, or negative unless that is a
	// plain number below 2 GiB.
	At    int64
	Bytes []byte
}

// End returns the address after the segment's last byte.
func (d Data) End() int64 { return d.At + int64(len(d.Bytes)) }

func (d *decoder) constant() Constant {
	start := d.pos
	op := d.opcode()
	if op == RefFunc {
		constant := Constant{Function: d.reference()}
		if d.opcode() != End {
			d.invalid("a constant expression goes on after ref.func")
		}
		return constant
	}
	for {
		d.constantStep(op)
		if op = d.opcode(); op == End || d.err != nil {
			return Constant{Encoded: d.data[start:d.pos]}
		}
		if d.usage != nil {
			d.usage.ExtendedConstants = true
		}
	}
}

func (d *decoder) constantStep(op Opcode) {
	switch op {
	case GlobalGet:
		if global := d.index(d.ImportedGlobals, "imported global"); d.err == nil && d.Globals[global].Mutable {
			d.invalid("a constant expression reads a mutable global")
		}
	case I32Const, I64Const, F32Const, F64Const, V128Const, RefNull:
		d.immediates(op)
	case I32Add, I32Sub, I32Mul, I64Add, I64Sub, I64Mul:
	default:
		d.refuse(op, "a constant expression")
	}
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

// offset reads where a segment goes, and returns that as [Data.At] has it.
func (d *decoder) offset() int64 {
	encoded := d.constant().Encoded
	if encoded == nil {
		d.invalid("an offset is a function")
	}
	if r := (reader{data: encoded}); d.err == nil && r.opcode() == I32Const {
		if at := r.signed(32); r.opcode() == End {
			return at
		}
	}
	return -1
}

func (d *decoder) dataSegment() Data {
	const active, passive, explicit = 0, 1, 2
	at := int64(-1)
	switch mode := d.u32(); mode {
	case explicit:
		d.index(len(d.Memories), "memory")
		at = d.offset()
	case active:
		at = d.offset()
	case passive:
	default:
		d.invalid("unknown form of data segment %d", mode)
	}
	return Data{at, d.bytes(d.u32())}
}
