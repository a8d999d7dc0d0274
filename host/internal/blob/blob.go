// Package blob reads and keeps content by its digest.
package blob

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"sync"

	"github.com/spanseal/spanseal/host/record"
)

// ErrDamaged reports content that differs from the digest it is kept under.
var ErrDamaged = errors.New("content does not match its digest")

// Blob is immutable content. It is safe for concurrent use and needs no closing.
type Blob interface {
	io.ReaderAt
	Size() int64
	Digest() record.Digest
}

// Source finds blobs. One that is missing, or whose digest is malformed, is
// [fs.ErrNotExist].
type Source interface {
	Open(record.Digest) (Blob, error)
}

// Of returns data, which must not change afterwards, as a blob. It is hashed
// only if its digest is asked for.
func Of(data []byte) Blob {
	return &memory{bytes.NewReader(data), sync.OnceValue(func() record.Digest { return record.Sum(data) })}
}

type memory struct {
	*bytes.Reader
	digest func() record.Digest
}

func (m *memory) Digest() record.Digest { return m.digest() }

// maxInMemory keeps a blob from an untrusted run from exhausting memory.
const maxInMemory = 1 << 30

// ReadAll returns a copy of the whole content, which may be at most 1 GiB.
func ReadAll(b Blob) ([]byte, error) {
	if b.Size() > maxInMemory {
		return nil, fmt.Errorf("blob %s has %d bytes, and at most %d are read whole", b.Digest(), b.Size(), maxInMemory)
	}
	data := make([]byte, b.Size())
	if n, err := b.ReadAt(data, 0); n < len(data) {
		return nil, fmt.Errorf("blob %s: %w", b.Digest(), err)
	}
	return data, nil
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Sum returns the digest of all that r holds.
func Sum(r io.Reader) (record.Digest, error) {
	state := sha256.New()
	if err := Feed(state, r); err != nil {
		return "", err
	}
	return digestOf(state), nil
}

// Feed gives a hash all that r holds.
func Feed(state hash.Hash, r io.Reader) error {
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	// The wrapper hides a file's WriteTo, which would allocate its own buffer.
	_, err := io.CopyBuffer(state, struct{ io.Reader }{r}, buffer[:])
	return err
}

func digestOf(state hash.Hash) record.Digest {
	return record.Digest(hex.EncodeToString(state.Sum(nil)))
}

// missing quotes and clips the digest, since it may come from an untrusted run.
func missing(digest record.Digest) error {
	return fmt.Errorf("blob %.64q: %w", digest, fs.ErrNotExist)
}
