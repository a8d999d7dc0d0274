package audit_test

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
)

// failingDisk is a folder on which one operation fails: that for which left
// reaches zero.
type failingDisk struct {
	root fs.FS
	left atomic.Int64
	err  error
}

type failingFile struct {
	*os.File
	disk *failingDisk
}

func (d *failingDisk) fails() bool { return d.left.Add(-1) == 0 }

func (d *failingDisk) Open(name string) (fs.File, error) {
	if d.fails() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: d.err}
	}
	file, err := d.root.Open(name)
	if err != nil {
		return nil, err
	}
	return failingFile{file.(*os.File), d}, nil
}

func (f failingFile) Read(p []byte) (int, error) {
	if f.disk.fails() {
		return 0, f.disk.err
	}
	return f.File.Read(p)
}

func (f failingFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.disk.fails() {
		return 0, f.disk.err
	}
	return f.File.ReadAt(p, offset)
}

func TestAFailingDiskIsNotDamage(t *testing.T) {
	d := desk.ForClerk(t, desk.SteadyRate)
	dir := d.Run(desk.ClerkQuestion, nil, host.RunOptions{}).RunDir
	causes := []error{syscall.EIO, syscall.ETIMEDOUT, os.ErrDeadlineExceeded}
	for nth := int64(1); ; nth++ {
		d.Reopen() // a host remembers what it has checked
		disk := &failingDisk{root: os.DirFS(dir), err: causes[nth%3]}
		disk.left.Store(nth)
		_, err := d.ReviewFiles(t.Context(), disk, "")
		if errors.Is(err, host.ErrDamaged) {
			t.Errorf("operation %d: %v", nth, err)
		}
		if disk.left.Load() > 0 {
			d.OK(err)
			if nth < 50 {
				t.Fatalf("verifying took only %d operations", nth)
			}
			return
		}
	}
}

func TestDiffSaysHowTwoCallsDiffer(t *testing.T) {
	d := desk.New(t, nil)
	var ids []string
	for _, sum := range []string{"1+1", "2+2"} {
		result, err := d.NewRunner(host.RunOptions{}).Call(t.Context(), host.Call{Plugin: "calc", Function: "calculate", Input: []byte(`{"expression":"` + sum + `"}`)})
		d.OK(err)
		ids = append(ids, result.RunID)
	}
	comparison, err := audit.Diff(t.Context(), d.Host, ids[0], ids[1])
	d.OK(err)
	if results := comparison.Results; len(results) != 1 || results[0].Kind != "output" || results[0].Differences[0].Got != `"4"` {
		t.Errorf("the results differ in %+v", results)
	}
}
