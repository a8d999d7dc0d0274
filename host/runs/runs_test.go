package runs_test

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
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

// questions lists a query's runs, a page of two at a time.
func questions(d *desk.Desk, query runs.Query) string {
	d.T.Helper()
	var questions []string
	for query.Limit = 2; ; {
		page, next, err := runs.List(d.T.Context(), d.Host, query)
		d.OK(err)
		for _, run := range page {
			questions = append(questions, run.Question)
		}
		if query.After = next; next == "" {
			return strings.Join(questions, " ")
		}
	}
}

// holding lists the files under a folder that hold a text, in any case.
func holding(d *desk.Desk, dir, text string) (paths []string) {
	d.T.Helper()
	d.OK(filepath.WalkDir(d.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && bytes.Contains(bytes.ToLower([]byte(desk.ContentOf(d.T, path))), []byte(text)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestRunsAreFoundByDateOutcomeModuleAndDocument(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	first := d.Run("first?", nil, host.RunOptions{})
	between := time.Now()
	d.Run("stopped?", nil, host.RunOptions{Budget: host.Budget{Disk: 1}})
	d.Run("other?", nil, host.RunOptions{Documents: desk.Texts("Other words.")})
	d.Replayed(d.NewRunner(host.RunOptions{}).Call(t.Context(), host.Call{File: "../internal/testkit/modules/echo.wasm", Function: "run"}))
	clerk := record.Sum([]byte(desk.ContentOf(t, d.Path("clerk.module"))))

	for _, c := range []struct {
		query runs.Query
		want  string
	}{
		{runs.Query{}, "Call unnamed.run other? stopped? first?"},
		{runs.Query{Until: between}, "first?"},
		{runs.Query{Outcome: record.Interrupted}, "stopped?"},
		{runs.Query{Module: string(clerk[:8])}, "other? stopped? first?"},
		{runs.Query{Document: "contracts.note"}, "stopped? first?"},
		{runs.Query{Document: "a"}, "other?"},
		{runs.Query{Document: "nowhere"}, ""},
		{runs.Query{Document: "rumour.txt", Since: between}, "stopped?"},
	} {
		if got := questions(d, c.query); got != c.want {
			t.Errorf("%+v gave %q, want %q", c.query, got, c.want)
		}
	}
	if leaks := holding(d, "artifacts/log", "first?"); len(leaks) > 0 {
		t.Errorf("the question is in %q", leaks)
	}
	// Runs that were copied in by hand have no line in the log.
	d.OK(os.Remove(d.Path("artifacts/log/entries.jsonl")))
	if got := questions(d, runs.Query{Document: "rumour.txt", Outcome: record.Answered}); got != "first?" {
		t.Errorf("without the log: %q", got)
	}
	d.OK(os.Remove(filepath.Join(first.RunDir, record.MetaFile)))
	if _, _, err := runs.List(t.Context(), d.Host, runs.Query{Document: "a"}); !errors.Is(err, host.ErrDamaged) {
		t.Errorf("a run that may hold the document gave %v", err)
	}
	for _, query := range []runs.Query{{Outcome: "fine"}, {Module: "clerk"}, {After: "later"}} {
		if _, _, err := runs.List(t.Context(), d.Host, query); !errors.Is(err, runs.ErrQuery) {
			t.Errorf("%+v gave %v", query, err)
		}
	}
}

func TestAWithdrawnDocumentReallyGoes(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	d.Put("docs/secret.note", "A_first_line.\nzqwithdrawn_is_the_rest.\n")
	reopen(d)
	first, second := d.Run("One?", nil, host.RunOptions{}), d.Run("Two?", nil, host.RunOptions{})
	d.OK(os.Remove(d.Path("docs/secret.note")))
	later := d.Run("Three?", nil, host.RunOptions{})
	reopen(d)
	remove := func(preview bool, name string) *runs.Removal {
		removal, err := runs.Remove(t.Context(), d.Host, []string{name}, preview)
		d.OK(err)
		return removal
	}

	if removal := remove(false, first.RunDir); !slices.Equal(removal.HeldBy, []string{second.RunID}) || removal.CacheEntries != 0 {
		t.Errorf("removing the first run: %+v", removal)
	}
	preview := remove(true, second.RunID[:20])
	if len(holding(d, "artifacts", "zqwithdrawn")) == 0 || len(holding(d, "cache", "zqwithdrawn")) == 0 {
		t.Fatal("a preview deleted the document, or it was never kept")
	}
	removal := remove(false, second.RunID)
	if preview.Preview = false; removal.Pruned != preview.Pruned || removal.CacheEntries != 2 || len(removal.HeldBy) > 0 {
		t.Errorf("previewed %+v, and did %+v", preview, removal)
	}
	if left := slices.Concat(holding(d, "artifacts", "zqwithdrawn"), holding(d, "cache", "zqwithdrawn")); len(left) > 0 {
		t.Errorf("the document is still in %q", left)
	}
	if log := desk.ContentOf(t, d.Path("artifacts/log/entries.jsonl")); !strings.Contains(log, `"event":"removed","run_id":"`+second.RunID) {
		t.Errorf("the log lacks the removal:\n%s", log)
	}
	if len(holding(d, "cache", "les contrats")) == 0 {
		t.Error("the cache lost what the remaining run uses")
	}
	d.Replayed(later, nil)
}

func TestARenamedRunIsNamedAsStillHoldingTheCorpus(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	run, renamed := d.Run("One?", nil, host.RunOptions{}), d.Path("artifacts/runs/keep")
	d.OK(os.CopyFS(renamed, os.DirFS(run.RunDir)))
	removal, err := runs.Remove(t.Context(), d.Host, []string{run.RunID}, false)
	d.OK(err)
	if !slices.Equal(removal.HeldBy, []string{renamed}) || d.Verdicts(audit.Options{}, renamed)[0] != audit.Passed {
		t.Errorf("%+v", removal)
	}
}

func TestNamingACopyRemovesNothing(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	run := d.Run("One?", nil, host.RunOptions{})
	d.OK(os.CopyFS(d.Path("copies/"+run.RunID), os.DirFS(run.RunDir)))
	for _, names := range [][]string{{d.Path("copies/" + run.RunID)}, {run.RunID, "0000"}, {""}, {d.Path("artifacts")}} {
		if _, err := runs.Remove(t.Context(), d.Host, names, false); !errors.Is(err, host.ErrNoRun) {
			t.Errorf("%q gave %v", names, err)
		}
	}
	d.Replayed(run, nil)
}

func TestPruningSparesARunUnderWay(t *testing.T) {
	var d *desk.Desk
	var during *runs.Pruned
	d = desk.ForClerk(t, func() string {
		other, err := host.Open(host.Options{ArtifactsDir: d.Path("artifacts"), CacheDir: d.Path("cache")})
		if err == nil {
			during, err = runs.Prune(t.Context(), other, false)
			err = errors.Join(err, other.Close())
		}
		return fmt.Sprint(err)
	})
	reopen(d)
	d.OK(d.NewRunner(host.RunOptions{Documents: desk.Texts("Zqorphan was read, but never asked about.")}).Pin(t.Context()))
	reopen(d)
	run := d.Run("One?", nil, host.RunOptions{})
	if desk.WantRun(t, run, record.Answered); during == nil || during.Blobs != 2 || len(holding(d, "artifacts", "zqorphan")) > 0 {
		t.Errorf("pruning did %+v: %s", during, *run.Answer)
	}
}
