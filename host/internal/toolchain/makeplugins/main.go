// Command makeplugins builds the first-party plugins that it is given by name,
// or all of them, into plugins/builds. Run it through make plugins.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
)

// A build is two files.
const (
	moduleFile    = ".wasm.zst"
	interfaceFile = ".interface"
)

type maker struct {
	// root holds a folder for each plugin, and builds.
	root     string
	compiler toolchain.Go
	check    bool
}

func main() {
	m := maker{root: "plugins"}
	flag.StringVar(&m.compiler.Version, "go", "", "the Go `version` to build with")
	flag.BoolVar(&m.check, "check", false, "write nothing, and fail if a build is out of date")
	flag.Parse()
	if err := m.makeAll(context.Background(), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (m maker) makeAll(ctx context.Context, names []string) error {
	var problems []error
	if len(names) == 0 {
		described, _ := filepath.Glob(filepath.Join(m.root, "*", toolchain.DescriptionFile))
		for _, path := range described {
			names = append(names, filepath.Base(filepath.Dir(path)))
		}
		for _, extension := range []string{moduleFile, interfaceFile} {
			built, _ := filepath.Glob(m.buildPath("*" + extension))
			for _, path := range built {
				if !slices.Contains(names, strings.TrimSuffix(filepath.Base(path), extension)) {
					problems = append(problems, fmt.Errorf("%s has no source; remove it", path))
				}
			}
		}
	}
	for _, name := range names {
		problems = append(problems, m.make(ctx, name))
	}
	return errors.Join(problems...)
}

func (m maker) buildPath(file string) string { return filepath.Join(m.root, "builds", file) }

func (m maker) make(ctx context.Context, name string) error {
	dir, path, interfacePath := filepath.Join(m.root, name), m.buildPath(name+moduleFile), m.buildPath(name+interfaceFile)
	description, err := os.ReadFile(filepath.Join(dir, toolchain.DescriptionFile))
	if err != nil {
		return err
	}
	module, err := m.compiler.Build(ctx, dir)
	if err != nil {
		return err
	}
	if module, err = toolchain.Pack(module, description); err != nil {
		return fmt.Errorf("packing %s: %w", dir, err)
	}
	head, err := interfaceOf(module)
	if err != nil {
		return err
	}
	switch kept, _ := os.ReadFile(interfacePath); {
	case holds(path, module) && bytes.Equal(kept, head):
		fmt.Printf("%s is up to date\n", path)
		return nil
	case m.check:
		return fmt.Errorf("%s is not what its source builds; run make plugins and commit the result", path)
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	fmt.Printf("%s and %s: a module of %d bytes\n", path, interfacePath, len(module))
	return errors.Join(os.WriteFile(path, encoder.EncodeAll(module, nil), 0o666), os.WriteFile(interfacePath, head, 0o666))
}

// interfaceOf returns what spares a host the unpacking of a module: a line with
// its digest, and then the module as far as its exports, with its description.
func interfaceOf(module []byte) ([]byte, error) {
	decoded, err := wasm.Interface(module)
	if err != nil {
		return nil, err
	}
	head := fmt.Appendf(nil, "%x\n%s", sha256.Sum256(module), wasm.Header)
	for _, id := range wasm.SectionOrder {
		if content := decoded.Section(id); content != nil {
			head = wasm.AppendSection(head, id, content)
		}
	}
	description, err := wasm.CustomSection(module, abi.DescriptionSection)
	return wasm.AppendSection(head, wasm.SectionCustom, wasm.AppendName(nil, abi.DescriptionSection), description), err
}

// holds compares modules rather than files, so that a new version of the
// compressor does not put every build out of date.
func holds(path string, module []byte) bool {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	built, err := zstd.DecodeTo(nil, compressed)
	return err == nil && bytes.Equal(built, module)
}
