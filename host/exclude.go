package host

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/corpus/folder"
)

// excludedFrom returns what the project's corpora exclude, as globs that start at
// path. Naming their folder by its path, or one around or within it, must not bring
// those files back. Only a path that is itself excluded is taken to be meant.
func (c *corpora) excludedFrom(path string) (globs []string) {
	for _, name := range c.names.Corpora {
		entry := c.host.project.Corpora[name]
		if len(entry.Exclude) == 0 {
			continue
		}
		toCorpus, around := route(path, entry.Path)
		toPath, within := route(entry.Path, path)
		for _, glob := range entry.Exclude {
			names, anyDepth := splitGlob(glob)
			switch {
			case around && within, within && anyDepth:
				globs = append(globs, glob)
			case around && anyDepth:
				globs = append(globs, literal(toCorpus)+"/**/"+names[0])
			case around:
				globs = append(globs, literal(toCorpus)+"/"+strings.Join(names, "/"))
			case within:
				for _, choice := range choices(glob) {
					names, _ := splitGlob(choice)
					globs = append(globs, below(names, toPath)...)
				}
			}
		}
	}
	return globs
}

// route returns the names that lead from a folder down to a path, if it lies there.
func route(dir, path string) (names []string, found bool) {
	top, err := os.Stat(dir)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	for err == nil {
		var here os.FileInfo
		if here, err = os.Stat(path); err == nil && os.SameFile(top, here) {
			return names, true
		}
		if filepath.Dir(path) == path {
			break
		}
		names, path = slices.Insert(names, 0, filepath.Base(path)), filepath.Dir(path)
	}
	return nil, false
}

// splitGlob returns the parts of a glob. One with no slash applies at any depth.
func splitGlob(glob string) (names []string, anyDepth bool) {
	glob = strings.TrimSuffix(glob, "/")
	return strings.Split(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/"), "/"), !strings.Contains(glob, "/")
}

var (
	special = regexp.MustCompile(`[][*?{}\\]`)
	braces  = regexp.MustCompile(`\{[^{}\\]*\}`)
)

// literal returns the glob that matches one folder and no other.
func literal(names []string) string {
	return "/" + special.ReplaceAllString(strings.Join(names, "/"), `\$0`)
}

// choices spells out a glob's braces, since they may hold slashes.
func choices(glob string) (globs []string) {
	at := braces.FindStringIndex(glob)
	if at == nil {
		return []string{glob}
	}
	for choice := range strings.SplitSeq(glob[at[0]+1:at[1]-1], ",") {
		globs = append(globs, choices(glob[:at[0]]+choice+glob[at[1]:])...)
	}
	return globs
}

// below returns what is left of a glob once it has led through some folders.
func below(glob, dirs []string) []string {
	switch {
	case len(glob) == 0, slices.Equal(glob, []string{"**"}):
		return nil // it excludes the very folder that was asked for
	case len(dirs) == 0:
		return []string{"/" + strings.Join(glob, "/")}
	case glob[0] == "**":
		return slices.Concat(below(glob[1:], dirs), below(glob, dirs[1:]))
	case folder.Matcher(glob[:1])(dirs[0]):
		return below(glob[1:], dirs[1:])
	}
	return nil
}
