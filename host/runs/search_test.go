package runs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

const (
	invoices = "How long are invoices kept?"
	leave    = "How much parental leave may each parent take?"
	coffee   = "Is the café in the Große Halle?"
	cup      = "Who won the cup?"
)

// office returns a desk with the default plugins and two small corpora.
func office(t *testing.T) *desk.Desk {
	return desk.New(t, map[string]string{
		"spanseal.yaml":   "corpora:\n  default: {path: docs}\n  house: {path: house}\n",
		"docs/records.md": "Invoices are kept for seven years.\n",
		"docs/leave.md":   "Each parent may take 20 weeks of parental leave.\n",
		"house/café.md":   "The café opens at eight, in the Große Halle.\n",
	})
}

func askAs(d *desk.Desk, caller, corpus, question string) *host.Result {
	d.T.Helper()
	result, err := d.Ask(host.WithCaller(d.T.Context(), host.Caller{Name: caller}), question, host.RunOptions{Corpus: corpus})
	d.OK(err)
	return result
}

func listed(d *desk.Desk, lister *runs.Lister, query runs.Query) []runs.Entry {
	d.T.Helper()
	page, _, err := lister.List(d.T.Context(), query)
	d.OK(err)
	return page
}

func TestAskingsAreFoundByWordsCallerCorpusAndCitation(t *testing.T) {
	d := office(t)
	first := askAs(d, "ada", "", invoices)
	askAs(d, "ada", "", leave)
	askAs(d, "bo", "house", coffee)
	askAs(d, "bo", "", cup)
	askAs(d, "bo", "", invoices)
	// The first round reads the runs, and the second the index that the first made.
	for range 2 {
		for _, c := range []struct {
			query runs.Query
			want  []string
		}{
			{runs.Query{}, []string{invoices, cup, coffee, leave, invoices}},
			{runs.Query{Text: "INVOICE, seven?"}, []string{invoices, invoices}},
			{runs.Query{Text: "invoices weeks"}, nil},
			{runs.Query{Text: "cafe grosse"}, []string{coffee}},
			{runs.Query{Text: "cafe\u0301"}, []string{coffee}},
			{runs.Query{Text: "%"}, nil},
			{runs.Query{Text: first.RunID[:15], Caller: "ada"}, []string{invoices}},
			{runs.Query{Text: first.RunID[7:15], Caller: "ada"}, []string{invoices}},
			{runs.Query{Caller: "ada"}, []string{leave, invoices}},
			{runs.Query{Corpus: "house"}, []string{coffee}},
			{runs.Query{Allow: func(corpus, _ string) bool { return corpus == "house" }}, []string{coffee}},
			{runs.Query{Outcome: record.Insufficient, Corpus: "default"}, []string{cup}},
			{runs.Query{Cites: "leave.md"}, []string{leave}},
			{runs.Query{Document: "leave.md"}, []string{invoices, cup, leave, invoices}},
		} {
			if got := questions(d, c.query); got != strings.Join(c.want, " ") {
				t.Errorf("%+v gave %q, want %q", c.query, got, c.want)
			}
		}
	}
	row := listed(d, runs.NewLister(d.Host), runs.Query{Caller: "ada", Cites: "records.md"})[0]
	if *row.Index != *first.Entry || row.Answer != *first.Answer || !slices.Equal(row.Sources, []string{"records.md"}) || row.CorpusName != "default" || row.Damaged {
		t.Errorf("%+v", row)
	}

	if len(holding(d, "artifacts/index", "parental")) == 0 {
		t.Fatal("no index was kept")
	}
	_, err := runs.Remove(t.Context(), d.Host, []string{listed(d, runs.NewLister(d.Host), runs.Query{Text: "parental"})[0].RunID}, false)
	d.OK(err)
	if len(holding(d, "artifacts/index", "parental")) > 0 || len(holding(d, "artifacts/index", "invoices")) == 0 {
		t.Error("the index must lose a removed run's text, and no other")
	}
	d.Put("artifacts/index/runs", first.RunID+" {\"text\": torn")
	if got := questions(d, runs.Query{Text: "seven", Caller: "bo"}); got != invoices {
		t.Errorf("with a torn index: %q", got)
	}
}

func TestAListerFollowsWhatOthersDo(t *testing.T) {
	d := office(t)
	lister := runs.NewLister(d.Host)
	expect := func(query runs.Query, want int) {
		t.Helper()
		if got := listed(d, lister, query); len(got) != want {
			t.Errorf("%+v gave %d askings, want %d", query, len(got), want)
		}
	}
	expect(runs.Query{Text: "invoices"}, 0)
	var askers sync.WaitGroup
	for i := range 8 {
		askers.Go(func() {
			word := fmt.Sprintf("number%dx", i)
			askAs(d, "ada", "", invoices+" "+word)
			expect(runs.Query{Text: word}, 1)
		})
	}
	askers.Wait()
	all := listed(d, lister, runs.Query{})
	_, cursor, err := lister.List(t.Context(), runs.Query{Limit: 3})
	d.OK(err)
	_, err = runs.Remove(t.Context(), d.Host, []string{all[2].RunID}, false)
	d.OK(err)
	d.OK(os.Rename(all[3].RunDir, d.Path("elsewhere")))
	expect(runs.Query{Text: "invoices"}, 6)
	expect(runs.Query{After: cursor}, 4)
	if gone := listed(d, lister, runs.Query{Absent: true})[2:4]; !gone[0].Removed || gone[1].Removed || !gone[1].Absent || gone[0].Question != "" {
		t.Errorf("%+v", gone)
	}
	d.OK(os.Remove(d.Path("artifacts/log/entries.jsonl")))
	expect(runs.Query{Caller: "ada"}, 0)
	expect(runs.Query{Text: "invoices"}, 6)
}

func TestARunKnownToBeDamagedIsMarked(t *testing.T) {
	d := office(t)
	edited, other := askAs(d, "ada", "", invoices), askAs(d, "ada", "", leave)
	lister := runs.NewLister(d.Host)
	expect := func(want ...bool) {
		t.Helper()
		page := listed(d, lister, runs.Query{})
		if got := []bool{page[1].Damaged, page[0].Damaged}; !slices.Equal(got, want) {
			t.Errorf("damaged: %v, want %v", got, want)
		}
	}
	rewrite := func(name, from, to string) {
		path := filepath.Join(edited.RunDir, name)
		text := strings.Replace(desk.ContentOf(t, path), from, to, 1)
		d.OK(os.Remove(path))
		d.OK(os.WriteFile(path, []byte(text), 0o600))
	}
	specDigest := func() string {
		return string(record.Sum([]byte(desk.ContentOf(t, filepath.Join(edited.RunDir, record.SpecFile)))))
	}
	expect(false, false)
	sealed := specDigest()
	rewrite(record.SpecFile, "invoices", "receipts")
	expect(true, false)
	// Only the log can tell that the manifest was edited to match.
	rewrite(record.ManifestFile, sealed, specDigest())
	lister.Mark(other.RunID, true)
	expect(true, true)
	lister.Mark(other.RunID, false)
	expect(true, false)
}
