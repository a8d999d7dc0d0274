package wasm

import (
	"encoding/binary"
	"strings"
)

// Features from after WebAssembly 2.0, as refusals name them.
const (
	functionRefs   = "typed function references"
	gc             = "garbage collection"
	memory64       = "memory64"
	multiMemory    = "multi-memory"
	customPages    = "custom page sizes"
	relaxedSIMD    = "relaxed SIMD"
	threads        = "threads"
	wideArithmetic = "wide arithmetic"
)

// ValueType is the type of a value, as it is encoded.
type ValueType byte

// The value types.
const (
	I32       ValueType = 0x7f
	I64       ValueType = 0x7e
	F32       ValueType = 0x7d
	F64       ValueType = 0x7c
	V128      ValueType = 0x7b
	FuncRef   ValueType = 0x70
	ExternRef ValueType = 0x6f
	ExnRef    ValueType = 0x69

	nullExnRef ValueType = 0x74 // read as an ExnRef
)

func (t ValueType) String() string {
	return map[ValueType]string{
		I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", FuncRef: "funcref", ExternRef: "externref", ExnRef: "exnref",
	}[t]
}

// Signature is the type of a function or a block.
type Signature struct {
	Params, Results []ValueType
}

// String gives the form "(i32, i64) -> (i32)".
func (s Signature) String() string {
	list := func(types []ValueType) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = t.String()
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(s.Params) + " -> " + list(s.Results)
}

// Append appends the signature as an entry of the type section.
func (s Signature) Append(out []byte) []byte {
	out = append(out, signatureForm)
	for _, types := range [][]ValueType{s.Params, s.Results} {
		out = binary.AppendUvarint(out, uint64(len(types)))
		for _, t := range types {
			out = append(out, byte(t))
		}
	}
	return out
}

const signatureForm = 0x60

func (r *reader) signature() Signature {
	switch form := r.byte(); form {
	case signatureForm:
	case 0x4e, 0x4f, 0x50, 0x5e, 0x5f: // rec, sub final, sub, array, struct
		r.unsupported(gc)
	default:
		r.invalid("unknown form of type %#x", form)
	}
	return Signature{vector(r, MaxArity, "parameters", r.valueType), vector(r, MaxArity, "results", r.valueType)}
}

func (r *reader) valueType() ValueType {
	t := ValueType(r.byte())
	switch {
	case V128 <= t && t <= I32, t == FuncRef:
	case t == ExternRef:
		if r.usage != nil {
			r.usage.externRefs = true
		}
	case t == 0x63, t == 0x64: // ref null, ref
		r.unsupported(functionRefs)
	case t == ExnRef, t == nullExnRef:
		if r.usage != nil {
			r.usage.Exceptions, r.usage.exnRefs = true, append(r.usage.exnRefs, r.pos-1)
		}
		return ExnRef
	case 0x6a <= t && t <= 0x73: // from arrayref to nullfuncref
		r.unsupported(gc)
	default:
		r.invalid("unknown value type %#x", byte(t))
	}
	return t
}

func (r *reader) referenceType() {
	if t := r.valueType(); t != FuncRef && t != ExternRef && t != ExnRef {
		r.invalid("%s is not a reference type", t)
	}
}
