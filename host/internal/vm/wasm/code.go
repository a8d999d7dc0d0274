package wasm

// Body is the code of a function.
type Body struct {
	// Locals declares the locals that follow the parameters.
	Locals []Locals
	// LocalCount counts both.
	LocalCount int

	start, end int // of the instructions
}

// Size returns the number of bytes in the body's instructions.
func (b Body) Size() int { return b.end - b.start }

// Start returns the offset of the body's first instruction in its module.
func (b Body) Start() int { return b.start }

// Locals is a run of locals of one type.
type Locals struct {
	Count uint32
	Type  ValueType
}

// Instruction is a decoded instruction.
type Instruction struct {
	Op Opcode
	// Arg is the index that the instruction names, the offset of a load or a
	// store, or the low 32 bits of an integer constant. For an indirect call it
	// is the type.
	//
	// A function's labels are numbered in the order in which they open, and that
	// number is the Arg of whatever opens, divides, ends or names one. A delegate
	// ends the innermost try, and has the label that it names.
	Arg uint32

	start, end uint32
}

// Offset returns where the instruction lies in its module, or zero if nowhere.
func (in Instruction) Offset() uint32 { return in.start }

// Replace returns an instruction that has this one's offset, and no encoding.
func (in Instruction) Replace(op Opcode, arg uint32) Instruction {
	return Instruction{Op: op, Arg: arg, start: in.start, end: in.start}
}

// Code is the instructions of one function. The first is a block that stands
// for the function itself and has no encoding; the last is its end.
type Code struct {
	Instructions []Instruction
	LabelCount   uint32
	// Catches has the clauses of each try_table or try, by its label. They are no
	// part of its encoding.
	Catches map[uint32][]Catch

	module *Module
	labels []uint32 // for each br_table, a count and then that many labels
	open   []openLabel
}

// Catch is a clause of a try_table. It takes the exceptions of one Tag, with their
// payload, or else All, and branches to Label. With Ref it gives an exnref too.
//
// The clause of a legacy try has code in place of a Label. It has Ref if a rethrow
// names it.
type Catch struct {
	Tag, Label uint32
	All, Ref   bool
}

type openLabel struct {
	number uint32
	part   Opcode // what began the part that is being read, such as an if or its else
}

// Encoding returns an instruction as the module has it.
func (c *Code) Encoding(in Instruction) []byte { return c.module.binary[in.start:in.end] }

// Labels returns the labels of a br_table, the default last.
func (c *Code) Labels(in Instruction) []uint32 { return c.labels[in.Arg+1:][:c.labels[in.Arg]] }

// BlockArity returns how many values the block, loop, if or try with the given
// encoding takes from the stack, and how many it leaves.
func (m *Module) BlockArity(encoding []byte) (params, results int) {
	r := reader{data: encoding, pos: 1}
	switch index := r.signed(33); {
	case index >= 0:
		return len(m.Types[index].Params), len(m.Types[index].Results)
	case encoding[1] == EmptyBlock:
		return 0, 0
	}
	return 0, 1
}

// BlockType returns the index of the type of a block that has parameters.
func BlockType(encoding []byte) uint32 {
	r := reader{data: encoding, pos: 1}
	return uint32(r.signed(33))
}

// EmptyBlock is the type of a block with no parameters or results.
const EmptyBlock = 0x40

func (d *decoder) bodies() {
	function := d.ImportedFunctions
	d.Bodies = vector(&d.reader, MaxFunctions, "functions", func() Body {
		if function == len(d.Functions) {
			d.invalid("more bodies than functions")
			return Body{}
		}
		function++
		return d.body(len(d.Signature(uint32(function - 1)).Params))
	})
}

func (d *decoder) body(params int) Body {
	size := len(d.bytes(d.u32()))
	r := reader{data: d.data[:d.pos], pos: d.pos - size, usage: d.usage}
	r.limit(uint64(size), MaxFunctionSize, "bytes in a function")
	count := uint64(params)
	locals := vector(&r, MaxLocals, "locals in a function", func() Locals {
		run := Locals{r.u32(), r.valueType()}
		count += uint64(run.Count)
		return run
	})
	d.locals += count
	r.limit(count, MaxLocals, "locals in a function")
	r.limit(d.locals, MaxTotalLocals, "locals")
	if r.err != nil {
		d.stop(r.err)
	}
	return Body{Locals: locals, LocalCount: int(count), start: r.pos, end: len(r.data)}
}

// Instructions decodes a body into code, whose memory it reuses. Several bodies
// may be decoded at once.
func (m *Module) Instructions(body Body, code *Code) error {
	d := decoder{reader{data: m.binary[:body.end], pos: body.start}, m}
	list := append(code.Instructions[:0], Instruction{Op: Block})
	open := append(code.open[:0], openLabel{})
	code.module, code.labels, code.LabelCount = m, code.labels[:0], 1
	code.Catches = nil
	target := func() openLabel { return open[len(open)-1-int(d.index(len(open), "label"))] }
	label := func() uint32 { return target().number }

	for len(open) > 0 && d.err == nil {
		in := Instruction{start: uint32(d.pos)}
		in.Op = d.opcode()
		switch in.Op {
		case LocalGet, LocalSet, LocalTee:
			in.Arg = d.index(body.LocalCount, "local")
		case Block, Loop, If, LegacyTry:
			d.blockType()
			d.limit(uint64(len(open)), MaxNesting, "nested blocks")
			in.Arg, open = code.LabelCount, append(open, openLabel{code.LabelCount, in.Op})
			code.LabelCount++
		case TryTable:
			d.blockType()
			d.limit(uint64(len(open)), MaxNesting, "nested blocks")
			in.Arg, in.end = code.LabelCount, uint32(d.pos)
			code.addCatches(in.Arg, d.catches(label)...)
			list, open = append(list, in), append(open, openLabel{number: in.Arg})
			code.LabelCount++
			continue
		case Else:
			innermost := &open[len(open)-1]
			if innermost.part != If {
				d.invalid("else without if")
			}
			in.Arg, innermost.part = innermost.number, Else
		case LegacyCatch, LegacyCatchAll:
			innermost := &open[len(open)-1]
			if innermost.part != LegacyTry && innermost.part != LegacyCatch {
				d.invalid("catch without try")
			}
			in.Arg, innermost.part = innermost.number, in.Op
			code.addCatches(in.Arg, d.catch(in.Op == LegacyCatchAll))
		case Delegate:
			if open[len(open)-1].part != LegacyTry {
				d.invalid("delegate without try")
				break
			}
			open = open[:len(open)-1]
			in.Arg = label()
		case Rethrow:
			named := target()
			if named.part != LegacyCatch && named.part != LegacyCatchAll {
				d.invalid("rethrow without catch")
				break
			}
			in.Arg = named.number
			clauses := code.Catches[in.Arg]
			clauses[len(clauses)-1].Ref = true
		case End:
			in.Arg, open = open[len(open)-1].number, open[:len(open)-1]
		case Br, BrIf:
			in.Arg = label()
		case BrTable:
			in.Arg = uint32(len(code.labels))
			count := d.count(MaxFunctionSize, "labels") + 1
			code.labels = append(code.labels, uint32(count))
			for range count {
				code.labels = append(code.labels, label())
			}
		default:
			in.Arg = d.immediates(in.Op)
		}
		in.end = uint32(d.pos)
		list = append(list, in)
	}
	if d.more() {
		d.invalid("instructions after the end of a function")
	}
	code.Instructions, code.open = list, open
	return d.err
}

func (c *Code) addCatches(label uint32, catches ...Catch) {
	if c.Catches == nil {
		c.Catches = map[uint32][]Catch{}
	}
	c.Catches[label] = append(c.Catches[label], catches...)
}

// catch reads the tag of a clause, if it has one.
func (d *decoder) catch(all bool) Catch {
	if all {
		return Catch{All: true}
	}
	return Catch{Tag: d.index(len(d.Tags), "tag")}
}

func (d *decoder) catches(label func() uint32) (catches []Catch) {
	const ref, all = 1, 2
	for range d.count(MaxFunctionSize, "catch clauses") {
		kind := d.byte()
		if kind > ref|all {
			d.invalid("unknown kind of catch %#x", kind)
		}
		catch := d.catch(kind&all != 0)
		catch.Ref, catch.Label = kind&ref != 0, label()
		catches = append(catches, catch)
	}
	return catches
}

func (d *decoder) blockType() {
	switch first := d.peek(); {
	case first == EmptyBlock:
		d.byte()
	case first&0xc0 == 0x40: // a negative number of one byte
		d.valueType()
	default:
		if index := d.signed(33); index < 0 || index >= int64(len(d.Types)) {
			d.invalid("unknown type %d", index)
		}
	}
}
