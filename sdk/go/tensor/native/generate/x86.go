package main

import (
	"fmt"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 is AVX-512 with VNNI if it is wide, and otherwise AVX2 with FMA.
type x86 struct {
	wide   bool
	labels int
}

// x86Registers leaves out AX, through which constants pass.
var x86Registers = []reg.GPPhysical{
	reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R15,
}

func (m *x86) shape() shape {
	if m.wide {
		return shape{lanes: 16, panels: 4, groupSize: 4, unsigned: true}
	}
	return shape{lanes: 8, panels: 1, groupSize: 8, unsigned: true}
}

func (m *x86) v(v vec) operand.Op {
	if m.wide {
		return reg.Vector.Lookup(reg.Index(v), reg.S512)
	}
	return reg.Vector.Lookup(reg.Index(v), reg.S256)
}

// low is the first 16 bytes of a vector.
func low(v vec) operand.Op { return reg.Vector.Lookup(reg.Index(v), reg.S128) }

func (m *x86) scratch() vec {
	if m.wide {
		return 31
	}
	return 15
}

func memory(base gp, at int) operand.Mem { return operand.Mem{Base: x86Registers[base], Disp: at} }

func (m *x86) function(name, parameters string, body func()) {
	suffix := "AVX2"
	if m.wide {
		suffix = "AVX512"
	}
	asm.TEXT(name+suffix, asm.NOSPLIT, "func("+parameters+")")
	for i := range strings.Count(parameters, ",") + 1 {
		asm.Load(asm.ParamIndex(i), x86Registers[i])
	}
	body()
	asm.VZEROUPPER()
	asm.RET()
}

func (m *x86) loop(count gp, step int, body func()) {
	m.labels++
	label := fmt.Sprint("loop", m.labels)
	asm.Label(label)
	body()
	asm.SUBQ(operand.U8(step), x86Registers[count])
	asm.JG(operand.LabelRef(label))
}

func (m *x86) advance(pointer gp, bytes int) { asm.ADDQ(operand.U32(bytes), x86Registers[pointer]) }
func (m *x86) copy(to, from gp)              { asm.MOVQ(x86Registers[from], x86Registers[to]) }

func (m *x86) offset(to, from, by gp) {
	asm.LEAQ(memory(from, 0).Idx(x86Registers[by], 1), x86Registers[to])
}

func (m *x86) load(to vec, from gp, at int)      { asm.VMOVUPS(memory(from, at), m.v(to)) }
func (m *x86) broadcast(to vec, from gp, at int) { asm.VBROADCASTSS(memory(from, at), m.v(to)) }
func (m *x86) store(to gp, at int, from vec)     { asm.VMOVUPS(m.v(from), memory(to, at)) }
func (m *x86) move(to, from vec)                 { asm.VMOVAPS(m.v(from), m.v(to)) }
func (m *x86) accumulate(sum, a, b vec)          { asm.VFMADD231PS(m.v(a), m.v(b), m.v(sum)) }
func (m *x86) scale(v, by, plus vec)             { asm.VFMADD213PS(m.v(plus), m.v(by), m.v(v)) }
func (m *x86) lessSquare(v, from vec)            { asm.VFNMADD213PS(m.v(from), m.v(v), m.v(v)) }
func (m *x86) shiftLeft(v vec, bits int)         { asm.VPSLLD(operand.U8(bits), m.v(v), m.v(v)) }
func (m *x86) toFloat(v vec)                     { asm.VCVTDQ2PS(m.v(v), m.v(v)) }
func (m *x86) toInt(v vec)                       { asm.VCVTPS2DQ(m.v(v), m.v(v)) }

func (m *x86) constant(to vec, bits uint32) {
	if bits == 0 {
		asm.VXORPS(m.v(to), m.v(to), m.v(to))
		return
	}
	asm.MOVL(operand.U32(bits), reg.EAX)
	asm.VMOVD(reg.EAX, low(to))
	asm.VBROADCASTSS(low(to), m.v(to))
}

func (m *x86) do(op operation, to, a, b vec) {
	map[operation]func(...operand.Op){
		add: asm.VADDPS, subtract: asm.VSUBPS, multiply: asm.VMULPS, divide: asm.VDIVPS, greater: asm.VMAXPS,
		addInt: asm.VPADDD, subtractInt: asm.VPSUBD, maxUint: asm.VPMAXUD, minUint: asm.VPMINUD, and: asm.VANDPS,
	}[op](m.v(b), m.v(a), m.v(to))
}

func (m *x86) replaceNaN(v, with vec) {
	const unordered = operand.U8(3)
	if m.wide {
		asm.VCMPPS(unordered, m.v(v), m.v(v), reg.K1)
		asm.VMOVAPS(m.v(with), reg.K1, m.v(v))
		return
	}
	mask := m.v(m.scratch())
	asm.VCMPPS(unordered, m.v(v), m.v(v), mask)
	asm.VBLENDVPS(mask, m.v(with), m.v(v), m.v(v))
}

// storeLevels keeps bytes for VNNI. For AVX2 it keeps words, the even inputs of
// a group before the odd ones.
func (m *x86) storeLevels(to gp, stride int, v vec) {
	if m.wide {
		asm.VPMOVDB(m.v(v), low(v))
		for group := range 4 {
			asm.VPEXTRD(operand.U8(group), low(v), memory(to, group*stride))
		}
		return
	}
	asm.VPACKSSDW(m.v(v), m.v(v), m.v(v))
	asm.VPSHUFLW(operand.U8(0b11_01_10_00), m.v(v), m.v(v))
	asm.VMOVQ(low(v), memory(to, 0))
	asm.VEXTRACTI128(operand.U8(1), m.v(v), low(v))
	asm.VMOVQ(low(v), memory(to, stride))
}

func (m *x86) dotGroup(sums [][]vec, levels gp, panels []gp, free vec) {
	if !m.wide {
		m.dotWords(sums, levels, panels[0], free)
		return
	}
	level := free + vec(len(panels))
	for c, panel := range panels {
		m.load(free+vec(c), panel, 0)
	}
	for i, row := range sums {
		m.broadcast(level, levels, 4*i)
		for c, sum := range row {
			asm.VPDPBUSD(m.v(level), m.v(free+vec(c)), m.v(sum))
		}
	}
}

// dotWords widens weights to words, since AVX2's product of bytes saturates:
// first the even ones, and then the odd.
func (m *x86) dotWords(sums [][]vec, levels, panel gp, free vec) {
	level, product := free+2, m.scratch()
	lowBytes := asm.GLOBL("lowBytes", asm.RODATA|asm.NOPTR)
	for i := range 4 {
		asm.DATA(8*i, operand.U64(0x00ff00ff00ff00ff))
	}
	for odd := range 2 {
		for c := range 2 {
			weights := free + vec(c)
			m.load(weights, panel, 32*c)
			if odd == 1 {
				asm.VPSRLW(operand.U8(8), m.v(weights), m.v(weights))
			} else {
				asm.VPAND(lowBytes, m.v(weights), m.v(weights))
			}
		}
		for i, row := range sums {
			m.broadcast(level, levels, 8*i+4*odd)
			for c, sum := range row {
				asm.VPMADDWD(m.v(level), m.v(free+vec(c)), m.v(product))
				m.do(addInt, sum, sum, product)
			}
		}
	}
}

// describeCPUID emits what package native needs to learn the processor's
// features, since the kit depends on nothing but the standard library.
func describeCPUID() {
	asm.TEXT("cpuid", asm.NOSPLIT, "func(leaf uint32) (a, b, c uint32)")
	asm.Load(asm.Param("leaf"), reg.EAX)
	asm.XORL(reg.ECX, reg.ECX)
	asm.CPUID()
	for i, result := range []reg.Register{reg.EAX, reg.EBX, reg.ECX} {
		asm.Store(result, asm.ReturnIndex(i))
	}
	asm.RET()

	asm.TEXT("savedState", asm.NOSPLIT, "func() uint32")
	asm.XORL(reg.ECX, reg.ECX)
	asm.XGETBV()
	asm.Store(reg.EAX, asm.ReturnIndex(0))
	asm.RET()
}
