package author

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/host/internal/vm/wasm"
	"github.com/spanseal/spanseal/host/internal/yamljson"
)

// BuildOptions configure [Build].
type BuildOptions struct {
	// Portable has the kit use only Extism's imports, which rules out blobs.
	Portable bool
	// Debug keeps the names and lines of Rust or C in the module. Go and TypeScript always have them.
	Debug bool
	// Output is where the module goes. The default is NAME.wasm in the plugin's folder.
	Output string
}

// Build compiles the plugin in dir and packs it with its plugin.json. The same
// sources and compiler give the same bytes in any folder.
func Build(ctx context.Context, dir string, options BuildOptions) (*Module, error) {
	described, err := readDescription(filepath.Join(dir, toolchain.DescriptionFile))
	if err != nil {
		return nil, err
	}
	compiler := toolchain.Detect(dir, toolchain.Options{Portable: options.Portable, Debug: options.Debug})
	if compiler == nil {
		return nil, hint.Wrap(fmt.Errorf("%s has no Cargo.toml and no .go or .c file, nor the kit for TypeScript", dir),
			"for another language, compile the module yourself, then use spanseal plugin pack")
	}
	code, err := compiler.Build(ctx, dir)
	if err != nil {
		if options.Portable && hint.Of(err) == "" && missesBlobs(err) {
			err = hint.Wrap(err, "a portable plugin has no blobs or shards; build it without BuildOptions.Portable")
		}
		return nil, err
	}
	return described.pack(ctx, dir, code, cmp.Or(options.Output, described.modulePath()))
}

// Rebuild brings the module of the plugin in dir up to date, the way that it was
// last made: one that is portable or has lines stays so, and one from another
// toolchain is only packed again.
func Rebuild(ctx context.Context, dir string) (*Module, error) {
	described, err := readDescription(filepath.Join(dir, toolchain.DescriptionFile))
	if err != nil {
		return nil, err
	}
	last, err := readModule(described.modulePath())
	if err == nil && toolchain.Detect(dir, toolchain.Options{}) == nil {
		return described.pack(ctx, described.modulePath(), last, described.modulePath())
	}
	beyond, err := toolchain.BeyondExtism(last)
	return Build(ctx, dir, BuildOptions{Portable: err == nil && len(beyond) == 0, Debug: wasm.HasLines(last)})
}

// missesBlobs reports whether a compiler complains of what a portable kit leaves out.
func missesBlobs(err error) bool {
	complaint := strings.ToLower(err.Error())
	return strings.Contains(complaint, "blob") || strings.Contains(complaint, "shard") || strings.Contains(complaint, "guest.index")
}

// Pack writes to output the module in a file, with the description in another as
// its only one. An empty output means NAME.wasm beside the description.
func Pack(ctx context.Context, module, description, output string) (*Module, error) {
	described, err := readDescription(description)
	if err != nil {
		return nil, err
	}
	code, err := readModule(module)
	if err != nil {
		return nil, err
	}
	return described.pack(ctx, module, code, cmp.Or(output, described.modulePath()))
}

// descriptionFile is a plugin.json.
type descriptionFile struct {
	path, name string
	text       []byte
}

func readDescription(path string) (descriptionFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return descriptionFile{}, hint.Wrap(err, "a plugin's folder has its description in %s; spanseal plugin new writes one", toolchain.DescriptionFile)
	}
	var description abi.Description
	if err := project.Decode(path, text, "description", &description); err != nil {
		return descriptionFile{}, err
	}
	if text, err = yamljson.ToJSON(path, text); err != nil {
		return descriptionFile{}, err
	}
	// Trying it on an empty module finds a bad schema before anything is compiled.
	if _, err := toolchain.Pack([]byte(wasm.Header), text); err != nil {
		return descriptionFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return descriptionFile{path, description.Name, text}, nil
}

func (d descriptionFile) modulePath() string {
	return filepath.Join(filepath.Dir(d.path), d.name+".wasm")
}

// pack writes nothing unless the module passes. Errors name its origin.
func (d descriptionFile) pack(ctx context.Context, origin string, code []byte, output string) (*Module, error) {
	packed, err := toolchain.Pack(code, d.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	module, err := vet(ctx, origin, packed)
	if err != nil {
		return nil, err
	}
	module.Path = output
	return module, os.WriteFile(output, packed, 0o666)
}
