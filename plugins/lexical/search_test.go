package main

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spanseal/spanseal/abi"
	_ "github.com/spanseal/spanseal/plugins/internal/seeded"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

func searchIn(t rapid.TB, documents []suite.Document, perShard int, query string, topK int, constraints string) abi.SearchOutput {
	t.Helper()
	corpus, err := suite.NewCorpus(documents, perShard, abi.Chunking{ChunkChars: new(60)})
	if err != nil {
		t.Fatal(err)
	}
	out, err := corpus.Search(query, topK, abi.JSON(constraints))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestShardingChangesNothing(t *testing.T) {
	word := rapid.SampledFrom([]string{"record", "Records.", "recorder", "recordkeeping", "tax", "the", "7", "记录", "запись"})
	text := rapid.Map(rapid.SliceOfN(word, 0, 30), func(words []string) string { return strings.Join(words, " ") })
	rapid.Check(t, func(t *rapid.T) {
		var documents []suite.Document
		for i, body := range rapid.SliceOfN(text, 1, 20).Draw(t, "documents") {
			documents = append(documents, suite.Document{ID: strconv.Itoa(i), Text: body})
		}
		query, topK := text.Draw(t, "query"), rapid.IntRange(1, 12).Draw(t, "top_k")
		want := searchIn(t, documents, len(documents), query, 1000, "")
		want.Hits = want.Hits[:min(topK, len(want.Hits))]
		if got := searchIn(t, documents, rapid.IntRange(1, 5).Draw(t, "per shard"), query, topK, ""); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestScoresAreBM25(t *testing.T) {
	documents := []suite.Document{{ID: "a", Text: "fox fox dog"}, {ID: "b", Text: "fox"}, {ID: "c", Text: "dog owl"}, {ID: "d", Text: "fox"}}
	for constraints, p := range map[string]struct{ k1, b float64 }{
		`{"top_k": 3}`: {1.2, 0.75}, `{"bm25_k1": 2, "bm25_b": 1}`: {2, 1},
	} {
		bm25 := func(count, length float64) float64 {
			return math.Log(1+1.5/3.5) * count * (p.k1 + 1) / (count + p.k1*(1-p.b+p.b*length/1.75))
		}
		want, order := map[string]float64{"a": bm25(2, 3), "b": bm25(1, 1), "d": bm25(1, 1)}, ""
		for _, hit := range searchIn(t, documents, 1, "the foxes", 8, constraints).Hits {
			if order += hit.DocID; math.Abs(hit.Score-want[hit.DocID]) > 1e-4 {
				t.Errorf("%s: %s scores %v, want %v", constraints, hit.DocID, hit.Score, want[hit.DocID])
			}
		}
		if order != "bda" {
			t.Errorf("%s: order %s", constraints, order)
		}
	}
}

func TestAPassageIsFoundByItsFrameAndNotByWhatNoReaderSees(t *testing.T) {
	text := "---\ntag: walrus\n---\n# Zoo\n## Otters\n\nKeepers must not:\n\n" + strings.Repeat("- waste the food of the day\n", 40) +
		"- shout at [them](http://heron.example) <!-- badger --> today\n"
	documents := []suite.Document{suite.Markdown("a", text)}
	for query, want := range map[string]bool{"zoo": true, "otter": true, "keeper": true, "walrus": false, "heron": false, "badger": false} {
		hits := searchIn(t, documents, 1, query, 100, "").Hits
		if got := slices.ContainsFunc(hits, func(h abi.Hit) bool { return h.Span[1] == len(text)-1 }); got != want {
			t.Errorf("%s finds the last item: %v", query, got)
		}
	}
}

func TestAWordOutranksItsSynonym(t *testing.T) {
	documents := []suite.Document{{ID: "a", Text: "the cab"}, {ID: "b", Text: "the taxi"}, {ID: "c", Text: "the owl"}}
	if hits := searchIn(t, documents, 1, "taxi", 8, "").Hits; len(hits) != 2 || hits[0].DocID != "b" {
		t.Errorf("got %+v", hits)
	}
}

func TestTitleOutranksTextAndTextOutranksKin(t *testing.T) {
	documents := []suite.Document{
		{ID: "kin", Text: "Unterlagen hier"}, {ID: "none", Text: "Untergrund hier"}, {ID: "same", Text: "Unterlage hier"},
		{ID: "title", Title: "Unterlage", Text: "hier"},
	}
	var order []string
	for _, hit := range searchIn(t, documents, 4, "Unterlage", 3, "").Hits {
		order = append(order, hit.DocID)
	}
	if got := strings.Join(order, " "); got != "title same kin" {
		t.Errorf("order %s", got)
	}
}
