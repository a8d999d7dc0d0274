package locate

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
)

// Shelf returns the artifacts folder or the export at a path.
func (l *Locator) Shelf(path string) (*Shelf, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return l.shelf(path), nil
	}
	_, err = l.inExport(path)
	return l.shelves[path], err
}

// Stored returns the runs of the artifacts folder that have these whole ids, and
// the ids of those that are not there.
func (l *Locator) Stored(ids []string) (runs []Run, gone []string, err error) {
	shelf := l.shelf(l.artifactsDir)
	for _, id := range ids {
		if !shelf.Holds(id) {
			gone = append(gone, id)
			continue
		}
		run := Run{Where: filepath.Join(l.artifactsDir, "runs", id), Shelf: shelf}
		run.ID = id
		if run.FS, err = store.OpenDir(run.Where); err != nil {
			return nil, nil, err
		}
		runs = append(runs, run)
	}
	return runs, gone, nil
}

// HasLog reports whether the shelf has a log. Of exports, only a period's has.
func (s *Shelf) HasLog() bool {
	if s.archive != nil {
		return s.archive.Log != nil
	}
	return s.Store.HasLog()
}

func (s *Shelf) noLog() error {
	return hint.Wrap(fmt.Errorf("%s holds no log", s.Where), "an artifacts folder has one, and so has the export of a period")
}

// Entries yields those of the shelf's log that a query selects, oldest first. An
// export's are those of its period, and agree with its checkpoint.
func (s *Shelf) Entries(query log.Query) iter.Seq2[log.Entry, error] {
	switch {
	case !s.HasLog():
		return func(yield func(log.Entry, error) bool) { yield(log.Entry{}, s.noLog()) }
	case s.archive != nil:
		return s.archive.Log.Entries(query)
	}
	return s.Store.Entries(query)
}

// CheckLog holds the shelf's log to its own checkpoints, and visits each entry. An
// export also has some from outside its period.
func (s *Shelf) CheckLog(visit func(entry log.Entry, inPeriod bool)) (*log.Checked, error) {
	if s.archive != nil {
		if !s.HasLog() {
			return nil, s.noLog()
		}
		checked, err := s.archive.Log.Check(visit)
		if err == nil {
			checked.Checkpoints[0].Name = s.Where
		}
		return checked, err
	}
	// The checkpoints come first, so that none is newer than the entries.
	kept, err := s.Store.Checkpoints()
	if err != nil {
		return nil, err
	}
	view, err := s.Store.ViewLog()
	if err != nil {
		return nil, err
	}
	defer view.Close()
	return view.Check(kept, func(entry log.Entry) { visit(entry, true) })
}
