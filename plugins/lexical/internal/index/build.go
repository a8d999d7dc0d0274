package index

import (
	"bytes"
	"errors"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/chunk"
)

// titleCount is how many times a word of a document's title counts in each of
// its chunks.
const titleCount = 2

// builder gathers postings in the order of the text, and sorts them by term
// only at the end, so that it needs no list for each term.
type builder struct {
	vocabulary
	lengths, chunks []uint32
	contexts        []byte
	postings        []termPosting
	// opened is how many postings there were before the current chunk.
	opened uint32
	tokens []analysis.Token
}

type termPosting struct {
	term uint32
	Posting
}

// Build returns the index of a shard.
func Build(data []byte, chunking abi.Chunking) ([]byte, error) {
	cutter, err := chunk.New(chunking)
	if err != nil {
		return nil, err
	}
	shard, err := abi.OpenShard(bytes.NewReader(data), len(data))
	if err != nil {
		return nil, err
	}
	b := builder{vocabulary: newVocabulary(len(data)), postings: make([]termPosting, 0, len(data)/10)}
	var passages []chunk.Passage
	for i := range shard.Len() {
		part, err := shard.Part(i)
		if err != nil {
			return nil, err
		}
		title, text := textOf(data[part.Title[0]:part.Title[1]]), textOf(data[part.Text[0]:part.Text[1]])
		name := analysis.FileName(textOf(data[part.ID[0]:part.ID[1]]))
		passages = cutter.Append(passages[:0], title, text)
		if len(b.lengths)+len(passages) > maxChunks {
			return nil, errors.New("a shard has too many chunks; raise chunk_chars")
		}
		for _, p := range passages {
			b.opened = uint32(len(b.postings))
			length := b.add(name, 1) + b.add(title, titleCount) + b.add(p.Context, 1) + b.add(text[p.Span[0]:p.Span[1]], 1)
			b.lengths = append(b.lengths, length)
			b.chunks = append(b.chunks, uint32(i), uint32(p.Span[0]), uint32(p.Span[1]), uint32(len(b.contexts)), uint32(len(p.Context)))
			b.contexts = append(b.contexts, p.Context...)
		}
	}
	return b.encode(), nil
}

// add counts each term of text so many times in the current chunk, and returns
// the total.
func (b *builder) add(text string, times uint32) uint32 {
	b.tokens = analysis.AppendTokens(b.tokens[:0], text)
	first := Posting(uint32(len(b.lengths))<<countBits | times)
	for _, token := range b.tokens {
		spelling := token.In(text)
		if len(spelling) > analysis.LongestWord {
			continue
		}
		known := b.spellings.find(spelling, token.Hash)
		number := known.value
		if known.size == 0 {
			number = b.learn(known, spelling, token.Hash)
		}
		if t := &b.terms[number]; t.latest <= b.opened {
			b.postings = append(b.postings, termPosting{number, first})
			t.latest = uint32(len(b.postings))
			t.postings++
		} else if p := &b.postings[t.latest-1]; p.Count()+times <= maxCount {
			p.Posting += Posting(times)
		}
	}
	return times * uint32(len(b.tokens))
}

func (b *builder) encode() []byte {
	h := header{chunks: uint32(len(b.lengths)), buckets: uint32(len(b.terms))/2 | 1, postings: uint32(len(b.postings))}
	for _, length := range b.lengths {
		h.terms += length
	}
	// Each bucket's mark starts at its end, and moves down as it is filled.
	marks, bucketOf := make([]uint32, h.buckets+1), make([]uint32, len(b.terms))
	for i, t := range b.terms {
		bucketOf[i] = h.bucketOf(b.stem(t))
		marks[bucketOf[i]] += entrySize + numbersFor(t.size)
	}
	end := h.dictionaryAt()
	for i, size := range marks {
		end += size
		marks[i] = end
	}

	out := make([]uint32, end+numbersFor(uint32(len(b.contexts))))
	copy(bytesOf(out[end:]), b.contexts)
	for i := 0; i < len(b.chunks); i += chunkSize {
		b.chunks[i+3] += 4 * end
	}
	place, next := h.postingsAt(), make([]uint32, len(b.terms))
	for i, t := range b.terms {
		marks[bucketOf[i]] -= entrySize + numbersFor(t.size)
		entry := out[marks[bucketOf[i]]:]
		entry[0], entry[1], entry[2] = place, t.postings, t.size
		copy(bytesOf(entry[entrySize:]), b.stem(t))
		next[i] = place
		place += t.postings
	}
	for _, p := range b.postings {
		out[next[p.term]] = uint32(p.Posting)
		next[p.term]++
	}
	copy(out, []uint32{h.chunks, h.terms, h.buckets, h.postings})
	copy(out[h.lengthsAt():], b.lengths)
	copy(out[h.chunksAt():], b.chunks)
	copy(out[h.bucketsAt():], marks)
	return bytesOf(out)
}
