// Package suite runs the plugin's parts natively, as the host would, for the fit
// command and for tests. No guest links it.
package suite

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
)

// The host's defaults.
const topK, maxCitations = 8, 3

// Document is one text of a corpus.
type Document struct {
	ID, Title, Text string
	Outline         abi.Outline
}

// Markdown returns the document of a Markdown file.
func Markdown(id, text string) Document {
	title, outline := markup.Markdown([]byte(text))
	return Document{id, title, text, outline}
}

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
		var texts, outlines []abi.ShardEntry
		for _, d := range group {
			c.documents[d.ID] = d
			texts = append(texts, abi.ShardEntry{ID: d.ID, Title: d.Title, Text: []byte(d.Text), Size: len(d.Text)})
			outlines = append(outlines, abi.ShardEntry{ID: d.ID, Text: d.Outline, Size: len(d.Outline)})
		}
		shard := abi.AppendShard(nil, texts)
		built, err := index.Build(shard, abi.AppendShard(nil, outlines), chunking)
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

// Asking is what the host would hand a reasoner for a question. The id of each
// piece of evidence is its number.
type Asking struct {
	abi.ReasonInput
	// Starts says where in its document each piece starts.
	Starts []int
}

// Ask gathers the evidence for a question.
func (c *Corpus) Ask(question string) (Asking, error) {
	out, err := c.Search(question, topK, nil)
	a := Asking{ReasonInput: abi.ReasonInput{Question: question, MinSupports: 1, MaxCitations: maxCitations, Notes: []abi.JSON{out.Notes}}}
	for i, hit := range out.Hits {
		d, span := c.documents[hit.DocID], *hit.Span
		a.Evidence = append(a.Evidence, abi.Evidence{
			ID: strconv.Itoa(i), DocID: d.ID, Title: d.Title, Score: hit.Score, Text: d.Text[span[0]:span[1]], Outline: d.around(span),
		})
		a.Starts = append(a.Starts, span[0])
	}
	return a, err
}

// around returns the blocks of a passage as [abi.Evidence] has them.
func (d Document) around(span abi.Span) (blocks []abi.Block) {
	chosen := make([]bool, d.Outline.Len())
	for i := range chosen {
		if b := d.Outline.Block(i); b.Span[0] < span[1] && span[0] < b.Span[1] {
			for at := i; at != abi.NoParent && !chosen[at]; at = d.Outline.Block(at).Parent {
				chosen[at] = true
			}
		}
	}
	numbers := map[int]int{abi.NoParent: abi.NoParent}
	for i := range chosen {
		b := d.Outline.Block(i)
		held := b.Kind.Inner() && b.Parent != abi.NoParent && chosen[b.Parent] && b.Span[0] <= span[1]
		if !chosen[i] && !held {
			continue
		}
		if b.Span[1] <= span[0] && !held {
			b.Text = d.Text[b.Span[0]:b.Span[1]]
		}
		numbers[i] = len(blocks)
		b.Span, b.Parent = b.Span.Shift(-span[0]), numbers[b.Parent]
		blocks = append(blocks, b)
	}
	return blocks
}
