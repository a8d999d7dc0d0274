package plugin

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/record"
)

// What the cache keeps of each kind, in bytes.
const (
	// maxCachedCalls is mostly embeddings, which are the outputs of small calls.
	maxCachedCalls = 2 << 30
	// maxCachedBlobs is indexes and extracted texts, as much as the largest corpus has text.
	maxCachedBlobs   = 8 << 30
	maxCachedModules = 2 << 30
)

// derivedCache keeps derived calls on disk. It is disposable: whatever cannot
// be read is computed again, and whatever cannot be written is not kept.
type derivedCache struct {
	calls   disk.Bounded
	store   *blob.Cache // nil if there is no cache
	running *memo.Memo[record.Digest, Derived]
}

// cacheEntry is stored after a line with its digest, so that a torn or damaged
// file is noticed and writing it needs no lock or rename.
type cacheEntry struct {
	Key      record.Digest `json:"key"`
	Call     record.Call   `json:"call"`
	Payloads record.Blobs  `json:"payloads"`
}

func newDerivedCache(cacheDir string) *derivedCache {
	const maxRunning = 1024
	c := &derivedCache{running: memo.New[record.Digest, Derived](maxRunning)}
	if cacheDir != "" {
		c.calls = disk.Bounded{Dir: filepath.Join(cacheDir, "calls"), Max: maxCachedCalls}
		c.store = blob.NewCache(filepath.Join(cacheDir, "blobs"), maxCachedBlobs)
	}
	return c
}

func (c *derivedCache) close() {
	if c.store != nil {
		_ = c.store.Close() // a lease that is left behind ends with the process
	}
}

// get returns what is kept under key, or else computes it, once for all who ask
// at the same time.
func (c *derivedCache) get(ctx context.Context, key record.Digest, compute func() (Derived, error)) (Derived, error) {
	if ctx.Err() != nil {
		return Derived{}, context.Cause(ctx)
	}
	defer c.running.Forget(key) // only the disk keeps it, since it may be large
	return c.running.Get(ctx, key, func() (Derived, error) {
		if derived, ok := c.read(key); ok {
			return derived, nil
		}
		derived, err := compute()
		if err == nil {
			c.write(key, derived)
		}
		return derived, err
	})
}

func parseEntry(key record.Digest, file []byte) (entry cacheEntry, ok bool) {
	digest, text, _ := bytes.Cut(file, []byte("\n"))
	ok = record.Sum(text) == record.Digest(digest) && record.Unmarshal(text, &entry) == nil && entry.Key == key
	return entry, ok
}

func (c *derivedCache) read(key record.Digest) (Derived, bool) {
	if c.store == nil {
		return Derived{}, false
	}
	entry, ok := parseEntry(key, c.calls.Read(string(key)))
	if !ok {
		return Derived{}, false
	}
	var err error
	derived := Derived{Call: entry.Call, Payloads: entry.Payloads, Cached: true}
	if derived.Output, err = entry.Call.Output.Bytes(entry.Payloads, nil); err != nil {
		return Derived{}, false
	}
	for _, digest := range entry.Call.Created {
		created, err := c.store.Open(digest)
		if err != nil {
			return Derived{}, false
		}
		derived.Created = append(derived.Created, created)
	}
	return derived, true
}

func (c *derivedCache) write(key record.Digest, derived Derived) {
	if c.store == nil {
		return
	}
	if text, err := json.Marshal(cacheEntry{key, derived.Call, derived.Payloads}); err == nil {
		c.calls.Write(string(key), append([]byte(record.Sum(text)+"\n"), text...))
	}
}

// keep moves a created blob out of memory, if it can.
func (c *derivedCache) keep(data []byte) blob.Blob {
	if c.store != nil {
		if digest, err := c.store.Put(data); err == nil {
			if kept, err := c.store.Open(digest); err == nil {
				return kept
			}
		}
	}
	return blob.Of(data)
}
