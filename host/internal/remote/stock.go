package remote

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// stock is the modules, models and corpora that a worker was sent. It fetches each
// once, and past its bound frees those that jobs have needed least recently.
type stock struct {
	store    *store.Store
	bound    uint64
	fetching singleflight.Group

	mu    sync.Mutex
	items map[record.Digest]*item
	bytes uint64
}

type item struct {
	size  uint64
	used  time.Time
	loans int
}

// openStock takes over the blobs that an earlier worker left in a store.
func openStock(s *store.Store, bound uint64) (*stock, error) {
	if err := s.Create(); err != nil {
		return nil, err
	}
	files, err := s.Blobs().Files()
	k := &stock{store: s, bound: bound, items: map[record.Digest]*item{}}
	for digest, info := range files {
		k.items[digest] = &item{size: uint64(info.Size()), used: info.ModTime()}
		k.bytes += uint64(info.Size())
	}
	return k, err
}

// loan is the blobs of one job, which stay until it ends.
type loan struct {
	*stock
	job  Job
	lent []*item
	// grew means that the stock has had to get one of them.
	grew bool
}

// fetch brings into the store those blobs that it lacks.
func (l *loan) fetch(ctx context.Context, digests []record.Digest) error {
	for _, digest := range digests {
		if digest == "" {
			continue
		}
		if !digest.Valid() {
			return refused(fmt.Errorf("%.80q is not a digest", digest))
		}
		if err := l.take(digest, func() error { return l.receive(ctx, digest) }); err != nil {
			return fmt.Errorf("fetching blob %s: %w", digest, err)
		}
	}
	return nil
}

// put is fetch for blobs that came with the order.
func (l *loan) put(blobs [][]byte) error {
	for _, data := range blobs {
		err := l.take(record.Sum(data), func() error {
			_, err := l.store.Blobs().Put(data)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// take adds a blob to the loan. If the store lacks it, one job calls get for all.
func (l *loan) take(digest record.Digest, get func() error) error {
	l.mu.Lock()
	taken := l.items[digest]
	if taken == nil {
		taken = new(item)
		l.items[digest] = taken
	}
	taken.used, taken.loans, l.lent = time.Now(), taken.loans+1, append(l.lent, taken)
	l.mu.Unlock()

	found, err, _ := l.fetching.Do(string(digest), func() (any, error) {
		if found, err := l.store.Blobs().Open(digest); err == nil {
			return found, nil
		}
		l.grew = true
		if err := get(); err != nil {
			return nil, err
		}
		return l.store.Blobs().Open(digest)
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	size := uint64(found.(blob.Blob).Size())
	l.bytes, taken.size = l.bytes-taken.size+size, size
	return nil
}

func (l *loan) receive(ctx context.Context, digest record.Digest) error {
	content, err := l.job.Open(ctx, digest)
	if err != nil {
		return err
	}
	defer content.Close()
	writer, err := l.store.Blobs().Create()
	if err != nil {
		return err
	}
	defer writer.Close()
	if _, err := io.Copy(writer, io.LimitReader(content, store.MaxFileSize)); err != nil {
		return err
	}
	arrived, err := writer.Commit()
	if err == nil && arrived != digest {
		err = blob.ErrDamaged
	}
	return err
}

// trim makes room for what the loan has added. It is called once the job has all
// its blobs, so that none of them goes, even if they alone are over the bound.
func (l *loan) trim(ctx context.Context) error {
	if !l.grew {
		return nil
	}
	surplus, err := l.surplus()
	if len(surplus) == 0 || err != nil {
		return err
	}
	// A job that takes one of them from here on either pins it in time, or fetches it again.
	return l.store.Free(ctx, surplus)
}

// surplus gives up enough idle blobs to leave some room, since freeing is slow.
func (k *stock) surplus() (digests []record.Digest, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.bytes <= k.bound {
		return nil, nil
	}
	oldestFirst := slices.SortedFunc(maps.Keys(k.items), func(a, b record.Digest) int { return k.items[a].used.Compare(k.items[b].used) })
	for _, digest := range oldestFirst {
		if idle := k.items[digest]; idle.loans == 0 && k.bytes > k.bound-k.bound/8 {
			if err := k.store.Blobs().Unpin(digest); err != nil {
				return nil, err
			}
			delete(k.items, digest)
			digests, k.bytes = append(digests, digest), k.bytes-idle.size
		}
	}
	return digests, nil
}

func (l *loan) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lent := range l.lent {
		lent.loans--
	}
}
