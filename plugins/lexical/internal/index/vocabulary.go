package index

import "github.com/spanseal/spanseal/plugins/lexical/internal/analysis"

// table maps byte strings, which lie in an arena, to numbers. Unlike a Go map,
// it takes the tokeniser's hash, and holds no pointers for the collector.
type table struct {
	slots []slot
	used  int
	arena []byte
}

// slot is free while its size is zero.
type slot struct{ hash, start, size, value uint32 }

func newTable(slots int) table {
	return table{slots: make([]slot, slots), arena: make([]byte, 0, 4*slots)}
}

// find returns the slot that holds a key, or else the one that would.
func (t *table) find(key string, hash uint32) *slot {
	for i := hash ^ hash>>15; ; i++ {
		s := &t.slots[i&uint32(len(t.slots)-1)]
		if s.size == 0 || s.hash == hash && string(t.arena[s.start:s.start+s.size]) == key {
			return s
		}
	}
}

// fill puts a key into the free slot that find gave, and returns its start.
func (t *table) fill(free *slot, key string, hash, value uint32) uint32 {
	start := uint32(len(t.arena))
	*free = slot{hash, start, uint32(len(key)), value}
	t.arena = append(t.arena, key...)
	t.used++
	if 4*t.used > 3*len(t.slots) {
		old := t.slots
		t.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.size != 0 {
				*t.find("", s.hash) = s
			}
		}
	}
	return start
}

// vocabulary numbers the stems of a shard, and analyses each spelling once.
type vocabulary struct {
	spellings, stems table
	terms            []term
	buffer           []byte
}

// term is a stem, by its place in the arena, and the state of its postings.
type term struct {
	start, size uint32
	// postings counts them, and latest is one more than the place of the last.
	postings, latest uint32
}

func newVocabulary(textSize int) vocabulary {
	slots := 256
	for slots < textSize/64 {
		slots *= 2
	}
	return vocabulary{spellings: newTable(slots), stems: newTable(slots), terms: make([]term, 0, slots/2)}
}

// learn returns the term of a new spelling, and keeps it in the free slot.
func (v *vocabulary) learn(free *slot, spelling string, hash uint32) uint32 {
	v.buffer = analysis.Stem(analysis.AppendFold(v.buffer[:0], spelling))
	stem := textOf(v.buffer)
	if stem == "" {
		stem = spelling
	}
	stemHash := analysis.Hash(stem)
	known := v.stems.find(stem, stemHash)
	number := known.value
	if known.size == 0 {
		number = uint32(len(v.terms))
		v.terms = append(v.terms, term{start: v.stems.fill(known, stem, stemHash, number), size: uint32(len(stem))})
	}
	v.spellings.fill(free, spelling, hash, number)
	return number
}

func (v *vocabulary) stem(t term) string { return textOf(v.stems.arena[t.start : t.start+t.size]) }
