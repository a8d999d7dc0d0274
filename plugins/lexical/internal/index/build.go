package index

import (
	"errors"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/chunk"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
)

// titleCount is how many times a word of a document's title counts in each of
// its chunks.
const titleCount = 2

// deepestFrame is the most blocks of a passage's frame that are indexed with it.
const deepestFrame = 12

// builder gathers postings in the order of the text, and sorts them by term
// only at the end, so that it needs no list for each term.
type builder struct {
	vocabulary
	lengths, chunks []uint32
	postings        []termPosting
	// opened is how many postings there were before the current chunk.
	opened uint32
	tokens []analysis.Token
}

type termPosting struct {
	term uint32
	Posting
}

// Build returns the index of a shard, given the shard of its outlines if it has any.
func Build(data, outlines []byte, chunking abi.Chunking) ([]byte, error) {
	cutter, err := chunk.New(chunking)
	if err != nil {
		return nil, err
	}
	parts, err := openParts(data, outlines)
	if err != nil {
		return nil, err
	}
	b := builder{vocabulary: newVocabulary(len(data)), postings: make([]termPosting, 0, len(data)/10)}
	var passages []chunk.Passage
	var p part
	for i := range parts.texts.Len() {
		if err := parts.read(&p, i, cutter); err != nil {
			return nil, err
		}
		passages = cutter.Append(passages[:0], p.Page)
		if len(b.lengths)+len(passages) > maxChunks {
			return nil, errors.New("a shard has too many chunks; raise chunk_chars")
		}
		for _, passage := range passages {
			b.lengths = append(b.lengths, b.addPassage(&p, passage))
			b.chunks = append(b.chunks, uint32(i), uint32(passage.Span[0]), uint32(passage.Span[1]))
		}
	}
	return b.encode(), nil
}

// addPassage counts the words of a passage and of its frame, and returns their total.
func (b *builder) addPassage(p *part, passage chunk.Passage) uint32 {
	b.opened = uint32(len(b.postings))
	length := b.add(p.name, abi.Paragraph, 1) + b.add(p.title, abi.Heading, titleCount)
	blocks := p.Blocks[passage.Blocks[0]:passage.Blocks[1]]
	for at, depth := blocks[0].Parent, 0; at != abi.NoParent && depth < deepestFrame; depth++ {
		block := &p.Blocks[at]
		length += b.addBlock(p, block.Kind, layout.Governing(block.Kind, p.Cut(block.Span)))
		at = block.Parent
	}
	for i := range blocks {
		if block := &blocks[i]; layout.Running(block.Kind) {
			within := abi.Span{max(block.Span[0], passage.Span[0]), min(block.Span[1], passage.Span[1])}
			length += b.addBlock(p, block.Kind, p.Cut(within))
		}
	}
	return length
}

// addBlock leaves out a heading that has been counted as the title.
func (b *builder) addBlock(p *part, kind abi.BlockKind, text string) uint32 {
	if kind == abi.Heading && text == p.title {
		return 0
	}
	return b.add(text, kind, 1)
}

// add counts each term of text so many times in the current chunk, and returns
// the total.
func (b *builder) add(text string, kind abi.BlockKind, times uint32) uint32 {
	b.tokens = layout.AppendWords(b.tokens[:0], kind, text)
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

	out := make([]uint32, end)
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
