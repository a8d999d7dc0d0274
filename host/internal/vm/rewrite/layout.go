package rewrite

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// layout says where things lie in the rewritten module. Added imports follow
// the module's own, which moves every defined function and global up. All else
// that is added comes last in its index space.
type layout struct {
	*wasm.Module

	counter       uint32 // global
	refill, topUp uint32 // functions

	addedImports []addedImport // functions
	helpers      []helper
	addedGlobals []wasm.Global
	addedTypes   []wasm.Signature  // those of refill and topUp come first
	resultType   map[uint32]uint32 // for a type with several results, one that has only those

	// references are the functions that the code names in ref.func, in order.
	// Each gets a global to read instead: wazero's compiler allocates at every
	// ref.func, and frees nothing until the instance ends.
	references []uint32

	// Each of these is nil unless the module needs it.
	marks      *marking
	exceptions *exceptionLayout
	chains     *chainLayout
}

type addedImport struct {
	module, name string
	signature    uint32
}

// helper is a function that the rewriter adds. Its work is free.
type helper struct {
	signature uint32
	body      []byte
}

func newLayout(m *wasm.Module) *layout {
	l := &layout{
		Module:       m,
		counter:      uint32(m.ImportedGlobals),
		refill:       uint32(m.ImportedFunctions),
		addedImports: []addedImport{{MeterModule, RefillImport, uint32(len(m.Types))}},
		addedTypes:   []wasm.Signature{{}, {Params: aWord, Results: aWord}},
		resultType:   map[uint32]uint32{},
	}
	for index, signature := range m.Types {
		if len(signature.Results) > 1 {
			l.resultType[uint32(index)] = l.addType(wasm.Signature{Results: signature.Results})
		}
	}
	return l
}

// define adds the helpers and their globals, once all imports have been added.
func (l *layout) define(usage *wasm.Usage, number int) {
	l.topUp = l.addHelper(uint32(len(l.Types)+1), l.topUpBody())
	if l.exceptions != nil {
		l.defineExceptions(number)
	}
	if len(usage.TailCalls) > 0 {
		l.defineChains(usage.TailCalls)
	}
}

func (l *layout) addType(signature wasm.Signature) uint32 {
	l.addedTypes = append(l.addedTypes, signature)
	return uint32(len(l.Types) + len(l.addedTypes) - 1)
}

func (l *layout) addImport(module, name string, signature wasm.Signature) uint32 {
	l.addedImports = append(l.addedImports, addedImport{module, name, l.addType(signature)})
	return l.refill + uint32(len(l.addedImports)-1)
}

func (l *layout) nextFunction() uint32 {
	return uint32(len(l.Functions) + len(l.addedImports) + len(l.helpers))
}

func (l *layout) addHelper(signature uint32, body []byte) uint32 {
	l.helpers = append(l.helpers, helper{signature, body})
	return l.nextFunction() - 1
}

func (l *layout) nextGlobal() uint32 {
	return l.globalIndex(uint32(len(l.Globals) + len(l.addedGlobals)))
}

func (l *layout) addGlobal(global wasm.Global) uint32 {
	l.addedGlobals = append(l.addedGlobals, global)
	return l.nextGlobal() - 1
}

// addVariable adds a mutable global that starts at zero.
func (l *layout) addVariable(t wasm.ValueType) uint32 {
	zero := new(assembler).zero(t).op(wasm.End)
	return l.addGlobal(wasm.Global{Type: t, Mutable: true, Init: wasm.Constant{Encoded: zero.out}})
}

// resultsOnly returns the type of a block that gives what a function does.
func (l *layout) resultsOnly(signature uint32) []byte {
	switch results := l.Types[signature].Results; len(results) {
	case 0:
		return []byte{wasm.EmptyBlock}
	case 1:
		return []byte{byte(results[0])}
	}
	return wasm.AppendSigned(nil, int64(l.resultType[signature]))
}

func (l *layout) functionIndex(original uint32) uint32 {
	if original >= l.refill {
		return original + uint32(len(l.addedImports))
	}
	return original
}

func (l *layout) globalIndex(original uint32) uint32 {
	if original >= l.counter {
		return original + 1 + uint32(l.ImportedTags)
	}
	return original
}

func (l *layout) referenceGlobal(function uint32) uint32 {
	place, _ := slices.BinarySearch(l.references, function)
	return l.nextGlobal() + uint32(place)
}

// topUpBody is the function that takes a counter to refill and brings the new
// one back. It keeps the many places that need a refill short.
func (l *layout) topUpBody() []byte {
	var a assembler
	a.number(0).with(wasm.LocalGet, 0).with(wasm.GlobalSet, l.counter)
	a.with(wasm.Call, l.refill).with(wasm.GlobalGet, l.counter).op(wasm.End)
	return a.out
}
