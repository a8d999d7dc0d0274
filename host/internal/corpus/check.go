package corpus

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Check reports, as [ErrMalformed], where the listing, the shards and the
// extraction record disagree. It takes the blobs' digests as checked, runs no
// guest, and reads no text but what was extracted.
func (s *Snapshot) Check(ctx context.Context) error {
	if canonical, err := record.Marshal(s.listing); err != nil || record.Sum(canonical) != s.digest {
		return malformed("the listing is not canonical")
	}
	unknown := func(unread record.Unread) bool { return unread.Code.Reason() == "" }
	if !slices.IsSortedFunc(s.listing.Unread, compareUnread) || slices.ContainsFunc(s.listing.Unread, unknown) {
		return malformed("the unread files are out of order, or one has an unknown code")
	}
	documents, err := s.text.check(ctx)
	if err != nil {
		return err
	}
	if documents != s.listing.Documents {
		return malformed("the listing counts %d documents, but the shards hold %d", s.listing.Documents, documents)
	}
	originals, err := s.originals.check(ctx)
	if err != nil {
		return err
	}
	return s.checkExtractions(ctx, originals)
}

// census counts what the shards of a set hold.
type census struct {
	documents, bytes atomic.Int64
	// stray is the parts that continue a document, less those that one leads to.
	stray atomic.Int64
}

// check returns how many documents there are. Ids ascend in each shard and a
// document starts only in its home slot, so no id stands twice.
func (s *shardSet) check(ctx context.Context) (int, error) {
	var c census
	err := inParallel(ctx, slices.Values(s.Shards), func(shard record.Shard) error { return s.checkShard(shard.Slot, &c) })
	switch {
	case err != nil:
		return 0, err
	case c.stray.Load() != 0:
		return 0, malformed("a shard holds text that is part of no document")
	case c.bytes.Load() != s.Bytes:
		return 0, malformed("the listing counts %d bytes, but the shards hold %d", s.Bytes, c.bytes.Load())
	}
	return int(c.documents.Load()), nil
}

func (s *shardSet) checkShard(slot int, c *census) error {
	shard, onDisk, err := s.open(slot)
	if err != nil {
		return err
	}
	last, err := onDisk.Part(onDisk.Len() - 1)
	if err != nil {
		return shardError(shard, err)
	}
	heads, err := readSpan(shard, abi.Span{0, last.Extra[1]})
	if err != nil {
		return err
	}
	table, err := abi.OpenShard(bytes.NewReader(heads), int(shard.Size()))
	if err != nil {
		return shardError(shard, err)
	}
	var previous []byte
	var documents, size int64
	for i := range table.Len() {
		part, err := table.Part(i)
		if err != nil || part.Extra[1] > len(heads) {
			return shardError(shard, abi.ErrShard)
		}
		id := slice(heads, part.ID)
		if bytes.Compare(previous, id) >= 0 || !utf8.Valid(id) {
			return malformed("the id %.200q is repeated, out of order or not UTF-8", id)
		}
		previous, size = id, size+int64(part.Text.Len())
		if part.Offset > 0 {
			c.stray.Add(1)
			continue
		}
		if homeSlot(string(id), s.Slots) != slot {
			return malformed("document %.200q starts in the wrong shard", id)
		}
		documents++
		if part.Text.Len() < part.Size {
			whole, err := s.find(string(id))
			if errors.Is(err, ErrNoDocument) { // the search went astray among later ids
				return malformed("the ids around %.200q are out of order", id)
			} else if err != nil {
				return err
			}
			c.stray.Add(int64(1 - len(whole)))
		}
	}
	c.documents.Add(documents)
	c.bytes.Add(size)
	return nil
}
