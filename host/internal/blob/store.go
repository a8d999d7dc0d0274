package blob

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/spanseal/spanseal/host/record"
)

// Store is a folder of read-only files named by their digests. It is safe for
// concurrent use, by several processes too.
type Store struct {
	dir string

	mu      sync.Mutex
	entries map[record.Digest]*entry
}

// entry is what this process knows of one digest.
type entry struct {
	mu      sync.Mutex // held while hashing, so that concurrent callers share the work
	checked *file
}

// NewStore returns the store in dir. Nothing is created until it is written to.
func NewStore(dir string) *Store { return &Store{dir: dir, entries: map[record.Digest]*entry{}} }

func (s *Store) entry(digest record.Digest) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries[digest] == nil {
		s.entries[digest] = new(entry)
	}
	return s.entries[digest]
}

func (s *Store) look(digest record.Digest) (*file, error) {
	return openFile(os.DirFS(s.dir), "sha256/"+string(digest), digest)
}

// Open returns a blob, which it hashes the first time. One that differs from
// its digest is both [ErrDamaged] and [fs.ErrNotExist]: putting it again mends it.
func (s *Store) Open(digest record.Digest) (Blob, error) {
	if !digest.Valid() {
		return nil, missing(digest)
	}
	e := s.entry(digest)
	e.mu.Lock()
	defer e.mu.Unlock()
	found, err := s.look(digest)
	if err != nil {
		return nil, err
	}
	if e.checked != nil && unchanged(e.checked.info, found.info) {
		return e.checked, nil
	}
	sum, err := Sum(io.NewSectionReader(found, 0, found.Size()))
	if err != nil {
		return nil, err
	}
	if sum != digest {
		return nil, fmt.Errorf("%w: %w", missing(digest), ErrDamaged)
	}
	e.checked = found
	return found, nil
}

// Has reports whether the store holds the blob undamaged.
func (s *Store) Has(digest record.Digest) bool {
	_, err := s.Open(digest)
	return err == nil
}

// Put keeps data and returns its digest.
func (s *Store) Put(data []byte) (record.Digest, error) {
	w, err := s.Create()
	if err != nil {
		return "", err
	}
	defer w.Close()
	if _, err := w.Write(data); err != nil {
		return "", err
	}
	return w.Commit()
}

// Writer streams one blob into a store.
type Writer struct {
	store *Store
	temp  *os.File
	state hash.Hash
}

// Create starts a blob. The caller writes, commits, and always closes it.
func (s *Store) Create() (*Writer, error) {
	if err := os.MkdirAll(filepath.Join(s.dir, "sha256"), 0o700); err != nil {
		return nil, err
	}
	temp, err := os.CreateTemp(s.dir, "")
	if err != nil {
		return nil, err
	}
	return &Writer{s, temp, sha256.New()}, nil
}

func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.temp.Write(p)
	w.state.Write(p[:n])
	return n, err
}

// Commit puts what was written into the store, and returns its digest.
func (w *Writer) Commit() (record.Digest, error) {
	digest := digestOf(w.state)
	if w.store.Has(digest) {
		return digest, nil
	}
	if err := errors.Join(w.temp.Chmod(fs.FileMode(0o400)), w.temp.Close()); err != nil {
		return "", err
	}
	return digest, os.Rename(w.temp.Name(), filepath.Join(w.store.dir, "sha256", string(digest)))
}

// Close drops whatever was not committed.
func (w *Writer) Close() {
	w.temp.Close()
	os.Remove(w.temp.Name())
}
