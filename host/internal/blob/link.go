package blob

import (
	"io"
	"os"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Link makes a blob appear at a new path, as a hard link or else as a durable
// copy, and returns its size.
func (s *Store) Link(digest record.Digest, path string) (size int64, err error) {
	err = s.with(digest, func(e *entry) error {
		if err := s.check(e, digest); err != nil {
			return err
		}
		size = e.checked.Size()
		linkErr := os.Link(s.path(digest), path)
		if linkErr == nil {
			return nil
		}
		if err := copyTo(e.checked, path); err != nil || !disk.TooManyLinks(linkErr) {
			return err
		}
		// Later links share the fresh copy. Failing that, each makes its own.
		if temp, err := s.work.Temp(); err == nil && os.Link(path, temp) == nil {
			_ = s.replace(e, digest, temp)
		}
		return nil
	})
	return size, err
}

func copyTo(from Blob, path string) error {
	to, err := disk.Create(path)
	if err != nil {
		return err
	}
	defer to.Close()
	if _, err := io.Copy(to, io.NewSectionReader(from, 0, from.Size())); err != nil {
		return err
	}
	return to.Sync()
}

// Durable reports whether the file that was last checked has been flushed. Just
// after [Store.Link], it says that the blob needs no [Store.Sync].
func (s *Store) Durable(digest record.Digest) (durable bool) {
	_ = s.with(digest, func(e *entry) error { // a malformed digest is not
		durable = e.checked != nil && e.durable == e.checked && e.pinErr == nil
		return nil
	})
	return durable
}

// Sync makes blobs durable, and in the same flush other paths on their disk.
func (s *Store) Sync(digests []record.Digest, paths ...string) error {
	flushed := map[*entry]*file{}
	for _, digest := range digests {
		err := s.with(digest, func(e *entry) error {
			err := s.hold(e, digest)
			if err == nil && e.durable != e.checked {
				flushed[e] = e.checked
				paths = append(paths, s.path(digest))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(flushed) > 0 {
		paths = append(paths, s.path(""), s.dir)
	}
	if err := s.syncer.Sync(paths...); err != nil {
		return err
	}
	for e, file := range flushed {
		e.Lock()
		e.durable = file
		e.Unlock()
	}
	return nil
}
