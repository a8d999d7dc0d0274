package vm

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/compiler"
	"github.com/spanseal/spanseal/host/internal/vm/compiler/compilertest"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/plugins/builds"
)

// loadCached loads a plugin as a new process would, and says if it had to compile.
func loadCached(t tester, dir string, plugin Plugin) (pool *Pool, compiled bool) {
	engine := start(t, Options{CacheDir: dir, OnCompile: func() func() { return func() { compiled = true } }})
	pool = load(t, engine, plugin)
	return pool, compiled
}

func TestCacheChangesNoResult(t *testing.T) {
	dir, plugin := t.TempDir(), fixture(t, "state")
	want := invoke(t, load(t, start(t, Options{}), plugin), Call{Function: "run"})
	trapping := Call{Function: "run", Input: []byte("\x0b\x00\x00\x00\x00\x00\x00\x00")}
	for _, cold := range []bool{true, false} {
		pool, compiled := loadCached(t, dir, plugin)
		wantEqual(t, "compiled", compiled, cold)
		wantEqual(t, "with exactly the fuel", invoke(t, pool, Call{Function: "run", Fuel: want.Fuel}), want)
		wantEqual(t, "with one less", invoke(t, pool, Call{Function: "run", Fuel: want.Fuel - 1}),
			abi.Result{Fuel: want.Fuel - 1, Fault: &abi.Fault{Code: abi.OutOfFuel}})
		wantEqual(t, "trap", invoke(t, pool, trapping), abi.Result{Fault: &abi.Fault{Code: abi.Trap, Detail: "unreachable"}})
	}
}

func TestAModuleIsUnpackedOnlyToBeCompiled(t *testing.T) {
	dir, plugin, calc := t.TempDir(), fixture(t, "state"), builds.Named("calc")
	for _, cold := range []bool{true, false} {
		unpacked := false
		plugin.Module = Code{Digest: calc.Digest, Bytes: calc.Interface, Unpack: func() []byte { unpacked = true; return calc.Module() }}
		loadCached(t, dir, plugin)
		wantEqual(t, "unpacked", unpacked, cold)
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	dir, plugin := t.TempDir(), fixture(t, "state")
	pool, _ := loadCached(t, dir, plugin)
	want := invoke(t, pool, Call{Function: "run"})
	var files []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && len(readFile(t, path)) > 0 {
			files = append(files, path)
		}
		return nil
	})
	wantEqual(t, "the cache has files", len(files) > 0, true)

	for name, damage := range map[string]func(path string, data []byte) error{
		"truncated": func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o600) },
		"removed":   func(path string, _ []byte) error { return os.Remove(path) },
		"altered": func(path string, data []byte) error {
			data[min(30, len(data)-1)] ^= 1 // in machine code, a part that wazero does not check
			return os.WriteFile(path, data, 0o600)
		},
	} {
		for _, path := range files {
			if err := damage(path, readFile(t, path)); err != nil {
				t.Fatal(err)
			}
			for _, rebuilds := range []bool{true, false} {
				pool, compiled := loadCached(t, dir, plugin)
				wantEqual(t, "compiled with "+name+" "+path, compiled, rebuilds)
				wantEqual(t, "result", invoke(t, pool, Call{Function: "run"}), want)
			}
		}
	}
}

func TestUnwritableCache(t *testing.T) {
	// A file in the way stops even the superuser.
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, temporary := range []string{t.TempDir(), file} {
		t.Setenv("TMPDIR", temporary)
		pool, _ := loadCached(t, file, fixture(t, "counter"))
		wantOutput(t, invoke(t, pool, Call{Function: "count"}), "\x01\x01\x01")
		left, _ := os.ReadDir(temporary)
		wantEqual(t, "temporary files left", len(left), 0)
	}
}

func TestARefusalLeavesNothingAndIsRemembered(t *testing.T) {
	dir, attempts := t.TempDir(), 0
	engine := start(t, Options{CacheDir: dir, OnCompile: func() func() { return func() { attempts++ } }})
	for range 2 {
		_, err := engine.Load(t.Context(), pluginOf(compilertest.WideCalls(24, 30)))
		wantEqual(t, "refused", errors.Is(err, compiler.ErrTooComplex), true)
	}
	left, _ := os.ReadDir(dir)
	wantEqual(t, "attempts, and files left", [2]int{attempts, len(left)}, [2]int{1, 0})
}

func TestModulesThatDifferOnlyInTheirBodiesKeepTheirOwnCode(t *testing.T) {
	returning := func(status string) Code {
		return Code{Bytes: []byte(wasm.Header + "\x01\x05\x01\x60\x00\x01\x7f" + "\x03\x02\x01\x00" + "\x07\x05\x01\x01f\x00\x00" +
			"\x0a\x06\x01\x04\x00\x41" + status + "\x0b")}
	}
	plugin := Plugin{Module: returning("\x00"), Links: []Link{{"twin", returning("\x07")}}, Limits: DefaultLimits()}
	pool, _ := loadCached(t, t.TempDir(), plugin)
	in, err := newInstance(pool)
	wantEqual(t, "error", err, nil)
	defer in.close()
	in.begin(t.Context(), &hostState{}, Call{Fuel: 100})
	for i, want := range []uint64{7, 0} {
		got, _ := in.modules[1+i].ExportedFunction("f").Call(in.ctx)
		wantEqual(t, "status", got, []uint64{want})
	}
}

func TestHostsShareACache(t *testing.T) {
	dir, plugin := t.TempDir(), fixture(t, "counter")
	pools := make([]*Pool, 6)
	var loads sync.WaitGroup
	for i := range pools {
		engine := start(t, Options{CacheDir: dir})
		loads.Go(func() {
			var err error
			if pools[i], err = engine.Load(t.Context(), plugin); err != nil {
				t.Error(err)
			}
		})
	}
	loads.Wait()
	for _, pool := range pools {
		wantOutput(t, invoke(t, pool, Call{Function: "count"}), "\x01\x01\x01")
		pool.engine.Close()
	}
}
