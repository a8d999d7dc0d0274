package blob

import (
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"
)

// A search reads its index in hundreds of small pieces, and each system call costs
// more than its copy. So a store's file is mapped once it has been read often.
const (
	hotReads = 512
	// maxHotRead is the size past which a read gains nothing, and does not count.
	maxHotRead = 32 << 10
	// maxHotBytes bounds the memory that those mappings may seem to take, in a process.
	maxHotBytes = 128 << 20
)

var hotBytes atomic.Int64

// heat maps an open file, if there is room. Without a mapping it is only slower.
func (f *file) heat() {
	f.mu.Lock()
	defer f.mu.Unlock()
	opened, isFile := f.handle.(*os.File)
	if !isFile || f.hot != nil {
		return
	}
	if hotBytes.Add(f.Size()) <= maxHotBytes {
		f.hot, _ = mmap.MapRegion(opened, int(f.Size()), mmap.RDONLY, 0, 0)
	}
	if f.hot == nil {
		hotBytes.Add(-f.Size())
	}
}

// cool undoes heat. The caller holds the lock.
func (f *file) cool() {
	if f.hot != nil {
		_ = f.hot.Unmap() // it is a whole mapping
		f.hot = nil
		hotBytes.Add(-f.Size())
	}
}

// readHot reports whether it could fill p from the mapping. If the disk fails, or
// the file has been cut short, that faults, and a plain read will say why.
func (f *file) readHot(p []byte, offset int64) (filled bool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.hot == nil || offset < 0 || offset > int64(len(f.hot)-len(p)) {
		return false
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { filled = recover() == nil }()
	copy(p, f.hot[offset:])
	return true
}
