// Package suite runs the plugin's parts natively on public test collections,
// for the fit command and for tests. No guest links it.
package suite

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
)

// The host's defaults.
const topK, maxCitations = 8, 3

// Document is one text of a corpus.
type Document struct{ ID, Title, Text string }

// Corpus is a set of indexed documents.
type Corpus struct {
	documents map[string]Document
	shards    []abi.ShardBlobs
	blobs     []blob
}

type blob []byte

func (b blob) Size() int                   { return len(b) }
func (b blob) Load(dst []byte, offset int) { copy(dst, b[offset:offset+len(dst)]) }
func (b blob) ReadAt(dst []byte, offset int64) (int, error) {
	return bytes.NewReader(b).ReadAt(dst, offset)
}

// NewCorpus indexes documents, so many to a shard.
func NewCorpus(documents []Document, perShard int, chunking abi.Chunking) (*Corpus, error) {
	c := &Corpus{documents: map[string]Document{}}
	sorted := slices.SortedFunc(slices.Values(documents), func(a, b Document) int { return cmp.Compare(a.ID, b.ID) })
	for group := range slices.Chunk(sorted, perShard) {
		var entries []abi.ShardEntry
		for _, d := range group {
			c.documents[d.ID] = d
			entries = append(entries, abi.ShardEntry{ID: d.ID, Title: d.Title, Text: []byte(d.Text), Size: len(d.Text)})
		}
		shard := abi.AppendShard(nil, entries)
		built, err := index.Build(shard, chunking)
		if err != nil {
			return nil, err
		}
		c.shards = append(c.shards, abi.ShardBlobs{Text: len(c.blobs), Index: new(len(c.blobs) + 1)})
		c.blobs = append(c.blobs, shard, built)
	}
	return c, nil
}

// Search searches the corpus.
func (c *Corpus) Search(query string, topK int, constraints abi.JSON) (abi.SearchOutput, error) {
	in := abi.SearchInput{Query: query, TopK: topK, Constraints: constraints, Shards: c.shards}
	return search.Run(in, func(number int) search.Blob { return c.blobs[number] })
}

// Gather returns what the host would hand a reasoner for a question, and where
// in its document each piece of evidence starts.
func (c *Corpus) Gather(question string) (in abi.ReasonInput, starts []int, err error) {
	out, err := c.Search(question, topK, nil)
	in = abi.ReasonInput{Question: question, MinSupports: 1, MaxCitations: maxCitations, Notes: []abi.JSON{out.Notes}}
	for i, hit := range out.Hits {
		d := c.documents[hit.DocID]
		in.Evidence = append(in.Evidence, abi.Evidence{
			ID: strconv.Itoa(i), DocID: d.ID, Title: d.Title, Score: hit.Score, Text: d.Text[hit.Span[0]:hit.Span[1]],
		})
		starts = append(starts, hit.Span[0])
	}
	return in, starts, err
}
