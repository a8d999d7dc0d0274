package host_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func entriesOf(d *desk.Desk) (entries []host.LogEntry) {
	for entry, err := range d.Log().Entries(host.LogQuery{}) {
		entries = append(entries, must.Get(entry, err))
	}
	return entries
}

func eventsOf(d *desk.Desk) (events string) {
	for _, entry := range entriesOf(d) {
		events += string(entry.Event) + " "
	}
	return events
}

func TestEveryAskingIsAnEntry(t *testing.T) {
	d := desk.New(t, map[string]string{"policies/records.md": "Invoices are kept for seven years."})
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	must.Get(d.Lock(t.Context()))
	must.Get(d.Lock(t.Context()))
	// An open host keeps to the lock that it first read.
	d.OK(d.Close())
	d.Host = must.Get(host.Open(d.Options()))
	ctx := host.WithCaller(t.Context(), host.Caller{Name: "ada", Labels: map[string]string{"ticket": "7", "site": "hers"}, Traceparent: trace})
	options := host.RunOptions{Corpus: d.Path("policies"), Preset: "lexical", Labels: map[string]string{"site": "ours"}}
	first := must.Get(d.Ask(ctx, "How long are invoices kept?", options))
	again := must.Get(d.Ask(t.Context(), "How long are invoices kept?", options))
	options.Resume = true
	resumed := must.Get(d.Ask(ctx, "How long are invoices kept?", options))
	if _, err := d.Ask(ctx, "How long are invoices kept?", host.RunOptions{Corpus: d.Path("absent"), Preset: "lexical"}); err == nil {
		t.Error("there is such a corpus")
	}
	if _, err := d.Ask(host.WithCaller(ctx, host.Caller{Name: "a\nb"}), "Who?", options); err == nil {
		t.Error("a name has two lines")
	}
	if _, err := d.Log().Append(ctx, host.LogEntry{Event: host.EventAsked}); err == nil {
		t.Error("an asking can be made up")
	}
	if events := eventsOf(d); events != "locked asked asked asked failed " || *first.Entry != 1 || *again.Entry != 2 || *resumed.Entry != 3 {
		t.Fatalf("%s, with the results at %d, %d and %d", events, *first.Entry, *again.Entry, *resumed.Entry)
	}

	entries := entriesOf(d)
	lock, manifest := record.Sum([]byte(desk.ContentOf(t, d.Path("spanseal.lock")))), record.Sum([]byte(desk.ContentOf(t, first.RunDir+"/manifest.json")))
	if e := entries[1]; e.Caller != "ada" || !maps.Equal(e.Labels, map[string]string{"ticket": "7", "site": "ours"}) || e.Traceparent != trace ||
		e.RunID != first.RunID || e.Manifest != manifest || e.Corpus != "policies" || e.Preset != "lexical" || e.Lock != lock || e.Repeat {
		t.Errorf("%+v", e)
	}
	if e := entries[2]; !strings.HasPrefix(e.Caller, "local:") || !e.Repeat || e.RunID != first.RunID || entries[0].Lock != lock {
		t.Errorf("%+v", e)
	}
	if text := string(must.Get(json.Marshal(entries))); strings.Contains(strings.ToLower(text), "invoice") || strings.Contains(text, d.Dir) {
		t.Errorf("the log has text or a path: %s", text)
	}

	must.Do(os.Truncate(d.Path("artifacts/log/entries.jsonl"), 0))
	must.Do(os.Chtimes(first.RunDir, time.Time{}, time.Now().Add(-time.Hour)))
	for range 2 {
		must.Get(d.Recover(ctx))
	}
	if entries := entriesOf(d); len(entries) != 1 || !entries[0].Imported || entries[0].Manifest != manifest {
		t.Errorf("a run with no entry was recovered as %+v", entries)
	}
}

func TestARunIsAnnouncedBeforeItsFirstRequest(t *testing.T) {
	d := desk.New(t, map[string]string{"http.wasm": "http"})
	seen := make(chan string, 1)
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { seen <- eventsOf(d) }))
	defer outside.Close()
	call := host.Call{File: d.Path("http.wasm"), Function: "run", AllowHosts: []string{outside.Listener.Addr().String()}, Input: fmt.Appendf(nil, `{"url":%q}`, outside.URL)}
	if result := must.Get(d.NewRunner(host.RunOptions{}).Call(t.Context(), call)); len(seen) == 0 {
		t.Fatalf("%+v", result.Call)
	}
	if before, entries := <-seen, entriesOf(d); before != "started " || len(entries) != 2 || entries[0].Asking != entries[1].Asking {
		t.Errorf("the request found %q, and the log has %+v", before, entries)
	}
}

func TestAFolderOfFormat1KeepsItsDates(t *testing.T) {
	d := releasedProject(t)
	old := d.Path("artifacts/log/runs.jsonl")
	var want []string
	for line := range strings.Lines(desk.ContentOf(t, old)) {
		var entry host.LogEntry
		d.OK(json.Unmarshal([]byte(line), &entry))
		want = append(want, fmt.Sprint(entry.RunID, entry.Time, true))
	}
	expect := func(wantErr error) {
		t.Helper()
		var got []string
		for _, entry := range entriesOf(d) {
			got = append(got, fmt.Sprint(entry.RunID, entry.Time, entry.Imported))
		}
		if _, err := os.Stat(old); !slices.Equal(got, want) || len(got) != releasedRuns || !errors.Is(err, wantErr) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	expect(nil) // reading changes nothing

	must.Get(audit.GenerateKey(d.Path("new.key"), d.Path("new.pub")))
	period := audit.Period{Notary: audit.Notary{Key: must.Get(audit.LoadKey(d.Path("new.key"), nil))}}
	must.Get(audit.ExportPeriodFile(t.Context(), d.Host, d.Path("all.zip"), period, audit.ExportOptions{WithCorpus: true}))
	expect(os.ErrNotExist)
	report := must.Get(audit.Inspect(t.Context(), d.Host, []string{d.Path("all.zip")}, audit.Options{Keys: []string{d.Path("new.pub")}}))
	if !report.Passed() || len(report.Runs) != releasedRuns || report.Logs[0].Imported != releasedRuns {
		t.Errorf("%+v", report)
	}
}
