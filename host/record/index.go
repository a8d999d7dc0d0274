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
