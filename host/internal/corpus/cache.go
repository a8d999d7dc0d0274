package corpus

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"hash"
	"os"
	"path/filepath"

	"github.com/minio/highwayhash"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// readerVersion must change whenever the same files would give another snapshot.
const readerVersion = 2

// cacheEntry remembers which snapshot some files gave. Their names and sizes
// find it, so that a new corpus is read only once; their content decides
// whether it holds. Times are never looked at.
type cacheEntry struct {
	path  string // empty if there is no cache
	files []folder.File
	// secret keys the files' fingerprints. Neither leaves the private cache, so
	// nobody can make a change that keeps them, and they are several times
	// quicker to take than digests.
	secret [highwayhash.Size]byte
}

// fingerprint stands for a file's content. It is zero for one that cannot be read.
type fingerprint [highwayhash.Size]byte

func newCacheEntry(dir string, found folder.Listing, extractor record.Digest) cacheEntry {
	c := cacheEntry{files: found.Files}
	rand.Read(c.secret[:])
	if dir == "" {
		return c
	}
	key := fmt.Appendf(nil, "%d %t %q\n", readerVersion, found.Single, extractor)
	for _, file := range found.Files {
		key = fmt.Appendf(key, "%s\x00%d\n", file.Name, file.Size)
	}
	for _, unread := range found.Unread {
		key = fmt.Appendf(key, "%s\x00%s\n", unread.Path, unread.Code)
	}
	c.path = filepath.Join(dir, "corpora", string(record.Sum(key)))
	return c
}

// newHash returns a hash whose sum is a fingerprint.
func (c cacheEntry) newHash() hash.Hash {
	state, _ := highwayhash.New(c.secret[:]) // the size is right
	return state
}

// text binds a snapshot to the files' content, so that a damaged entry is a miss.
func (c cacheEntry) text(contents []fingerprint, snapshot record.Digest) []byte {
	state := c.newHash()
	for i := range contents {
		state.Write(contents[i][:])
	}
	state.Write([]byte(snapshot))
	return state.Sum(append(c.secret[:], snapshot...))
}

// load returns the snapshot if the files are unchanged and the store has all
// of it intact, or else nil.
func (c cacheEntry) load(ctx context.Context, store *blob.Store) *Snapshot {
	text, err := os.ReadFile(c.path)
	if err != nil || len(text) < len(c.secret)+highwayhash.Size {
		return nil
	}
	digest := text[copy(c.secret[:], text) : len(text)-highwayhash.Size]
	snapshot, err := Open(record.Digest(digest), store)
	if err != nil {
		return nil
	}
	// Files come first, since one may be as large as all the blobs together.
	contents, blobs := make([]fingerprint, len(c.files)), snapshot.Blobs()
	err = inParallel(ctx, upTo(len(contents)+len(blobs)), func(i int) (err error) {
		if i < len(contents) {
			contents[i] = c.fingerprint(c.files[i].Path)
		} else {
			_, err = store.Open(blobs[i-len(contents)])
		}
		return err
	})
	if err != nil || !bytes.Equal(text, c.text(contents, snapshot.Digest())) {
		return nil
	}
	return snapshot
}

func (c cacheEntry) fingerprint(path string) fingerprint {
	file, err := disk.Open(path)
	if err != nil {
		return fingerprint{}
	}
	defer file.Close()
	state := c.newHash()
	if blob.Feed(state, file) != nil {
		return fingerprint{}
	}
	return fingerprint(state.Sum(nil))
}

// save may fail or be torn by another process: that costs only time.
func (c cacheEntry) save(contents []fingerprint, snapshot record.Digest) {
	if c.path != "" && os.MkdirAll(filepath.Dir(c.path), disk.PrivateDir) == nil {
		_ = os.WriteFile(c.path, c.text(contents, snapshot), disk.PrivateFile)
	}
}
