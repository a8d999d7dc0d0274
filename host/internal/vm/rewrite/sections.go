package rewrite

import (
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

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
		l.imports(&a)
	case wasm.SectionFunction:
		a.extend(l.Section(id), len(l.helpers))
		for _, h := range l.helpers {
			a.number(h.signature)
		}
	case wasm.SectionTable:
		if l.chains == nil {
			return l.Section(id)
		}
		a.extend(l.Section(id), 1).raw(byte(wasm.FuncRef), 0).number(uint32(len(l.chains.callees)))
	case wasm.SectionGlobal:
		l.globals(&a)
	case wasm.SectionExport:
		l.exports(&a)
	case wasm.SectionElement:
		l.elements(&a)
	case wasm.SectionData:
		return l.data()
	case wasm.SectionStart, wasm.SectionTag:
	default:
		return l.Section(id)
	}
	return a.out
}

func (l *layout) imports(a *assembler) {
	a.number(uint32(len(l.Imports) + 1 + len(l.addedImports)))
	var tags assembler
	for _, entry := range l.Imports {
		if entry.Kind == wasm.KindTag {
			tags.name(entry.Module).name(tagName(entry.Name, entry.Signature)).raw(byte(wasm.KindGlobal), byte(wasm.I64), 0)
		} else {
			a.raw(entry.Encoded...)
		}
	}
	a.name(MeterModule).name(CounterImport).raw(byte(wasm.KindGlobal), byte(wasm.I64), 1).raw(tags.out...)
	for _, added := range l.addedImports {
		a.name(added.module).name(added.name).raw(byte(wasm.KindFunction)).number(added.signature)
	}
}

func (l *layout) globals(a *assembler) {
	defined := slices.Concat(l.Globals[l.ImportedGlobals:], l.addedGlobals)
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
	for i, export := range exports {
		switch export.Kind {
		case wasm.KindFunction:
			exports[i].Index = l.functionIndex(export.Index)
		case wasm.KindGlobal:
			exports[i].Index = l.globalIndex(export.Index)
		case wasm.KindTag:
			// Its own name stays too, so that the engine sees if that is used twice.
			exports[i].Kind, exports[i].Index = wasm.KindGlobal, l.tagGlobal(export.Index)
			exports = append(exports, wasm.Export{Name: tagName(export.Name, export.Signature), Kind: wasm.KindGlobal, Index: exports[i].Index})
		}
	}
	if l.chains != nil {
		exports = append(exports, wasm.Export{Name: ChainExport, Kind: wasm.KindGlobal, Index: l.chains.depth})
	}
	a.number(uint32(len(exports)))
	for _, export := range exports {
		a.name(export.Name).raw(byte(export.Kind)).number(export.Index)
	}
}

func (l *layout) elements(a *assembler) {
	elements := l.Elements
	if l.chains != nil {
		const intoTable, ofFunctions = 2, 0
		head := new(assembler).raw(intoTable).number(uint32(len(l.Tables))).i32(0).op(wasm.End).raw(ofFunctions)
		elements = append(slices.Clip(elements), wasm.Element{Head: head.out, Functions: l.chains.callees})
	}
	a.number(uint32(len(elements)))
	for _, element := range elements {
		a.raw(element.Head...).number(uint32(len(element.Functions) + len(element.Constants)))
		for _, function := range element.Functions {
			a.number(l.functionIndex(function))
		}
		for _, constant := range element.Constants {
			l.constant(a, constant)
		}
	}
}

// helperBodies returns the end of the code section.
func (l *layout) helperBodies() []byte {
	var a assembler
	for _, h := range l.helpers {
		a.number(uint32(len(h.body))).raw(h.body...)
	}
	return a.out
}
