// Command trigrams is a retriever that forgives misspellings. It matches runs of
// three letters where BM25 matches words, and shows how to keep an index.
package main

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// The index has an entry for each paragraph: the number of its part in the shard,
// its start and end in the document, and a bit for the hash of each trigram.
const (
	hashes    = 4096
	entryHead = 3 * 4
	entrySize = entryHead + hashes/8
)

type entry []byte

func (e entry) number(i int) int  { return int(binary.LittleEndian.Uint32(e[4*i:])) }
func (e entry) has(hash int) bool { return e[entryHead+hash/8]>>(hash%8)&1 == 1 }

func newEntry(part, start int, paragraph string) entry {
	e := make(entry, entrySize)
	for i, number := range []int{part, start, start + len(paragraph)} {
		binary.LittleEndian.PutUint32(e[4*i:], uint32(number))
	}
	for _, hash := range trigrams(paragraph) {
		e[entryHead+hash/8] |= 1 << (hash % 8)
	}
	return e
}

// trigrams returns the hashes of a text's trigrams, with a space around each word.
func trigrams(text string) (found []int) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(" " + strings.ToLower(word) + " ")
		for i := range len(letters) - 2 {
			hash := (uint32(letters[i])*961 + uint32(letters[i+1])*31 + uint32(letters[i+2])) * 2654435761
			found = append(found, int(hash>>16%hashes))
		}
	}
	return found
}

// The host calls index once for each shard, and caches the blob.
//
//go:wasmexport index
func index() int32 {
	return guest.Index(func(in abi.IndexInput) (abi.IndexOutput, error) {
		text, made := guest.Blob(in.Shard), guest.NewBlob()
		shard, err := abi.OpenShard(text, text.Size())
		if err != nil {
			return abi.IndexOutput{}, err
		}
		for i := range shard.Len() {
			part, err := shard.Part(i)
			if err != nil {
				return abi.IndexOutput{}, err
			}
			start := part.Offset
			for paragraph := range strings.SplitSeq(read(text, part.Text), "\n\n") {
				if strings.TrimSpace(paragraph) != "" {
					made.Append(newEntry(i, start, paragraph))
				}
				start += len(paragraph) + len("\n\n")
			}
		}
		return abi.IndexOutput{Index: int(made)}, nil
	})
}

type candidate struct {
	entry
	shard guest.Blob
	score float64
}

//go:wasmexport search
func search() int32 {
	return guest.Search(func(in abi.SearchInput) (out abi.SearchOutput, err error) {
		var all []candidate
		for _, blobs := range in.Shards {
			for e := range slices.Chunk(guest.Blob(*blobs.Index).Bytes(), entrySize) {
				all = append(all, candidate{entry: e, shard: guest.Blob(blobs.Text)})
			}
		}
		for _, best := range rank(all, in.Query, in.TopK) {
			shard, err := abi.OpenShard(best.shard, best.shard.Size())
			if err != nil {
				return out, err
			}
			part, err := shard.Part(best.number(0))
			if err != nil {
				return out, err
			}
			span := abi.Span{best.number(1), best.number(2)}
			out.Hits = append(out.Hits, abi.Hit{DocID: read(best.shard, part.ID), Span: &span, Score: best.score})
		}
		return out, nil
	})
}

// rank scores each paragraph by the query's trigrams that it has, a rare one
// counting for more, and returns the best.
func rank(all []candidate, query string, most int) []candidate {
	for _, hash := range trigrams(query) {
		var holders []int
		for i, c := range all {
			if c.has(hash) {
				holders = append(holders, i)
			}
		}
		rarity := math.Log1p(float64(len(all)) / float64(len(holders)))
		for _, i := range holders {
			all[i].score += rarity
		}
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all[:min(len(all), most)]
}

func read(blob guest.Blob, span abi.Span) string { return string(blob.Range(span[0], span.Len())) }

func main() {}
