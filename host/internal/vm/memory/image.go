package memory

import (
	"bytes"

	"github.com/tetratelabs/wazero/api"
)

// Image is the contents of a memory at one moment. Many memories can share it.
type Image struct {
	data []byte
	// file, if set, holds data, and lets a memory find the pages that it wrote.
	file *imageFile
}

// Capture copies a memory's contents. With track, and where the system can
// tell which pages were written, restoring the image touches only those.
func Capture(contents []byte, track bool) *Image {
	if track && len(contents) > PageSize {
		if file, data := newImageFile(contents); file != nil {
			return &Image{data: data, file: file}
		}
	}
	return &Image{data: bytes.Clone(contents)}
}

// Tracked reports whether restoring the image touches written pages only.
func (i *Image) Tracked() bool { return i.file != nil }

// Close releases the image, after which no memory may be restored to it.
func (i *Image) Close() {
	if i.file != nil {
		i.file.close(i.data)
	}
	*i = Image{}
}

// Adopt makes the memory equal to an image that is at least as large, and
// prepares it for [Linear.Restore].
func (m *Linear) Adopt(image *Image, engine api.Memory) error {
	if err := m.commit(len(image.data)); err != nil {
		return err
	}
	if image.file == nil {
		copy(m.space, image.data)
	} else if err := image.file.mapOver(m.space[:len(image.data)]); err != nil {
		return err
	}
	return m.resize(len(image.data), engine)
}

// Restore returns the memory to the image that it adopted. The caller promises
// that all writes since then were below the address written.
func (m *Linear) Restore(image *Image, written uint64, engine api.Memory) error {
	end := int(min(written, uint64(m.size)))
	if warm := len(image.data) + m.keep; end > warm {
		if err := discard(m.space[warm:m.committed]); err != nil {
			return err
		}
		end = warm
	}
	if image.file == nil || !m.tracker.restore(m.space[:roundUp(end, PageSize)], image.data) {
		restore(m.space, image.data, 0, end)
	}
	return m.resize(len(image.data), engine)
}

// restore rewrites a range of space from image, or with zeros beyond its end.
func restore(space, image []byte, from, to int) {
	if from < len(image) {
		from += copy(space[from:to], image[from:])
	}
	clear(space[from:to])
}
