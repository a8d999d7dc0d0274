// Package compilertest builds small modules that are costly to compile. Each
// exports a function "run" that does nothing.
package compilertest

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

const nothing, noLocals, end = "\x60\x00\x00", "\x00", "\x0b"

func number(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

func vector(items ...string) []byte { return []byte(number(len(items)) + strings.Join(items, "")) }

// function has the index of its type, and a body without its end.
type function struct {
	signature int
	body      string
}

// build adds "run" as the last function. The first type must be nothing.
func build(types []string, functions ...function) []byte {
	var signatures, bodies []string
	for _, f := range append(functions, function{0, noLocals}) {
		signatures, bodies = append(signatures, number(f.signature)), append(bodies, number(len(f.body)+1)+f.body+end)
	}
	module := wasm.AppendSection([]byte(wasm.Header), wasm.SectionType, vector(types...))
	module = wasm.AppendSection(module, wasm.SectionFunction, vector(signatures...))
	module = wasm.AppendSection(module, wasm.SectionExport, vector("\x03run\x00"+number(len(functions))))
	return wasm.AppendSection(module, wasm.SectionCode, vector(bodies...))
}

// WideCalls has functions that each hand 1,000 values from one call to another,
// so many times. That takes memory, and makes much machine code.
func WideCalls(functions, times int) []byte {
	const unreachable, giveAndTake = "\x00", "\x10\x00\x10\x01"
	values := number(wasm.MaxArity) + strings.Repeat("\x7f", wasm.MaxArity)
	callers := slices.Repeat([]function{{0, noLocals + strings.Repeat(giveAndTake, times)}}, functions)
	return build([]string{nothing, "\x60\x00" + values, "\x60" + values + "\x00"},
		append([]function{{1, noLocals + unreachable}, {2, noLocals}}, callers...)...)
}

// NestedLoops has a function of so many loops, one inside the other. That takes time.
func NestedLoops(depth int) []byte {
	const loop, repeatIfParameter = "\x03\x40", "\x20\x00\x0d\x00"
	return build([]string{nothing, "\x60\x01\x7f\x00"},
		function{1, noLocals + strings.Repeat(loop, depth) + strings.Repeat(repeatIfParameter+end, depth)})
}

// ManyTypes has empty functions and unused types. Their product takes time.
func ManyTypes(types, functions int) []byte {
	return build(slices.Repeat([]string{nothing}, types), slices.Repeat([]function{{0, noLocals}}, functions)...)
}
