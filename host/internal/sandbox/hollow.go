package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"

	"github.com/spanseal/spanseal/host/internal/sandbox/wasm"
)

// wazero validates every function at each load, even when it has their machine
// code and reads them for nothing else. So the cache keeps a hollow module, with
// empty functions, and files the whole module's machine code under its name.

// precompile puts a module's machine code into the wazero cache in dir, and
// returns the hollow module that finds it. That is nil if the module must be
// kept whole, as where wazero interprets.
func precompile(ctx context.Context, dir string, whole []byte) ([]byte, error) {
	shell, err := hollow(whole)
	if err != nil {
		return nil, nil // metering took it past a limit of the decoder's
	}
	scratch := filepath.Join(dir, "scratch")
	defer os.RemoveAll(scratch)
	wholeDir := filepath.Join(scratch, "whole")
	made, err := compileAlone(ctx, wholeDir, whole)
	if made == "" {
		return nil, err
	}
	sought, err := compileAlone(ctx, filepath.Join(scratch, "hollow"), shell)
	if err != nil {
		return nil, err
	}
	sought = filepath.Join(dir, sought)
	if err := os.MkdirAll(filepath.Dir(sought), 0o700); err != nil {
		return nil, err
	}
	return shell, os.Rename(filepath.Join(wholeDir, made), sought)
}

// compileAlone compiles into a new cache, and returns the one file in it, if any.
func compileAlone(ctx context.Context, dir string, module []byte) (string, error) {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return "", err
	}
	defer cache.Close(ctx)
	runtime := wazero.NewRuntimeWithConfig(ctx, runtimeConfig(false).WithCompilationCache(cache))
	defer runtime.Close(ctx)
	if _, err := runtime.CompileModule(cancellable(ctx), module); err != nil {
		return "", err
	}
	files, err := fs.Glob(os.DirFS(dir), "*/*")
	if len(files) != 1 {
		return "", err
	}
	return files[0], nil
}

// emptyBody is a function of three bytes: no locals, unreachable, end.
const emptyBody = "\x03\x00\x00\x0b"

// hollow returns a module with each function emptied. It holds the digest of the
// whole, so that no two modules have the same.
func hollow(whole []byte) ([]byte, error) {
	decoded, err := wasm.Decode(whole)
	if err != nil {
		return nil, err
	}
	functions, _ := binary.Uvarint(decoded.Section(wasm.SectionCode))
	code := binary.AppendUvarint(nil, functions)
	for range functions {
		code = append(code, emptyBody...)
	}
	digest := sha256.Sum256(whole)
	return wasm.WithCustomSection(withSection(decoded, wasm.SectionCode, code), "spanseal.whole", digest[:])
}

// loadHollow takes a module's machine code from the runtime's cache. It must
// never be compiled, so wazero gets a context that stops that at once.
func loadHollow(ctx context.Context, runtime wazero.Runtime, shell []byte) (wazero.CompiledModule, error) {
	ctx, cancel := context.WithCancel(cancellable(ctx))
	cancel()
	// The interpreter heeds no context, and would run the empty functions.
	const oneFunction = wasm.Header + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x0a\x05\x01" + emptyBody
	if _, err := runtime.CompileModule(ctx, []byte(oneFunction)); !errors.Is(err, context.Canceled) {
		return nil, errors.New("this runtime cannot be kept from compiling")
	}
	return runtime.CompileModule(ctx, shell)
}
