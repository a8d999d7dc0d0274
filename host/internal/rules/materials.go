package rules

import (
	"math/bits"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

// Materials are what the digests of a descriptor name, which is what
// executing and verifying a run both draw on.
type Materials struct {
	Blobs     blob.Source
	Contracts Contracts
	// Corpus is nil if the run has none.
	Corpus *corpus.Snapshot
}

// OpenMaterials finds a descriptor's materials among blobs.
func OpenMaterials(descriptor record.Descriptor, blobs blob.Source) (m Materials, err error) {
	m.Blobs = blobs
	if m.Contracts, err = ContractsOf(descriptor, blob.Reader(blobs)); err == nil && descriptor.Corpus != "" {
		m.Corpus, err = corpus.Open(descriptor.Corpus, blobs)
	}
	return m, err
}

// RunBlobs lists every blob that a run must keep.
func (m Materials) RunBlobs(run *record.Run) []record.Digest {
	blobs := run.Blobs()
	if m.Corpus != nil {
		blobs = append(blobs, m.Corpus.Blobs()...)
	}
	slices.Sort(blobs)
	return slices.Compact(blobs)
}

// Confidential lists the blobs that hold the documents. All else that a run
// has of them is the passages that it retrieved.
func (m Materials) Confidential() []record.Digest {
	if m.Corpus == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Corpus.Blobs()), func(digest record.Digest) bool { return digest == m.Corpus.Digest() })
}

// Handed is the blobs that a retriever's call may read.
type Handed struct {
	Digests []record.Digest
	Bytes   int64
	// Shards gives their numbers, for the call's input.
	Shards []abi.ShardBlobs
}

func (h *Handed) add(digest record.Digest, size int64) int {
	h.Digests, h.Bytes = append(h.Digests, digest), h.Bytes+size
	return len(h.Digests) - 1
}

// shard hands over one shard of text, and its outline if there is one to give.
func (h *Handed) shard(text, outline record.Shard) abi.ShardBlobs {
	numbers := abi.ShardBlobs{Text: h.add(text.Blob, int64(text.Size))}
	if outline.Blob != "" {
		numbers.Outline = new(h.add(outline.Blob, int64(outline.Size)))
	}
	return numbers
}

// outlinesFor returns one for each shard of text, which is zero unless the
// retriever asks for outlines.
func (m Materials) outlinesFor(retriever record.Ref) []record.Shard {
	if m.Contracts.Function(retriever).Outline {
		return m.Corpus.OutlineShards()
	}
	return make([]record.Shard, len(m.Corpus.Listing().Text.Shards))
}

// SearchBlobs returns each shard of the corpus, followed by its outline and its
// index if the retriever has use for those. index must be of that corpus.
func (m Materials) SearchBlobs(retriever record.Ref, index *record.IndexProvenance) (handed Handed) {
	outlines := m.outlinesFor(retriever)
	for i, text := range m.Corpus.Listing().Text.Shards {
		numbers := handed.shard(text, outlines[i])
		if index != nil {
			numbers.Index = new(handed.add(index.Shards[i].Index, index.Shards[i].Size))
		}
		handed.Shards = append(handed.Shards, numbers)
	}
	return handed
}

// IndexCall is the call that indexes one shard.
type IndexCall struct {
	Function record.Ref
	Input    []byte
	Blobs    []record.Digest
}

// IndexCalls returns the calls that make a retriever's index of the corpus.
func (m Materials) IndexCalls(retriever record.Ref, chunking abi.Chunking) (calls []IndexCall, err error) {
	function, outlines := record.NewRef(retriever.Plugin(), m.Contracts.Function(retriever).Index), m.outlinesFor(retriever)
	var corpusBytes int64
	if m.Contracts.Function(retriever).Piece != "" {
		corpusBytes = 1 << bits.Len64(uint64(max(m.Corpus.Listing().Text.Bytes, 1)-1))
	}
	for i, text := range m.Corpus.Listing().Text.Shards {
		var handed Handed
		numbers := handed.shard(text, outlines[i])
		input, err := json.Marshal(abi.IndexInput{Shard: numbers.Text, Outline: numbers.Outline, Chunking: chunking, CorpusBytes: corpusBytes})
		if err != nil {
			return nil, err
		}
		calls = append(calls, IndexCall{function, input, handed.Digests})
	}
	return calls, nil
}
