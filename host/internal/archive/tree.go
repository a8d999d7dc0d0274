package archive

import (
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// tree shows entries of an export as a folder.
type tree struct {
	archive *Archive
	files   map[string]int      // the place of each file's entry
	dirs    map[string][]string // the paths in each folder
}

func newTree(a *Archive) *tree {
	return &tree{archive: a, files: map[string]int{}, dirs: map[string][]string{".": nil}}
}

func (t *tree) add(name string, entry int) {
	t.files[name] = entry
	for known := false; !known; name = path.Dir(name) {
		parent := path.Dir(name)
		_, known = t.dirs[parent]
		t.dirs[parent] = append(t.dirs[parent], name)
	}
}

func (t *tree) describe(name string) info {
	if i, ok := t.files[name]; ok {
		return info{path.Base(name), int64(t.archive.entries[i].size), 0o400}
	}
	return info{path.Base(name), 0, fs.ModeDir | 0o500}
}

func (t *tree) Open(name string) (fs.File, error) {
	if i, ok := t.files[name]; ok {
		e := t.archive.entries[i]
		return &file{io.NewSectionReader(t.archive.file, e.offset, int64(e.size)), t.describe(name), t.archive, e}, nil
	}
	if paths, ok := t.dirs[name]; ok {
		return &dir{t, name, paths}, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

type file struct {
	*io.SectionReader
	info    info
	archive *Archive
	entry   entry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

// ContentKey implements [store.SharedFile]. Only blobs are shared between runs.
func (f *file) ContentKey() (any, bool) {
	if !isBlob(f.entry.name) {
		return nil, false
	}
	type key struct {
		disk.Stamp
		entry
	}
	stamp, sure := disk.StampOf(f.archive.file)
	return key{stamp, f.entry}, sure
}

type dir struct {
	tree   *tree
	name   string
	unread []string
}

func (d *dir) Stat() (fs.FileInfo, error) { return d.tree.describe(d.name), nil }
func (d *dir) Close() error               { return nil }

func (d *dir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.name, Err: fs.ErrInvalid}
}

func (d *dir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i, name := range d.unread[:n] {
		entries[i] = fs.FileInfoToDirEntry(d.tree.describe(name))
	}
	d.unread = d.unread[n:]
	return entries, nil
}

type info struct {
	name string
	size int64
	mode fs.FileMode
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) Sys() any           { return nil }
