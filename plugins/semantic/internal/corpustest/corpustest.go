// Package corpustest indexes and searches documents natively, as the host would,
// for the fit command and for tests.
package corpustest

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/lexical/words/wordstest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/retrieve"
)

// The defaults of the presets.
const topK, maxCitations = 8, 3

// Corpus is one indexed shard.
type Corpus struct {
	embedder retrieve.Embedder
	blobs    [2]blob
	chunks   map[chunkStart]abi.Evidence
}

type chunkStart struct {
	docID string
	start int
}

type blob []byte

func (b blob) Size() int                   { return len(b) }
func (b blob) Load(dst []byte, offset int) { copy(dst, b[offset:offset+len(dst)]) }
func (b blob) ReadAt(dst []byte, offset int64) (int, error) {
	return bytes.NewReader(b).ReadAt(dst, offset)
}

// New indexes documents, of which all or none have outlines.
func New(embedder retrieve.Embedder, documents []wordstest.Document) (*Corpus, error) {
	var texts, outlines []abi.ShardEntry
	for _, d := range slices.SortedFunc(slices.Values(documents), func(a, b wordstest.Document) int { return cmp.Compare(a.ID, b.ID) }) {
		texts = append(texts, abi.ShardEntry{ID: d.ID, Title: d.Title, Text: []byte(d.Text), Size: len(d.Text)})
		outlines = append(outlines, abi.ShardEntry{ID: d.ID, Text: d.Outline, Size: len(d.Outline)})
	}
	shard, outlineShard := abi.AppendShard(nil, texts), abi.AppendShard(nil, outlines)
	if len(documents[0].Outline) == 0 {
		outlineShard = nil
	}
	index, pieces, err := retrieve.Index(shard, outlineShard, abi.Chunking{}, true)
	if err != nil {
		return nil, err
	}
	for _, piece := range pieces {
		index = append(index, retrieve.Vectors(embedder, piece)...)
	}
	c := &Corpus{embedder, [...]blob{shard, index}, map[chunkStart]abi.Evidence{}}
	return c, words.Chunks(shard, outlineShard, abi.Chunking{}, func(evidence *abi.Evidence, start int) {
		c.chunks[chunkStart{evidence.DocID, start}] = *evidence
	})
}

// Ask gathers the evidence for a question.
func (c *Corpus) Ask(question string) (wordstest.Asking, error) {
	in := abi.SearchInput{Query: question, TopK: topK, Shards: []abi.ShardBlobs{{Text: 0, Index: new(1)}}}
	out, _, err := retrieve.Search(c.embedder, in, func(number int) words.Blob { return c.blobs[number] })
	a := wordstest.Asking{ReasonInput: abi.ReasonInput{Question: question, MinSupports: 1, MaxCitations: maxCitations, Notes: []abi.JSON{out.Notes}}}
	for i, hit := range out.Hits {
		evidence := c.chunks[chunkStart{hit.DocID, hit.Span[0]}]
		evidence.ID, evidence.Score = strconv.Itoa(i), hit.Score
		a.Evidence, a.Starts = append(a.Evidence, evidence), append(a.Starts, hit.Span[0])
	}
	return a, err
}
