package rewrite

import (
	"encoding/binary"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// layout says where things lie in the rewritten module. The meter's imports
// follow the module's own, which moves every defined function and global up by
// one. All else that is added comes last in its index space.
type layout struct {
	*wasm.Module

	counter       uint32 // global
	refill, topUp uint32 // functions

	addedTypes []wasm.Signature  // those of refill and topUp, then resultType's
	resultType map[uint32]uint32 // for a type with several results, one that has only those

	// references are the functions that the code names in ref.func, in order.
	// Each gets a global to read instead: wazero's compiler allocates at every
	// ref.func, and frees nothing until the instance ends.
	references []uint32

	// marks is nil unless the module is traced. It then imports one function more.
	marks *marking
}

func newLayout(m *wasm.Module) *layout {
	i64 := []wasm.ValueType{wasm.I64}
	l := &layout{
		Module:     m,
		counter:    uint32(m.ImportedGlobals),
		refill:     uint32(m.ImportedFunctions),
		topUp:      uint32(len(m.Functions) + 1),
		addedTypes: []wasm.Signature{{}, {Params: i64, Results: i64}},
		resultType: map[uint32]uint32{},
	}
	for index, signature := range m.Types {
		if len(signature.Results) > 1 {
			l.resultType[uint32(index)] = uint32(len(m.Types) + len(l.addedTypes))
			l.addedTypes = append(l.addedTypes, wasm.Signature{Results: signature.Results})
		}
	}
	return l
}

func (l *layout) functionIndex(original uint32) uint32 {
	if original >= l.refill {
		return original + l.addedFunctions()
	}
	return original
}

// addedFunctions counts those that are imported beyond the module's own.
func (l *layout) addedFunctions() uint32 {
	if l.marks != nil {
		return 2
	}
	return 1
}

func (l *layout) globalIndex(original uint32) uint32 {
	if original >= l.counter {
		return original + 1
	}
	return original
}

func (l *layout) referenceGlobal(function uint32) uint32 {
	place, _ := slices.BinarySearch(l.references, function)
	return uint32(len(l.Globals) + 1 + place)
}

// section returns the new content of any section but the code, or nil for none.
func (l *layout) section(id wasm.SectionID) []byte {
	var a assembler
	switch id {
	case wasm.SectionType:
		a.extend(l.Section(id), len(l.addedTypes))
		for _, signature := range l.addedTypes {
			a.out = signature.Append(a.out)
		}
	case wasm.SectionImport:
		a.extend(l.Section(id), 1+int(l.addedFunctions()))
		a.name(MeterModule).name(CounterImport).raw(byte(wasm.KindGlobal), byte(wasm.I64), 1)
		a.name(MeterModule).name(RefillImport).raw(byte(wasm.KindFunction)).number(uint32(len(l.Types)))
		if l.marks != nil {
			a.name(TracerModule).name(markImport).raw(byte(wasm.KindFunction)).number(l.marks.signature)
		}
	case wasm.SectionFunction:
		a.extend(l.Section(id), 1).number(uint32(len(l.Types) + 1))
	case wasm.SectionGlobal:
		l.globals(&a)
	case wasm.SectionExport:
		l.exports(&a)
	case wasm.SectionElement:
		l.elements(&a)
	case wasm.SectionData:
		return l.data()
	case wasm.SectionStart:
	default:
		return l.Section(id)
	}
	return a.out
}

func (l *layout) globals(a *assembler) {
	defined := l.Globals[l.ImportedGlobals:]
	a.number(uint32(len(defined) + len(l.references)))
	for _, global := range defined {
		var mutability byte
		if global.Mutable {
			mutability = 1
		}
		l.constant(a.raw(byte(global.Type), mutability), global.Init)
	}
	for _, function := range l.references {
		l.constant(a.raw(byte(wasm.FuncRef), 0), wasm.Constant{Function: function})
	}
}

func (l *layout) constant(a *assembler, constant wasm.Constant) {
	if constant.Encoded != nil {
		a.raw(constant.Encoded...)
	} else {
		a.with(wasm.RefFunc, l.functionIndex(constant.Function)).op(wasm.End)
	}
}

func (l *layout) exports(a *assembler) {
	exports := append([]wasm.Export(nil), l.Exports...)
	if l.HasStart {
		exports = append(exports, wasm.Export{Name: StartExport, Kind: wasm.KindFunction, Index: l.Start})
	}
	for index, global := range l.Globals {
		if global.Mutable && index >= l.ImportedGlobals {
			exports = append(exports, wasm.Export{Name: globalExport(index), Kind: wasm.KindGlobal, Index: uint32(index)})
		}
	}
	a.number(uint32(len(exports)))
	for _, export := range exports {
		switch export.Kind {
		case wasm.KindFunction:
			export.Index = l.functionIndex(export.Index)
		case wasm.KindGlobal:
			export.Index = l.globalIndex(export.Index)
		}
		a.name(export.Name).raw(byte(export.Kind)).number(export.Index)
	}
}

func (l *layout) elements(a *assembler) {
	a.number(uint32(len(l.Elements)))
	for _, element := range l.Elements {
		a.raw(element.Head...).number(uint32(len(element.Functions) + len(element.Constants)))
		for _, function := range element.Functions {
			a.number(l.functionIndex(function))
		}
		for _, constant := range element.Constants {
			l.constant(a, constant)
		}
	}
}

// topUpBody is the function that takes a counter to refill and brings the new
// one back. It keeps the many places that need a refill short.
func (l *layout) topUpBody() []byte {
	var a assembler
	a.number(0).with(wasm.LocalGet, 0).with(wasm.GlobalSet, l.counter)
	a.with(wasm.Call, l.refill).with(wasm.GlobalGet, l.counter).op(wasm.End)
	return append(binary.AppendUvarint(nil, uint64(len(a.out))), a.out...)
}
