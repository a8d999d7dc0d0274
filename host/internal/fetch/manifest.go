package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	extism "github.com/extism/go-sdk"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// MainName is the name of a manifest's main module.
const MainName = "main"

const (
	maxModules = 64
	wasmPage   = 64 << 10
)

// Bundle is what an Extism manifest describes, with its modules fetched.
type Bundle struct {
	Main []byte
	// Links are the other modules, in the manifest's order.
	Links  []Link
	Config map[string]string
	Asks   Request
}

// Link is a module that others import under Name.
type Link struct {
	Name   string
	Module []byte
}

// Request is what a manifest asks for. It is shown to the operator, and grants
// nothing.
type Request struct {
	// Hosts are Extism's patterns, in which "*" matches anything.
	Hosts []string
	// Paths maps a folder of the host to the path that the guest would see.
	Paths map[string]string
	// Memory is in bytes; zero if the manifest does not say.
	Memory uint64
}

// Cache stands before each download that a manifest asks for. It is given the
// module's name, and returns a copy of its own or else the result of get.
type Cache func(name string, get func() ([]byte, error)) ([]byte, error)

// Manifest reads the Extism manifest at path, and gets its modules. A relative
// path inside it counts from the manifest's folder.
func Manifest(ctx context.Context, path string, cache Cache) (Bundle, error) {
	bundle, err := readManifest(ctx, path, cache)
	if err != nil {
		return Bundle{}, fmt.Errorf("manifest %s: %w", path, err)
	}
	return bundle, nil
}

func readManifest(ctx context.Context, path string, cache Cache) (Bundle, error) {
	text, err := readFile(path, MaxBytes)
	if err != nil {
		return Bundle{}, err
	}
	var manifest extism.Manifest
	if err := manifest.UnmarshalJSON(text); err != nil {
		return Bundle{}, hint.Wrap(err, `it must be JSON, with a list "wasm" whose entries each have a "path", "url" or "data"`)
	}
	names, err := moduleNames(manifest.Wasm)
	if err != nil {
		return Bundle{}, err
	}
	bundle := Bundle{
		Config: manifest.Config,
		Asks:   Request{Hosts: manifest.AllowedHosts, Paths: manifest.AllowedPaths, Memory: uint64(manifest.Memory.MaxPages) * wasmPage},
	}
	room := int64(MaxBytes) // shared by all modules
	for i, source := range manifest.Wasm {
		module, err := load(ctx, names[i], source, filepath.Dir(path), room, cache)
		if err != nil {
			return Bundle{}, fmt.Errorf("module %q: %w", names[i], err)
		}
		room -= int64(len(module))
		if names[i] == MainName {
			bundle.Main = module
		} else {
			bundle.Links = append(bundle.Links, Link{names[i], module})
		}
	}
	return bundle, nil
}

// moduleNames follows Extism: the main module is the one named so, else the
// one without a name, else the last.
func moduleNames(sources []extism.Wasm) ([]string, error) {
	if len(sources) == 0 || len(sources) > maxModules {
		return nil, hint.Wrap(fmt.Errorf(`"wasm" lists %d modules, and must list 1 to %d`, len(sources), maxModules),
			"a .json file is read as an Extism manifest; for a plugin of your own, add the .wasm file that `spanseal plugin build` makes")
	}
	var names []string
	for _, source := range sources {
		var name string
		switch source := source.(type) {
		case extism.WasmData:
			name = source.Name
		case extism.WasmFile:
			name = source.Name
		case extism.WasmUrl:
			name = source.Name
		}
		if name == "" {
			name = MainName
		}
		if slices.Contains(names, name) || slices.Contains([]string{abi.ExtismModule, abi.WASIModule, abi.HostModule}, name) {
			return nil, hint.Wrap(fmt.Errorf("the module name %q is taken", name),
				`give each linked module the "name" under which it is imported`)
		}
		names = append(names, name)
	}
	if !slices.Contains(names, MainName) {
		names[len(names)-1] = MainName
	}
	return names, nil
}

// load stands in for the source's own ToWasmData, which has no bounds.
func load(ctx context.Context, name string, source extism.Wasm, folder string, limit int64, cache Cache) ([]byte, error) {
	switch source := source.(type) {
	case extism.WasmData:
		return source.Data, CheckDigest(source.Data, record.Digest(source.Hash))
	case extism.WasmFile:
		path := source.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		module, err := readFile(path, limit)
		if err != nil {
			return nil, err
		}
		return module, CheckDigest(module, record.Digest(source.Hash))
	case extism.WasmUrl:
		// Reading a stranger's manifest must not change anything anywhere.
		if source.Method != "" && !strings.EqualFold(source.Method, http.MethodGet) {
			return nil, hint.Wrap(fmt.Errorf("it is to be fetched with %q, and only GET is allowed", source.Method),
				"download the file and give its path")
		}
		module, err := cache(name, func() ([]byte, error) { return download(ctx, source.Url, source.Headers, "", limit) })
		if err != nil {
			return nil, err
		}
		return module, CheckDigest(module, record.Digest(source.Hash))
	}
	return nil, errors.New("it has no path, url or data")
}

func readFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w", path, tooLarge(limit))
	}
	return os.ReadFile(path)
}
