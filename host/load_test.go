package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// watched opens the desk's host again with a cache of its own, which it returns,
// and tells progress of its work. Only compiled code is shared with other tests.
func watched(d *desk.Desk, progress func(host.Progress)) (cache string) {
	options := d.Options()
	code := filepath.Join(options.CacheDir, "code")
	options.CacheDir, options.Progress = d.T.TempDir(), progress
	d.OK(os.MkdirAll(code, 0o700))
	_ = os.Symlink(code, filepath.Join(options.CacheDir, "code")) // without it, the test is only slower
	d.OK(d.Close())
	var err error
	d.Host, err = host.Open(options)
	d.OK(err)
	return options.CacheDir
}

func TestTheBudgetOfTimeCoversReading(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/records.md": recordsPolicy})
	stalled, read := make(chan struct{}), make(chan struct{})
	finished := sync.OnceFunc(func() { close(read) })
	watched(d, func(p host.Progress) {
		if strings.HasPrefix(p.Task, "Reading") {
			<-stalled
			finished()
		}
	})
	_, err := d.Ask(t.Context(), retentionQuestion, host.RunOptions{Corpus: d.Path("docs"), Budget: host.Budget{Time: 50 * time.Millisecond}})
	if !errors.Is(err, host.ErrTimeSpent) || !strings.Contains(err.Error(), "50ms") || host.Hint(err) == "" {
		t.Errorf("got %v", err)
	}
	close(stalled)
	<-read // the reading outlives the run that began it
	desk.WantRun(t, d.Run(retentionQuestion, nil, host.RunOptions{Corpus: d.Path("docs"), Budget: host.Budget{Time: time.Hour}}), record.Answered)
}

func TestTheCacheMayBeDeletedAtAnyMoment(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/records.md": recordsPolicy, "docs/prices.csv": "Part,Price\nBolt,7\n"})
	var cache string
	var deleting atomic.Bool
	cache = watched(d, func(p host.Progress) {
		// This falls between the writing of an index and its use, each time that it is built.
		if p.Task == "Indexing" && deleting.Load() {
			_ = os.RemoveAll(cache)
		}
	})
	options := host.RunOptions{Corpus: d.Path("docs")}
	want := d.Run(retentionQuestion, nil, options).RunID
	same := func(when string) {
		t.Helper()
		if got := d.Run(retentionQuestion, nil, options).RunID; got != want {
			t.Errorf("deleted %s, the run is %s and not %s", when, got, want)
		}
	}
	d.OK(os.RemoveAll(cache))
	same("between two runs")
	d.OK(os.RemoveAll(cache))
	deleting.Store(true)
	same("after each indexing")

	var deleter sync.WaitGroup
	defer deleter.Wait()
	defer deleting.Store(false)
	deleter.Go(func() {
		for deleting.Load() {
			_ = os.RemoveAll(cache)
		}
	})
	for i := range 10 {
		d.Put("docs/prices.csv", fmt.Sprintf("Part,Price\nBolt,%d\n", i))
		desk.WantRun(t, d.Run(retentionQuestion, nil, options), record.Answered)
	}
}

func TestWhatALinkedStyleSheetHidesIsNeverQuoted(t *testing.T) {
	d := desk.New(t, map[string]string{
		"docs/records.html": `<link rel=stylesheet href="site%20files/site.css?v=2"><h1>Records</h1>
			<p class=old>Invoices are kept for two years.<p>Invoices are kept for seven years.`,
		"docs/site files/site.css": `@import "old.css";`, "docs/site files/old.css": `.old { display: none }`,
	})
	result := d.Run(retentionQuestion, nil, host.RunOptions{Corpus: d.Path("docs")})
	if all := string(must.Get(json.Marshal(result))); !strings.Contains(all, "seven years") || strings.Contains(all, "two years") || strings.Contains(all, ".css") {
		t.Errorf("got %s", all)
	}
}
