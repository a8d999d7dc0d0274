// Package folder decides which files under a corpus path may be read.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// File is a regular file that may be read.
type File struct {
	// Name is relative to the corpus, with forward slashes.
	Name string
	// Path is where to open it.
	Path string
	Size int64
}

// Listing is what a corpus path holds, in an order that depends on names alone.
type Listing struct {
	Files  []File
	Unread []record.Unread
	// Single says that the path is itself the one file.
	Single bool
}

// List finds the files at root. It leaves out, unnamed, what is hidden, what
// the globs rule out and the folders in skip.
func List(root string, include, exclude, skip []string) (Listing, error) {
	for _, glob := range slices.Concat(include, exclude) {
		if !doublestar.ValidatePattern(glob) {
			return Listing{}, hint.Wrap(fmt.Errorf("the glob %q is malformed", glob), "close every [ and {, or escape it with a backslash")
		}
	}
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Listing{}, hint.Wrap(fmt.Errorf("corpus %s: %w", root, fs.ErrNotExist), "give the path of a document, a JSON Lines file or a folder")
	case err != nil:
		return Listing{}, fmt.Errorf("corpus: %w", err)
	case !info.IsDir() && !info.Mode().IsRegular():
		return Listing{}, hint.Wrap(fmt.Errorf("corpus %s is neither a file nor a folder", root), "save it to a file first")
	}
	w := walker{root: root, include: newGlobs(include), exclude: newGlobs(exclude)}
	if !info.IsDir() {
		w.Single = true
		w.add(filepath.Base(root), root, info)
		return w.Listing, nil
	}
	for _, dir := range skip {
		if skipped, err := os.Stat(dir); err == nil {
			w.skip = append(w.skip, skipped)
		}
	}
	if w.skips(info) {
		return Listing{}, hint.Wrap(fmt.Errorf("corpus %s is also where runs or the cache are kept", root), "give them a folder of their own")
	}
	if err := refuseRooted(root, slices.Concat(include, exclude)); err != nil {
		return Listing{}, err
	}
	if w.root, err = resolve(root); err == nil {
		err = w.walk("", len(include) == 0)
	}
	if err != nil {
		return Listing{}, fmt.Errorf("corpus: %w", err)
	}
	return w.Listing, nil
}

func resolve(path string) (string, error) {
	// Links come first, since Abs would drop a ".." that follows one.
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

type walker struct {
	Listing
	root             string
	include, exclude globs
	skip             []fs.FileInfo
}

func (w *walker) path(name string) string { return filepath.Join(w.root, filepath.FromSlash(name)) }

// walk lists a folder that is not excluded, and may be included as a whole.
func (w *walker) walk(dir string, whole bool) error {
	entries, err := os.ReadDir(w.path(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		included := whole || w.include.match(name)
		if hidden(entry.Name()) || w.exclude.match(name) || (!entry.IsDir() && !included) {
			continue
		}
		switch info, err := entry.Info(); {
		case err != nil:
			w.leave(name, record.UnreadUnreadable)
		case w.skips(info):
		case info.IsDir():
			if w.walk(name, included) != nil {
				w.leave(name, record.UnreadUnreadable)
			}
		case info.Mode().Type() == fs.ModeSymlink:
			w.follow(name)
		default:
			w.add(name, w.path(name), info)
		}
	}
	return nil
}

// follow adds a link if it leads to a file that is not out of bounds. A folder
// in bounds is walked under its own name anyway.
func (w *walker) follow(name string) {
	if target, err := filepath.EvalSymlinks(w.path(name)); err == nil && w.inBounds(target) {
		if info, err := os.Stat(target); err == nil && !info.IsDir() {
			w.add(name, target, info)
			return
		}
	}
	w.leave(name, record.UnreadLink)
}

func (w *walker) inBounds(target string) bool {
	name, err := filepath.Rel(w.root, target)
	if err != nil || !filepath.IsLocal(name) {
		return false
	}
	for ; name != "."; name = filepath.Dir(name) {
		if info, err := os.Stat(w.path(name)); err != nil || w.skips(info) || hidden(filepath.Base(name)) || w.exclude.match(filepath.ToSlash(name)) {
			return false
		}
	}
	return true
}

func (w *walker) add(name, path string, info fs.FileInfo) {
	switch {
	case !utf8.ValidString(name):
		w.leave(name, record.UnreadName)
	case !info.Mode().IsRegular():
		w.leave(name, record.UnreadUnsupported)
	default:
		w.Files = append(w.Files, File{name, path, info.Size()})
	}
}

func (w *walker) leave(name string, code record.UnreadCode) {
	w.Unread = append(w.Unread, record.Unread{Path: strings.ToValidUTF8(name, "\uFFFD"), Code: code})
}

func (w *walker) skips(info fs.FileInfo) bool {
	return info.IsDir() && slices.ContainsFunc(w.skip, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) })
}

// hidden covers Word's lock files too, which come and go as a file is edited,
// and runs from any artifacts folder, whose evidence would be cited as a source.
func hidden(base string) bool {
	return strings.HasPrefix(base, ".") || strings.HasPrefix(base, "~$") || store.ValidID(base)
}
