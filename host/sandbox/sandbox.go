// Package sandbox runs untrusted WebAssembly plugins inside a Go program.
//
//	engine, err := sandbox.New(ctx, sandbox.Options{})
//	plugin, err := engine.Load(ctx, wasm, sandbox.Config{})
//	result, err := plugin.Call(ctx, "count_vowels", input)
//
// A plugin is a module built for Extism, a WASI command, or one made with a
// spanseal kit. Each call starts from the state that the plugin had just after
// it was initialised, so no call can see another's data. Its work is counted in
// fuel, one unit for most instructions, and it ends with a [Fault] when its
// budget is spent. Time and random bytes are virtual, and the network is
// closed, until the plugin is granted more.
//
// So the same call gives the same output and uses the same fuel on every
// machine. Whatever a plugin learns from outside is an effect, which the
// [Result] lists and [Plugin.Replay] can serve again.
package sandbox

import (
	"context"
	"errors"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm"
)

// A profile is a version of all that a plugin can observe, such as the cost of
// each instruction. Results are the same under the same profile. The sandbox
// has every one from FirstProfile to Profile, the latest.
const (
	FirstProfile = vm.FirstProfile
	Profile      = vm.Profile
)

// CommandFunction is the entry point of a WASI command, which reads its input
// from stdin and writes its output to stdout.
const CommandFunction = vm.CommandFunction

// ErrClosed is the error of using a plugin or an engine that has been closed.
var ErrClosed = vm.ErrClosed

// Options configure an [Engine]. None of them changes a result.
type Options struct {
	// CacheDir keeps compiled code between processes. It must be private, since
	// that code is run. If it is empty, nothing is written to disk.
	CacheDir string
	// Interpreter runs plugins without compiling them to machine code.
	Interpreter bool
	// MaxInstances and MaxMemory bound how many calls run at once, and the bytes
	// that they use together. Further calls wait. Zero picks a default.
	MaxInstances int
	MaxMemory    uint64
	// OnCompile is called when a module that is not in the cache starts to
	// compile. It returns a function to be called when that ends.
	OnCompile func() (done func())
}

// Engine compiles plugins, and shares the machine among their calls. It is safe
// for concurrent use, and most programs need one.
type Engine struct {
	vm *vm.Engine
}

// New returns an engine.
func New(ctx context.Context, options Options) (*Engine, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if options.MaxInstances < 0 {
		return nil, errors.New("the number of instances must not be negative")
	}
	return &Engine{vm.NewEngine(vm.Options{
		CacheDir:     options.CacheDir,
		Interpreter:  options.Interpreter,
		MaxInstances: options.MaxInstances,
		MaxMemory:    options.MaxMemory,
		OnCompile:    options.OnCompile,
	})}, nil
}

// Close closes all the engine's plugins.
func (e *Engine) Close() error {
	e.vm.Close()
	return nil
}

// Hint returns what can be done about an error of this package, or "".
func Hint(err error) string { return hint.Of(err) }
