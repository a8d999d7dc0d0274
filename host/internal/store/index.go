package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/log"
)

const asked = log.Asked

type indexed struct {
	id      string
	nanos   int64
	summary span
}

func newestFirst(a, b indexed) int {
	if order := cmp.Compare(b.nanos, a.nanos); order != 0 {
		return order
	}
	return strings.Compare(a.id, b.id)
}

// relistAfter is how long the log alone keeps an index up to date, and so how
// long the sealing of runs can hide a folder that was added or deleted by hand.
const relistAfter = time.Minute

// index orders the runs. The folder says which exist, and the log when each was
// made. Listing the folder is slow, so between listings the index follows the log.
type index struct {
	mu     sync.Mutex
	log    fs.FileInfo
	offset int64
	logged []indexed // each sealing, in the order of the log

	// runs is replaced and never changed, since pages are read without the lock.
	runs []indexed
	// listed is when the folder was last read, and changed its time as last seen.
	listed, changed time.Time
	// exact means that runs is the folder's listing, which any change would show.
	exact bool
}

func (x *index) refresh(s *Store) ([]indexed, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	log, _ := os.Stat(s.path(logFile)) // scanLog reports a failure
	dir, err := os.Stat(s.path(runsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	recent, unchanged := time.Since(x.listed) < relistAfter, dir.ModTime().Equal(x.changed)
	switch {
	case !os.SameFile(x.log, log) || log.Size() < x.offset:
		x.log, x.offset, x.logged = log, 0, nil
		err = x.relist(s, log, dir)
	case log.Size() > x.offset && recent:
		err = x.follow(s)
	case log.Size() > x.offset || !unchanged || (!recent && !x.exact):
		err = x.relist(s, log, dir)
	}
	x.changed = dir.ModTime()
	if err != nil {
		x.log = nil
	}
	return x.runs, err
}

// follow applies the events that the log has gained.
func (x *index) follow(s *Store) error {
	stays, known := map[string]bool{}, len(x.logged)
	x.exact = false
	err := x.read(s, func(e event) { stays[e.ID] = e.Event == asked && ValidID(e.ID) })
	runs := takeLatest(make([]indexed, 0, len(stays)+len(x.runs)), x.logged[known:], stays)
	fresh := len(runs)
	for _, run := range x.runs {
		if _, named := stays[run.id]; !named {
			runs = append(runs, run)
		}
	}
	if fresh > 0 {
		// Only the runs as far back as the oldest new one can be out of order.
		overlap, _ := slices.BinarySearchFunc(runs[fresh:], slices.MaxFunc(runs[:fresh], newestFirst), newestFirst)
		slices.SortFunc(runs[:fresh+overlap], newestFirst)
	}
	x.runs = runs
	return err
}

// relist reads the folder. It is given the log and the folder as they just were.
func (x *index) relist(s *Store, log, dir fs.FileInfo) error {
	var (
		present map[string]bool
		listErr error
		listing sync.WaitGroup
	)
	x.listed, x.exact = time.Now(), disk.Settled(dir.ModTime())
	listing.Go(func() { present, listErr = s.ids() })
	logErr := x.read(s, func(event) {})
	listing.Wait()
	if err := errors.Join(listErr, logErr); err != nil {
		return err
	}
	if log != nil {
		// The listing may have missed what was logged meanwhile.
		x.offset = min(x.offset, log.Size())
	}
	x.runs = takeLatest(make([]indexed, 0, len(present)), x.logged, present)
	for id, unlogged := range present {
		if !unlogged {
			continue
		}
		if info, err := os.Lstat(s.path(runsDir, id)); err == nil {
			x.runs = append(x.runs, indexed{id: id, nanos: info.ModTime().UnixNano()})
		}
	}
	slices.SortFunc(x.runs, newestFirst)
	return nil
}

// read notes the sealings that the log has gained, and visits every event.
func (x *index) read(s *Store, visit func(event)) (err error) {
	x.offset, err = s.scanLog(x.offset, func(e event, summary span) {
		visit(e)
		if e.Event == asked {
			x.logged = append(x.logged, indexed{e.ID, e.Time.UnixNano(), summary})
		}
	})
	return err
}

// takeLatest appends the last sealing of each wanted run, which is then wanted
// no more. Going backwards leaves the runs all but sorted.
func takeLatest(runs, logged []indexed, wanted map[string]bool) []indexed {
	for _, run := range slices.Backward(logged) {
		if wanted[run.id] {
			runs, wanted[run.id] = append(runs, run), false
		}
	}
	return runs
}
