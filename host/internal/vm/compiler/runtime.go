package compiler

import (
	"context"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxWorkers bounds the functions that are compiled at once, since each worker
// keeps the memory that its largest one took.
const maxWorkers = 8

// features are all that the rewriter leaves in a module.
const features = api.CoreFeaturesV2 | experimental.CoreFeaturesExtendedConst

// Runtime is wazero, with the machine code in one folder.
type Runtime struct {
	wazero.Runtime
	dir   string
	cache wazero.CompilationCache // nil without a folder
}

// NewRuntime returns a runtime for the modules of a [Job] with these settings.
func NewRuntime(ctx context.Context, interpreter bool, dir string) (_ *Runtime, err error) {
	config := wazero.NewRuntimeConfig()
	if interpreter {
		config = wazero.NewRuntimeConfigInterpreter()
	}
	r := &Runtime{dir: dir}
	if dir != "" {
		if r.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(r.cache)
	}
	r.Runtime = wazero.NewRuntimeWithConfig(ctx, config.WithCoreFeatures(features).WithDebugInfoEnabled(false))
	return r, nil
}

// Load makes a module that [Compile] returned ready to instantiate.
func (r *Runtime) Load(ctx context.Context, m Module) (wazero.CompiledModule, error) {
	if m.Stub {
		return r.loadStub(m.Binary)
	}
	return r.CompileModule(onAllCores(ctx), m.Binary)
}

// Close frees the machine code. wazero fails here only in closing a plugin's
// files, and it has none of ours.
func (r *Runtime) Close() {
	_ = r.Runtime.Close(context.Background())
	if r.cache != nil {
		_ = r.cache.Close(context.Background())
	}
}

// onAllCores asks for at least two workers: with one, wazero would not look for
// cancellation.
func onAllCores(ctx context.Context) context.Context {
	return experimental.WithCompilationWorkers(ctx, min(max(2, runtime.GOMAXPROCS(0)), maxWorkers))
}
