package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox/diskcache"
	"github.com/spanseal/spanseal/host/internal/sandbox/kernel"
	"github.com/spanseal/spanseal/host/internal/sandbox/rewrite"
)

// code is a program's modules, ready to instantiate. Each has a wazero runtime
// of its own, so that it has its own cache folder and closing it frees all.
type code struct {
	runtime wazero.Runtime
	cache   wazero.CompilationCache // nil without a folder
	kernel  wazero.CompiledModule
	// guests has the links, each after those that it imports, and then the main module.
	guests []guest
}

// guest is one compiled module.
type guest struct {
	outline
	rewritten rewrite.Module // less its Binary
	compiled  wazero.CompiledModule
}

func (c *code) main() *guest { return &c.guests[len(c.guests)-1] }

// entry is a module as the cache keeps it.
type entry struct {
	Module rewrite.Module
	// Hollow says that its Binary is what [precompile] returned.
	Hollow bool
}

// entryVersion must change with [entry], [mergeData] or [hollow].
const entryVersion = 2

// codeKey covers all that a cache entry depends on.
func codeKey(modules []module, interpreter bool) string {
	key := sha256.New()
	fmt.Fprintln(key, Profile, rewrite.Version, entryVersion, wazeroVersion(), runtime.GOOS, runtime.GOARCH, interpreter)
	key.Write(kernel.Module)
	for _, m := range modules {
		digest := m.Digest
		if digest == "" {
			digest = fmt.Sprintf("%x", sha256.Sum256(m.Bytes))
		}
		fmt.Fprintf(key, "%q %q\n", m.name, digest)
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
		if dir, ok := cache.Find(key); ok {
			if entries, err := readEntries(dir, len(modules)); err == nil {
				if c, err := compile(ctx, options, dir, modules, entries); err == nil {
					return c, nil
				}
			}
		}
	}

	if options.OnCompile != nil {
		defer options.OnCompile()()
	}
	defer forgetCompiling(modules)
	whole := make([]entry, len(modules))
	for i, m := range modules {
		r, err := rewrite.Rewrite(m.Bytes)
		if err != nil {
			return nil, m.blame(err)
		}
		r.Binary = mergeData(r.Binary)
		whole[i].Module = *r
	}
	if options.CacheDir != "" {
		var c *code
		err := cache.Add(key, func(dir string) error {
			entries, err := writeEntries(ctx, options, dir, whole)
			if err == nil {
				c, err = compile(ctx, options, dir, modules, entries)
			}
			return err
		})
		if err == nil {
			return c, nil
		}
	}
	return compile(ctx, options, "", modules, whole)
}

// forgetCompiling frees what the compiler used, which for a large module is
// hundreds of megabytes. The collector last saw that alive, and would otherwise
// let the heap grow to twice as much before it looked again.
func forgetCompiling(modules []module) {
	const large = 1 << 20
	if slices.ContainsFunc(modules, func(m module) bool { return len(m.Bytes) > large }) {
		go debug.FreeOSMemory()
	}
}

// writeEntries returns what it has written: hollow modules, where it can.
func writeEntries(ctx context.Context, options Options, dir string, whole []entry) (entries []entry, _ error) {
	for i, e := range whole {
		if !options.Interpreter {
			shell, err := precompile(ctx, dir, e.Module.Binary)
			if err != nil {
				return nil, err
			}
			if shell != nil {
				e.Module.Binary, e.Hollow = shell, true
			}
		}
		entries = append(entries, e)
		name := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(name+".wasm", e.Module.Binary, 0o600); err != nil {
			return nil, err
		}
		e.Module.Binary = nil
		facts, err := json.Marshal(e)
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(name+".json", facts, 0o600); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func readEntries(dir string, count int) ([]entry, error) {
	entries := make([]entry, count)
	for i := range entries {
		name := filepath.Join(dir, strconv.Itoa(i))
		facts, err := os.ReadFile(name + ".json")
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(facts, &entries[i]); err != nil {
			return nil, err
		}
		if entries[i].Module.Binary, err = os.ReadFile(name + ".wasm"); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func runtimeConfig(interpreter bool) wazero.RuntimeConfig {
	config := wazero.NewRuntimeConfig()
	if interpreter {
		config = wazero.NewRuntimeConfigInterpreter()
	}
	return config.WithDebugInfoEnabled(false)
}

// cancellable has wazero heed ctx as it compiles, which with one worker it does not.
func cancellable(ctx context.Context) context.Context {
	return experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
}

// compile makes machine code, or finds it in dir unless that is empty.
func compile(ctx context.Context, options Options, dir string, modules []module, entries []entry) (_ *code, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	config := runtimeConfig(options.Interpreter)
	c := &code{}
	if dir != "" {
		if c.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(c.cache)
	}
	c.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	defer func() {
		if err != nil {
			_ = c.close() // err says more
		}
	}()

	if err := defineHostModules(ctx, c.runtime, modules); err != nil {
		return nil, err
	}
	if c.kernel, err = c.runtime.CompileModule(ctx, kernel.Module); err != nil {
		return nil, fmt.Errorf("compile the kernel: %w", err)
	}
	for i, m := range modules {
		g := guest{outline: m.outline, rewritten: entries[i].Module}
		g.rewritten.Binary = nil
		if binary := entries[i].Module.Binary; entries[i].Hollow {
			g.compiled, err = loadHollow(ctx, c.runtime, binary)
		} else {
			g.compiled, err = c.runtime.CompileModule(cancellable(ctx), binary)
		}
		if err != nil {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			return nil, m.blame(hint.Wrap(fmt.Errorf("invalid module: %w", err), "build the module again"))
		}
		c.guests = append(c.guests, g)
	}
	return c, nil
}

func (c *code) close() error {
	err := c.runtime.Close(context.Background())
	if c.cache != nil {
		err = errors.Join(err, c.cache.Close(context.Background()))
	}
	return err
}
