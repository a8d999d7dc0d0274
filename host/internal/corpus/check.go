package corpus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// Check reports, as [ErrMalformed], where the listing, the shards and the
// extraction record disagree. It takes the blobs' digests as checked, runs no
// guest, and reads no text but what was extracted or has an outline.
func (s *Snapshot) Check(ctx context.Context) error {
	// The copy may keep the shards' tables in memory, which s should not.
	own, err := Open(s.digest, s.source)
	if err != nil {
		return err
	}
	return own.check(ctx)
}

func (s *Snapshot) check(ctx context.Context) error {
	if canonical, err := record.Marshal(s.listing); err != nil || record.Sum(canonical) != s.digest {
		return malformed("the listing is not canonical")
	}
	unknown := func(unread record.Unread) bool { return unread.Code.Reason() == "" }
	if !slices.IsSortedFunc(s.listing.Unread, compareUnread) || slices.ContainsFunc(s.listing.Unread, unknown) {
		return malformed("the unread files are out of order, or one has an unknown code")
	}
	documents, err := s.text.check(ctx, s.listing.Extraction.Calls > 0)
	if err != nil {
		return err
	}
	if documents != s.listing.Documents {
		return malformed("the listing counts %d documents, but the shards hold %d", s.listing.Documents, documents)
	}
	if err := s.checkOutlines(ctx); err != nil {
		return err
	}
	originals, err := s.originals.check(ctx, true)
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
// document starts only in its home slot, so no id stands twice. With
// keepTables, later searches read nothing from disk.
func (s *shardSet) check(ctx context.Context, keepTables bool) (int, error) {
	var c census
	err := parallel.Each(ctx, slices.Values(s.Shards), func(shard record.Shard) error { return s.checkShard(shard.Slot, keepTables, &c) })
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

// eachPart visits the parts of a shard, and requires their ids to ascend.
func (s *shardSet) eachPart(slot int, keepTable bool, visit func(id string, part abi.ShardPart) error) error {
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
	if keepTable {
		s.slots[slot].use(*table)
	}
	var previous []byte
	for i := range table.Len() {
		part, err := table.Part(i)
		if err != nil || part.Extra[1] > len(heads) {
			return shardError(shard, abi.ErrShard)
		}
		id := slice(heads, part.ID)
		if bytes.Compare(previous, id) >= 0 || !utf8.Valid(id) {
			return malformed("the id %.200q is repeated, out of order or not UTF-8", id)
		}
		previous = id
		if err := visit(string(id), part); err != nil {
			return err
		}
	}
	return nil
}

func (s *shardSet) checkShard(slot int, keepTable bool, c *census) error {
	var documents, size int64
	err := s.eachPart(slot, keepTable, func(id string, part abi.ShardPart) error {
		size += int64(part.Text.Len())
		if part.Offset > 0 {
			c.stray.Add(1)
			return nil
		}
		if homeSlot(id, s.Slots) != slot {
			return malformed("document %.200q starts in the wrong shard", id)
		}
		documents++
		if part.Text.Len() == part.Size {
			return nil
		}
		whole, err := s.find(id)
		if errors.Is(err, ErrNoDocument) { // the search went astray among later ids
			return malformed("the ids around %.200q are out of order", id)
		}
		c.stray.Add(int64(1 - len(whole)))
		return err
	})
	c.documents.Add(documents)
	c.bytes.Add(size)
	return err
}

// checkOutlines requires each outline to fit its text, and to be cut as that is.
func (s *Snapshot) checkOutlines(ctx context.Context) error {
	var c census
	err := parallel.Each(ctx, slices.Values(s.outlines.Shards), func(shard record.Shard) error {
		return s.outlines.eachPart(shard.Slot, true, func(id string, part abi.ShardPart) error {
			c.stray.Add(1)
			if homeSlot(id, s.outlines.Slots) != shard.Slot {
				return nil
			}
			parts, err := s.checkOutline(id)
			c.stray.Add(int64(-parts))
			c.bytes.Add(int64(part.Size))
			return cmp.Or(err, ctx.Err())
		})
	})
	if err == nil && (c.stray.Load() != 0 || c.bytes.Load() != s.outlines.Bytes) {
		return malformed("the outlines are miscounted, or a shard holds rows that are part of none")
	}
	return err
}

// checkOutline returns how many parts the outline has.
func (s *Snapshot) checkOutline(id string) (int, error) {
	text, err := s.text.find(id)
	if errors.Is(err, ErrNoDocument) {
		return 0, badOutline(id)
	} else if err != nil {
		return 0, err
	}
	stored, err := s.findOutline(id, text)
	if err != nil {
		return 0, err
	}
	if stored == nil || max(text.size(), stored.size()) > formats.MaxDocument {
		return 0, badOutline(id)
	}
	content, textErr := text.whole()
	outline, err := stored.whole()
	if err := cmp.Or(textErr, err); err != nil {
		return 0, err
	}
	if !fits(outline, content) {
		return 0, badOutline(id)
	}
	for i, part := range stored {
		rows, err := readSpan(part.shard, part.Text)
		if err != nil {
			return 0, err
		}
		want := rowsBeside(outline, abi.Span{0, text[i].Text.Len()}.Shift(text[i].Offset), text.size())
		if part.Offset != want[0] || !bytes.Equal(rows, slice(outline, want)) {
			return 0, badOutline(id)
		}
	}
	return len(stored), nil
}
