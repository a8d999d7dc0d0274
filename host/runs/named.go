package runs

import (
	"io/fs"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
)

// OpenLister returns a lister of the askings in some places, as they are now. A
// name is an export, an artifacts folder, a run's folder, or an id or its start.
// With no name it is [NewLister]. The caller closes it.
func OpenLister(h *host.Host, names ...string) (_ *Lister, err error) {
	if len(names) == 0 {
		return NewLister(h), nil
	}
	locator := locate.New(h.Options().ArtifactsDir)
	defer func() {
		if err != nil {
			locator.Close()
		}
	}()
	found, err := locator.All(names)
	if err != nil {
		return nil, err
	}
	l := &Lister{host: h, named: map[string]locate.Run{}, close: locator.Close}
	l.history.runs = map[string]*run{}
	l.oneRun = len(found) == 1 && (found[0].Shelf.Store != nil || !found[0].Shelf.Whole || !found[0].Shelf.HasLog())
	for _, run := range found {
		id := run.ID
		if id == "" {
			meta, _ := readMeta(run.FS) // one that cannot say its id is left out
			id = meta.RunID
		}
		// A renamed copy never stands in for the run itself.
		if _, known := l.named[id]; store.ValidID(id) && (!known || run.ID != "") {
			l.named[id] = run
		}
	}
	for _, shelf := range locate.ShelvesOf(found, locator.Named()...) {
		if err := l.readLog(shelf); err != nil {
			return nil, err
		}
	}
	for id, located := range l.named {
		if run := l.history.run(id); !run.logged {
			// An export without a log does not say when its runs were made.
			var when time.Time
			if located.Shelf.Store != nil {
				when = modified(located.Where)
			}
			l.history.logged = append(l.history.logged, askingByHand(run, located.FS, when))
		}
	}
	for id, run := range l.history.runs {
		run.present.Store(l.named[id].FS != nil)
	}
	slices.SortFunc(l.history.logged, func(a, b *asking) int { return a.compare(b.place) })
	return l, nil
}

// readLog takes the entries of the runs that were named, or all if the shelf was.
func (l *Lister) readLog(shelf *locate.Shelf) error {
	if !shelf.HasLog() {
		return nil
	}
	for entry, err := range shelf.Entries(log.Query{}) {
		if err != nil {
			return err
		}
		if shelf.Whole || l.named[entry.RunID].Shelf == shelf {
			l.history.apply(entry)
		}
	}
	return nil
}

// IsOneRun reports whether the lister was opened on just that, and not on a period.
func (l *Lister) IsOneRun() bool { return l.oneRun }

// Close releases the exports that the lister reads.
func (l *Lister) Close() {
	if l.close != nil {
		l.close()
	}
}

// askings returns all, oldest first.
func (l *Lister) askings() ([]*asking, error) {
	if l.store == nil {
		return l.history.logged, nil
	}
	return l.history.refresh(l.store)
}

// open is [fs.ErrNotExist] for a run that is not there.
func (l *Lister) open(id string) (verify.Stored, error) {
	if l.store != nil {
		return openFolder(l.store.RunDir(id))
	}
	if run, named := l.named[id]; named {
		return run.Stored, nil
	}
	return verify.Stored{}, fs.ErrNotExist
}

// dir is empty for a run in an export.
func (l *Lister) dir(id string) string {
	if l.store != nil {
		return l.store.RunDir(id)
	}
	if run := l.named[id]; run.Shelf.Store != nil {
		return run.Where
	}
	return ""
}
