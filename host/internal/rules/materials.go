package rules

import (
	"slices"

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

// SearchBlobs returns each shard of the corpus, followed by its index if there
// is one. index must be of that corpus.
func (m Materials) SearchBlobs(index *record.IndexProvenance) (handed Handed) {
	hand := func(digest record.Digest, size int64) int {
		handed.Digests, handed.Bytes = append(handed.Digests, digest), handed.Bytes+size
		return len(handed.Digests) - 1
	}
	for i, shard := range m.Corpus.Listing().Text.Shards {
		numbers := abi.ShardBlobs{Text: hand(shard.Blob, int64(shard.Size))}
		if index != nil {
			numbers.Index = new(hand(index.Shards[i].Index, index.Shards[i].Size))
		}
		handed.Shards = append(handed.Shards, numbers)
	}
	return handed
}
