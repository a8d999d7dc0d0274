package plugin

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// keeper keeps derived calls, and the blobs that they create.
type keeper interface {
	get(ctx context.Context, key record.Digest, compute func() (Derived, error)) (Derived, error)
	keep(data []byte) blob.Blob
}

type transientKey struct{}

// WithTransient returns a context whose derived calls are kept only in memory, and
// only the latest of them. It is for documents that may never be seen again.
func WithTransient(ctx context.Context) context.Context {
	return context.WithValue(ctx, transientKey{}, true)
}

// IsTransient reports whether ctx comes from [WithTransient].
func IsTransient(ctx context.Context) bool { return ctx.Value(transientKey{}) != nil }

func (l *Loader) keeper(ctx context.Context) keeper {
	if IsTransient(ctx) {
		return &l.transient
	}
	return l.derived
}

const (
	maxTransientBytes = 32 << 20
	// recordBytes is about what an entry takes beside its output and blobs.
	recordBytes = 2 << 10
)

// transientCache keeps the derived calls that were used last, up to a size. The
// zero value is empty.
type transientCache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[record.Digest, Derived]
	bytes   int64
}

func (c *transientCache) keep(data []byte) blob.Blob { return blob.Of(data) }

func (c *transientCache) get(_ context.Context, key record.Digest, compute func() (Derived, error)) (Derived, error) {
	if derived, found := c.find(key); found {
		derived.Cached = true
		return derived, nil
	}
	derived, err := compute()
	if err == nil {
		c.add(key, derived)
	}
	return derived, err
}

func (c *transientCache) find(key record.Digest) (Derived, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries, _ = simplelru.NewLRU[record.Digest, Derived](math.MaxInt, nil) // the size is positive
	}
	return c.entries.Get(key)
}

func (c *transientCache) add(key record.Digest, derived Derived) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries.Contains(key) {
		return
	}
	c.entries.Add(key, derived)
	c.bytes += derived.size()
	for c.bytes > maxTransientBytes {
		_, oldest, _ := c.entries.RemoveOldest()
		c.bytes -= oldest.size()
	}
}

func (d Derived) size() int64 {
	size := int64(recordBytes + len(d.Output))
	for _, payload := range d.Payloads {
		size += int64(len(payload))
	}
	for _, created := range d.Created {
		size += created.Size()
	}
	return size
}
