package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

const (
	contentDir = "sha256"
	// maxEntries bounds a long-lived process. A forgotten blob is checked again.
	maxEntries = 1 << 16
)

// Store is a folder of read-only files named by their digests. It is safe for
// concurrent use, by several processes too. A blob that it has put or opened
// is safe from every [Store.Sweep] until it is closed or its process ends.
type Store struct {
	dir     string
	work    disk.Workspace
	syncer  disk.Syncer
	entries *lru.Cache[record.Digest, *entry]
	// fingerprints is the folder of [Store.KeepFingerprints], or zero.
	fingerprints disk.Bounded
}

// entry is what this process knows of one digest.
type entry struct {
	sync.Mutex // held while hashing, so that concurrent callers share the work
	checked    *file
	durable    *file // equals checked once that file has been flushed
	pinErr     error // why checked is not safe from sweeping
}

// NewStore returns the store in dir. Nothing is created until it is written to.
func NewStore(dir string) *Store { return NewStoreAfter(dir, func() error { return nil }) }

// NewStoreAfter is [NewStore] for a folder whose parent prepare must make first.
func NewStoreAfter(dir string, prepare func() error) *Store {
	s := &Store{dir: dir}
	s.entries, _ = lru.New[record.Digest, *entry](maxEntries) // the size is positive
	s.work.Parent = filepath.Join(dir, "open")
	s.work.Prepare = func() error {
		if err := prepare(); err != nil {
			return err
		}
		return errors.Join(os.MkdirAll(s.work.Parent, disk.PrivateDir), os.MkdirAll(s.path(""), disk.PrivateDir))
	}
	return s
}

// Close gives up the blobs that this store has kept from being swept.
func (s *Store) Close() error {
	s.entries.Purge()
	return s.work.Close()
}

func (s *Store) path(digest record.Digest) string {
	return filepath.Join(s.dir, contentDir, string(digest))
}

func (s *Store) look(digest record.Digest) (*file, error) {
	found, err := openFile(os.DirFS(filepath.Clean(s.dir)), contentDir+"/"+string(digest), digest)
	if err == nil {
		found.checked = true
	}
	return found, err
}

// with runs work as the only user of a digest's entry.
func (s *Store) with(digest record.Digest, work func(*entry) error) error {
	if !digest.Valid() {
		return missing(digest)
	}
	e, known := s.entries.Get(digest)
	if !known {
		fresh := new(entry)
		if e, known, _ = s.entries.PeekOrAdd(digest, fresh); !known {
			e = fresh
		}
	}
	e.Lock()
	defer e.Unlock()
	return work(e)
}

// check makes sure that e.checked is the file on disk, and has the right content.
func (s *Store) check(e *entry, digest record.Digest) error {
	found, err := s.look(digest)
	if err == nil && (!e.knows(found) || e.pinErr != nil) {
		e.pinErr = s.pin(digest)
		found, err = s.look(digest) // a sweep may have come first
	}
	if err == nil && !e.knows(found) {
		if err = s.verify(found); err == nil {
			e.checked = found
		}
	}
	if errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%w: %w", missing(digest), ErrDamaged)
	}
	return err
}

// hold is check for a caller that promises to keep the blob. A store that is
// full or read-only cannot promise that, though it can still be read.
func (s *Store) hold(e *entry, digest record.Digest) error {
	if err := s.check(e, digest); err != nil {
		return err
	}
	return e.pinErr
}

func (e *entry) knows(found *file) bool {
	return e.checked != nil && unchanged(e.checked.info, found.info)
}

// Open returns a blob, which it hashes the first time. One that differs from
// its digest is both [ErrDamaged] and [fs.ErrNotExist]: putting it again mends it.
func (s *Store) Open(digest record.Digest) (found Blob, err error) {
	err = s.with(digest, func(e *entry) error {
		if err := s.check(e, digest); err != nil {
			return err
		}
		found = e.checked
		return nil
	})
	return found, err
}

// Has reports whether the store holds the blob undamaged.
func (s *Store) Has(digest record.Digest) bool {
	_, err := s.Open(digest)
	return err == nil
}

// Put keeps data and returns its digest.
func (s *Store) Put(data []byte) (record.Digest, error) {
	digest := record.Sum(data)
	return digest, s.with(digest, func(e *entry) error {
		if s.check(e, digest) == nil {
			return e.pinErr
		}
		temp, err := s.work.Temp()
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp) // which on Windows, unlike Remove, leaves other links read-only
		if err := disk.WriteFile(temp, data); err != nil {
			return err
		}
		return s.install(e, digest, temp)
	})
}

// install gives a finished file its name in the store.
func (s *Store) install(e *entry, digest record.Digest, temp string) error {
	if err := s.pin(digest); err != nil {
		return err
	}
	// A link replaces nothing, so a good file that another process has just
	// put, and perhaps flushed and linked, stays.
	if err := os.Link(temp, s.path(digest)); err != nil {
		if errors.Is(err, fs.ErrExist) && s.check(e, digest) == nil {
			return nil
		}
		if err := s.replace(e, digest, temp); err != nil {
			return err
		}
	}
	var err error
	e.checked, err = s.look(digest)
	e.pinErr = nil
	return err
}

func (s *Store) replace(e *entry, digest record.Digest, temp string) error {
	if e.checked != nil {
		e.checked.release() // those who hold it then read the new file
	}
	return disk.Replace(temp, s.path(digest))
}
