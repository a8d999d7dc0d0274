package rewrite

import (
	"errors"
	"slices"

	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// ExceptionModule is where a module that [Module.Unwinds] gets [ExceptionImports].
const ExceptionModule = "spanseal:exceptions"

// The ways in which exceptions end a call.
var (
	ErrUncaught      = errors.New("uncaught exception")
	ErrNullReference = errors.New("null reference")
)

// Exceptions is the host's side of the exceptions of one call.
type Exceptions struct {
	// Kept has those to which the plugin took a reference, which is a place in this
	// list, counted from one. Nothing says when a reference is gone, so none is
	// freed. What Kept starts with is never changed.
	Kept []Exception
	// Size is the bytes that have been added to Kept.
	Size uint64

	latest    Exception
	reference uint64 // to latest, if it is kept
	buffer    []uint64
}

// Exception is a tag and its payload.
type Exception struct {
	tag   uint64
	words []uint64
}

// keptSize is what an exception takes besides its words, with room for the list to grow.
const keptSize = 64

// ExceptionImport is a function with at most one parameter and one result. It
// takes no fuel, since the code that calls it has paid.
type ExceptionImport struct {
	Name      string
	Signature wasm.Signature
	Run       func(e *Exceptions, argument uint64) (uint64, error)
}

const (
	throwImport = iota
	rethrowImport
	putImport
	putRefImport
	tagImport
	getImport
	getRefImport
	keepImport
)

var (
	aWord      = []wasm.ValueType{wasm.I64}
	aReference = []wasm.ValueType{wasm.ExternRef}
)

// ExceptionImports are the functions of [ExceptionModule].
var ExceptionImports = [...]ExceptionImport{
	throwImport:   {"throw", wasm.Signature{Params: aWord}, (*Exceptions).throw},
	rethrowImport: {"rethrow", wasm.Signature{Params: aReference}, (*Exceptions).rethrow},
	putImport:     {"put", wasm.Signature{Params: aWord}, (*Exceptions).put},
	putRefImport:  {"put_ref", wasm.Signature{Params: aReference}, (*Exceptions).put},
	tagImport:     {"tag", wasm.Signature{Results: aWord}, (*Exceptions).tag},
	getImport:     {"get", wasm.Signature{Params: aWord, Results: aWord}, (*Exceptions).get},
	getRefImport:  {"get_ref", wasm.Signature{Params: aWord, Results: aReference}, (*Exceptions).get},
	keepImport:    {"keep", wasm.Signature{Results: aReference}, (*Exceptions).keep},
}

func (e *Exceptions) throw(tag uint64) (uint64, error) {
	e.latest, e.reference, e.buffer = Exception{tag: tag}, 0, e.buffer[:0]
	return 0, nil
}

func (e *Exceptions) put(word uint64) (uint64, error) {
	e.buffer = append(e.buffer, word)
	e.latest.words = e.buffer
	return 0, nil
}

func (e *Exceptions) rethrow(reference uint64) (uint64, error) {
	if reference == 0 {
		return 0, ErrNullReference
	}
	e.latest, e.reference = e.Kept[reference-1], reference
	return 0, nil
}

func (e *Exceptions) tag(uint64) (uint64, error) { return e.latest.tag, nil }

func (e *Exceptions) get(index uint64) (uint64, error) { return e.latest.words[index], nil }

func (e *Exceptions) keep(uint64) (uint64, error) {
	if e.reference == 0 {
		if e.Size == 0 {
			e.Kept = slices.Clip(e.Kept) // other calls share it
		}
		e.Kept = append(e.Kept, Exception{e.latest.tag, slices.Clone(e.latest.words)})
		e.reference = uint64(len(e.Kept))
		e.Size += keptSize + 8*uint64(len(e.latest.words))
	}
	return e.reference, nil
}
