package rewrite

import (
	"math/bits"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// This pass makes memory accesses faster. Most of wazero's machine code is bounds
// checks, and it leaves one out only if it has already checked the same address
// with a higher offset. Go's compiler defeats that: it computes each address
// anew, and goes from low to high.
//
// So within a stretch, which is a run of code without branches, the accesses near
// one local are rewritten as offsets from one base address, and the furthest byte
// is read first. That one check then covers them all.
//
// No result changes. Nothing in a stretch has an effect, tests the fuel or traps
// in another way, so nobody can tell which of its accesses failed. And the base
// is the address of one of them: if that lies within the memory, adding up to
// maxSpan to it cannot wrap round.
const (
	// maxSpan is the page by which every memory falls short of 4 GiB.
	maxSpan = 1 << 16
	// maxFamilies ends a stretch, and so bounds the locals added to a function.
	maxFamilies = 16
)

// boundsSharer rewrites the stretches of functions, reusing its memory.
type boundsSharer struct {
	out       []wasm.Instruction
	families  []family
	addresses []address // in the order of the code
	waiting   []int     // the addresses on the stack
}

// family is the addresses that lie at constant distances from one value of a local.
type family struct {
	local uint32
	wide  bool // the local is an i64
	stale bool // the local has another value now
	// moved is what has been added to the local since.
	moved int64

	accesses int
	// lowest is the least distance of an address that is used. firstEnd and
	// furthest are those of the last byte of the first access, and of any.
	lowest, firstEnd, furthest int64
	base                       uint32 // the local for it, once that is set
}

// address is a run of instructions that gives a member of a family.
type address struct {
	from, to int
	family   int
	distance int64
	height   int // of the stack, with it on top
	access   int // the position of the load or store that takes it, or zero
}

// share returns the code with its checks shared, and how many i32 locals that
// needs from firstBase on.
func (s *boundsSharer) share(c *wasm.Code, code []wasm.Instruction, firstBase uint32) (shared []wasm.Instruction, bases int) {
	s.out = s.out[:0]
	for len(code) > 0 {
		end := s.read(c, code)
		bases = max(bases, s.write(code[:end], firstBase))
		code = code[end:]
	}
	return s.out, bases
}

// read finds the families of the stretch that code begins with, and returns its
// length. Whatever ends a stretch counts as its last instruction.
func (s *boundsSharer) read(c *wasm.Code, code []wasm.Instruction) int {
	s.families, s.addresses, s.waiting = s.families[:0], s.addresses[:0], s.waiting[:0]
	for at, height := 0, 0; ; at++ {
		in := code[at]
		if !isQuiet(in.Op) || len(s.families) == maxFamilies {
			return at + 1
		}
		height += stackChange(in.Op)
		untouched := height - results(in.Op)
		for top := len(s.waiting) - 1; top >= 0 && s.addresses[s.waiting[top]].height > untouched; top-- {
			if a := &s.addresses[s.waiting[top]]; a.height == untouched+1 && isAccess(in.Op) {
				s.use(a, at, in, c.Encoding(in)[1])
			}
			s.waiting = s.waiting[:top]
		}
		switch in.Op {
		case wasm.LocalGet:
			at += s.noteAddress(code, at, height) - 1
		case wasm.LocalSet, wasm.LocalTee:
			s.noteChange(code[:at+1])
		}
	}
}

// isQuiet reports whether an instruction may be part of a stretch: it does not
// branch or call, and can trap only by an access out of bounds.
func isQuiet(op wasm.Opcode) bool {
	if op.IsDivision() || op.IsTruncation() {
		return false
	}
	return op == toll || op == wasm.Nop || op.Within(wasm.Drop, wasm.GlobalSet) || isAccess(op) || op.Within(wasm.I32Const, wasm.I64Extend32S)
}

// results returns how many values a quiet instruction gives.
func results(op wasm.Opcode) int {
	if op == toll || op == wasm.Nop || op == wasm.Drop || op == wasm.LocalSet || op == wasm.GlobalSet || op.IsStore() {
		return 0
	}
	return 1
}

func isAccess(op wasm.Opcode) bool { return op.IsLoad() || op.IsStore() }

// accessSizes has the bytes that each load and store touches.
var accessSizes = [...]uint8{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

func begins(code []wasm.Instruction, ops ...wasm.Opcode) bool {
	return len(code) >= len(ops) && slices.EqualFunc(code[:len(ops)], ops, func(in wasm.Instruction, op wasm.Opcode) bool { return in.Op == op })
}

// noteAddress records a local.get, with any constant added to it, as a possible
// address, and returns how many instructions that is. The local's type is
// guessed from the instructions. The family's first address is left as it was,
// so the engine still refuses a module in which the guess is wrong.
func (s *boundsSharer) noteAddress(code []wasm.Instruction, at, height int) (length int) {
	var wide bool
	var added uint32
	switch rest := code[at+1:]; {
	case begins(rest, wasm.I64ExtendU, wasm.I64Const, wasm.I64Add, wasm.I32Wrap):
		length, added = 5, rest[1].Arg
	case begins(rest, wasm.I64Const, wasm.I64Add, wasm.I32Wrap):
		length, added, wide = 4, rest[0].Arg, true
	case begins(rest, wasm.I32Wrap):
		length, wide = 2, true
	default:
		length = 1
	}
	i := slices.IndexFunc(s.families, func(f family) bool { return f.local == code[at].Arg && f.wide == wide && !f.stale })
	if i < 0 {
		i, s.families = len(s.families), append(s.families, family{local: code[at].Arg, wide: wide})
	}
	s.waiting = append(s.waiting, len(s.addresses))
	s.addresses = append(s.addresses, address{from: at, to: at + length, family: i, distance: s.families[i].moved + int64(int32(added)), height: height})
	return length
}

// noteChange handles the write to a local with which code ends. That ends the
// local's families, unless it only subtracts a constant, as Go does to its stack
// pointer before a call.
func (s *boundsSharer) noteChange(code []wasm.Instruction) {
	local, step := code[len(code)-1].Arg, code[max(len(code)-4, 0):]
	for i := range s.families {
		switch f := &s.families[i]; {
		case f.local != local:
		case begins(step, wasm.LocalGet, wasm.I32Const, wasm.I32Sub) && step[0].Arg == local:
			f.moved -= int64(int32(step[1].Arg))
		default:
			f.stale = true
		}
	}
}

// use adds an access to its address's family. One whose alignment is invalid
// stays as it is, for the engine to refuse.
func (s *boundsSharer) use(a *address, at int, access wasm.Instruction, alignment byte) {
	size := accessSizes[access.Op-wasm.I32Load]
	if max(a.distance, -a.distance) > maxSpan/2 || access.Arg > maxSpan || int(alignment) >= bits.Len8(size) {
		return
	}
	f, end := &s.families[a.family], a.distance+int64(access.Arg)+int64(size)-1
	f.accesses++
	if f.accesses == 1 {
		f.lowest, f.firstEnd, f.furthest = a.distance, end, end
	}
	f.lowest, f.furthest, a.access = min(f.lowest, a.distance), max(f.furthest, end), at
}

// write appends a stretch that has been read, and returns how many bases it has.
func (s *boundsSharer) write(code []wasm.Instruction, firstBase uint32) (bases int) {
	shared := slices.DeleteFunc(s.addresses, func(a address) bool { return a.access == 0 || s.families[a.family].accesses < 2 })
	next, waiting := 0, s.waiting[:0]
	for at := 0; at < len(code); at++ {
		switch top := len(waiting) - 1; {
		case top >= 0 && shared[waiting[top]].access == at:
			a := shared[waiting[top]]
			s.add(toll, 1).add(code[at].Op, int64(code[at].Arg)+a.distance-s.families[a.family].lowest)
			waiting = waiting[:top]
		case next < len(shared) && shared[next].from == at:
			a := shared[next]
			if f := &s.families[a.family]; f.base != 0 {
				s.add(toll, int64(a.to-a.from)).add(wasm.LocalGet, int64(f.base))
			} else {
				f.base, bases = firstBase+uint32(bases), bases+1
				s.out = append(s.out, code[a.from:a.to]...)
				s.setBase(f, a.distance)
			}
			waiting, next, at = append(waiting, next), next+1, a.to-1
		default:
			s.out = append(s.out, code[at])
		}
	}
	return bases
}

// setBase turns the address on the stack into its family's base, and checks that.
func (s *boundsSharer) setBase(f *family, distance int64) {
	if distance != f.lowest {
		s.add(wasm.I32Const, f.lowest-distance).add(wasm.I32Add, 0)
	}
	s.add(wasm.LocalTee, int64(f.base))
	if f.firstEnd < f.furthest {
		s.add(wasm.I32Load8U, f.furthest-f.lowest).add(wasm.Drop, 0).add(wasm.LocalGet, int64(f.base))
	}
}

func (s *boundsSharer) add(op wasm.Opcode, arg int64) *boundsSharer {
	s.out = append(s.out, wasm.Instruction{Op: op, Arg: uint32(arg)})
	return s
}

// stackChange is what an instruction adds to the operand stack, but for the
// values in a signature. Most vector instructions count as taking one operand.
func stackChange(op wasm.Opcode) int {
	switch {
	case op == wasm.LocalGet, op == wasm.GlobalGet, op == wasm.MemorySize, op == wasm.TableSize,
		op.IsConst(), op == wasm.V128Const, op == wasm.RefNull, op == wasm.RefFunc:
		return 1
	case op == wasm.LocalSet, op == wasm.GlobalSet, op == wasm.Drop, op == wasm.If, op == wasm.BrIf, op == wasm.CallIndirect,
		op.IsComparison(), op.IsIntegerArithmetic(), op.IsFloatArithmetic():
		return -1
	case op.IsStore(), op == wasm.V128Store, op == wasm.Select, op == wasm.SelectTyped:
		return -2
	case op == wasm.MemoryCopy, op == wasm.MemoryFill:
		return -3
	}
	return 0
}
