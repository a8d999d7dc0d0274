package runs_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/runs"
)

// recheck returns each run's result by its question.
func recheck(d *desk.Desk, options runs.RecheckOptions, names ...string) map[string]runs.Rechecked {
	d.T.Helper()
	lister, err := runs.OpenLister(d.Host, names...)
	d.OK(err)
	defer lister.Close()
	results, err := lister.Recheck(d.T.Context(), listed(d, lister, runs.Query{}), options)
	d.OK(err)
	byQuestion := map[string]runs.Rechecked{}
	for _, result := range results {
		byQuestion[result.Question] = result
	}
	if len(byQuestion) != len(results) {
		d.T.Errorf("a run was rechecked twice: %+v", results)
	}
	return byQuestion
}

func expectVerdicts(t *testing.T, got map[string]runs.Rechecked, want map[string]runs.Verdict) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("got %d results, want %d", len(got), len(want))
	}
	for question, verdict := range want {
		if got[question].Verdict != verdict {
			t.Errorf("%q: want %s, got %+v", question, verdict, got[question])
		}
	}
}

func TestRecheckFindsAnswersThatChangedOrWentStale(t *testing.T) {
	const (
		travel   = "How long are travel receipts kept?"
		supplied = "How long are contracts kept?"
		search   = "parental leave"
	)
	d := office(t)
	askAs(d, "ada", "", invoices)
	askAs(d, "bo", "", invoices)
	askAs(d, "ada", "", leave)
	askAs(d, "ada", "", cup)
	d.Put("house/travel.md", "Travel receipts are kept for two years.\n")
	askAs(d, "ada", "house", travel)
	_, err := d.Ask(t.Context(), supplied, host.RunOptions{Documents: desk.Texts("Contracts are kept for ten years.")})
	d.OK(err)
	_, err = d.NewRunner(host.RunOptions{}).Search(t.Context(), search, 1)
	d.OK(err)
	want := map[string]runs.Verdict{invoices: runs.Same, leave: runs.Same, cup: runs.Same, travel: runs.Same, supplied: runs.Same, search: runs.Same}
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}), want)

	logged, err := d.Log().Size()
	d.OK(err)
	d.Put("docs/records.md", "Badges are worn at all times.\n\nInvoices are kept\nfor seven years.\n")
	d.Put("docs/leave.md", "Each parent may take 26 weeks of parental leave.\n")
	d.Put("docs/sport.md", "Who won the cup? The warehouse team won the cup.\n")
	d.OK(os.Rename(d.Path("house/travel.md"), d.Path("house/trips.md")))
	want[leave], want[search], want[cup], want[travel] = runs.Stale, runs.Stale, runs.Changed, runs.Changed
	got := recheck(d, runs.RecheckOptions{})
	expectVerdicts(t, got, want)
	if stale := got[leave]; len(stale.Gone) != 1 || stale.Gone[0].DocID != "leave.md" || !strings.Contains(stale.Gone[0].Text, "20 weeks") || !strings.Contains(stale.NewAnswer, "26 weeks") {
		t.Errorf("%+v", stale)
	}

	d.Put("docs/records.md", "~~Invoices are kept for seven years.~~\n")
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}, got[invoices].RunID[:20]), map[string]runs.Verdict{invoices: runs.Stale})
	if now, _ := d.Log().Size(); now != logged || len(listed(d, runs.NewLister(d.Host), runs.Query{})) != 7 {
		t.Error("rechecking logged or sealed something")
	}

	// An export without a log does not name the corpus.
	_, err = audit.ExportFile(t.Context(), d.Host, d.Path("travel.zip"), []string{got[travel].RunID}, audit.ExportOptions{})
	d.OK(err)
	d.OK(os.Rename(d.Path("house/trips.md"), d.Path("house/travel.md")))
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}, d.Path("travel.zip")), map[string]runs.Verdict{travel: runs.CouldNotCheck})
	expectVerdicts(t, recheck(d, runs.RecheckOptions{Run: host.RunOptions{Corpus: "house"}}, d.Path("travel.zip")), map[string]runs.Verdict{travel: runs.Same})

	d.OK(os.RemoveAll(d.Path("house")))
	d.OK(os.Remove(filepath.Join(d.Path("artifacts/runs"), got[cup].RunID, "plan.json")))
	want[invoices], want[travel], want[cup] = runs.Stale, runs.CouldNotCheck, runs.CouldNotCheck
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}), want)
}

func TestRecheckSendsNothingUnlessAskedTo(t *testing.T) {
	var requests atomic.Int64
	d := desk.ForClerk(t, func() string {
		requests.Add(1)
		return desk.SteadyRate()
	})
	first := d.Run(desk.ClerkQuestion, nil, host.RunOptions{})
	expect := func(options runs.RecheckOptions, verdict runs.Verdict, sent int64) runs.Rechecked {
		t.Helper()
		requests.Store(0)
		got := recheck(d, options, first.RunID)[desk.ClerkQuestion]
		if got.Verdict != verdict || requests.Load() != sent || (got.NewRunID != "") != (sent > 0) {
			t.Errorf("%d requests gave %+v; want %s from %d", requests.Load(), got, verdict, sent)
		}
		return got
	}
	if got := expect(runs.RecheckOptions{}, runs.Same, 0); got.Reused != 1 {
		t.Errorf("%d replies were reused", got.Reused)
	}
	d.Put("spanseal.yaml", strings.Replace(desk.ContentOf(t, d.Path("spanseal.yaml")), "/rate", "/other", 1))
	reopen(d)
	expect(runs.RecheckOptions{}, runs.CouldNotCheck, 0)
	made := expect(runs.RecheckOptions{Outside: true}, runs.Changed, 1)
	labelled := false
	for entry := range d.Log().Entries(host.LogQuery{RunID: made.NewRunID}) {
		labelled = entry.Labels["recheck"] == first.RunID
	}
	if !labelled {
		t.Error("the run that went outside is not logged as a recheck")
	}
	d.OK(os.Remove(d.Path("docs/invoices.txt")))
	expect(runs.RecheckOptions{}, runs.Stale, 0)
}

func TestRecheckReadsAFolderAsItWasRead(t *testing.T) {
	d := office(t)
	// The project has another corpus of this name.
	d.OK(os.MkdirAll(d.Path("old/house"), 0o700))
	d.Put("old/house/records.md", "Invoices are kept for seven years, says the caf\xe9.\n")
	d.Put("old/house/leave.md", "Each parent may take 20 weeks of parental leave.\n")
	for _, question := range []string{invoices, leave} {
		_, err := d.Ask(t.Context(), question, host.RunOptions{Corpus: d.Path("old/house"), Exclude: []string{"leave.md"}, Encoding: "windows-1252"})
		d.OK(err)
	}
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}), map[string]runs.Verdict{invoices: runs.Same, leave: runs.Same})
	d.Put("old/house/records.md", "Invoices are kept for ten years.\n")
	expectVerdicts(t, recheck(d, runs.RecheckOptions{}), map[string]runs.Verdict{invoices: runs.Stale, leave: runs.Same})
}
