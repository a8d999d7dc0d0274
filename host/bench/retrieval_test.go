package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const retrievalTopK = 8

// BenchmarkRetrieval takes turns between the host's API and bleve on SciFact.
// Our side is whole runs, each verified and flushed to disk; bleve keeps no
// record. A ratio is bleve's time over ours.
func BenchmarkRetrieval(b *testing.B) {
	t := newTable(b, "what\tspanseal\tbleve, on disk\tratio\tbleve, in memory\tratio")
	abstracts, queries := readAbstracts(b, "corpus.jsonl"), readAbstracts(b, "queries.jsonl")
	h := openHost(b, b.TempDir())

	// Each turn has other ids, so that nothing of it is in the host's cache.
	turn := 0
	nextCorpus := func() []host.Document {
		turn++
		documents := make([]host.Document, len(abstracts))
		for i, a := range abstracts {
			documents[i] = host.Document{ID: fmt.Sprint(turn, "-", a.ID), Title: a.Title, Text: a.Text}
		}
		return documents
	}
	searchers := make([]searcher, 3)
	untilFirstHits := func(i int, index func([]host.Document) searcher) func() time.Duration {
		return func() time.Duration {
			documents := nextCorpus()
			return timed(func() {
				searchers[i] = index(documents)
				searchers[i](queries[0].Text)
			})
		}
	}
	best := bestTimes(5, // the first turn also compiles the plugin
		untilFirstHits(0, func(d []host.Document) searcher { return indexWithHost(b, h, d) }),
		untilFirstHits(1, func(d []host.Document) searcher { return indexWithBleve(b, b.TempDir(), d) }),
		untilFirstHits(2, func(d []host.Document) searcher { return indexWithBleve(b, "", d) }))
	compare := func(what string, spent []time.Duration) {
		t.row("%s\t%v\t%v\t%.2f\t%v\t%.2f", what, spent[0], spent[1], ratio(spent[1], spent[0]), spent[2], ratio(spent[2], spent[0]))
	}
	compare("from documents to the first hits", best)

	mean, hits := make([]time.Duration, len(searchers)), make([]int, len(searchers))
	queries = queries[1:]
	for _, query := range queries {
		for i, search := range searchers {
			mean[i] += timed(func() { hits[i] += search(query.Text) }) / time.Duration(len(queries))
		}
	}
	if slices.Min(hits) < slices.Max(hits)*9/10 {
		b.Fatalf("the searches found unlike numbers of hits: %v", hits)
	}
	compare("a further search", mean)
}

// searcher searches an index, and returns the number of hits.
type searcher func(query string) int

// indexWithHost leaves the indexing to the first search, as the host does.
func indexWithHost(b *testing.B, h *host.Host, documents []host.Document) searcher {
	runner, err := h.Runner(b.Context(), host.RunOptions{Documents: documents})
	must.OK(b, err)
	return func(query string) int {
		result, err := runner.Search(b.Context(), query, retrievalTopK)
		must.OK(b, err)
		if !result.Done() {
			b.Fatalf("%q: %s", query, result.Outcome)
		}
		return len(result.Hits)
	}
}

// abstract is a line of SciFact's corpus or queries.
type abstract struct {
	ID    string `json:"_id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

func byID(a, b abstract) int { return cmp.Compare(a.ID, b.ID) }

func readAbstracts(b *testing.B, name string) []abstract {
	data, err := os.ReadFile(filepath.Join(testkit.Data(b, "scifact"), name))
	must.OK(b, err)
	var abstracts []abstract
	for line := range bytes.Lines(data) {
		var next abstract
		must.OK(b, json.Unmarshal(line, &next))
		abstracts = append(abstracts, next)
	}
	slices.SortFunc(abstracts, byID)
	return abstracts
}

// indexWithBleve sets bleve up for speed: one stemmed field under BM25, with no
// positions, indexed on two cores. In a folder, it keeps the text and returns it
// with each hit, as we do. With none, it stays in memory and returns only ids.
func indexWithBleve(b *testing.B, dir string, documents []host.Document) searcher {
	field := bleve.NewTextFieldMapping()
	field.Analyzer = en.AnalyzerName
	field.Store = dir != ""
	field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel = "bm25"
	mapping.DefaultMapping = bleve.NewDocumentStaticMapping()
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)
	index, err := bleve.NewUsing(dir, mapping, "scorch", "scorch", nil)
	must.OK(b, err)
	b.Cleanup(func() { index.Close() })

	var group errgroup.Group
	for half := range slices.Chunk(documents, len(documents)/2+1) {
		group.Go(func() error {
			batch := index.NewBatch()
			for _, d := range half {
				if err := batch.Index(d.ID, map[string]any{"text": d.Title + "\n" + d.Text}); err != nil {
					return err
				}
			}
			return index.Batch(batch)
		})
	}
	must.OK(b, group.Wait())

	return func(text string) int {
		query := bleve.NewMatchQuery(text)
		query.SetField("text")
		request := bleve.NewSearchRequestOptions(query, retrievalTopK, 0, false)
		if field.Store {
			request.Fields = []string{"text"}
		}
		result, err := index.Search(request)
		must.OK(b, err)
		return len(result.Hits)
	}
}
