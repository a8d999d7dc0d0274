package author

import (
	"context"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/fetch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/record"
)

// Module is a plugin in a file, as it can be known without running it.
type Module struct {
	Path   string        `json:"path"`
	Digest record.Digest `json:"sha256"`
	Size   int           `json:"size"`
	// Description is nil if the module carries none. Each export is then a text tool.
	Description *abi.Description `json:"description"`
	Exports     []string         `json:"exports"`
	// Portable says that stock Extism has all that the module imports.
	// BeyondExtism names what it lacks.
	Portable     bool     `json:"portable"`
	BeyondExtism []string `json:"beyond_extism"`
	// Links names the modules that it imports from, and that the host does not have.
	Links []string `json:"links,omitempty"`
	// HyperMCP says that it has no description, and lists its tools when a project adds it.
	HyperMCP bool `json:"hyper_mcp,omitzero"`

	code []byte
}

// Inspect reads the module in a file, and refuses one that no host could load.
// It runs nothing.
func Inspect(ctx context.Context, path string) (*Module, error) {
	code, err := readModule(path)
	if err != nil {
		return nil, err
	}
	return vet(ctx, path, code)
}

func vet(ctx context.Context, path string, code []byte) (*Module, error) {
	vetted, err := toolchain.VetAlone(ctx, code)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	module := &Module{
		Path: path, Digest: record.Sum(code), Size: len(code), Exports: vetted.Exports,
		Portable: len(vetted.BeyondExtism) == 0, BeyondExtism: vetted.BeyondExtism, Links: vetted.Links, code: code,
	}
	if vetted.Contract.Described() {
		description := vetted.Contract.Description // the contract is shared
		module.Description = &description
		return module, nil
	}
	_, module.HyperMCP = vm.HyperMCPOf(vetted.Exports)
	if module.HyperMCP { // the host stands in for hyper-mcp's functions
		module.Links = slices.DeleteFunc(module.Links, func(name string) bool { return name == plugin.UserModule })
	}
	return module, nil
}

func readModule(path string) ([]byte, error) {
	code, err := fetch.File(path)
	return code, hint.Wrap(err, "give a .wasm file; spanseal plugin build makes one")
}
