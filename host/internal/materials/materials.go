// Package materials opens what the digests of a run's descriptor name.
package materials

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/contract/contracts"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

// Set is what executing and verifying a run both draw on.
type Set struct {
	Blobs     blob.Source
	Contracts contracts.Set
	// Corpus is nil if the run has none.
	Corpus *corpus.Snapshot
}

// Open finds a descriptor's materials among blobs.
func Open(descriptor record.Descriptor, blobs blob.Source) (set Set, err error) {
	set.Blobs = blobs
	if set.Contracts, err = contracts.ForRun(descriptor, blob.Reader(blobs)); err == nil && descriptor.Corpus != "" {
		set.Corpus, err = corpus.Open(descriptor.Corpus, blobs)
	}
	return set, err
}

// RunBlobs lists every blob that a run must keep.
func (s Set) RunBlobs(run *record.Run) []record.Digest {
	blobs := run.Blobs()
	if s.Corpus != nil {
		blobs = append(blobs, s.Corpus.Blobs()...)
	}
	slices.Sort(blobs)
	return slices.Compact(blobs)
}

// Confidential lists the blobs that hold the documents. All else that a run
// has of them is the passages that it retrieved.
func (s Set) Confidential() []record.Digest {
	if s.Corpus == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Corpus.Blobs()), func(digest record.Digest) bool { return digest == s.Corpus.Digest() })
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
func (s Set) SearchBlobs(index *record.IndexProvenance) (handed Handed) {
	hand := func(digest record.Digest, size int64) int {
		handed.Digests, handed.Bytes = append(handed.Digests, digest), handed.Bytes+size
		return len(handed.Digests) - 1
	}
	for i, shard := range s.Corpus.Listing().Text.Shards {
		numbers := abi.ShardBlobs{Text: hand(shard.Blob, int64(shard.Size))}
		if index != nil {
			numbers.Index = new(hand(index.Shards[i].Index, index.Shards[i].Size))
		}
		handed.Shards = append(handed.Shards, numbers)
	}
	return handed
}
