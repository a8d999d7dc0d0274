package plugin

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// A plugin that was built for hyper-mcp lists its tools when it is asked. That list
// becomes its description, and is pinned and kept with a run as any other is.

// hyperMCPHost stands in for hyper-mcp's own functions, as a linked module.
//
//go:embed hypermcp.wasm
var hyperMCPHost []byte

// UserModule is where Extism's plugins find the functions of their host.
const UserModule = "extism:host/user"

// linkHyperMCP links hyperMCPHost to a plugin that needs it, and has no other.
func (s *Source) linkHyperMCP() {
	decoded, err := wasm.Interface(s.Module)
	if err != nil {
		return // describing the plugin reports that
	}
	var exports []string
	for _, export := range decoded.Exports {
		exports = append(exports, export.Name)
	}
	_, built := vm.HyperMCPOf(exports)
	needed := slices.ContainsFunc(decoded.Imports, func(wanted wasm.Import) bool { return wanted.Module == UserModule })
	if built && needed && !slices.ContainsFunc(s.Links, func(link Link) bool { return link.Name == UserModule }) {
		s.Links = append(s.Links, Link{UserModule, hyperMCPHost})
	}
}

// describeTools returns the description of an undescribed source that lists tools as
// hyper-mcp expects, or else nil. The listing has no effects, and is cached.
func (c *Catalog) describeTools(ctx context.Context, source Source) ([]byte, error) {
	_, terms, exports, err := inspect(source)
	version, built := vm.HyperMCPOf(exports.Functions)
	if err != nil || terms.Described() || !built {
		return nil, nil //nolint:nilerr // describing the plugin reports it, with its name
	}
	source.Limits = sandbox.DefaultLimits() // those of one call may be too low to list
	output, err := c.derive(ctx, source, version.List, version.ListInput)
	if err != nil {
		return nil, fmt.Errorf("listing its tools: %w", err)
	}
	var listed struct {
		Tools []struct {
			Name        string   `json:"name"`
			Description string   `json:"description"`
			InputSchema abi.JSON `json:"inputSchema"`
		} `json:"tools"`
	}
	if json.Unmarshal(output, &listed) != nil || len(listed.Tools) == 0 {
		return nil, nil //nolint:nilerr // its exports only have the same names
	}
	description := abi.Description{ABI: abi.Version, Name: unnamed, Version: abi.HyperMCP, Interface: abi.HyperMCP}
	for _, tool := range listed.Tools {
		description.Functions = append(description.Functions, abi.Function{
			Name: tool.Name, Kind: abi.KindTool, Summary: tool.Description, Input: tool.InputSchema, OutputFormat: abi.FormatText,
		})
	}
	return record.Marshal(description)
}

// derive returns the output of a call that belongs to no run. It shares the host's
// caches, so the module is compiled only once.
func (c *Catalog) derive(ctx context.Context, source Source, function, input string) ([]byte, error) {
	engine, err := sandbox.New(ctx, sandbox.Options{CacheDir: filepath.Join(c.cacheDir, "code")})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	loader := NewLoader(engine, filepath.Join(c.cacheDir, "derived"))
	defer loader.Close()
	recorded, blobs, err := Describe("", source)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadDescribed(ctx, recorded, blobs)
	if err != nil {
		return nil, err
	}
	derived, err := loaded.Derive(ctx, function, []byte(input), nil)
	return derived.Output, err
}
