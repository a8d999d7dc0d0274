package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// ErrIrregular reports a link or a special file where a run must have a plain one.
var ErrIrregular = errors.New("not a regular file")

// OpenDir returns an untrusted run folder. Links and special files in it are
// listed, and described by [fs.Lstat], as what they are; opening one is
// [ErrIrregular]. Its files are [io.ReaderAt]. It holds nothing open itself.
func OpenDir(path string) (fs.FS, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", path)
	}
	return folder(path), nil
}

type folder string

// at runs work on the folder, once it has seen that no link leads to name.
// Should one be swapped in afterwards, [os.Root] still keeps it inside.
func at[T any](f folder, op, name string, work func(*os.Root, fs.FileInfo) (T, error)) (result T, err error) {
	defer func() {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		if err != nil {
			err = &fs.PathError{Op: op, Path: name, Err: err}
		}
	}()
	if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
		return result, fs.ErrInvalid
	}
	if strings.Count(name, "/") >= maxDepth {
		return result, fmt.Errorf("%w of %d levels", ErrLimit, maxDepth)
	}
	root, err := os.OpenRoot(string(f) + "/.") // which fails at once on a pipe
	if err != nil {
		return result, err
	}
	defer root.Close()
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if parent, err := root.Lstat(name[:i]); err != nil {
			return result, err
		} else if !parent.IsDir() {
			return result, ErrIrregular
		}
	}
	info, err := root.Lstat(name)
	if err != nil {
		return result, err
	}
	return work(root, info)
}

func (f folder) Lstat(name string) (fs.FileInfo, error) {
	return at(f, "lstat", name, func(_ *os.Root, info fs.FileInfo) (fs.FileInfo, error) { return info, nil })
}

// Stat follows no link either.
func (f folder) Stat(name string) (fs.FileInfo, error) { return f.Lstat(name) }

func (f folder) ReadLink(name string) (string, error) {
	return at(f, "readlink", name, func(root *os.Root, _ fs.FileInfo) (string, error) { return root.Readlink(name) })
}

func (f folder) Open(name string) (fs.File, error) {
	return at(f, "open", name, func(root *os.Root, seen fs.FileInfo) (fs.File, error) {
		if !seen.IsDir() && !seen.Mode().IsRegular() {
			return nil, ErrIrregular
		}
		if err := new(Tally).Add(name, seen.Size()); err != nil {
			return nil, err
		}
		// A pipe swapped in since the look would block a plain open.
		file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, err
		}
		if opened, err := file.Stat(); err != nil || !os.SameFile(seen, opened) || opened.Mode().Type() != seen.Mode().Type() {
			file.Close()
			return nil, ErrIrregular
		}
		return folderFile{file}, nil
	})
}

// ReadDir refuses a folder of absurd size before holding all of it.
func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.(folderFile).ReadDir(MaxFiles + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(entries) > MaxFiles {
		return nil, fmt.Errorf("%.200q is %w of %d files", name, ErrLimit, MaxFiles)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type folderFile struct{ *os.File }

// ContentKey implements [SharedFile].
func (f folderFile) ContentKey() (any, bool) {
	stamp, sure := disk.StampOf(f.File)
	return stamp, sure && stamp.Linked
}
