package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

// questions lists a query's runs, a page of two at a time.
func (d *desk) questions(query host.RunQuery) string {
	d.t.Helper()
	var questions []string
	for query.Limit = 2; ; {
		page, next, err := d.Runs(d.t.Context(), query)
		d.ok(err)
		for _, run := range page {
			questions = append(questions, run.Question)
		}
		if query.After = next; next == "" {
			return strings.Join(questions, " ")
		}
	}
}

// holding lists the files under a folder that hold a text, in any case.
func (d *desk) holding(dir, text string) (paths []string) {
	d.t.Helper()
	d.ok(filepath.WalkDir(d.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && bytes.Contains(bytes.ToLower([]byte(contentOf(d.t, path))), []byte(text)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestRunsAreFoundByDateOutcomeModuleAndDocument(t *testing.T) {
	d := clerkDesk(t, steadyRate)
	first := d.run("first?", nil, host.RunOptions{})
	between := time.Now()
	d.run("stopped?", nil, host.RunOptions{Budget: host.Budget{Disk: 1}})
	d.run("other?", nil, host.RunOptions{Documents: texts("Other words.")})
	d.replayed(d.runner(host.RunOptions{}).Call(t.Context(), host.Call{File: "internal/testkit/modules/echo.wasm", Function: "run"}))
	clerk := record.Sum([]byte(contentOf(t, d.path("clerk.module"))))

	cases := map[host.RunQuery]string{
		{}:                                       "Call plugin.run other? stopped? first?",
		{Until: between}:                         "first?",
		{Outcome: record.Interrupted}:            "stopped?",
		{Module: string(clerk[:8])}:              "other? stopped? first?",
		{Document: "contracts.note"}:             "stopped? first?",
		{Document: "a"}:                          "other?",
		{Document: "nowhere"}:                    "",
		{Document: "rumour.txt", Since: between}: "stopped?",
	}
	for query, want := range cases {
		if got := d.questions(query); got != want {
			t.Errorf("%+v gave %q, want %q", query, got, want)
		}
	}
	if leaks := d.holding("artifacts/log", "first?"); len(leaks) > 0 {
		t.Errorf("the question is in %q", leaks)
	}
	// Runs that were copied in by hand have no line in the log.
	d.ok(os.Remove(d.path("artifacts/log/runs.jsonl")))
	if got := d.questions(host.RunQuery{Document: "rumour.txt", Outcome: record.Answered}); got != "first?" {
		t.Errorf("without the log: %q", got)
	}
	d.ok(os.Remove(filepath.Join(first.RunDir, record.MetaFile)))
	if _, _, err := d.Runs(t.Context(), host.RunQuery{Document: "a"}); !errors.Is(err, host.ErrDamaged) {
		t.Errorf("a run that may hold the document gave %v", err)
	}
	for _, query := range []host.RunQuery{{Outcome: "fine"}, {Module: "clerk"}, {After: "later"}} {
		if _, _, err := d.Runs(t.Context(), query); !errors.Is(err, host.ErrQuery) {
			t.Errorf("%+v gave %v", query, err)
		}
	}
}

func TestAWithdrawnDocumentReallyGoes(t *testing.T) {
	d := clerkDesk(t, steadyRate)
	d.put("docs/secret.note", "A_first_line.\nzqwithdrawn_is_the_rest.\n")
	d.reopen()
	first, second := d.run("One?", nil, host.RunOptions{}), d.run("Two?", nil, host.RunOptions{})
	d.ok(os.Remove(d.path("docs/secret.note")))
	later := d.run("Three?", nil, host.RunOptions{})
	d.reopen()
	remove := func(preview bool, name string) *host.Removal {
		removal, err := d.Remove(t.Context(), []string{name}, preview)
		d.ok(err)
		return removal
	}

	if removal := remove(false, first.RunDir); !slices.Equal(removal.HeldBy, []string{second.RunID}) || removal.CacheEntries != 0 {
		t.Errorf("removing the first run: %+v", removal)
	}
	preview := remove(true, second.RunID[:20])
	if len(d.holding("artifacts", "zqwithdrawn")) == 0 || len(d.holding("cache", "zqwithdrawn")) == 0 {
		t.Fatal("a preview deleted the document, or it was never kept")
	}
	removal := remove(false, second.RunID)
	if preview.Preview = false; removal.Pruned != preview.Pruned || removal.CacheEntries != 2 || len(removal.HeldBy) > 0 {
		t.Errorf("previewed %+v, and did %+v", preview, removal)
	}
	if left := slices.Concat(d.holding("artifacts", "zqwithdrawn"), d.holding("cache", "zqwithdrawn")); len(left) > 0 {
		t.Errorf("the document is still in %q", left)
	}
	if log := contentOf(t, d.path("artifacts/log/runs.jsonl")); !strings.Contains(log, `"event":"removed","run_id":"`+second.RunID) {
		t.Errorf("the log lacks the removal:\n%s", log)
	}
	if len(d.holding("cache", "les contrats")) == 0 {
		t.Error("the cache lost what the remaining run uses")
	}
	d.replayed(later, nil)
}

func TestNamingACopyRemovesNothing(t *testing.T) {
	d := clerkDesk(t, steadyRate)
	run := d.run("One?", nil, host.RunOptions{})
	d.ok(os.CopyFS(d.path("copies/"+run.RunID), os.DirFS(run.RunDir)))
	for _, names := range [][]string{{d.path("copies/" + run.RunID)}, {run.RunID, "0000"}, {""}, {d.path("artifacts")}} {
		if _, err := d.Remove(t.Context(), names, false); !errors.Is(err, host.ErrNoRun) {
			t.Errorf("%q gave %v", names, err)
		}
	}
	d.replayed(run, nil)
}

func TestPruningSparesARunUnderWay(t *testing.T) {
	var d *desk
	var during *host.Pruned
	d = clerkDesk(t, func() string {
		other, err := host.Open(host.Options{ArtifactsDir: d.path("artifacts"), CacheDir: d.path("cache")})
		if err == nil {
			during, err = other.Prune(t.Context(), false)
			err = errors.Join(err, other.Close())
		}
		return fmt.Sprint(err)
	})
	d.reopen()
	d.ok(d.runner(host.RunOptions{Documents: texts("Zqorphan was read, but never asked about.")}).Pin(t.Context()))
	d.reopen()
	run := d.run("One?", nil, host.RunOptions{})
	if wantRun(t, run, record.Answered); during == nil || during.Blobs != 2 || len(d.holding("artifacts", "zqorphan")) > 0 {
		t.Errorf("pruning did %+v: %s", during, *run.Answer)
	}
}
