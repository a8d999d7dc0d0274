package corpus

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"hash"
	"io"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/minio/highwayhash"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// readerVersion must change whenever the same files would give another snapshot.
const readerVersion = 4

// maxCacheEntries, in bytes on disk, is room for 16,384.
const maxCacheEntries = 64 << 20

// cache remembers which snapshot some files gave. Their names and sizes find
// it, so that a new corpus is read only once; their content decides whether it
// holds. Times are never looked at.
type cache struct {
	entries disk.Bounded
	// byFiles and byPlace name the entry: by the files' names and
	// sizes, and as the latest for its source. They are empty if there is no cache.
	byFiles, byPlace string
	files            []folder.File
	extractors       *choices
	// secret keys the files' fingerprints. Neither leaves the private cache, so
	// nobody can make a change that keeps them, and they are several times
	// quicker to take than digests.
	secret [highwayhash.Size]byte
}

type cacheEntry struct {
	Snapshot record.Digest
	// Extractors has the choice for each extension that reading came upon.
	Extractors map[string]string
	Secret     [highwayhash.Size]byte
	Seal       []byte
}

// fingerprint stands for a file's content. It is zero for one that cannot be read.
type fingerprint [highwayhash.Size]byte

func newCache(dir string, source Source, found folder.Listing, extractors *choices) cache {
	c := cache{files: found.Files, extractors: extractors}
	rand.Read(c.secret[:])
	if dir == "" {
		return c
	}
	c.entries = disk.Bounded{Dir: filepath.Join(dir, "corpora"), Max: maxCacheEntries}
	key := fmt.Appendf(nil, "%d %t %q %q\n", readerVersion, found.Single, source.Encoding, source.Exclude)
	for _, file := range found.Files {
		key = fmt.Appendf(key, "%s\x00%d\n", file.Name, file.Size)
	}
	for _, unread := range found.Unread {
		key = fmt.Appendf(key, "%s\x00%s\n", unread.Path, unread.Code)
	}
	c.byFiles = string(record.Sum(key))
	place, _ := filepath.Abs(source.Path) // any key is safe, since content decides
	key = fmt.Appendf(nil, "%d %q %q %q", readerVersion, place, source.Include, source.Exclude)
	c.byPlace = string(record.Sum(key))
	return c
}

// newHash returns a hash whose sum is a fingerprint.
func (c cache) newHash() hash.Hash {
	state, _ := highwayhash.New(c.secret[:]) // the size is right
	return state
}

// seal binds an entry to the files' content, so that a damaged one is a miss.
func (c cache) seal(entry cacheEntry, contents []fingerprint) []byte {
	state := c.newHash()
	for i := range contents {
		state.Write(contents[i][:])
	}
	fmt.Fprintf(state, "%s %q", entry.Snapshot, entry.Extractors)
	return state.Sum(nil)
}

// openEntry returns a nil snapshot if either is missing or damaged.
func (c cache) openEntry(name string, store *blob.Store) (entry cacheEntry, _ *Snapshot) {
	if name == "" || json.Unmarshal(c.entries.Read(name), &entry) != nil {
		return entry, nil
	}
	snapshot, err := Open(entry.Snapshot, store)
	if err != nil {
		return entry, nil
	}
	return entry, snapshot
}

// load returns the snapshot if the files and their extractors are unchanged and
// the store has all of it intact, or else nil.
func (c cache) load(ctx context.Context, store *blob.Store) *Snapshot {
	entry, snapshot := c.openEntry(c.byFiles, store)
	if snapshot == nil {
		return nil
	}
	for extension, then := range entry.Extractors {
		if now, err := c.extractors.get(ctx, extension); err != nil || now.String() != then {
			return nil
		}
	}
	c.secret = entry.Secret
	// Files come first, since one may be as large as all the blobs together.
	contents, blobs := make([]fingerprint, len(c.files)), snapshot.Blobs()
	err := parallel.Each(ctx, parallel.UpTo(len(contents)+len(blobs)), func(i int) (err error) {
		if i < len(contents) {
			contents[i] = c.fingerprint(c.files[i])
		} else {
			_, err = store.Open(blobs[i-len(contents)])
		}
		return err
	})
	if err != nil || !bytes.Equal(entry.Seal, c.seal(entry, contents)) {
		return nil
	}
	return snapshot
}

func (c cache) fingerprint(listed folder.File) fingerprint {
	file, err := disk.Open(listed.Path)
	if err != nil {
		return fingerprint{}
	}
	defer file.Close()
	state := c.newHash()
	// The size is known, which saves a small file the read that would find its end.
	if blob.Feed(state, io.LimitReader(file, listed.Size)) != nil {
		return fingerprint{}
	}
	return fingerprint(state.Sum(nil))
}

// save keeps an entry under a name. If that fails, it costs only time.
func (c cache) save(name string, contents []fingerprint, snapshot record.Digest) {
	entry := cacheEntry{Snapshot: snapshot, Extractors: c.extractors.all(), Secret: c.secret}
	entry.Seal = c.seal(entry, contents)
	if text, err := json.Marshal(entry); err == nil && name != "" {
		c.entries.Write(name, text)
	}
}
