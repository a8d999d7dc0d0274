// Package scaffold lays out the folder of a new plugin. Each kind has one
// description and one set of cases, which its program in every language passes.
package scaffold

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"strings"
	"text/template"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/toolchain"
	"github.com/spanseal/spanseal/sdk"
)

//go:embed all:templates
var templates embed.FS

// Plugin is what the templates are told.
type Plugin struct {
	Name, Language string
	Kind           abi.Kind
}

// Files returns the content of each file by its path, with slashes.
func (p Plugin) Files() (map[string][]byte, error) {
	kind, kit := string(p.Kind), toolchain.KitFolder
	type layer struct {
		source   fs.FS
		from, to string
	}
	layers := []layer{
		{templates, "templates/all", "."},
		{templates, "templates/kinds/" + kind, "."},
		{templates, path.Join("templates", p.Language, kind), "."},
	}
	if p.Language == "go" {
		// The kit is a cut of this module, so its import paths stay the same.
		layers = append(layers, layer{abi.Source, ".", kit + "/abi"})
		kit += "/sdk/go"
	}
	if p.Language != "c" {
		layers = append(layers, layer{templates, path.Join("templates", p.Language, "all"), "."})
	}
	layers = append(layers, layer{sdk.Kits, p.Language, kit})

	files := map[string][]byte{}
	for _, l := range layers {
		err := fs.WalkDir(l.source, l.from, func(name string, entry fs.DirEntry, err error) error {
			inKit := l.to != "."
			if err != nil || entry.IsDir() || inKit && (strings.HasSuffix(name, "_test.go") || name == "source.go") {
				return err
			}
			to, isTemplate := strings.CutSuffix(path.Join(l.to, strings.TrimPrefix(name, l.from+"/")), ".tmpl")
			if files[to], err = fs.ReadFile(l.source, name); err == nil && isTemplate {
				files[to], err = p.fill(files[to])
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p Plugin) fill(text []byte) ([]byte, error) {
	parsed, err := template.New("").Parse(string(text))
	if err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = parsed.Execute(&filled, p)
	return filled.Bytes(), err
}
