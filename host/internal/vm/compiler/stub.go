package compiler

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// Before wazero looks in its cache, it decodes, validates and hashes all of a
// module, which takes far longer than reading the machine code. Yet once it has
// that code, it never reads a function's body again. So the code is filed under
// the name of a stub: the same module, with next to nothing in each body.
//
// A stub must never be compiled in earnest, or its traps would pass for the
// plugin's. It is loaded under a context that is already cancelled, which wazero
// heeds only if it has to compile.

// stubBody has a length of three, no locals, unreachable and end. It is valid
// for a function of any type.
const stubBody = "\x03\x00\x00\x0b"

// probe is a module of one function, which is in no cache.
const probe = wasm.Header + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x0a\x05\x01" + stubBody

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return onAllCores(ctx)
}

// canLoadStubs reports whether this engine declines to compile when cancelled.
// The interpreter, on which wazero falls back by itself, does not.
func (r *Runtime) canLoadStubs() bool {
	_, err := r.CompileModule(cancelled(), []byte(probe))
	return errors.Is(err, context.Canceled)
}

var errNoMachineCode = errors.New("the folder has no machine code that this process can run")

func (r *Runtime) loadStub(stub []byte) (wazero.CompiledModule, error) {
	if !r.canLoadStubs() {
		return nil, errNoMachineCode
	}
	compiled, err := r.CompileModule(cancelled(), stub)
	if errors.Is(err, context.Canceled) {
		return nil, errNoMachineCode
	}
	return compiled, err
}

// compileBehindStub compiles a module, and returns the stub that loads its code.
func (r *Runtime) compileBehindStub(ctx context.Context, rewritten rewrite.Module, number int) (Module, error) {
	code, err := r.compileToFile(ctx, rewritten.Binary)
	if err != nil {
		return Module{}, err
	}
	m := Module{Module: rewritten, Stub: true, Data: separableData(rewritten.Binary)}
	m.Binary = stubOf(rewritten.Binary, number, m.Data.Segments == nil)
	// Only wazero knows what name it will look for.
	place, err := r.compileToFile(ctx, m.Binary)
	if err != nil {
		return Module{}, err
	}
	info, err := os.Stat(code)
	if err == nil {
		m.Size = uint64(info.Size()) + uint64(len(m.Binary)+len(m.Data.Bytes))
		err = os.Rename(code, place)
	}
	if err != nil {
		return Module{}, fmt.Errorf("%w: %w", ErrFolder, err)
	}
	return m, nil
}

// compileToFile returns the file that wazero adds to its cache for a module.
func (r *Runtime) compileToFile(ctx context.Context, module []byte) (string, error) {
	before := codeFiles(r.dir)
	if err := r.compile(ctx, module); err != nil {
		return "", err
	}
	added := slices.DeleteFunc(codeFiles(r.dir), func(file string) bool { return slices.Contains(before, file) })
	if len(added) != 1 {
		return "", fmt.Errorf("%w: wazero left %d files for one module", ErrFolder, len(added))
	}
	return added[0], nil
}

// codeFiles lists wazero's cache, which has a folder for its version.
func codeFiles(dir string) []string {
	files, _ := fs.Glob(os.DirFS(dir), "wazero-*/*") // the pattern is well formed
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	return files
}

// stubOf empties the bodies of a valid module. Its number tells it from others in
// the job that differ only in their bodies.
func stubOf(module []byte, number int, keepData bool) []byte {
	stub := []byte(wasm.Header)
	for rest := module[len(wasm.Header):]; len(rest) > 0; {
		id := wasm.SectionID(rest[0])
		size, width := binary.Uvarint(rest[1:])
		content := rest[1+width:][:size]
		rest = rest[1+width+len(content):]
		if id == wasm.SectionCode {
			count, width := binary.Uvarint(content)
			content = slices.Concat(content[:width], bytes.Repeat([]byte(stubBody), int(count)))
		}
		if id != wasm.SectionData || keepData {
			stub = wasm.AppendSection(stub, id, content)
		}
	}
	return wasm.AppendSection(stub, wasm.SectionCustom, wasm.AppendName(nil, "spanseal:stub"), []byte(strconv.Itoa(number)))
}
