// Package search ranks the chunks of a corpus by BM25. Its statistics are sums
// over all shards, so a ranking does not depend on how the corpus is sharded.
package search

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Notes parameters

import (
	"errors"
	"io"
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// Blob is a shard or an index.
type Blob interface {
	index.Source
	io.ReaderAt
	Size() int
}

// Notes tell a reasoner how common each stem of the query is, and what the
// hits stand under.
type Notes struct {
	// Chunks is how many the corpus has.
	Chunks   int       `json:"lexical_chunks"`
	Stems    []Stem    `json:"lexical_stems"`
	Contexts []Context `json:"lexical_contexts,omitzero"`
}

// Context gives the headings above the hit that has that [Key], and the fence
// of a block of code that it starts in.
type Context struct {
	Key      int    `json:"key"`
	Markdown string `json:"markdown"`
}

// Key tells a search's hits apart by what a reasoner is shown of them.
func Key(docID string, size int, score float64) int {
	return int(analysis.Hash(docID)>>2) ^ size<<14 ^ int(score*1e4)
}

// Stem gives the number of chunks with a stem, its kin counting in part.
type Stem struct {
	Stem   string `json:"stem"`
	Chunks int    `json:"chunks"`
}

// parameters are the constraints that a search honours.
type parameters struct {
	K1 float64 `json:"bm25_k1"`
	B  float64 `json:"bm25_b"`
}

// Run answers a search, whose blob numbers open turns into blobs.
func Run(in abi.SearchInput, open func(number int) Blob) (abi.SearchOutput, error) {
	p := parameters{K1: 1.2, B: 0.75}
	if len(in.Constraints) > 0 {
		if err := codec.Unmarshal(in.Constraints, &p); err != nil {
			return abi.SearchOutput{}, errors.New("reading the constraints: " + err.Error())
		}
	}
	if p.K1 < 0 || p.K1 > 1000 || p.B < 0 || p.B > 1 {
		return abi.SearchOutput{}, errors.New("bm25_k1 must be from 0 to 1000, and bm25_b from 0 to 1")
	}
	indexes := make([]*index.Reader, len(in.Shards))
	for i, shard := range in.Shards {
		if shard.Index == nil {
			return abi.SearchOutput{}, errors.New("a shard has no index")
		}
		indexes[i] = index.Open(open(*shard.Index))
	}

	query := question.Parse(in.Query)
	stems := query.Subject()
	if len(stems) == 0 {
		stems = query.Stems()
	}
	s := newScorer(p, stems, indexes)
	best := ranking{limit: in.TopK}
	for shard := range indexes {
		best.offer(shard, s.score(shard))
	}

	matches := best.sorted()
	out := abi.SearchOutput{Hits: make([]abi.Hit, len(matches))}
	var err error
	for i, m := range matches {
		hit := &out.Hits[i]
		part, passage := indexes[m.shard].Chunk(m.chunk)
		if *hit, err = locate(open(in.Shards[m.shard].Text), part, passage.Span); err != nil {
			return abi.SearchOutput{}, err
		}
		if hit.Score = math.Round(float64(m.score)*1e4) / 1e4; passage.Context != "" {
			s.notes.Contexts = append(s.notes.Contexts, Context{Key(hit.DocID, passage.Len(), hit.Score), passage.Context})
		}
	}
	out.Notes, err = codec.Marshal(&s.notes)
	return out, err
}

// locate turns a span in a part of a shard into one in a document.
func locate(text Blob, number int, span abi.Span) (abi.Hit, error) {
	shard, err := abi.OpenShard(text, text.Size())
	if err != nil {
		return abi.Hit{}, err
	}
	part, err := shard.Part(number)
	if err != nil {
		return abi.Hit{}, err
	}
	id := make([]byte, part.ID.Len())
	text.Load(id, part.ID[0])
	span = span.Shift(part.Offset)
	return abi.Hit{DocID: string(id), Span: &span}, nil
}
