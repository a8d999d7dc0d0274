package index

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Source gives ranges of an index, as a guest's blob does.
type Source interface{ Load(dst []byte, offset int) }

// Reader reads an index that [Build] wrote.
type Reader struct {
	source Source
	header
	scratch []uint32
}

// Open reads the header of an index.
func Open(source Source) *Reader {
	r := &Reader{source: source}
	h := r.read(0, headerSize)
	r.header = header{h[0], h[1], h[2], h[3]}
	return r
}

// Chunks returns the number of chunks.
func (r *Reader) Chunks() int { return int(r.chunks) }

// Terms returns the sum of the chunks' lengths.
func (r *Reader) Terms() int { return int(r.terms) }

// Lengths reads each chunk's number of terms, into buffer if that is large enough.
func (r *Reader) Lengths(buffer []uint32) []uint32 { return load(r, buffer, r.lengthsAt(), r.chunks) }

// Chunk returns the number of a chunk's part, and its place in that part's text.
func (r *Reader) Chunk(number uint32) (part int, span abi.Span) {
	c := r.read(r.chunksAt()+chunkSize*number, chunkSize)
	return int(c[0]), abi.Span{int(c[1]), int(c[2])}
}

// List locates the postings of a term.
type List struct {
	// Kinship relates the term to the stem that was looked up.
	Kinship float64
	// Chunks is how many have the term.
	Chunks, at uint32
}

// AppendKin appends to dst the lists of a stem and of its kin.
func (r *Reader) AppendKin(dst []List, stem string) []List {
	for entries := r.bucket(stem); len(entries) > 0; {
		other, list, rest := firstEntry(entries)
		list.Kinship = analysis.Kinship(stem, other)
		if list.Kinship > 0 {
			dst = append(dst, list)
		}
		entries = rest
	}
	return dst
}

// AppendOwn appends to dst the list of a stem, if it has one.
func (r *Reader) AppendOwn(dst []List, stem string) []List {
	for entries := r.bucket(stem); len(entries) > 0; {
		other, list, rest := firstEntry(entries)
		if other == stem {
			return append(dst, list)
		}
		entries = rest
	}
	return dst
}

// bucket returns the entries of the dictionary among which a stem's family is.
func (r *Reader) bucket(stem string) []uint32 {
	marks := r.read(r.bucketsAt()+r.bucketOf(stem), 2)
	return r.read(marks[0], marks[1]-marks[0])
}

func firstEntry(entries []uint32) (stem string, list List, rest []uint32) {
	end := entrySize + numbersFor(entries[2])
	return textOf(bytesOf(entries[entrySize:end])[:entries[2]]), List{1, entries[1], entries[0]}, entries[end:]
}

// Postings fills dst, which has room for list.Chunks of them, in chunk order.
func (r *Reader) Postings(dst []Posting, list List) { load(r, dst, list.at, list.Chunks) }

// read returns numbers that last until the next read.
func (r *Reader) read(at, count uint32) []uint32 {
	r.scratch = load(r, r.scratch, at, count)
	return r.scratch
}

func load[N ~uint32](r *Reader, buffer []N, at, count uint32) []N {
	if cap(buffer) < int(count) {
		buffer = make([]N, count, max(count, 256))
	}
	buffer = buffer[:count]
	r.source.Load(bytesOf(buffer), 4*int(at))
	return buffer
}
