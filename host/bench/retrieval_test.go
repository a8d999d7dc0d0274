package bench

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/vm"
	"github.com/spanseal/spanseal/plugins/builds"
)

const retrievalTopK, retrievalShards = 8, 2

// BenchmarkRetrieval takes turns between the metered lexical plugin and native
// bleve on SciFact. A ratio is bleve's time over ours.
func BenchmarkRetrieval(b *testing.B) {
	t := newTable(b, "what\tlexical\tbleve\tratio\ttarget")
	documents, queries := readAbstracts(b, "corpus.jsonl"), readAbstracts(b, "queries.jsonl")
	ours, theirs := newLexical(b, documents), indexWithBleve(b, documents)
	defer theirs.Close()
	best := bestTimes(5,
		func() time.Duration { return timed(func() { ours.index(b) }) },
		func() time.Duration { return timed(func() { _ = indexWithBleve(b, documents).Close() }) })
	megabytes := 0.0
	for _, d := range documents {
		megabytes += float64(len(d.Title)+len(d.Text)) / 1e6
	}
	t.row("index, in memory on two cores\t%.1f MB/s\t%.1f MB/s\t%.2f\t2", megabytes/best[0].Seconds(), megabytes/best[1].Seconds(), ratio(best[1], best[0]))

	var search, peer, reason, ground time.Duration
	for _, question := range queries {
		var found abi.SearchOutput
		search += ours.call(b, "search", ours.searchInput(question.Text), &found)
		peer += timed(func() {
			query := bleve.NewMatchQuery(question.Text)
			query.SetField("text")
			result, err := theirs.Search(bleve.NewSearchRequestOptions(query, retrievalTopK, 0, false))
			if err != nil || len(result.Hits) > 0 && len(found.Hits) == 0 {
				b.Fatalf("%q: lexical found nothing, or bleve failed: %v", question.Text, err)
			}
		})
		in := abi.ReasonInput{Question: question.Text, MinSupports: 1, MaxCitations: 3, Notes: []abi.JSON{found.Notes}}
		for n, hit := range found.Hits {
			at, _ := slices.BinarySearchFunc(documents, abstract{ID: hit.DocID}, byID)
			in.Evidence = append(in.Evidence, abi.Evidence{
				ID: strconv.Itoa(n), DocID: hit.DocID, Score: hit.Score,
				Title: documents[at].Title, Text: documents[at].Text[hit.Span[0]:hit.Span[1]],
			})
		}
		var move abi.ReasonOutput
		if reason += ours.call(b, "reason", in, &move); len(move.Claims) > 0 {
			ground += ours.call(b, "ground", claimsToCheck(in, move.Claims), &abi.CheckOutput{})
		}
	}
	each := time.Duration(len(queries))
	t.row("a warm query\t%v\t%v\t%.2f\t1", search/each, peer/each, ratio(peer, search))
	t.row("choose sentences\t%v\t\t\t", reason/each)
	t.row("check the claims\t%v\t\t\t", ground/each)
}

func claimsToCheck(in abi.ReasonInput, claims []abi.Claim) abi.CheckInput {
	check := abi.CheckInput{Question: in.Question}
	for n, claim := range claims {
		support := claim.Supports[0]
		cited, _ := strconv.Atoi(support.Ref)
		check.Evidence = append(check.Evidence, in.Evidence[cited])
		check.Claims = append(check.Claims, abi.CheckedClaim{
			ID: "claim" + strconv.Itoa(n), Kind: claim.Kind, Statement: claim.Statement,
			Supports: []abi.Citation{{Ref: support.Ref, Span: *support.Span, Quote: claim.Statement}},
		})
	}
	return check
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

// indexWithBleve sets bleve up for speed and for the same job: one stemmed
// field under BM25, with nothing stored, no positions and no disk.
func indexWithBleve(b *testing.B, documents []abstract) bleve.Index {
	field := bleve.NewTextFieldMapping()
	field.Analyzer = en.AnalyzerName
	field.Store, field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel = "bm25"
	mapping.DefaultMapping = bleve.NewDocumentStaticMapping()
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)
	index, err := bleve.NewUsing("", mapping, "scorch", "scorch", nil)
	must.OK(b, err)
	var group errgroup.Group
	for part := range slices.Chunk(documents, len(documents)/retrievalShards+1) {
		group.Go(func() error {
			batch := index.NewBatch()
			for _, d := range part {
				if err := batch.Index(d.ID, map[string]any{"text": d.Title + "\n" + d.Text}); err != nil {
					return err
				}
			}
			return index.Batch(batch)
		})
	}
	must.OK(b, group.Wait())
	return index
}

// lexical is the committed plugin, with the blobs of its shards and then of
// their indexes.
type lexical struct {
	pool  *vm.Pool
	blobs [2 * retrievalShards]vm.Blob
}

func newLexical(b *testing.B, documents []abstract) *lexical {
	engine := vm.NewEngine(vm.Options{})
	b.Cleanup(engine.Close)
	module, _ := builds.Module("lexical")
	pool, err := engine.Load(b.Context(), vm.Program{Module: vm.Code{Bytes: module}, Limits: vm.DefaultLimits()})
	must.OK(b, err)
	l := &lexical{pool: pool}
	for i, part := range slices.Collect(slices.Chunk(documents, len(documents)/retrievalShards+1)) {
		var entries []abi.ShardEntry
		for _, d := range part {
			entries = append(entries, abi.ShardEntry{ID: d.ID, Title: d.Title, Text: []byte(d.Text), Size: len(d.Text)})
		}
		l.blobs[i] = bytes.NewReader(abi.AppendShard(nil, entries))
	}
	return l
}

func (l *lexical) index(b *testing.B) {
	var group errgroup.Group
	var results [retrievalShards]abi.Result
	for i := range results {
		group.Go(func() (err error) {
			call := vm.Call{Function: "index", Input: []byte(`{"shard":0,"chunking":{}}`), Blobs: l.blobs[i : i+1]}
			results[i], err = l.pool.Call(b.Context(), call)
			return err
		})
	}
	err := group.Wait()
	for i, result := range results {
		if err != nil || result.Fault != nil {
			b.Fatal(err, result.Fault)
		}
		l.blobs[retrievalShards+i] = bytes.NewReader(result.Blobs[0])
	}
}

func (l *lexical) searchInput(query string) abi.SearchInput {
	in := abi.SearchInput{Query: query, TopK: retrievalTopK, Constraints: abi.JSON("{}")}
	for i := range retrievalShards {
		in.Shards = append(in.Shards, abi.ShardBlobs{Text: i, Index: new(retrievalShards + i)})
	}
	return in
}

// call returns the time spent in the sandbox, without the host's JSON.
func (l *lexical) call(b *testing.B, function string, in, out any) time.Duration {
	input, err := json.Marshal(in)
	must.OK(b, err)
	start := time.Now()
	result, err := l.pool.Call(b.Context(), vm.Call{Function: function, Input: input, Blobs: l.blobs[:]})
	spent := time.Since(start)
	if err != nil || result.Fault != nil {
		b.Fatal(err, result.Fault)
	}
	must.OK(b, json.Unmarshal(result.Output, out))
	return spent
}
