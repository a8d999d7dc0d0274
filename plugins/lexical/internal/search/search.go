// Package search ranks the chunks of a corpus by BM25. Its statistics are sums
// over all shards, so a ranking does not depend on how the corpus is sharded.
package search

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Notes parameters

import (
	"errors"
	"io"
	"math"

	"github.com/spanseal/spanseal/abi"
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

// Notes tell a reasoner how common each stem of the query is.
type Notes struct {
	// Chunks is how many the corpus has.
	Chunks int    `json:"lexical_chunks"`
	Stems  []Stem `json:"lexical_stems"`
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
		if out.Hits[i], err = locate(m, indexes[m.shard], open(in.Shards[m.shard].Text)); err != nil {
			return abi.SearchOutput{}, err
		}
	}
	out.Notes, err = codec.Marshal(&s.notes)
	return out, err
}

// locate turns a match into a document and a span.
func locate(m match, chunks *index.Reader, text Blob) (abi.Hit, error) {
	shard, err := abi.OpenShard(text, text.Size())
	if err != nil {
		return abi.Hit{}, err
	}
	number, span := chunks.Chunk(m.chunk)
	part, err := shard.Part(number)
	if err != nil {
		return abi.Hit{}, err
	}
	id := make([]byte, part.ID.Len())
	text.Load(id, part.ID[0])
	span = span.Shift(part.Offset)
	return abi.Hit{DocID: string(id), Span: &span, Score: math.Round(float64(m.score)*1e4) / 1e4}, nil
}
