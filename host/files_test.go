package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// table is large enough to be checked by its fingerprint.
var table = "8 bytes!" + strings.Repeat("and more", 1<<20)

func deskWithFile(t *testing.T) *desk.Desk {
	return desk.New(t, map[string]string{"spanseal.yaml": "plugins: {p: {path: p.wasm, files: {table: table.bin}}}", "p.wasm": "file", "table.bin": table})
}

func readTable(d *desk.Desk, input string) (*host.Result, error) {
	return d.NewRunner(host.RunOptions{}).Call(d.T.Context(), host.Call{Plugin: "p", Function: "run", Input: []byte(input)})
}

func wantTable(d *desk.Desk, input string) (keptAt string) {
	d.T.Helper()
	result := d.Replayed(readTable(d, input))
	if result.Call.Output != table[:8] {
		d.T.Fatalf("the plugin read %q", result.Call.Output)
	}
	return filepath.Join(result.RunDir, record.BlobPath(record.Sum([]byte(table))))
}

// overwrite changes a file in place, as a failing disk or a careless user would.
func overwrite(path string, modified time.Time) {
	must.Do(os.Chmod(path, 0o600))
	file := must.Get(os.OpenFile(path, os.O_WRONLY, 0))
	must.Get(file.WriteString("9"))
	must.Do(file.Close())
	must.Do(os.Chtimes(path, modified, modified))
}

func TestRunsShareAFileAndAnExportHasIt(t *testing.T) {
	d := deskWithFile(t)
	first, second := wantTable(d, "a"), wantTable(d, "b")
	if !os.SameFile(must.Get(os.Stat(first)), must.Get(os.Stat(second))) {
		t.Error("each run has a copy of its own")
	}
	export := filepath.Join(t.TempDir(), "runs.zip")
	must.Get(audit.ExportFile(t.Context(), d.Host, export, []string{d.Path("artifacts")}, audit.ExportOptions{WithCorpus: true}))
	verdicts := desk.New(t, nil).Verdicts(audit.Options{Depth: audit.Replay}, export)
	if len(verdicts) != 2 || verdicts[0] != audit.Passed || verdicts[1] != audit.Passed {
		t.Errorf("on an empty machine: %v", verdicts)
	}
}

func TestTheLockPinsAFile(t *testing.T) {
	d := deskWithFile(t)
	must.Get(d.Lock(t.Context()))
	d.Put("table.bin", "another table")
	d.Reopen()
	if _, err := readTable(d, ""); !errors.Is(err, host.ErrPin) {
		t.Fatalf("got %v", err)
	}
	changes := must.Get(d.Lock(t.Context())).Changes
	if len(changes) != 1 || changes[0].Pointer != "/presets/default/plugins/p/files/table" {
		t.Errorf("the lock changed by %+v", changes)
	}
	d.Reopen()
	if result := d.Replayed(readTable(d, "")); result.Call.Output != "another " {
		t.Errorf("the plugin read %q", result.Call.Output)
	}
}

func TestNoRunIsMadeOnADamagedFile(t *testing.T) {
	d := deskWithFile(t)
	d.Reopen()
	kept := wantTable(d, "a")
	// The host is open, and has the file mapped.
	overwrite(kept, time.Now().Add(time.Second))
	kept = wantTable(d, "b")
	// A new process sees the same size and time, and has a fingerprint. The same
	// run's folder is there already, and is now damaged.
	overwrite(kept, must.Get(os.Stat(kept)).ModTime())
	d.Reopen()
	wantTable(d, "b")
}
