package folder

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// globs ignore case, so that *.pdf means the same files to a glob as to the
// reader. As in .gitignore, one without a slash applies at any depth.
type globs []glob

type glob struct {
	pattern  string
	anyDepth bool
}

func newGlobs(patterns []string) (all globs) {
	for _, pattern := range patterns {
		pattern = strings.TrimSuffix(strings.ToLower(pattern), "/")
		all = append(all, glob{strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), !strings.Contains(pattern, "/")})
	}
	return all
}

// match looks at the name itself. The folders above it are the caller's to try.
func (all globs) match(name string) bool {
	return slices.ContainsFunc(all, func(g glob) bool {
		if g.anyDepth {
			return doublestar.MatchUnvalidated(g.pattern, strings.ToLower(path.Base(name)))
		}
		return doublestar.MatchUnvalidated(g.pattern, strings.ToLower(name))
	})
}

// refuseRooted catches a glob such as docs/drafts for the corpus docs, which is
// what a shell completes. It would match nothing, and the drafts would be read.
func refuseRooted(root string, patterns []string) error {
	whole, err := filepath.Abs(root)
	if err != nil {
		return fmt.Errorf("corpus: %w", err)
	}
	for _, pattern := range patterns {
		names := strings.Split(strings.TrimLeft(path.Clean(pattern), "./"), "/")
		for n := 1; n < len(names); n++ {
			if !strings.HasSuffix("/"+filepath.ToSlash(whole), "/"+path.Join(names[:n]...)) {
				continue
			}
			if _, err := os.Lstat(filepath.Join(root, names[0])); err != nil {
				return hint.Wrap(fmt.Errorf("the glob %q starts with the path of corpus %s, so it matches nothing there", pattern, root),
					"a glob starts inside the corpus: write %q", "/"+path.Join(names[n:]...))
			}
		}
	}
	return nil
}

// Matcher returns a test of whether any of some valid globs matches a name.
func Matcher(patterns []string) func(name string) bool { return newGlobs(patterns).match }
