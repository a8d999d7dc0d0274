package corpus

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// shardSet reads the documents of a [record.ShardSet], opening shards as needed.
type shardSet struct {
	record.ShardSet
	source blob.Source
	slots  []slot
}

type slot struct {
	listed record.Shard // zero if the slot is empty

	mu    sync.Mutex
	blob  blob.Blob
	table *abi.Shard
}

// use replaces the table of an open shard by an equal one.
func (s *slot) use(table abi.Shard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.table = &table
}

func newShardSet(listed record.ShardSet, maxSlots int, source blob.Source) (*shardSet, error) {
	if listed.Slots < 0 || listed.Slots > maxSlots || listed.Slots&(listed.Slots-1) != 0 {
		return nil, malformed("it has %d slots", listed.Slots)
	}
	set := &shardSet{listed, source, make([]slot, listed.Slots)}
	last := -1
	for _, shard := range listed.Shards {
		if shard.Slot <= last || shard.Slot >= listed.Slots || !shard.Blob.Valid() {
			return nil, malformed("the shard in slot %d is misplaced or has no valid digest", shard.Slot)
		}
		last = shard.Slot
		set.slots[last].listed = shard
	}
	return set, nil
}

// open returns the shard in a slot that is not empty, with a reader of its own.
func (s *shardSet) open(number int) (blob.Blob, abi.Shard, error) {
	slot := &s.slots[number]
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.table == nil {
		found, err := s.source.Open(slot.listed.Blob)
		if err != nil {
			return nil, abi.Shard{}, err
		}
		if found.Size() != int64(slot.listed.Size) {
			return nil, abi.Shard{}, malformed("shard %s has %d bytes, not %d", found.Digest(), found.Size(), slot.listed.Size)
		}
		if slot.table, err = abi.OpenShard(found, slot.listed.Size); err != nil {
			return nil, abi.Shard{}, shardError(found, err)
		}
		slot.blob = found
	}
	return slot.blob, *slot.table, nil
}

func shardError(shard blob.Blob, err error) error {
	if errors.Is(err, abi.ErrShard) {
		return malformed("blob %s is not a valid shard", shard.Digest())
	}
	return err
}

// parts is a whole document: every byte of it lies in one of these, in order.
type parts []part

type part struct {
	abi.ShardPart
	shard blob.Blob
}

func (s *shardSet) find(id string) (parts, error) {
	if len(s.Shards) == 0 {
		return nil, noDocument(id)
	}
	var found parts
	home, end := homeSlot(id, s.Slots), 0
	for i := range s.Slots {
		next, ok, err := s.findIn((home+i)%s.Slots, id)
		switch {
		case err != nil:
			return nil, err
		case i == 0 && (!ok || next.Offset > 0):
			return nil, noDocument(id)
		case !ok || next.Offset != end || i > 0 && next.Size != found.size():
			return nil, brokenAt(id, end)
		}
		found, end = append(found, next), end+next.Text.Len()
		if end == next.Size {
			return found, nil
		}
	}
	return nil, brokenAt(id, end)
}

func noDocument(id string) error { return fmt.Errorf("%w: %.200q", ErrNoDocument, id) }

func brokenAt(id string, offset int) error {
	return malformed("document %.200q breaks off at byte %d", id, offset)
}

func (s *shardSet) findIn(slot int, id string) (part, bool, error) {
	if s.slots[slot].listed.Blob == "" {
		return part{}, false, nil
	}
	shard, table, err := s.open(slot)
	if err != nil {
		return part{}, false, err
	}
	found, ok, err := table.Find(id)
	return part{found, shard}, ok, shardError(shard, err)
}

func (p parts) size() int { return p[0].Size }

// reader streams a span that lies within the document. Bytes that two parts
// have, as those of an outline may, come from the first.
func (p parts) reader(span abi.Span) io.Reader {
	var pieces []io.Reader
	for _, part := range p {
		from, to := max(span[0]-part.Offset, 0), min(span[1]-part.Offset, part.Text.Len())
		if from < to {
			pieces = append(pieces, io.NewSectionReader(part.shard, int64(part.Text[0]+from), int64(to-from)))
			span[0] = part.Offset + to
		}
	}
	return io.MultiReader(pieces...)
}

func (p parts) read(span abi.Span) ([]byte, error) {
	data := make([]byte, span.Len())
	_, err := io.ReadFull(p.reader(span), data)
	return data, err
}

// whole reads all of a document. It is nil for no parts.
func (p parts) whole() ([]byte, error) {
	if p == nil {
		return nil, nil
	}
	return p.read(abi.Span{0, p.size()})
}

func readSpan(shard blob.Blob, span abi.Span) ([]byte, error) {
	data := make([]byte, span.Len())
	_, err := io.ReadFull(io.NewSectionReader(shard, int64(span[0]), int64(span.Len())), data)
	return data, err
}
