package abi

// TensorModule holds what sandbox profile 2 adds: files, and the layers of a
// neural encoder. Package sdk/go/tensor/spec defines their results to the bit.
const TensorModule = "spanseal:host/v2"

// Functions of [TensorModule]. Addresses of floats and lengths are multiples of
// four. Weights are read in place, from offset in a blob.
const (
	// ImportFileOpen is (name i32, len i32) -> i32, a blob's number or -1.
	ImportFileOpen = "file_open"
	// ImportLinear is (dst i32, src i32, rows i32, inputs i32, outputs i32, blob
	// i32, offset i64, activation i32). The activation is 0 for none, or 1 for GELU.
	ImportLinear = "tensor_linear"
	// ImportAttention is (dst i32, src i32, lengths i32, sequences i32, heads i32, size i32).
	ImportAttention = "tensor_attention"
	// ImportAddNorm is (dst i32, residual i32, rows i32, width i32, blob i32, offset
	// i64, epsilon i32). A residual of 0 is none, and epsilon is a float's bits.
	ImportAddNorm = "tensor_add_norm"
)

// FirstFile is the lowest blob number that a plugin's files have.
const FirstFile = 1 << 30
