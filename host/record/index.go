package record

import "github.com/spanseal/spanseal/abi"

// IndexUse records that a retriever's index took part, cached or not.
type IndexUse struct {
	Retriever Ref `json:"retriever"`
	// Provenance is the blob of an [IndexProvenance], and Fuel the sum of its calls'.
	Provenance Digest `json:"provenance"`
	Fuel       uint64 `json:"fuel"`
}

// IndexProvenance says how the index of a corpus was made. The index itself
// stays out of the run.
type IndexProvenance struct {
	Corpus   Digest       `json:"corpus"`
	Chunking abi.Chunking `json:"chunking"`
	Shards   []ShardIndex `json:"shards"`
}

// ShardIndex is the call that indexed one shard, and the blob that it made.
type ShardIndex struct {
	Call Call `json:"call"`
	// Index is absent if the call failed or named no blob of its own.
	Index Digest `json:"index,omitzero"`
	Size  int64  `json:"size"`
}

// Fuel returns what all the calls spent.
func (p IndexProvenance) Fuel() (fuel uint64) {
	for _, shard := range p.Shards {
		fuel += shard.Call.Fuel
	}
	return fuel
}

// Failed returns the first shard that has no index, if there is one.
func (p IndexProvenance) Failed() (ShardIndex, bool) {
	for _, shard := range p.Shards {
		if shard.Index == "" {
			return shard, true
		}
	}
	return ShardIndex{}, false
}

// Handed is the blobs that a retriever's call may read.
type Handed struct {
	Digests []Digest
	Bytes   int64
	// Shards gives their numbers, for the call's input.
	Shards []abi.ShardBlobs
}

// SearchBlobs returns each shard of a corpus, followed by its index if there
// is one. index must be of that corpus.
func SearchBlobs(corpus Corpus, index *IndexProvenance) (handed Handed) {
	hand := func(digest Digest, size int64) int {
		handed.Digests, handed.Bytes = append(handed.Digests, digest), handed.Bytes+size
		return len(handed.Digests) - 1
	}
	for i, shard := range corpus.Text.Shards {
		numbers := abi.ShardBlobs{Text: hand(shard.Blob, int64(shard.Size))}
		if index != nil {
			numbers.Index = new(hand(index.Shards[i].Index, index.Shards[i].Size))
		}
		handed.Shards = append(handed.Shards, numbers)
	}
	return handed
}
