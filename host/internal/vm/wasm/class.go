package wasm

// The standard numbers related instructions consecutively, so a class of them
// is a range or two.

// Within reports whether op lies between two opcodes, both included.
func (op Opcode) Within(first, last Opcode) bool { return first <= op && op <= last }

// IsTailCall reports whether op is a call that takes the place of its caller.
func (op Opcode) IsTailCall() bool { return op == ReturnCall || op == ReturnCallIndirect }

// IsTry reports whether op opens a block that catches exceptions.
func (op Opcode) IsTry() bool { return op == TryTable || op == LegacyTry }

// IsThrow reports whether op throws an exception.
func (op Opcode) IsThrow() bool { return op == Throw || op == ThrowRef || op == Rethrow }

// IsLoad reports whether op loads a number, as opposed to a vector.
func (op Opcode) IsLoad() bool { return op.Within(I32Load, I64Load32U) }

// IsStore reports whether op stores a number.
func (op Opcode) IsStore() bool { return op.Within(I32Store, I64Store32) }

// IsConst reports whether op gives a constant number.
func (op Opcode) IsConst() bool { return op.Within(I32Const, F64Const) }

// IsComparison reports whether op compares two numbers.
func (op Opcode) IsComparison() bool { return op.Within(I32Eq, I32GeU) || op.Within(I64Eq, F64Ge) }

// IsIntegerArithmetic reports whether op makes one integer of two.
func (op Opcode) IsIntegerArithmetic() bool {
	return op.Within(I32Add, I32Rotr) || op.Within(I64Add, I64Rotr)
}

// IsFloatArithmetic reports whether op makes one float of two.
func (op Opcode) IsFloatArithmetic() bool {
	return op.Within(F32Add, F32Copysign) || op.Within(F64Add, F64Copysign)
}

// IsDivision reports whether op is an integer division or remainder, which can trap.
func (op Opcode) IsDivision() bool { return op.Within(I32DivS, I32RemU) || op.Within(I64DivS, I64RemU) }

// IsTruncation reports whether op turns a float into an integer, and can trap.
func (op Opcode) IsTruncation() bool {
	return op.Within(I32TruncF32S, I32TruncF64U) || op.Within(I64TruncF32S, I64TruncF64U)
}

// IsIntegerConversion reports whether op turns an integer into another type of number.
func (op Opcode) IsIntegerConversion() bool {
	return op == I32Wrap || op == I64ExtendS || op == I64ExtendU ||
		op.Within(F32ConvertI32S, F32ConvertI64U) || op.Within(F64ConvertI32S, F64ConvertI64U)
}

// IsPrefixed reports whether op is written as a prefix and a number, as vector
// and bulk instructions are.
func (op Opcode) IsPrefixed() bool { return op > 0xff }
