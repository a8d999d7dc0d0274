package wasm

// Limits on a module, checked as it is read.
const (
	MaxModuleSize   = 128 << 20 // bytes
	MaxFunctionSize = 8 << 20   // bytes of one body
	MaxFunctions    = 1_000_000
	MaxTypes        = 100_000
	MaxImports      = 100_000
	MaxExports      = 100_000
	MaxGlobals      = 10_000
	MaxSegments     = 100_000   // of elements, and of data
	MaxArity        = 1_000     // parameters, and results, of one type
	MaxLocals       = 50_000    // of one function, with its parameters
	MaxTotalLocals  = 5_000_000 // of all functions together
	MaxNesting      = 100_000   // blocks open at once
	MaxElements     = 1 << 20   // in all segments together, which every instance copies
	MaxTags         = 1_000
	MaxTables       = 16
	MaxTableSize    = 1 << 20 // elements
)
