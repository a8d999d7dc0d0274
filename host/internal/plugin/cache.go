package plugin

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/singleflight"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// derivedCache keeps derived calls on disk. It is disposable: whatever cannot
// be read is computed again, and whatever cannot be written is not kept.
type derivedCache struct {
	dir     string
	store   *blob.Store // nil if there is no cache
	flights singleflight.Group
}

// cacheEntry is stored after a line with its digest, so that a torn or damaged
// file is noticed and writing it needs no lock or rename.
type cacheEntry struct {
	Key      record.Digest `json:"key"`
	Call     record.Call   `json:"call"`
	Payloads record.Blobs  `json:"payloads"`
}

func newDerivedCache(cacheDir string) *derivedCache {
	if cacheDir == "" {
		return &derivedCache{}
	}
	return &derivedCache{dir: filepath.Join(cacheDir, "calls"), store: blob.NewStore(filepath.Join(cacheDir, "blobs"))}
}

func (c *derivedCache) close() {
	if c.store != nil {
		_ = c.store.Close() // a lease that is left behind ends with the process
	}
}

// get returns what is kept under key, or else computes it, once for all who ask
// at the same time.
func (c *derivedCache) get(ctx context.Context, key record.Digest, compute func() (Derived, error)) (Derived, error) {
	for ctx.Err() == nil {
		own := false
		flight := c.flights.DoChan(string(key), func() (any, error) {
			own = true
			if derived, ok := c.read(key); ok {
				return derived, nil
			}
			derived, err := compute()
			if err == nil {
				c.write(key, derived)
			}
			return derived, err
		})
		select {
		case result := <-flight:
			// Another caller's error may be only that it was cancelled.
			if result.Err == nil || own {
				return result.Val.(Derived), result.Err
			}
		case <-ctx.Done():
		}
	}
	return Derived{}, context.Cause(ctx)
}

func (c *derivedCache) entry(key record.Digest) (entry cacheEntry, ok bool) {
	if c.store == nil {
		return entry, false
	}
	file, err := os.ReadFile(filepath.Join(c.dir, string(key)))
	digest, text, _ := bytes.Cut(file, []byte("\n"))
	ok = err == nil && record.Sum(text) == record.Digest(digest) && record.Unmarshal(text, &entry) == nil && entry.Key == key
	return entry, ok
}

func (c *derivedCache) read(key record.Digest) (Derived, bool) {
	entry, ok := c.entry(key)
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
	text, err := json.Marshal(cacheEntry{key, derived.Call, derived.Payloads})
	if err == nil && os.MkdirAll(c.dir, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(c.dir, string(key)), append([]byte(record.Sum(text)+"\n"), text...), 0o600)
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
