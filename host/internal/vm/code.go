package vm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/diskcache"
	"github.com/spanseal/spanseal/host/internal/vm/kernel"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// code is a plugin's modules, ready to instantiate. It has a wazero runtime to
// itself, so that it has its own cache folder, and closing it frees everything.
type code struct {
	runtime wazero.Runtime
	cache   wazero.CompilationCache // nil without a folder
	kernel  wazero.CompiledModule
	tracer  wazero.CompiledModule // nil unless the modules are traced
	// modules has the links, each after those that it imports, and then the main module.
	modules []compiledModule
}

// compiledModule is one of a plugin's modules.
type compiledModule struct {
	traits
	rewritten rewrite.Module // without its Binary
	compiled  wazero.CompiledModule
}

func (c *code) main() *compiledModule { return &c.modules[len(c.modules)-1] }

// codeKey covers all that a cache entry depends on. Every profile has the
// machine code of the first.
func codeKey(modules []module, interpreter bool) string {
	key := sha256.New()
	fmt.Fprintln(key, FirstProfile, rewrite.Version, wazeroVersion(), runtime.GOOS, runtime.GOARCH, interpreter)
	key.Write(kernel.Module)
	for _, m := range modules {
		digest := m.Digest
		if digest == "" {
			digest = fmt.Sprintf("%x", sha256.Sum256(m.whole()))
		}
		fmt.Fprintf(key, "%q %q\n", m.name, digest)
		if m.traced {
			key.Write(tracerModule)
		}
	}
	return hex.EncodeToString(key.Sum(nil))
}

func wazeroVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range build.Deps {
			if dependency.Path == "github.com/tetratelabs/wazero" {
				return dependency.Version
			}
		}
	}
	return ""
}

// loadCode takes the code from the disk cache, or else makes it. Whatever is
// wrong with the cache costs time and nothing else.
func loadCode(ctx context.Context, options Options, key string, modules []module) (*code, error) {
	cache := diskcache.Cache(options.CacheDir)
	if options.CacheDir != "" {
		var rewritten []rewrite.Module
		dir, ok := cache.Find(key, func(files fs.FS) (err error) {
			rewritten, err = readRewritten(files, len(modules))
			return err
		})
		if ok {
			if c, err := compile(ctx, options, dir, modules, rewritten); err == nil {
				return c, nil
			}
		}
	}

	if options.OnCompile != nil {
		defer options.OnCompile()()
	}
	if options.CacheDir != "" {
		var c *code
		err := cache.Add(key, func(dir string) (err error) {
			c, err = makeCode(ctx, options, dir, modules)
			return err
		})
		if err == nil {
			return c, nil
		}
	}
	return makeCode(ctx, options, "", modules)
}

// makeCode rewrites and compiles modules, and keeps both in dir unless that is empty.
func makeCode(ctx context.Context, options Options, dir string, modules []module) (*code, error) {
	rewritten := make([]rewrite.Module, len(modules))
	for i, m := range modules {
		r, err := m.rewrite(i)
		if err != nil {
			return nil, m.blame(err)
		}
		rewritten[i] = *r
	}
	if dir != "" {
		if err := writeRewritten(dir, rewritten); err != nil {
			return nil, err
		}
	}
	return compile(ctx, options, dir, modules, rewritten)
}

func (m module) rewrite(index int) (*rewrite.Module, error) {
	if m.traced {
		return rewrite.Traced(m.whole(), index)
	}
	return rewrite.Rewrite(m.whole())
}

func writeRewritten(dir string, rewritten []rewrite.Module) error {
	for i, r := range rewritten {
		name := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(name+".wasm", r.Binary, 0o600); err != nil {
			return err
		}
		r.Binary = nil
		facts, err := json.Marshal(r)
		if err != nil {
			return err
		}
		if err := os.WriteFile(name+".json", facts, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func readRewritten(files fs.FS, count int) ([]rewrite.Module, error) {
	rewritten := make([]rewrite.Module, count)
	for i := range rewritten {
		name := strconv.Itoa(i)
		facts, err := fs.ReadFile(files, name+".json")
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(facts, &rewritten[i]); err != nil {
			return nil, err
		}
		if rewritten[i].Binary, err = fs.ReadFile(files, name+".wasm"); err != nil {
			return nil, err
		}
	}
	return rewritten, nil
}

// compile makes machine code, or finds it in dir unless that is empty.
func compile(ctx context.Context, options Options, dir string, modules []module, rewritten []rewrite.Module) (_ *code, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	config := wazero.NewRuntimeConfig()
	if options.Interpreter {
		config = wazero.NewRuntimeConfigInterpreter()
	}
	c := &code{}
	if dir != "" {
		if c.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(c.cache)
	}
	c.runtime = wazero.NewRuntimeWithConfig(ctx, config.WithDebugInfoEnabled(false))
	defer func() {
		if err != nil {
			c.close()
		}
	}()

	if err := defineHostModules(ctx, c.runtime, modules); err != nil {
		return nil, err
	}
	if c.kernel, err = c.runtime.CompileModule(ctx, kernel.Module); err != nil {
		return nil, fmt.Errorf("compile the kernel: %w", err)
	}
	if modules[0].traced {
		if c.tracer, err = compileTracer(ctx, c.runtime); err != nil {
			return nil, fmt.Errorf("compile the tracer: %w", err)
		}
	}
	// With one worker, wazero would not look for cancellation.
	ctx = experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
	for i, m := range modules {
		binary := rewritten[i].Binary
		rewritten[i].Binary = nil // so that it is freed as soon as wazero has its own copy
		g := compiledModule{traits: m.traits, rewritten: rewritten[i]}
		if g.compiled, err = c.runtime.CompileModule(ctx, binary); err != nil {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			return nil, m.blame(hint.Wrap(fmt.Errorf("invalid module: %w", err), "build the module again"))
		}
		c.modules = append(c.modules, g)
	}
	return c, nil
}

// close frees the machine code. wazero fails here only in closing a plugin's
// files, and it has none of ours.
func (c *code) close() {
	_ = c.runtime.Close(context.Background())
	if c.cache != nil {
		_ = c.cache.Close(context.Background())
	}
}
