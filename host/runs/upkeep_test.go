package runs_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

func clerkPath(d *desk.Desk, dir string) string {
	return filepath.Join(dir, record.BlobPath(record.Sum([]byte(desk.ContentOf(d.T, d.Path("clerk.module"))))))
}

func TestPruningKeepsWhatTheLockPins(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	_, err := d.Lock(t.Context())
	d.OK(err)
	run := d.Run("One?", nil, host.RunOptions{})
	reopen(d)
	stored := func() bool { _, err := os.Stat(clerkPath(d, d.Path("artifacts"))); return err == nil }
	_, err = runs.Remove(t.Context(), d.Host, []string{run.RunID}, false)
	d.OK(err)
	if !stored() {
		t.Error("a pinned module was freed")
	}
	d.OK(os.Remove(d.Path("spanseal.lock")))
	_, err = runs.Prune(t.Context(), d.Host, false)
	d.OK(err)
	if stored() {
		t.Error("a module that nothing needs was kept")
	}
}

func TestPruningSharesWhatCopyingMultiplied(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	first, second := d.Run("One?", nil, host.RunOptions{}), d.Run("Two?", nil, host.RunOptions{})
	reopen(d)
	d.OK(os.Rename(d.Path("artifacts"), d.Path("original")))
	d.OK(os.CopyFS(d.Path("artifacts"), os.DirFS(d.Path("original"))))
	prune := func(preview bool) int64 {
		pruned, err := runs.Prune(t.Context(), d.Host, preview)
		d.OK(err)
		return pruned.Bytes
	}
	previewed, freed, again := prune(true), prune(false), prune(false)
	a, errA := os.Stat(clerkPath(d, first.RunDir))
	b, errB := os.Stat(clerkPath(d, second.RunDir))
	d.OK(errors.Join(errA, errB))
	if !os.SameFile(a, b) || freed < 2*a.Size() || previewed != freed || again != 0 {
		t.Errorf("previewed %d bytes, freed %d and then %d", previewed, freed, again)
	}
	d.Replayed(first, nil)
}

func TestAnEditedSharedBlobIsMendedFromAGoodCopy(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	first, second := d.Run("One?", nil, host.RunOptions{}), d.Run("Two?", nil, host.RunOptions{})
	reopen(d)
	shared := clerkPath(d, first.RunDir)
	d.OK(errors.Join(os.Chmod(shared, 0o600), os.WriteFile(shared, []byte("edited"), 0o600)))
	mend := func(mended, lacking int, want audit.Verdict) {
		t.Helper()
		done, err := runs.Mend(t.Context(), d.Host)
		d.OK(err)
		verdicts := d.Verdicts(audit.Options{}, first.RunID, second.RunID)
		if len(done.Mended) != mended || len(done.Lacking) != lacking || !slices.Equal(verdicts, []audit.Verdict{want, want}) {
			t.Errorf("%+v, and the runs are %s", done, verdicts)
		}
	}
	mend(0, 2, audit.Damaged)
	d.Run("Three?", nil, host.RunOptions{})
	mend(2, 0, audit.Passed)
	mend(0, 0, audit.Passed)
}
