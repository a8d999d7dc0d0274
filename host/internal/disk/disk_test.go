package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
)

func TestSharedFlushReportsEachCallersOwnFailure(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are flushed as they are closed")
	}
	dir := t.TempDir()
	var (
		syncer Syncer
		group  sync.WaitGroup
	)
	for i := range 32 {
		group.Go(func() {
			path, absent := filepath.Join(dir, strconv.Itoa(i)), i%2 == 1
			if !absent {
				if err := WriteFile(path, []byte("x")); err != nil {
					t.Error(err)
				}
			}
			if err := syncer.Sync(dir, path); absent != errors.Is(err, fs.ErrNotExist) || absent != (err != nil) {
				t.Errorf("caller %d: %v", i, err)
			}
		})
	}
	group.Wait()
}

func TestReapTakesOnlyAbandonedLeases(t *testing.T) {
	parent := t.TempDir()
	lease := func() *Lease {
		lease, err := NewLease(parent)
		if err == nil {
			err = os.Mkdir(lease.Path, PrivateDir)
		}
		if err != nil {
			t.Fatal(err)
		}
		return lease
	}
	kept, left, foreign := lease(), lease(), filepath.Join(parent, "lease-agreement.pdf")
	t.Cleanup(func() { _ = kept.Release() })
	if err := errors.Join(left.Release(), WriteFile(foreign, nil)); err != nil {
		t.Fatal(err)
	}
	for _, preview := range []bool{true, false} {
		live, abandoned, err := Reap(parent, preview)
		if err != nil || !slices.Equal(live, []string{kept.Path}) || !slices.Equal(abandoned, []string{left.Path}) {
			t.Fatalf("preview %v: live %v, abandoned %v, %v", preview, live, abandoned, err)
		}
	}
	if entries, _ := ReadDir(parent); len(entries) != 3 {
		t.Errorf("want the live lease, its lock and the foreign file; left %v", entries)
	}
}

func TestNewLeasesSurviveConcurrentReaping(t *testing.T) {
	parent := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 200 {
				work := Workspace{Parent: parent, Prepare: func() error { return nil }} // which reaps as it starts
				path, err := work.Temp()
				if err := errors.Join(err, WriteFile(path, nil), os.Remove(path), work.Close()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}
