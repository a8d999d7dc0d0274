package blob

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// maxOpenFiles holds the largest corpus and its index, twice.
const maxOpenFiles = 1024

// openFiles closes the file least recently read when there are too many.
var openFiles = sync.OnceValue(func() *lru.Cache[*file, struct{}] {
	// Most of what the process may open is left for connections and runs.
	size := max(min(maxOpenFiles, disk.OpenFileLimit()/4), 1)
	files, _ := lru.NewWithEvict(size, func(f *file, _ struct{}) { f.release() }) // the size is positive
	return files
})

// file is a blob that is opened when read, and may be closed between reads.
type file struct {
	fsys   fs.FS
	name   string
	digest record.Digest
	info   fs.FileInfo
	// checked says that it is a store's, which hands out none that it has not hashed.
	checked bool

	reads  atomic.Uint32
	mu     sync.RWMutex
	handle handle    // nil while closed
	hot    mmap.MMap // nil unless it is open and much read
}

type handle interface {
	fs.File
	io.ReaderAt
}

func openFile(fsys fs.FS, name string, digest record.Digest) (*file, error) {
	info, err := fs.Lstat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: %w", name, ErrDamaged)
	}
	return &file{fsys: fsys, name: name, digest: digest, info: info}, nil
}

func (f *file) Size() int64           { return f.info.Size() }
func (f *file) Digest() record.Digest { return f.digest }

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if f.checked && len(p) <= maxHotRead && f.reads.Add(1)%hotReads == 0 {
		f.heat() // this read then keeps a mapped file's place in the list
	} else if f.readHot(p, offset) {
		return len(p), nil
	}
	// The list is touched last, with no lock held, as that may release any file.
	defer openFiles().Add(f, struct{}{})
	f.mu.RLock()
	if f.handle != nil {
		defer f.mu.RUnlock()
		return f.handle.ReadAt(p, offset)
	}
	f.mu.RUnlock()

	f.mu.Lock()
	defer f.mu.Unlock()
	if f.handle == nil {
		if err := f.open(); err != nil {
			return 0, err
		}
	}
	return f.handle.ReadAt(p, offset)
}

func (f *file) verify() error {
	defer f.release()
	sum, err := Sum(io.NewSectionReader(f, 0, f.Size()))
	if err == nil && sum != f.digest {
		return ErrDamaged
	}
	return err
}

func (f *file) open() error {
	opened, err := f.fsys.Open(f.name)
	if err != nil {
		return err
	}
	readable, ok := opened.(handle)
	if !ok {
		opened.Close()
		return fmt.Errorf("reading part of %s: %w", f.name, errors.ErrUnsupported)
	}
	f.handle = readable
	return nil
}

func (f *file) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cool()
	if f.handle != nil {
		f.handle.Close()
		f.handle = nil
	}
}

// unchanged reports whether two looks at a path saw the same, unwritten file.
// The change time would not do, since every new link moves it.
func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}
