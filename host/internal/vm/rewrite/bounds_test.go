package rewrite_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// stretch writes straight code that works out addresses as Go does, from the
// parameters (i32 i32 i64), and sums what it loads in a fourth local.
type stretch struct {
	*rand.Rand
	code []byte
	fuel uint64
	// flawed lets the code break a rule of validation now and then.
	flawed bool
}

func (s *stretch) op(op wasm.Opcode, immediates ...byte) *stretch {
	s.code, s.fuel = append(op.Append(s.code), immediates...), s.fuel+1
	return s
}

func (s *stretch) small(op wasm.Opcode) *stretch {
	value := int64(s.IntN(48) - 16)
	if s.IntN(40) == 0 {
		value += []int64{1 << 15, -1 << 15, 1 << 16, -1 << 16}[s.IntN(4)]
	}
	return s.op(op, wasm.AppendSigned(nil, value)...)
}

func (s *stretch) flaw() byte { return map[bool]byte{true: 1}[s.flawed && s.IntN(30) == 0] }

func (s *stretch) address() {
	narrow, wide := byte(s.IntN(2))|2*s.flaw(), 2-s.flaw()
	switch s.IntN(4) {
	case 0:
		s.op(wasm.LocalGet, narrow)
	case 1:
		s.op(wasm.LocalGet, narrow).op(wasm.I64ExtendU).small(wasm.I64Const).op(wasm.I64Add).op(wasm.I32Wrap)
	case 2:
		s.op(wasm.LocalGet, wide).op(wasm.I32Wrap)
	case 3:
		s.op(wasm.LocalGet, wide).small(wasm.I64Const).op(wasm.I64Add).op(wasm.I32Wrap)
	}
}

// access writes one of ops, which touch 1, 2, 4 and 8 bytes.
func (s *stretch) access(ops ...wasm.Opcode) {
	size, offset := s.IntN(len(ops)), s.Uint32N(24)
	if s.IntN(60) == 0 {
		offset = math.MaxUint32 - offset
	}
	s.op(ops[size], binary.AppendUvarint([]byte{byte(size) + s.flaw()}, uint64(offset))...)
}

// value gives an i64, and may change a local while an address waits beneath it.
func (s *stretch) value() {
	switch s.IntN(14) {
	case 0:
		s.op(wasm.LocalGet, 2).small(wasm.I64Const).op(wasm.I64Add).op(wasm.LocalTee, 2)
	case 1, 2:
		s.op(wasm.LocalGet, byte(s.IntN(2))).small(wasm.I32Const).op(wasm.I32Sub).op(wasm.LocalTee, byte(s.IntN(2))).op(wasm.I64ExtendU)
	case 3:
		const i64DivU = 0x80
		s.op(wasm.LocalGet, 3).op(wasm.I64Const, byte(s.IntN(4))).op(i64DivU)
	case 4, 5:
		s.address()
		s.op(wasm.I64ExtendU)
	case 6:
		const f64ReinterpretI64, i64TruncF64 = 0xbf, 0xb0
		s.op(wasm.LocalGet, 3).op(f64ReinterpretI64).op(i64TruncF64)
	case 7:
		s.op(wasm.I32Const, 1).op(wasm.MemoryGrow, 0).op(wasm.I64ExtendU)
		s.fuel += 7 + 4096
	default:
		s.address()
		s.access(0x31, 0x32, 0x35, 0x29)
	}
}

func (s *stretch) module() []byte {
	for range 1 + s.IntN(8) {
		if s.IntN(2) == 0 {
			s.value()
			s.op(wasm.LocalGet, 3).op(wasm.I64Add).op(wasm.LocalSet, 3)
		} else {
			s.address()
			s.value()
			s.access(0x3c, 0x3d, 0x3e, 0x37)
		}
	}
	return s.finish()
}

// finish returns a module whose main function is the code so far.
func (s *stretch) finish() []byte {
	const i32, i64 = byte(wasm.I32), byte(wasm.I64)
	body := slices.Concat([]byte{1, 1, i64}, s.op(wasm.LocalGet, 3).code, []byte{byte(wasm.End)})
	m := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, []byte{1, 0x60, 3, i32, i32, i64, 1, i64})
	m = wasm.AppendSection(m, wasm.SectionFunction, []byte{1, 0})
	m = wasm.AppendSection(m, wasm.SectionMemory, []byte{1, 0, 1})
	m = wasm.AppendSection(m, wasm.SectionExport, []byte("\x01\x04main\x00\x00"))
	return wasm.AppendSection(m, wasm.SectionCode, binary.AppendUvarint([]byte{1}, uint64(len(body))), body)
}

// runStretch returns the trap, or else the result and all of memory.
func (m *machine) runStretch(compiled wazero.CompiledModule, contents []byte, args []uint64) (trap, state string) {
	module, err := m.runtime.InstantiateModule(m.t.Context(), compiled, wazero.NewModuleConfig())
	if err != nil {
		m.t.Fatal(err)
	}
	defer module.Close(m.t.Context())
	module.Memory().Write(0, contents)
	m.meter.Start(1e6)
	results, err := module.ExportedFunction("main").Call(m.t.Context(), args...)
	if err != nil {
		trap, _, _ = strings.Cut(err.Error(), "\n")
		return trap, ""
	}
	memory, _ := module.Memory().Read(0, pageSize)
	return "", fmt.Sprint(results) + string(memory)
}

// The addresses lie near both ends of the memory, and near where they wrap round.
func TestSharedBoundsChangeNoResult(t *testing.T) {
	contents, seen := make([]byte, pageSize), map[string]int{}
	_, _ = rand.NewChaCha8([32]byte{}).Read(contents)
	for _, m := range bothEngines(t) {
		for seed := range uint64(800) {
			s := stretch{Rand: rand.New(rand.NewPCG(seed, 0)), flawed: seed%4 == 0}
			module := s.module()
			original, invalid := m.runtime.CompileModule(t.Context(), module)
			_, rewritten, err := m.compile(module)
			if (invalid == nil) != (err == nil) {
				t.Fatalf("seed %d: compiling the original gave %v, and its rewriting %v", seed, invalid, err)
			} else if err != nil {
				seen["invalid"]++
				continue
			}
			for range 6 {
				args := []uint64{1000, 2000, 3000}
				args[s.IntN(3)] = uint64(uint32(s.IntN(2)*(pageSize-24) + s.IntN(64) - 32))
				args[2] |= uint64(s.IntN(2)) << 32
				wantTrap, want := m.runStretch(original, contents, args)
				trap, got := m.runStretch(rewritten, contents, args)
				if seen[trap]++; trap != wantTrap || got != want || trap == "" && m.meter.Spent() != s.fuel {
					t.Fatalf("seed %d, arguments %d: trap %q and fuel %d, want %q and %d; the same state: %v", seed, args, trap, m.meter.Spent(), wantTrap, s.fuel, got == want)
				}
			}
		}
	}
	if t.Log(seen); len(seen) < 5 {
		t.Error("the programs miss an outcome")
	}
}

// These two addresses are neighbours only because one of them wraps round.
func TestDistantAddressesShareNoCheck(t *testing.T) {
	var s stretch
	for _, distance := range []int64{math.MinInt32, math.MaxInt32} {
		s.op(wasm.LocalGet, 2).op(wasm.I64Const, wasm.AppendSigned(nil, distance)...).op(wasm.I64Add).op(wasm.I32Wrap)
		s.op(wasm.I32Load8U, 0, 0).op(wasm.Drop)
	}
	module := s.finish()
	for _, m := range bothEngines(t) {
		_, compiled, err := m.compile(module)
		if err != nil {
			t.Fatal(err)
		}
		if trap, _ := m.runStretch(compiled, nil, []uint64{0, 0, 1<<31 + 1}); trap != "" {
			t.Error(trap)
		}
	}
}
