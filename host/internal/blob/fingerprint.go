package blob

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"hash"
	"io"
	"slices"

	"github.com/minio/highwayhash"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// minFingerprinted is the size from which a fingerprint saves more than it costs.
const minFingerprinted = 1 << 20

// maxFingerprints, in bytes on disk, is room for 4,096.
const maxFingerprints = 16 << 20

// KeepFingerprints makes the store check a large blob several times faster, once
// any process has taken its digest. It still reads every byte, but compares a
// keyed hash, which was taken from the very bytes that gave the digest. dir keeps
// each hash with its random key, and must be private: nobody who lacks the key
// can make a change that keeps the hash. Call it before the store is used.
func (s *Store) KeepFingerprints(dir string) {
	s.fingerprints = disk.Bounded{Dir: dir, Max: maxFingerprints}
}

// verify reads a file, and returns [ErrDamaged] unless it has its digest.
func (s *Store) verify(f *file) error {
	if s.fingerprints.Dir == "" || f.Size() < minFingerprinted {
		return f.verify()
	}
	defer f.release()
	if kept := s.fingerprints.Read(string(f.digest)); len(kept) == 2*highwayhash.Size {
		key, want := kept[:highwayhash.Size], kept[highwayhash.Size:]
		fingerprint := newFingerprint(key, f.digest)
		if err := Feed(fingerprint, io.NewSectionReader(f, 0, f.Size())); err != nil {
			return err
		}
		if bytes.Equal(fingerprint.Sum(nil), want) {
			return nil
		}
		// The fault may be the fingerprint's, so the digest decides.
	}
	key := make([]byte, highwayhash.Size)
	rand.Read(key)
	fingerprint, digest := newFingerprint(key, f.digest), sha256.New()
	if err := Feed(digest, io.TeeReader(io.NewSectionReader(f, 0, f.Size()), fingerprint)); err != nil {
		return err
	}
	if digestOf(digest) != f.digest {
		return ErrDamaged
	}
	s.fingerprints.Write(string(f.digest), slices.Concat(key, fingerprint.Sum(nil)))
	return nil
}

// newFingerprint starts with the digest, so that it vouches for no other.
func newFingerprint(key []byte, digest record.Digest) hash.Hash {
	state, _ := highwayhash.New(key) // the size is right
	state.Write([]byte(digest))
	return state
}
