// Package compiler turns strangers' modules into code that is ready to load, at
// a bounded cost.
//
// wazero can take hours and gigabytes over a few kilobytes of the wrong shape,
// cannot be stopped inside a function, and has no cost that can be foretold. So
// [Compile] does the work in a child process, which ends itself when it passes
// its limits. The child is this same program, caught before its main function.
//
// The child leaves machine code in a folder, as wazero's compilation cache, and a
// [Runtime] on that folder loads it. Where there is no folder, or no machine
// code, the child's work is only a trial, and the Runtime repeats what has
// proved affordable.
package compiler

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/symbols"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Job is the modules of one plugin.
type Job struct {
	Sources []Source
	// Own are modules of this program. They are compiled as they are.
	Own         [][]byte
	Interpreter bool
	// Dir is an empty folder for the machine code, or "" for none.
	Dir string
}

// Source is a module as its author built it.
type Source struct {
	Binary []byte
	// Link is its name, unless it is the main module.
	Link  string
	Marks rewrite.Marks
}

// Module is what [Runtime.Load] takes.
type Module struct {
	rewrite.Module
	// Stub says that Binary lacks its code, which is in the job's folder.
	Stub bool
	// Data is what else a stub lacks.
	Data Data
	// Size is about how many bytes it takes once it is loaded.
	Size uint64
}

var (
	// ErrTooComplex means that compiling would pass a limit. That is no verdict
	// on what the module does, and another machine may differ.
	ErrTooComplex = errors.New("module too complex")
	// ErrFolder means that the job may succeed with another folder, or with none.
	ErrFolder = errors.New("the compiled code could not be kept")
)

// Setting modeVariable to unbounded has the process compile for itself.
const modeVariable, unbounded = "SPANSEAL_COMPILE", "unbounded"

// Compile returns a module for each of the job's sources.
func Compile(ctx context.Context, job Job) ([]Module, error) {
	if os.Getenv(modeVariable) == unbounded {
		return job.run(ctx)
	}
	return compileWithin(ctx, job, limitsFor(job))
}

// Version changes whenever the code for some module would.
var Version = sync.OnceValue(func() string {
	const layout = 2 // of stubs, and of what parent and child say
	engine := ""
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range build.Deps {
			if dependency.Path == "github.com/tetratelabs/wazero" {
				engine = dependency.Version
			}
		}
	}
	return fmt.Sprint(layout, rewrite.Version, " ", engine)
})

// run does the job in this process.
func (job Job) run(ctx context.Context) ([]Module, error) {
	r, err := NewRuntime(ctx, job.Interpreter, job.Dir)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFolder, err)
	}
	defer r.Close()
	modules := make([]Module, len(job.Sources))
	unwinds := slices.ContainsFunc(job.Sources, Source.hasTags)
	for i, source := range job.Sources {
		options := rewrite.Options{Number: i, Marks: source.Marks, Unwinds: unwinds}
		if modules[i], err = r.build(ctx, source, options); err != nil {
			return nil, source.blame(err)
		}
	}
	for _, own := range job.Own {
		if err := r.compile(ctx, own); err != nil {
			return nil, err
		}
	}
	return modules, nil
}

// build rewrites and compiles a source.
func (r *Runtime) build(ctx context.Context, source Source, options rewrite.Options) (Module, error) {
	if source.Marks != rewrite.NoMarks {
		// A trial too: Go's reader of DWARF allocates whatever a module asks it to.
		if _, err := symbols.Read(source.Binary); err != nil {
			return Module{}, err
		}
	}
	rewritten, err := options.Rewrite(source.Binary)
	switch {
	case err != nil:
		return Module{}, err
	case r.dir == "" || !r.canLoadStubs():
		const growth = 20 // usual for the interpreter
		return Module{Module: *rewritten, Size: growth * uint64(len(rewritten.Binary))}, r.compile(ctx, rewritten.Binary)
	}
	return r.compileBehindStub(ctx, *rewritten, options.Number)
}

// compile keeps nothing of a module but what wazero leaves in the folder.
func (r *Runtime) compile(ctx context.Context, binary []byte) error {
	compiled, err := r.CompileModule(onAllCores(ctx), binary)
	_, unwritten := errors.AsType[*fs.PathError](err)
	_, unnamed := errors.AsType[*os.LinkError](err)
	switch {
	case err == nil:
		return compiled.Close(ctx)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case unwritten, unnamed:
		return fmt.Errorf("%w: %w", ErrFolder, err)
	}
	return hint.Wrap(fmt.Errorf("invalid module: %w", err), "build the module again")
}

// hasTags reports whether exceptions can start in a module.
func (s Source) hasTags() bool {
	m, err := wasm.Interface(s.Binary)
	return err == nil && len(m.Tags) > 0 // the rewriter reports an error
}

func (s Source) blame(err error) error {
	if s.Link == "" {
		return err
	}
	return fmt.Errorf("linked module %q: %w", s.Link, err)
}
