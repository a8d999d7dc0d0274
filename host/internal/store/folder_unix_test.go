//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestFolderIsAFileSystem(t *testing.T) {
	run := must.Get(OpenDir(seal(open(t, t.TempDir()), "one", "corpus")))
	if err := fstest.TestFS(run, record.SpecFile, record.BlobPath(record.Sum([]byte("corpus")))); err != nil {
		t.Error(err)
	}
}

func TestFolderFollowsNothing(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "run")
	must.Do(errors.Join(
		os.MkdirAll(filepath.Join(dir, "real"), 0o700),
		os.WriteFile(filepath.Join(outside, "secret"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "real", "file"), nil, 0o600),
		os.Symlink("../secret", filepath.Join(dir, "out")),
		os.Symlink("real/file", filepath.Join(dir, "in")),
		os.Symlink("real", filepath.Join(dir, "alias")),
		os.Symlink(outside, filepath.Join(dir, "up")),
		syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
	))
	run := must.Get(OpenDir(dir))
	for _, name := range []string{"out", "in", "alias", "alias/file", "up/secret", "pipe", "pipe/x"} {
		if _, err := run.Open(name); !errors.Is(err, ErrIrregular) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"../secret", "real/../../secret", filepath.Join(outside, "secret")} {
		if _, err := run.Open(name); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if must.Get(fs.Stat(run, "out")).Mode().Type() != fs.ModeSymlink || must.Get(fs.Lstat(run, "pipe")).Mode().Type() != fs.ModeNamedPipe {
		t.Error("a link or a pipe is described as something else")
	}
	files := hashed(new(Hasher), run)
	for _, file := range files {
		if errors.Is(file.Err, ErrIrregular) == (file.Path == "real/file") || len(files) != 6 {
			t.Errorf("%+v among %d", file, len(files))
		}
	}
	if _, err := OpenDir(filepath.Join(dir, "pipe")); err == nil {
		t.Error("a pipe opens as a run")
	}
}

func TestAbsurdFoldersAreRefusedUnread(t *testing.T) {
	sparse := func(count int, size int64) func(string) {
		return func(dir string) {
			for i := range count {
				path := filepath.Join(dir, strconv.Itoa(i))
				must.Do(errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, size)))
			}
		}
	}
	for name, fill := range map[string]func(string){
		"huge file": sparse(1, 1<<40),
		"huge run":  sparse(maxRunSize/MaxFileSize+1, MaxFileSize),
		"deep":      func(dir string) { must.Do(os.MkdirAll(filepath.Join(dir, "a/b/c/d/e/f"), 0o700)) },
	} {
		dir := t.TempDir()
		fill(dir)
		if _, err := ListFiles(folder(dir)); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := ReadFile(fstest.MapFS{"a": {Data: []byte("12")}}, "a", 1); !errors.Is(err, ErrLimit) {
		t.Error(err)
	}
}

// metered counts the bytes that are read from a folder.
type metered struct {
	fs.FS
	read *atomic.Int64
}

type meteredFile struct {
	folderFile
	read *atomic.Int64
}

func (m metered) Open(name string) (fs.File, error) {
	return meteredFile{must.Get(m.FS.Open(name)).(folderFile), m.read}, nil
}

func (f meteredFile) Read(p []byte) (int, error) {
	n, err := f.folderFile.Read(p)
	f.read.Add(int64(n))
	return n, err
}

func TestHasherReadsALinkedFileOnceUntilItChanges(t *testing.T) {
	dirs := []string{t.TempDir(), t.TempDir()}
	path := filepath.Join(dirs[0], "blob")
	must.Do(errors.Join(os.WriteFile(path, []byte("seven"), 0o600), os.Link(path, filepath.Join(dirs[1], "blob"))))
	var (
		hasher Hasher
		read   atomic.Int64
	)
	expect := func(content string) {
		t.Helper()
		for _, dir := range dirs {
			if got := hashed(&hasher, metered{folder(dir), &read}); got[0].Digest != record.Sum([]byte(content)) {
				t.Fatalf("%+v is not %q", got, content)
			}
		}
	}
	written := must.Get(os.Stat(path)).ModTime()
	settle := func() {
		for file := must.Get(os.Open(path)); ; time.Sleep(10 * time.Millisecond) {
			if _, sure := disk.StampOf(file); sure {
				must.Do(file.Close())
				return
			}
		}
	}
	settle()
	if expect("seven"); read.Load() != 5 {
		t.Errorf("read %d bytes", read.Load())
	}
	// Each edit keeps the size and the time; some come within one tick of the last.
	for i, content := range []string{"three", "eight", "forty", "sixty"} {
		overwrite(path, content)
		must.Do(os.Chtimes(path, written, written))
		if i == 0 {
			settle()
		}
		expect(content)
	}
}
