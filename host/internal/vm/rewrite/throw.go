package rewrite

import "github.com/spanseal/spanseal/host/internal/vm/wasm"

// To throw is to hand a tag and its payload to the host's [Exceptions], and to clear
// calmBit in the counter. Each call is followed by a test of that bit. Frames unwind
// by returning, so fuel and depth are kept as they always are. A trap is no return,
// and so nothing can catch one.
//
// A tag becomes a constant global with a number that no other tag has, and an exnref
// an externref that only the host can read.

// exceptionLayout says where the things lie that exceptions need.
type exceptionLayout struct {
	firstImport uint32 // the function for the first of [ExceptionImports]
	firstHelper uint32 // two functions for each tag: one throws it, and one gives its payload
	firstTag    uint32 // the global for the first tag that is not imported
	// paramsType has, for a type with parameters, one that has only those.
	paramsType map[uint32]uint32
}

func (l *layout) importExceptions() {
	l.exceptions = &exceptionLayout{firstImport: l.refill + uint32(len(l.addedImports)), paramsType: map[uint32]uint32{}}
	for _, f := range ExceptionImports {
		l.addImport(ExceptionModule, f.Name, f.Signature)
	}
}

// defineExceptions adds the tags of a module that has the given number.
func (l *layout) defineExceptions(number int) {
	e := l.exceptions
	e.firstHelper, e.firstTag = l.nextFunction(), l.nextGlobal()
	for tag, signature := range l.Tags {
		payload := l.Payload(uint32(tag))
		l.addHelper(signature, l.throwBody(uint32(tag)))
		l.addHelper(l.addType(wasm.Signature{Results: payload}), l.payloadBody(payload))
		if tag >= l.ImportedTags {
			var id assembler
			id.i64(int64(number)<<32 | int64(tag)).op(wasm.End)
			l.addGlobal(wasm.Global{Type: wasm.I64, Init: wasm.Constant{Encoded: id.out}})
		}
	}
	for index, signature := range l.Types {
		if len(signature.Params) > 0 {
			e.paramsType[uint32(index)] = l.addType(wasm.Signature{Params: signature.Params})
		}
	}
}

func (l *layout) tagGlobal(tag uint32) uint32 {
	if imported := uint32(l.ImportedTags); tag >= imported {
		return l.exceptions.firstTag + tag - imported
	}
	return l.counter + 1 + tag
}

// tagName is the name under which a tag's global is imported and exported. It has
// the type in it, so that the two ends must agree on that.
func tagName(name string, signature wasm.Signature) string {
	return exportPrefix + "tag/" + signature.String() + "/" + name
}

// paramsOnly returns the type of a block that takes what the encoded one does, and
// leaves nothing.
func (l *layout) paramsOnly(block []byte) []byte {
	if params, _ := l.BlockArity(block); params == 0 {
		return nil
	}
	return wasm.AppendSigned(nil, int64(l.exceptions.paramsType[wasm.BlockType(block)]))
}

func (l *layout) exceptionImport(which int) uint32 { return l.exceptions.firstImport + uint32(which) }

// throwBody is the function that hands its parameters to the host, as words of 64 bits.
func (l *layout) throwBody(tag uint32) []byte {
	var a assembler
	a.number(0).with(wasm.GlobalGet, l.tagGlobal(tag)).with(wasm.Call, l.exceptionImport(throwImport))
	for i, t := range l.Payload(tag) {
		put := l.exceptionImport(putImport)
		a.with(wasm.LocalGet, uint32(i))
		switch t {
		case wasm.I32:
			a.op(wasm.I64ExtendU)
		case wasm.F32:
			a.op(wasm.I32FromF32Bits).op(wasm.I64ExtendU)
		case wasm.F64:
			a.op(wasm.I64FromF64Bits)
		case wasm.V128:
			a.op(wasm.I64x2ExtractLane).raw(0).with(wasm.Call, put).with(wasm.LocalGet, uint32(i)).op(wasm.I64x2ExtractLane).raw(1)
		case wasm.ExternRef:
			put = l.exceptionImport(putRefImport)
		}
		a.with(wasm.Call, put)
	}
	return a.op(wasm.End).out
}

// payloadBody is the function that takes those words back.
func (l *layout) payloadBody(payload []wasm.ValueType) []byte {
	a, words := new(assembler).number(0), int64(0)
	next := func(get int) *assembler {
		words++
		return a.i64(words-1).with(wasm.Call, l.exceptionImport(get))
	}
	for _, t := range payload {
		switch t {
		case wasm.I32:
			next(getImport).op(wasm.I32Wrap)
		case wasm.I64:
			next(getImport)
		case wasm.F32:
			next(getImport).op(wasm.I32Wrap).op(wasm.F32FromBits)
		case wasm.F64:
			next(getImport).op(wasm.F64FromBits)
		case wasm.V128:
			next(getImport).op(wasm.I64x2Splat)
			next(getImport).op(wasm.I64x2ReplaceLane).raw(1)
		case wasm.ExternRef:
			next(getRefImport)
		}
	}
	return a.op(wasm.End).out
}

// exception writes an instruction that throws, or one that [lowerer] made up to catch.
func (w *functionWriter) exception(in wasm.Instruction) {
	switch in.Op {
	case wasm.Throw:
		w.owed += exceptionCost * int64(len(w.Payload(in.Arg)))
		w.throwBy(w.exceptions.firstHelper + 2*in.Arg)
	case wasm.Rethrow: // the lowerer has put the local that holds the exception in Arg
		w.with(wasm.LocalGet, in.Arg)
		fallthrough
	case wasm.ThrowRef:
		w.throwBy(w.exceptionImport(rethrowImport))
	case isUnwinding:
		w.with(wasm.LocalGet, w.fuel).op(wasm.I32Wrap).i32(calmBit).op(wasm.I32And).op(wasm.I32Eqz)
	case hasTag:
		w.with(wasm.Call, w.exceptionImport(tagImport)).with(wasm.GlobalGet, w.tagGlobal(in.Arg)).op(wasm.I64Eq)
	case getPayload:
		w.with(wasm.Call, w.exceptions.firstHelper+2*in.Arg+1)
	case getExnRef:
		w.with(wasm.Call, w.exceptionImport(keepImport))
	case caught:
		w.flipCalm()
	}
}

func (w *functionWriter) throwBy(function uint32) {
	w.settle(0)
	w.publish(0)
	w.with(wasm.Call, function)
	w.flipCalm()
}

func (w *functionWriter) flipCalm() {
	w.with(wasm.LocalGet, w.fuel).i64(calmBit).op(wasm.I64Xor).with(wasm.LocalSet, w.fuel)
}
