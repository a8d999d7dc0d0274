// Package author is for those who write plugins. [New] starts one, [Build]
// compiles and packs it, [Test] runs its cases, and [Inspect] shows what a module
// offers and asks for. [Pack] is for a module from any other toolchain.
package author

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author/internal/scaffold"
	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/plugins/builds"
)

var (
	languages = []string{"go", "rust", "c", "ts"}
	kinds     = []abi.Kind{abi.KindTool, abi.KindRetriever, abi.KindReasoner, abi.KindCheck}
)

// New writes a working plugin of a kind, in "go", "rust", "c" or "ts", with
// its description, cases and kit. The plugin is named after dir, which must be absent
// or empty. New returns the names in that folder.
func New(dir, language string, kind abi.Kind) ([]string, error) {
	if !slices.Contains(languages, language) {
		return nil, hint.Wrap(fmt.Errorf("there is no kit for the language %q", language),
			"choose go, rust, c or ts; for any other, use Extism's kit and spanseal plugin pack")
	}
	if !slices.Contains(kinds, kind) {
		return nil, hint.Wrap(fmt.Errorf("there is no kind %q", kind), "choose tool, retriever, reasoner or check")
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	plugin := scaffold.Plugin{Name: filepath.Base(absolute), Language: language, Kind: kind}
	if err := contract.CheckName(plugin.Name); err != nil {
		return nil, err
	}
	if builds.Named(plugin.Name) != nil {
		return nil, hint.Wrap(fmt.Errorf("%q is the name of a first-party plugin", plugin.Name), "choose another name")
	}
	if present, err := namesIn(dir); len(present) > 0 {
		return nil, hint.Wrap(fmt.Errorf("%s exists and is not empty", dir), "choose another name")
	} else if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	files, err := plugin.Files()
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return nil, err
		}
	}
	return namesIn(dir)
}

func namesIn(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
