// Package index writes and reads the inverted index of one shard.
//
// An index is laid out so that a search reads only a few small ranges of it:
//
//	header      see [header]
//	lengths     for each chunk: its number of terms
//	chunks      for each chunk: its part, and its start and end in that part
//	buckets     for each bucket, and one more: where its entries start
//	postings    for each term, for each chunk that has it: a [Posting]
//	dictionary  for each term: its first posting, its number of postings, the
//	            length of its stem and the stem, padded to a whole number
//
// A term's bucket depends on its [analysis.Family], so one read finds a stem
// with all its kin. Numbers are 32 bits wide and in the machine's own order,
// since only the module that wrote an index ever reads it.
package index

import (
	"unsafe"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// header gives the sizes from which the sections' places follow. Places count
// numbers, not bytes.
type header struct{ chunks, terms, buckets, postings uint32 }

const headerSize, chunkSize, entrySize = 4, 3, 3

func (h header) lengthsAt() uint32    { return headerSize }
func (h header) chunksAt() uint32     { return h.lengthsAt() + h.chunks }
func (h header) bucketsAt() uint32    { return h.chunksAt() + chunkSize*h.chunks }
func (h header) postingsAt() uint32   { return h.bucketsAt() + h.buckets + 1 }
func (h header) dictionaryAt() uint32 { return h.postingsAt() + h.postings }

func (h header) bucketOf(stem string) uint32 { return analysis.Hash(analysis.Family(stem)) % h.buckets }

// Posting says how often a chunk has a term.
type Posting uint32

const (
	countBits = 8
	maxCount  = 1<<countBits - 1
	maxChunks = 1 << (32 - countBits)
)

// Chunk returns the chunk's number in its shard.
func (p Posting) Chunk() uint32 { return uint32(p) >> countBits }

// Count returns how often the term occurs, up to 255.
func (p Posting) Count() uint32 { return uint32(p) & maxCount }

// numbersFor returns how many numbers it takes to hold so many bytes.
func numbersFor(bytes uint32) uint32 { return (bytes + 3) / 4 }

func bytesOf[N ~uint32](numbers []N) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 4*len(numbers))
}

// textOf returns as a string bytes that do not change while it is in use.
func textOf(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
