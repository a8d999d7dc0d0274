// Package search ranks the chunks of a corpus by BM25. Its statistics are sums
// over all shards, so a ranking does not depend on how the corpus is sharded.
package search

//go:generate go run github.com/spanseal/spanseal/sdk/go/codecgen Notes parameters

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/edition"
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

// Notes tell a reasoner what its passages do not show.
type Notes struct {
	// Chunks is how many the corpus has.
	Chunks int `json:"lexical_chunks"`
	// Stems are those of the query, and those of its synonyms that the corpus has.
	Stems []Stem `json:"lexical_stems"`
	// Editions are for the documents of the hits that say whether they are in force.
	Editions []Edition `json:"lexical_editions,omitzero"`
}

// Stem gives the number of chunks with a stem, its kin counting in part.
type Stem struct {
	Stem   string `json:"stem"`
	Chunks int    `json:"chunks"`
}

// Edition is the [edition.Edition] of a document.
type Edition struct {
	DocID      string `json:"doc_id"`
	Superseded bool   `json:"superseded,omitzero"`
	Effective  int    `json:"effective,omitzero"`
}

// parameters are the constraints that a search honours.
type parameters struct {
	K1 float64 `json:"bm25_k1"`
	B  float64 `json:"bm25_b"`
}

// Run answers a search, whose blob numbers open turns into blobs.
func Run(in abi.SearchInput, open func(number int) Blob) (abi.SearchOutput, error) {
	return RunJoined(in, open, nil)
}

// RunJoined is like [Run], but ranks by what join makes of BM25, unless it is nil.
func RunJoined(in abi.SearchInput, open func(number int) Blob, join Join) (abi.SearchOutput, error) {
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
	words := query.Subject()
	if len(words) == 0 {
		words = query.Distinct()
	}
	s := newScorer(p, words, indexes)
	best := ranking{limit: in.TopK}
	for shard := range indexes {
		best.offer(shard, s.joined(shard, join))
	}

	notes, matches := s.notes(), best.sorted()
	out := abi.SearchOutput{Hits: make([]abi.Hit, len(matches))}
	for i, m := range matches {
		number, span := indexes[m.shard].Chunk(m.chunk)
		text := open(in.Shards[m.shard].Text)
		part, err := partOf(text, number)
		if err != nil {
			return abi.SearchOutput{}, err
		}
		id := read(text, part.ID)
		out.Hits[i] = abi.Hit{DocID: id, Span: new(span.Shift(part.Offset)), Score: math.Round(float64(m.score)*1e4) / 1e4}
		if i < mostEditions && !slices.ContainsFunc(out.Hits[:i], func(h abi.Hit) bool { return h.DocID == id }) {
			notes.addEdition(text, id, part)
		}
	}
	var err error
	out.Notes, err = codec.Marshal(&notes)
	return out, err
}

// mostEditions is how many of the best hits have their editions read.
const mostEditions = 32

func (n *Notes) addEdition(text Blob, id string, part abi.ShardPart) {
	top := ""
	if part.Offset == 0 {
		top = read(text, abi.Span{part.Text[0], min(part.Text[1], part.Text[0]+edition.Top)})
	}
	if e := edition.Of(id, read(text, part.Title), top); e != (edition.Edition{}) {
		n.Editions = append(n.Editions, Edition{id, e.Superseded, e.Effective})
	}
}

func partOf(text Blob, number int) (abi.ShardPart, error) {
	shard, err := abi.OpenShard(text, text.Size())
	if err != nil {
		return abi.ShardPart{}, err
	}
	return shard.Part(number)
}

func read(text Blob, span abi.Span) string {
	data := make([]byte, span.Len())
	text.Load(data, span[0])
	return string(data)
}
