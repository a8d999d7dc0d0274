package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/builds"
)

const ociScheme = "oci://"

// parseSource reads what a user typed. Only what cannot be a mistyped path is
// taken for a reference, so that a slip reaches no registry.
func parseSource(p *project.Project, text string) (source record.PluginSource, err error) {
	if entry, declared := p.Plugins[text]; declared {
		return entry.Source, nil
	}
	info, missing := os.Stat(text)
	switch {
	case builds.Named(text) != nil:
		source.Builtin = text
	case strings.HasPrefix(text, ociScheme):
		source.OCI = strings.TrimPrefix(text, ociScheme)
	case strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://"):
		source.URL = text
	case missing != nil && namesRegistry(text):
		source.OCI = text
	case missing != nil:
		return source, hint.Wrap(missing, "give a .wasm file, an Extism manifest, an https URL, REGISTRY/REPOSITORY:TAG or a plugin's name")
	case info.IsDir():
		return source, hint.Wrap(fmt.Errorf("%s is a folder", text), "add the .wasm file that `spanseal plugin build` makes in it")
	case strings.EqualFold(filepath.Ext(text), ".json"):
		source.Manifest, err = fromProject(p, text)
	default:
		source.Path, err = fromProject(p, text)
	}
	return source, cmp.Or(err, project.RefuseLogin(source))
}

func namesRegistry(text string) bool {
	first, _, more := strings.Cut(text, "/")
	return more && !filepath.IsAbs(text) && !strings.HasPrefix(first, ".") &&
		(strings.ContainsAny(first, ".:") || first == "localhost") &&
		!slices.Contains([]string{".wasm", ".json"}, strings.ToLower(path.Ext(text)))
}

// fromProject returns a path from the working folder as the project file needs
// it. One that was given whole and lies outside the project stays whole.
func fromProject(p *project.Project, given string) (string, error) {
	whole, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(p.Dir, whole); err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(given)) {
		return filepath.ToSlash(relative), nil
	}
	return whole, nil
}

// nameIn returns the last part of a source, less any extension, tag or query.
func nameIn(source record.PluginSource) string {
	text, _, _ := strings.Cut(filepath.ToSlash(source.String()), "?")
	name := path.Base(text)
	if end := strings.IndexAny(name, ".:@#"); end >= 0 {
		return name[:end]
	}
	return name
}
