package blob

import (
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Cache is a store of blobs that can be had again. It keeps to a size, so even a
// blob that is open may go, and reading that then fails.
type Cache struct {
	*Store
	folder disk.Bounded
}

// NewCache returns the one in dir, of about size bytes at most.
func NewCache(dir string, size int64) *Cache {
	store := NewStore(dir)
	return &Cache{store, disk.Bounded{Dir: store.path(""), Max: size}}
}

// Open is [Store.Open], and counts as a use.
func (c *Cache) Open(digest record.Digest) (Blob, error) {
	if digest.Valid() {
		c.folder.Use(string(digest))
	}
	return c.Store.Open(digest)
}

// Put is [Store.Put], in place of the blobs that were used longest ago.
func (c *Cache) Put(data []byte) (record.Digest, error) {
	c.folder.MakeRoom(len(data))
	return c.Store.Put(data)
}
