package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// Errors of finding and listing runs.
var (
	ErrNoRun     = errors.New("no such run")
	ErrAmbiguous = errors.New("several runs match")
	ErrCursor    = errors.New("not a cursor from an earlier page")
)

// Find returns the run that an id, or the start of one, names. The id's
// "run_v1_" may be left out.
func (s *Store) Find(idOrPrefix string) (id, dir string, err error) {
	prefix := idPrefix + strings.TrimPrefix(idOrPrefix, idPrefix)
	var matches []string
	switch {
	case ValidID(prefix):
		if exists(s.path(runsDir, prefix)) {
			matches = []string{prefix}
		}
	case prefix != idPrefix:
		if matches, err = s.ids(); err != nil {
			return "", "", err
		}
		matches = slices.DeleteFunc(matches, func(id string) bool { return !strings.HasPrefix(id, prefix) })
	}
	switch len(matches) {
	case 0:
		return "", "", hint.Wrap(fmt.Errorf("%w: %.80q", ErrNoRun, idOrPrefix), "`spanseal runs` lists the runs; --artifacts-dir says where to look")
	case 1:
		return matches[0], s.path(runsDir, matches[0]), nil
	}
	slices.Sort(matches)
	err = fmt.Errorf("%w %q: %d of them, such as %s and %s", ErrAmbiguous, idOrPrefix, len(matches), matches[0], matches[1])
	return "", "", hint.Wrap(err, "give more of the id")
}

// ids returns the runs in no order.
func (s *Store) ids() ([]string, error) {
	entries, err := disk.ReadDir(s.path(runsDir))
	ids := make([]string, 0, len(entries))
	for _, entry := range entries {
		if entry.IsDir() && ValidID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// Entry is a run in a listing. One that the log lacks, such as a run copied in
// by hand, has its folder's time and no summary.
type Entry struct {
	ID, Dir string
	Time    time.Time
	Summary []byte
}

// Query selects a page of runs. The zero value selects all.
type Query struct {
	After string           // the cursor that the page before returned
	Limit int              // at most this many, if positive
	Match func(Entry) bool // only these, if set
}

// List returns runs, newest first, and a cursor if more of them follow.
func (s *Store) List(query Query) (page []Entry, next string, err error) {
	runs, err := s.index.refresh(s)
	if err != nil {
		return nil, "", err
	}
	if runs, err = after(runs, query.After); err != nil || len(runs) == 0 {
		return nil, "", err
	}
	log, err := os.Open(s.path(logFile))
	if err == nil {
		defer log.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	for _, run := range runs {
		entry := Entry{ID: run.id, Dir: s.path(runsDir, run.id), Time: time.Unix(0, run.nanos).UTC()}
		if entry.Summary, err = readSummary(log, run.line); err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", s.path(logFile), err)
		}
		if query.Match != nil && !query.Match(entry) {
			continue
		}
		if query.Limit > 0 && len(page) == query.Limit {
			last := page[len(page)-1]
			return page, fmt.Sprintf("%d.%s", last.Time.UnixNano(), last.ID), nil
		}
		page = append(page, entry)
	}
	return page, "", nil
}

func readSummary(log *os.File, at span) ([]byte, error) {
	if at.length == 0 {
		return nil, nil
	}
	line := make([]byte, at.length)
	if _, err := log.ReadAt(line, at.offset); err != nil {
		return nil, err
	}
	var e event
	err := json.Unmarshal(line, &e)
	return e.Summary, err
}

// after returns the runs past a cursor, whose own run may since have gone.
func after(runs []indexed, cursor string) ([]indexed, error) {
	if cursor == "" {
		return runs, nil
	}
	number, id, _ := strings.Cut(cursor, ".")
	nanos, err := strconv.ParseInt(number, 10, 64)
	if err != nil || !ValidID(id) {
		return nil, fmt.Errorf("%.100q is %w", cursor, ErrCursor)
	}
	i, found := slices.BinarySearchFunc(runs, indexed{id: id, nanos: nanos}, newestFirst)
	if found {
		i++
	}
	return runs[i:], nil
}

type indexed struct {
	id    string
	nanos int64
	line  span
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
	logged map[string]indexed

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
		x.log, x.offset, x.logged = log, 0, map[string]indexed{}
		err = x.relist(s, log, dir)
	case log.Size() > x.offset && recent:
		err = x.follow(s)
	case log.Size() > x.offset || !unchanged || (!recent && !x.exact):
		err = x.relist(s, log, dir)
	}
	if x.changed = dir.ModTime(); err != nil {
		x.log = nil
	}
	return x.runs, err
}

// follow applies the events that the log has gained.
func (x *index) follow(s *Store) (err error) {
	stays := map[string]bool{}
	x.exact = false
	x.offset, err = s.scanLog(x.offset, func(e event, line span) {
		if stays[e.ID] = e.Event == sealed && ValidID(e.ID); stays[e.ID] {
			x.logged[e.ID] = indexed{e.ID, e.Time.UnixNano(), line}
		}
	})
	runs := make([]indexed, 0, len(stays)+len(x.runs))
	for id, stays := range stays {
		if stays {
			runs = append(runs, x.logged[id])
		}
	}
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
		ids             []string
		listErr, logErr error
		listing         sync.WaitGroup
	)
	x.listed, x.exact = time.Now(), disk.Settled(dir.ModTime())
	listing.Go(func() { ids, listErr = s.ids() })
	x.offset, logErr = s.scanLog(x.offset, func(e event, line span) {
		if e.Event == sealed {
			x.logged[e.ID] = indexed{e.ID, e.Time.UnixNano(), line}
		}
	})
	listing.Wait()
	if err := errors.Join(listErr, logErr); err != nil {
		return err
	}
	if log != nil {
		// The listing may have missed what was logged meanwhile.
		x.offset = min(x.offset, log.Size())
	}
	x.runs = make([]indexed, 0, len(ids))
	for _, id := range ids {
		if run, ok := x.logged[id]; ok {
			x.runs = append(x.runs, run)
		} else if info, err := os.Lstat(s.path(runsDir, id)); err == nil {
			x.runs = append(x.runs, indexed{id: id, nanos: info.ModTime().UnixNano()})
		}
	}
	slices.SortFunc(x.runs, newestFirst)
	return nil
}
