package vm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/vm/compiler"
	"github.com/spanseal/spanseal/host/internal/vm/diskcache"
	"github.com/spanseal/spanseal/host/internal/vm/kernel"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// code is a plugin's modules, ready to instantiate. It has a wazero runtime to
// itself, so that it has its own cache folder, and closing it frees everything.
type code struct {
	runtime *compiler.Runtime
	kernel  wazero.CompiledModule
	tracer  wazero.CompiledModule // nil unless the modules are traced
	// modules has the links, each after those that it imports, and then the main module.
	modules []compiledModule
	// compiled has the machine code of each, until it is closed.
	compiled []wazero.CompiledModule
	size     uint64
}

// compiledModule is one of a plugin's modules.
type compiledModule struct {
	traits
	rewritten rewrite.Module // without its Binary
	// data is for the host to write. It is empty if wazero does that.
	data compiler.Data
}

func (c *code) main() *compiledModule { return &c.modules[len(c.modules)-1] }

// codeKey covers all that a cache entry depends on. Every profile has the
// machine code of the first.
func codeKey(modules []module, interpreter bool) string {
	key := sha256.New()
	fmt.Fprintln(key, FirstProfile, compiler.Version(), runtime.GOOS, runtime.GOARCH, interpreter)
	key.Write(kernel.Module)
	for _, m := range modules {
		digest := m.Digest
		if digest == "" {
			digest = fmt.Sprintf("%x", sha256.Sum256(m.whole()))
		}
		fmt.Fprintf(key, "%q %q\n", m.name, digest)
		if m.marks != rewrite.NoMarks {
			fmt.Fprintln(key, m.marks)
			key.Write(tracerModule)
		}
	}
	return hex.EncodeToString(key.Sum(nil))
}

// loadCode takes the code from the disk cache, or else makes it. Whatever is
// wrong with the cache costs time and nothing else.
func loadCode(ctx context.Context, options Options, key string, modules []module) (c *code, err error) {
	cache := diskcache.Cache(options.CacheDir)
	if options.CacheDir != "" {
		var built []compiler.Module
		dir, ok := cache.Find(key, func(files fs.FS) (err error) {
			built, err = readBuilt(files, len(modules))
			return err
		})
		if ok {
			if c, err := openCode(ctx, options, dir, modules, built); err == nil {
				return c, nil
			}
		}
	}

	if options.OnCompile != nil {
		defer options.OnCompile()()
	}
	// The code is handed over in the first folder that serves: the cache's, a
	// temporary one, or none.
	err = compiler.ErrFolder
	makeIn := func(dir string) error {
		c, err = makeCode(ctx, options, dir, modules)
		return err
	}
	if options.CacheDir != "" {
		_ = cache.Add(key, makeIn)
	}
	if errors.Is(err, compiler.ErrFolder) && !options.Interpreter {
		if dir, failed := os.MkdirTemp("", "spanseal-code-"); failed == nil {
			defer os.RemoveAll(dir)
			_ = makeIn(dir)
		}
	}
	if errors.Is(err, compiler.ErrFolder) {
		_ = makeIn("")
	}
	return c, err
}

// makeCode compiles modules, and keeps the result in dir unless that is empty.
func makeCode(ctx context.Context, options Options, dir string, modules []module) (*code, error) {
	job := compiler.Job{Own: [][]byte{kernel.Module}, Interpreter: options.Interpreter, Dir: dir}
	for _, m := range modules {
		job.Sources = append(job.Sources, compiler.Source{Binary: m.whole(), Link: m.name, Marks: m.marks})
	}
	built, err := compiler.Compile(ctx, job)
	if err != nil {
		return nil, err
	}
	if dir == "" {
		return openCode(ctx, options, dir, modules, built)
	}
	if err := writeBuilt(dir, built); err != nil {
		return nil, fmt.Errorf("%w: %w", compiler.ErrFolder, err)
	}
	c, err := openCode(ctx, options, dir, modules, built)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: %w", compiler.ErrFolder, err)
	}
	return c, err
}

// bulkOf returns the parts of a module that have a file each, by their endings.
func bulkOf(m *compiler.Module) map[string]*[]byte {
	return map[string]*[]byte{".wasm": &m.Binary, ".data": &m.Data.Bytes}
}

func writeBuilt(dir string, built []compiler.Module) error {
	for i, m := range built {
		name := filepath.Join(dir, strconv.Itoa(i))
		for ending, part := range bulkOf(&m) {
			if err := os.WriteFile(name+ending, *part, 0o600); err != nil {
				return err
			}
			*part = nil
		}
		facts, err := json.Marshal(m)
		if err != nil {
			return err
		}
		if err := os.WriteFile(name+".json", facts, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func readBuilt(files fs.FS, count int) ([]compiler.Module, error) {
	built := make([]compiler.Module, count)
	for i := range built {
		name := strconv.Itoa(i)
		facts, err := fs.ReadFile(files, name+".json")
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(facts, &built[i]); err != nil {
			return nil, err
		}
		for ending, part := range bulkOf(&built[i]) {
			if *part, err = fs.ReadFile(files, name+ending); err != nil {
				return nil, err
			}
		}
	}
	return built, nil
}

// openCode loads what the compiler made of modules.
func openCode(ctx context.Context, options Options, dir string, modules []module, built []compiler.Module) (_ *code, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c := &code{}
	if c.runtime, err = compiler.NewRuntime(ctx, options.Interpreter, dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()

	for i, m := range modules {
		g := compiledModule{traits: m.traits, rewritten: built[i].Module, data: built[i].Data}
		g.rewritten.Binary = nil // wazero has its own copy
		compiled, err := c.runtime.Load(ctx, built[i])
		if err != nil {
			return nil, m.blame(err)
		}
		c.modules, c.compiled, c.size = append(c.modules, g), append(c.compiled, compiled), c.size+built[i].Size
	}
	if err := defineHostModules(ctx, c.runtime.Runtime, modules); err != nil {
		return nil, err
	}
	if err := c.defineExceptions(ctx); err != nil {
		return nil, err
	}
	if c.kernel, err = c.runtime.CompileModule(ctx, kernel.Module); err != nil {
		return nil, fmt.Errorf("compile the kernel: %w", err)
	}
	if modules[0].marks != rewrite.NoMarks {
		if c.tracer, err = compileTracer(ctx, c.runtime.Runtime); err != nil {
			return nil, fmt.Errorf("compile the tracer: %w", err)
		}
	}
	return c, nil
}

// close lets go of the machine code, which wazero unmaps only once it is garbage.
func (c *code) close() {
	c.runtime.Close()
	c.compiled = nil
}
