package blob

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Adopt makes sure that the store has a blob, which it takes from path if need
// be. A read-only file is shared by a hard link, and any other is copied. One
// that differs from the digest is [ErrDamaged].
func (s *Store) Adopt(digest record.Digest, path string) error {
	return s.with(digest, func(e *entry) error {
		if s.check(e, digest) == nil {
			return e.pinErr
		}
		temp, err := s.work.Temp()
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp)
		if err := linkOrCopy(path, temp); err != nil {
			return err
		}
		found, err := openFile(os.DirFS(filepath.Dir(temp)), filepath.Base(temp), digest)
		if err != nil {
			return err
		}
		if err := s.verify(found); err != nil {
			return err
		}
		return s.install(e, digest, temp)
	})
}

func linkOrCopy(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	const writable = 0o222
	if info.Mode().IsRegular() && info.Mode()&writable == 0 && os.Link(from, to) == nil {
		return nil
	}
	source, err := disk.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := disk.Create(to)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		target.Close()
		return err
	}
	return disk.Finish(target)
}

// Vouches reports whether info is of the very file that the store has checked
// against a digest, and which has not been written to since.
func (s *Store) Vouches(digest record.Digest, info fs.FileInfo) bool {
	e, known := s.entries.Peek(digest)
	if !known {
		return false
	}
	e.Lock()
	defer e.Unlock()
	return e.checked != nil && unchanged(e.checked.info, info)
}
