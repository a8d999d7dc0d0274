package corpus

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/record"
)

// readerVersion must change whenever the same files would give another snapshot.
const readerVersion = 1

// cacheEntry remembers which snapshot some files gave. Their names and sizes
// find it, so that a new corpus is read only once; their content decides
// whether it holds. Times are never looked at.
type cacheEntry struct {
	path  string // empty if there is no cache
	files []folder.File
}

func newCacheEntry(dir string, found folder.Listing, extractor record.Digest) cacheEntry {
	if dir == "" {
		return cacheEntry{}
	}
	key := sha256.New()
	fmt.Fprintf(key, "%d %t %q\n", readerVersion, found.Single, extractor)
	for _, file := range found.Files {
		fmt.Fprintf(key, "%s\x00%d\n", file.Name, file.Size)
	}
	for _, unread := range found.Unread {
		fmt.Fprintf(key, "%s\x00%s\n", unread.Path, unread.Code)
	}
	return cacheEntry{filepath.Join(dir, "corpora", fmt.Sprintf("%x", key.Sum(nil))), found.Files}
}

// seal binds a snapshot to the files' content, so that a damaged entry is a miss.
func seal(contents []record.Digest, snapshot record.Digest) string {
	hash := sha256.New()
	for _, digest := range contents {
		fmt.Fprintln(hash, digest)
	}
	fmt.Fprintln(hash, snapshot)
	return fmt.Sprintf("%s %x\n", snapshot, hash.Sum(nil))
}

// load returns the snapshot if the files are unchanged and the store has all
// of it intact, or else nil.
func (c cacheEntry) load(ctx context.Context, store *blob.Store) *Snapshot {
	if c.path == "" {
		return nil
	}
	entry, err := os.ReadFile(c.path)
	if err != nil {
		return nil
	}
	digest, _, _ := strings.Cut(string(entry), " ")
	snapshot, err := Open(record.Digest(digest), store)
	if err != nil {
		return nil
	}
	contents := make([]record.Digest, len(c.files))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return inParallel(ctx, upTo(len(c.files)), func(i int) error {
			contents[i] = sumFile(c.files[i].Path)
			return nil
		})
	})
	group.Go(func() error {
		return inParallel(ctx, slices.Values(snapshot.Blobs()), func(digest record.Digest) error {
			_, err := store.Open(digest)
			return err
		})
	})
	if group.Wait() != nil || string(entry) != seal(contents, snapshot.Digest()) {
		return nil
	}
	return snapshot
}

// sumFile returns no digest for a file that cannot be read, as reading it does.
func sumFile(path string) record.Digest {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	digest, _ := blob.Sum(file)
	return digest
}

// save may fail or be torn by another process: that costs only time.
func (c cacheEntry) save(contents []record.Digest, snapshot record.Digest) {
	if c.path != "" && os.MkdirAll(filepath.Dir(c.path), 0o700) == nil {
		_ = os.WriteFile(c.path, []byte(seal(contents, snapshot)), 0o600)
	}
}
