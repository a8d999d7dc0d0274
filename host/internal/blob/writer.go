package blob

import (
	"crypto/sha256"
	"hash"
	"os"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Writer streams one blob into a store.
type Writer struct {
	store *Store
	temp  *os.File
	state hash.Hash
	err   error // the first failed write, which Commit must not overlook
}

// Create starts a blob. The caller writes, commits, and always closes it.
func (s *Store) Create() (*Writer, error) {
	path, err := s.work.Temp()
	if err != nil {
		return nil, err
	}
	temp, err := disk.Create(path)
	if err != nil {
		return nil, err
	}
	return &Writer{store: s, temp: temp, state: sha256.New()}, nil
}

func (w *Writer) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.temp.Write(p)
		w.state.Write(p[:n])
	}
	return n, w.err
}

// Commit puts what was written into the store, and returns its digest.
func (w *Writer) Commit() (record.Digest, error) {
	if w.err != nil {
		return "", w.err
	}
	if err := disk.Finish(w.temp); err != nil {
		return "", err
	}
	digest := digestOf(w.state)
	return digest, w.store.with(digest, func(e *entry) error { return w.store.install(e, digest, w.temp.Name()) })
}

// Close drops whatever was not committed.
func (w *Writer) Close() {
	w.temp.Close()
	os.RemoveAll(w.temp.Name())
}
