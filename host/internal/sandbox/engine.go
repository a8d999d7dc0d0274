package sandbox

import (
	"context"
	"errors"

	"github.com/spanseal/spanseal/abi"
)

// Options configure an [Engine]. None of them changes a result.
type Options struct {
	// CacheDir keeps compiled code between processes; empty keeps none.
	CacheDir string
	// Interpreter runs guests without compiling them to machine code.
	Interpreter bool
	// MaxInstances and MaxMemory bound the instances alive and the bytes that
	// running calls may use. A call waits for its turn. Zero picks a default.
	MaxInstances int
	MaxMemory    uint64
	// OnCompile is told when a module that is not in the cache starts to
	// compile, and returns what to call when that ends.
	OnCompile func() (done func())
}

// Engine compiles and runs programs. It is safe for concurrent use.
type Engine struct{}

// NewEngine returns an engine. It does no work until the first Load.
func NewEngine(Options) *Engine { return &Engine{} }

// Close releases every pool.
func (*Engine) Close() error { return nil }

// Load compiles and initialises a program.
func (*Engine) Load(context.Context, Program) (*Pool, error) { return nil, errors.ErrUnsupported }

// Pool runs the calls of one program. It is safe for concurrent use.
type Pool struct{}

// Call runs one call from the state after initialisation. An error means that
// there is no result; whatever the guest does wrong is a Fault in the result.
func (*Pool) Call(context.Context, Call) (abi.Result, error) {
	return abi.Result{}, errors.ErrUnsupported
}

// Close releases the pool's instances and code.
func (*Pool) Close() error { return nil }

// Exports is what a module offers its callers.
type Exports struct {
	// Functions can be called, and are sorted. A command has CommandFunction.
	Functions []string
	// Command says that the module is a WASI command.
	Command bool
}

// Inspect lists a module's exports without compiling it. It refuses a module
// that imports what neither the host nor a link of one of these names provides.
func Inspect(module []byte, links ...string) (Exports, error) {
	return Exports{}, errors.ErrUnsupported
}
