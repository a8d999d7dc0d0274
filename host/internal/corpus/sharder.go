package corpus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// A document's slot follows from its id, so editing, adding or removing one
// changes no other shard, and shards come out of similar size.
const (
	// shardTarget is the mean size above which the slots double, and the size
	// above which a document is cut into parts.
	shardTarget = 4 << 20
	// Every run lists and links every shard. So from fewSlots on, shards grow
	// to largeShard before the slots double again.
	fewSlots         = 32
	largeShard       = 40 << 20
	maxTextSlots     = 128
	maxOriginalSlots = 64
	maxCorpus        = 8 << 30

	// Past heldInMemory bytes in all, a bin goes to disk whenever it has spillSize.
	heldInMemory = 32 << 20
	spillSize    = 256 << 10
)

// slotsFor returns how many slots documents of that weight are spread over.
func slotsFor(weight int64, most int) int {
	slots := 1
	for slots < fewSlots && weight > int64(slots)*shardTarget {
		slots *= 2
	}
	for slots < most && weight > int64(slots)*largeShard {
		slots *= 2
	}
	return slots
}

// homeSlot returns where a document starts. Its further parts are in the
// following slots, wrapping round.
func homeSlot(id string, slots int) int { return int(sha256.Sum256([]byte(id))[0]) % slots }

// origin is where a document was read: the number of a file, and a line or zero.
type origin struct{ file, line int32 }

// sharder sorts documents into shards in bounded memory. It keeps a bin for
// each possible slot, and merges bins once it knows how many slots there are.
type sharder struct {
	bins      []bin
	documents atomic.Int64
	text      atomic.Int64
	// weight is about the size of all shards.
	weight atomic.Int64

	spillMu  sync.Mutex
	spill    *os.File
	spillEnd int64
}

type bin struct {
	mu sync.Mutex
	// origins covers what was spilled, and then entries.
	origins []origin
	spilled []extent
	entries []abi.ShardEntry
	held    int
}

// extent is a range of the spill file, which holds an unsorted shard.
type extent struct {
	offset int64
	size   int
}

func newSharder(maxSlots int) *sharder { return &sharder{bins: make([]bin, maxSlots)} }

func (s *sharder) close() {
	if s.spill != nil {
		s.spill.Close()
		os.Remove(s.spill.Name())
	}
}

func weigh(e abi.ShardEntry) int {
	const tableRow = 24
	return tableRow + len(e.ID) + len(e.Title) + len(e.Extra) + len(e.Text)
}

// add takes all the parts of a document, whose bytes must not change afterwards.
func (s *sharder) add(parts []abi.ShardEntry, from origin) error {
	s.documents.Add(1)
	s.text.Add(int64(parts[0].Size))
	home := homeSlot(parts[0].ID, len(s.bins))
	for i, part := range parts {
		weight := s.weight.Add(int64(weigh(part)))
		if weight > maxCorpus {
			return hint.Wrap(fmt.Errorf("the corpus is over %d GiB", maxCorpus>>30), "split it, or narrow it with include and exclude globs")
		}
		if err := s.put(&s.bins[(home+i)%len(s.bins)], part, from, weight > heldInMemory); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharder) put(b *bin, part abi.ShardEntry, from origin, maySpill bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held += weigh(part)
	spill := maySpill && b.held >= spillSize
	if !spill {
		part.Text = bytes.Clone(part.Text) // or it would keep all that was read with it alive
	}
	b.entries, b.origins = append(b.entries, part), append(b.origins, from)
	if !spill {
		return nil
	}
	written, err := s.write(encodeShard(b.entries))
	clear(b.entries)
	b.spilled, b.entries, b.held = append(b.spilled, written), b.entries[:0], 0
	return hint.Wrap(err, "a large corpus needs as much room again in the temporary folder; free some, or set TMPDIR")
}

func (s *sharder) write(data []byte) (written extent, err error) {
	s.spillMu.Lock()
	defer s.spillMu.Unlock()
	if s.spill == nil {
		if s.spill, err = os.CreateTemp("", "spanseal-corpus-"); err != nil {
			return extent{}, err
		}
		os.Remove(s.spill.Name()) // where an open file can be removed, a crash then leaves no text behind
	}
	written = extent{s.spillEnd, len(data)}
	s.spillEnd += int64(len(data))
	_, err = s.spill.Write(data)
	return written, err
}

func encodeShard(entries []abi.ShardEntry) []byte {
	size := 64 // for the header and the last row
	for _, e := range entries {
		size += weigh(e)
	}
	return abi.AppendShard(make([]byte, 0, size), entries)
}

// slots returns how many slots the documents so far need.
func (s *sharder) slots() int { return slotsFor(s.weight.Load(), len(s.bins)) }

// finish stores the shards. describe words an origin for an error.
func (s *sharder) finish(ctx context.Context, store *blob.Store, slots int, describe func(origin) string) (record.ShardSet, error) {
	set := record.ShardSet{Slots: slots, Bytes: s.text.Load()}
	set.Shards = make([]record.Shard, set.Slots)
	err := parallel.Each(ctx, parallel.UpTo(set.Slots), func(slot int) error {
		entries, err := s.sorted(slot, set.Slots, describe)
		if err != nil || len(entries) == 0 {
			return err
		}
		data := encodeShard(entries)
		if len(data) > abi.MaxShardSize {
			return hint.Wrap(fmt.Errorf("the documents that share a shard with %q are over 2 GiB", entries[0].ID), "split the corpus")
		}
		digest, err := store.Put(data)
		set.Shards[slot] = record.Shard{Slot: slot, Blob: digest, Size: len(data)}
		return err
	})
	set.Shards = slices.DeleteFunc(set.Shards, func(shard record.Shard) bool { return shard.Blob == "" })
	return set, err
}

// sorted empties the bins of a slot, and returns their entries by id.
func (s *sharder) sorted(slot, slots int, describe func(origin) string) ([]abi.ShardEntry, error) {
	var entries []abi.ShardEntry
	var origins []origin
	for i := slot; i < len(s.bins); i += slots {
		b := &s.bins[i]
		for _, spilled := range b.spilled {
			restored, err := s.restore(spilled)
			if err != nil {
				return nil, err
			}
			entries = append(entries, restored...)
		}
		entries, origins = append(entries, b.entries...), append(origins, b.origins...)
		b.entries, b.origins = nil, nil
	}
	order := slices.Collect(parallel.UpTo(len(entries)))
	slices.SortFunc(order, func(a, b int) int {
		if byID := strings.Compare(entries[a].ID, entries[b].ID); byID != 0 {
			return byID
		}
		return int(cmp.Or(origins[a].file-origins[b].file, origins[a].line-origins[b].line))
	})
	sorted := make([]abi.ShardEntry, len(entries))
	for i, from := range order {
		sorted[i] = entries[from]
		if i > 0 && sorted[i-1].ID == sorted[i].ID {
			err := fmt.Errorf("two documents have the id %.200q: %s and %s", sorted[i].ID, describe(origins[order[i-1]]), describe(origins[from]))
			return nil, hint.Wrap(err, "give each its own id, or leave one out")
		}
	}
	return sorted, nil
}

func (s *sharder) restore(spilled extent) ([]abi.ShardEntry, error) {
	data := make([]byte, spilled.size)
	if _, err := s.spill.ReadAt(data, spilled.offset); err != nil {
		return nil, err
	}
	return decodeShard(data)
}

func decodeShard(data []byte) ([]abi.ShardEntry, error) {
	shard, err := abi.OpenShard(bytes.NewReader(data), len(data))
	if err != nil {
		return nil, err
	}
	entries := make([]abi.ShardEntry, shard.Len())
	for i := range entries {
		part, err := shard.Part(i)
		if err != nil {
			return nil, err
		}
		entries[i] = abi.ShardEntry{
			ID: string(slice(data, part.ID)), Title: string(slice(data, part.Title)),
			Extra: slice(data, part.Extra), Text: slice(data, part.Text), Offset: part.Offset, Size: part.Size,
		}
	}
	return entries, nil
}

func slice(data []byte, span abi.Span) []byte { return data[span[0]:span[1]] }
