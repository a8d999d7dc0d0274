package blob

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// mapAlignment is where a mapping may start on every system.
const mapAlignment = 64 << 10

// Mapped is a blob as read-only memory. Bytes are valid only while it is reachable.
type Mapped struct {
	Bytes []byte

	file *os.File // nil if Bytes are on the heap
	info fs.FileInfo
}

// Map returns a blob's content, checked against its digest. A file, or a part of
// one such as an entry of an export, is mapped and not copied.
func Map(b Blob) (m *Mapped, err error) {
	stored, isFile := b.(*file)
	if isFile && b.Size() > 0 {
		if m, err = stored.mapped(); err != nil {
			return nil, fmt.Errorf("blob %s: %w", b.Digest(), err)
		}
	}
	if m == nil {
		m = new(Mapped)
		if m.Bytes, err = ReadAll(b); err != nil {
			return nil, err
		}
	}
	checked := m.file != nil && stored.checked && unchanged(stored.info, m.info)
	if !checked && record.Sum(m.Bytes) != b.Digest() {
		return nil, fmt.Errorf("blob %s: %w", b.Digest(), ErrDamaged)
	}
	return m, nil
}

// Changed reports whether the file has been written to since it was mapped.
func (m *Mapped) Changed() bool {
	if m.file == nil {
		return false
	}
	now, err := m.file.Stat()
	return err != nil || !unchanged(m.info, now)
}

// mapped returns nil if the blob is in no file of the system.
func (f *file) mapped() (*Mapped, error) {
	opened, err := f.fsys.Open(f.name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	var whole any = opened
	var offset int64
	if part, ok := opened.(interface {
		Outer() (io.ReaderAt, int64, int64)
	}); ok {
		whole, offset, _ = part.Outer()
	}
	named, ok := whole.(interface{ Name() string })
	if !ok {
		return nil, nil
	}
	// The mapping may outlive the run or export in which it was found.
	own, err := disk.Open(named.Name())
	if err != nil {
		return nil, err
	}
	m, err := mapRange(own, offset, f.Size())
	if err != nil {
		own.Close()
	}
	return m, err
}

func mapRange(file *os.File, offset, size int64) (*Mapped, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < offset+size {
		return nil, ErrDamaged
	}
	lead := offset % mapAlignment
	region, err := mmap.MapRegion(file, int(lead+size), mmap.RDONLY, 0, offset-lead)
	if err != nil {
		return nil, err
	}
	m := &Mapped{Bytes: region[lead:], file: file, info: info}
	runtime.AddCleanup(m, func(region mmap.MMap) { _ = region.Unmap() }, region)
	return m, nil
}
