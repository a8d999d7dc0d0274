package wasm

import (
	"bytes"
	"errors"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// Usage is what a module uses beyond WebAssembly 2.0.
type Usage struct {
	Exceptions, ExtendedConstants bool
	// TailCalls lists each different one, in the order of the code.
	TailCalls []TailCall

	seen       map[TailCall]bool
	exnRefs    []int // where the module names that type
	externRefs bool
}

// TailCall is where a tail call leads: to a Function if it is Direct, and
// otherwise through a Table.
type TailCall struct {
	Type, Function, Table uint32
	Direct                bool
}

// TailCall decodes a return_call or a return_call_indirect that has been checked.
func (m *Module) TailCall(encoding []byte) TailCall {
	r := reader{data: encoding}
	if r.opcode() == ReturnCall {
		function := r.u32()
		return TailCall{Type: m.Functions[function], Function: function, Direct: true}
	}
	return TailCall{Type: r.u32(), Table: r.u32()}
}

// Any reports whether the module is more than WebAssembly 2.0.
func (u *Usage) Any() bool { return u.Exceptions || u.ExtendedConstants || len(u.TailCalls) > 0 }

// WithoutExnRefs returns the module that was surveyed, with externref for each exnref.
func (u *Usage) WithoutExnRefs(module []byte) []byte {
	if len(u.exnRefs) > 0 {
		module = bytes.Clone(module)
	}
	for _, at := range u.exnRefs {
		module[at] = byte(ExternRef)
	}
	return module
}

// Survey finds what a module uses. It skims the code, and leaves most faults in
// it for [Module.Instructions] to find.
func Survey(module []byte) (*Usage, error) {
	usage := &Usage{seen: map[TailCall]bool{}}
	m, err := decode(module, SectionData, usage)
	if err != nil {
		return nil, err
	}
	for _, body := range m.Bodies {
		d := decoder{reader{data: module[:body.end], pos: body.start, usage: usage}, m}
		for d.skipPlain(); d.more(); d.skipPlain() {
			d.surveyInstruction()
		}
		if d.err != nil {
			return nil, d.err
		}
	}
	usage.Exceptions = usage.Exceptions || len(m.Tags) > 0
	if usage.Exceptions && usage.externRefs {
		// Without its exnrefs, nothing could tell the two types apart.
		return nil, hint.Wrap(errors.New("unsupported WebAssembly feature: externref together with exception handling"),
			"build it without externref, for which the sandbox has no values")
	}
	return usage, nil
}

// plainOperands has, for each common instruction that can hold nothing of note, one
// more than the numbers that follow it.
var plainOperands = func() (table [256]uint8) {
	for i := range table {
		switch op := Opcode(i); {
		case op.Within(I32Eqz, I64Extend32S), op <= Nop, op == Else, op == End, op == Return, op == Drop, op == Select:
			table[i] = 1
		case op.Within(LocalGet, GlobalSet), op == I32Const, op == I64Const, op == Br, op == BrIf, op == Call:
			table[i] = 2
		case op.Within(I32Load, I64Store32), op == CallIndirect:
			table[i] = 3
		}
	}
	return table
}()

// skipPlain passes over those instructions, and over blocks without a type. Every
// load of a plugin comes through here, so it does no more than it must.
func (r *reader) skipPlain() {
	data, pos := r.data, r.pos
	for pos+1 < len(data) {
		op := data[pos]
		left := plainOperands[op]
		if left == 0 {
			if !Opcode(op).Within(Block, If) || data[pos+1] != EmptyBlock {
				break
			}
			left = 2
		}
		for pos++; left > 1 && pos < len(data); pos++ {
			left -= ^data[pos] >> 7 // a number ends at a byte below 0x80
		}
	}
	r.pos = pos
}

func (d *decoder) surveyInstruction() {
	start := d.pos
	switch op := d.opcode(); op {
	case Else, End, LegacyCatchAll:
	case LegacyCatch, Rethrow, Delegate:
		d.u32()
	case Block, Loop, If:
		d.blockType()
	case BrTable:
		for range d.count(MaxFunctionSize, "labels") + 1 {
			d.u32()
		}
	case LegacyTry:
		d.usage.Exceptions = true
		d.blockType()
	case TryTable:
		d.usage.Exceptions = true
		d.blockType()
		d.catches(d.u32)
	case Throw, ThrowRef:
		d.usage.Exceptions = true
		d.immediates(op)
	case ReturnCall, ReturnCallIndirect:
		if d.immediates(op); d.err != nil {
			return
		}
		if call := d.TailCall(d.data[start:d.pos]); !d.usage.seen[call] {
			d.usage.seen[call], d.usage.TailCalls = true, append(d.usage.TailCalls, call)
		}
	default:
		d.immediates(op)
	}
}
