package tokenizer

import (
	"bytes"
	"encoding/binary"

	"github.com/spanseal/spanseal/sdk/go/guest"
)

// region is a range of a blob.
type region struct {
	blob         guest.Blob
	offset, size int
}

func (r region) end() int { return r.offset + r.size }

// load fills dst from an offset, and reports whether the region reaches so far.
func (r region) load(dst []byte, offset int) bool {
	if offset+len(dst) > r.size {
		return false
	}
	r.blob.Load(dst, r.offset+offset)
	return true
}

// entry is what the vocabulary has for a key. For a piece of unigram, weight is
// the bits of its score. For two ids of BPE, it is the rank of their merge.
type entry struct{ id, weight uint32 }

// table is a hash table with linear probing, at most half full. A slot has the
// key's length (2 bytes; zero if the slot is empty), 2 bytes of its hash, its
// offset among the keys, and the entry (4 bytes each).
type table struct {
	slots, keys region
	slot        [slotBytes]byte
	key         [maxKeyBytes]byte
}

const (
	slotBytes   = 16
	maxKeyBytes = 1024
	// maxProbes is far more than chance gives, so only a vocabulary that was made
	// to collide is refused for it.
	maxProbes = 512
)

// hash returns a key's first slot, before it is reduced to the table's size,
// and the first four bytes of the slot that holds it. It is FNV-1a.
func hash(key []byte) (home int, tag uint32) {
	h := uint64(14695981039346656037)
	for _, b := range key {
		h = (h ^ uint64(b)) * 1099511628211
	}
	return int(uint32(h^h>>32) >> 1), uint32(len(key)) | uint32(h>>48)<<16
}

func (t *table) find(key []byte) (entry, bool) {
	if len(key) > maxKeyBytes {
		return entry{}, false
	}
	home, tag := hash(key)
	mask := t.slots.size/slotBytes - 1
	for probe := range maxProbes {
		if t.slots.size == 0 || !t.slots.load(t.slot[:], (home+probe)&mask*slotBytes) {
			break
		}
		switch binary.LittleEndian.Uint32(t.slot[:]) {
		case 0:
			return entry{}, false
		case tag:
			stored := t.key[:len(key)]
			if t.keys.load(stored, int(binary.LittleEndian.Uint32(t.slot[4:]))) && bytes.Equal(stored, key) {
				return entry{binary.LittleEndian.Uint32(t.slot[8:]), binary.LittleEndian.Uint32(t.slot[12:])}, true
			}
		}
	}
	return entry{}, false
}

// tableWriter lays out a [table].
type tableWriter struct {
	slots, keys []byte
	longest     int
	// crowded is set if a key found no slot.
	crowded bool
}

func newTableWriter(entries int) *tableWriter {
	slots := 2
	for slots < 2*entries {
		slots *= 2
	}
	return &tableWriter{slots: make([]byte, slots*slotBytes)}
}

// put adds a key of 1 to [maxKeyBytes] bytes, or replaces its entry.
func (w *tableWriter) put(key []byte, e entry) {
	home, tag := hash(key)
	mask := len(w.slots)/slotBytes - 1
	for probe := range maxProbes {
		slot := w.slots[(home+probe)&mask*slotBytes:]
		found := binary.LittleEndian.Uint32(slot)
		if found == 0 {
			binary.LittleEndian.PutUint32(slot, tag)
			binary.LittleEndian.PutUint32(slot[4:], uint32(len(w.keys)))
			w.keys = append(w.keys, key...)
			w.longest = max(w.longest, len(key))
		} else if found != tag || !bytes.HasPrefix(w.keys[binary.LittleEndian.Uint32(slot[4:]):], key) {
			continue
		}
		binary.LittleEndian.PutUint32(slot[8:], e.id)
		binary.LittleEndian.PutUint32(slot[12:], e.weight)
		return
	}
	w.crowded = true
}
