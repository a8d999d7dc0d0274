package main

import (
	"fmt"
	"slices"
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
		return shape{lanes: 16, panels: 4, unsigned: true}
	}
	return shape{lanes: 8, panels: 1}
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

func (m *x86) storeLevels(to gp, v vec) {
	if m.wide {
		asm.VPMOVDB(m.v(v), low(v))
	} else {
		asm.VEXTRACTI128(operand.U8(1), m.v(v), low(m.scratch()))
		asm.VPACKSSDW(low(m.scratch()), low(v), low(v))
		asm.VPACKSSWB(low(v), low(v), low(v))
	}
	for group := range m.shape().lanes / 4 {
		asm.VPEXTRD(operand.U8(group), low(v), memory(to, group*groupBytes))
	}
}

func (m *x86) dot(sums [][]vec, levels, count gp, panels []gp, free vec) {
	if !m.wide {
		m.dotStretches(sums, levels, count, panels, free)
		return
	}
	m.multiplyGroups(sums, levels, count, panels, free, func(sum, weights, level vec) {
		asm.VPDPBUSD(m.v(level), m.v(weights), m.v(sum))
	})
}

// multiplyGroups calls accumulate for every sum, in each of count groups.
func (m *x86) multiplyGroups(sums [][]vec, levels, count gp, panels []gp, free vec, accumulate func(sum, weights, level vec)) {
	columns := len(sums[0])
	level, perPanel := free+vec(columns), columns/len(panels)
	eachGroup(m, levels, count, panels, func() {
		for c := range columns {
			m.load(free+vec(c), panels[c/perPanel], c%perPanel*runBytes/perPanel)
		}
		for i, row := range sums {
			m.broadcast(level, levels, 4*i)
			for c, sum := range row {
				accumulate(sum, free+vec(c), level)
			}
		}
	})
}

// dotStretches takes count stretches, which stretch.go of package native
// explains. The registers hold one stretch's sums as words, so the whole sums
// are on the stack.
func (m *x86) dotStretches(sums [][]vec, levels, count gp, panels []gp, free vec) {
	const whole, groups, back, size = gp(9), gp(10), gp(11), 32
	all := slices.Concat(sums...)
	asm.LEAQ(asm.AllocLocal(size*(len(all)+1)).Offset(size-1), x86Registers[whole])
	asm.ANDQ(operand.I8(-size), x86Registers[whole])
	for i, sum := range all {
		m.store(whole, size*i, sum)
	}
	ones := asm.ConstData("wordOnes", operand.U32(0x00010001))
	m.loop(count, 1, func() {
		asm.MOVQ(memory(levels, 0), x86Registers[groups])
		asm.IMUL3Q(operand.U32(runBytes), memory(levels, 8), x86Registers[back])
		asm.SUBQ(x86Registers[back], x86Registers[panels[0]])
		for i, row := range sums {
			m.broadcast(row[0], levels, 16+4*i)
			m.move(row[1], row[0])
		}
		m.advance(levels, 16+groupBytes)
		m.multiplyGroups(sums, levels, groups, panels, free, func(sum, weights, level vec) {
			asm.VPMADDUBSW(m.v(level), m.v(weights), m.v(m.scratch()))
			asm.VPADDW(m.v(m.scratch()), m.v(sum), m.v(sum))
		})
		asm.VBROADCASTSS(ones, m.v(free))
		for i, sum := range all {
			asm.VPMADDWD(m.v(free), m.v(sum), m.v(sum))
			asm.VPADDD(memory(whole, size*i), m.v(sum), m.v(sum))
			m.store(whole, size*i, sum)
		}
	})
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
