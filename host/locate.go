package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// ErrNoRun means that a name matches no run.
var ErrNoRun = store.ErrNoRun

var errEmpty = fmt.Errorf("is not a run, and holds none: %w", ErrNoRun)

// ErrDamaged means that a run or an export is not whole.
var ErrDamaged = errors.New("the record is damaged")

// RunDir returns the folder of the run that has this whole id, or [ErrNoRun].
// It never takes id for a path, and so suits one from an untrusted caller.
func (h *Host) RunDir(id string) (string, error) {
	if !store.ValidID(id) {
		return "", fmt.Errorf("%w: %.80q", ErrNoRun, id)
	}
	_, dir, err := h.store.Find(id)
	return dir, err
}

// located is a run that a user named, not yet trusted.
type located struct {
	verify.Stored
	// where is its folder, or the export that holds it.
	where string
	shelf *shelf
}

// shelf is where runs are kept with their signatures: an artifacts folder or
// an export.
type shelf struct {
	store   *store.Store
	archive *archive.Archive
	// whole means that the user named all of it.
	whole bool
}

func (s *shelf) signatures() ([]*sign.Envelope, error) {
	if s.archive != nil {
		return s.archive.Signatures, nil
	}
	return s.store.Signatures()
}

func (s *shelf) holds(id string) bool {
	if s.archive != nil {
		_, found := slices.BinarySearch(s.archive.IDs, id)
		return found
	}
	// A listing passes over a link or a file in a run's place.
	_, dir, _ := s.store.Find(id)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

// locator turns what users type into runs, and keeps their exports open.
type locator struct {
	host    *Host
	shelves map[string]*shelf
}

func (h *Host) locator() *locator { return &locator{h, map[string]*shelf{}} }

func (l *locator) close() {
	for _, shelf := range l.shelves {
		if shelf.archive != nil {
			_ = shelf.archive.Close() // it was only read
		} else {
			_ = shelf.store.Close() // what a failure leaves, pruning clears
		}
	}
}

// locate returns the runs in a run's folder, an artifacts folder or an export,
// or the one with an id that starts with name. "export.zip#ID" picks from an
// export by the start of an id.
func (l *locator) locate(name string) ([]located, error) {
	info, err := os.Stat(name)
	switch at := strings.LastIndexByte(name, '#'); {
	case err != nil && at > 0:
		return l.pick(name[:at], name[at+1:])
	case store.ValidID(name) || errors.Is(err, fs.ErrNotExist):
		_, dir, findErr := l.host.store.Find(name)
		if findErr == nil {
			return l.inFolder(dir)
		}
		if err != nil {
			return nil, hint.Wrap(findErr, "name a run's folder, an export, or the start of an id that `spanseal runs` lists")
		}
		return l.inFolder(name)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return l.inExport(name)
	case isRun(name):
		return l.inFolder(name)
	case filepath.Base(name) == "runs":
		return l.inArtifacts(filepath.Dir(filepath.Clean(name)))
	default:
		return l.inArtifacts(name)
	}
}

func (l *locator) pick(place, prefix string) ([]located, error) {
	runs, err := l.locate(place)
	start := record.RunIDPrefix + strings.TrimPrefix(prefix, record.RunIDPrefix)
	runs = slices.DeleteFunc(runs, func(run located) bool { return !strings.HasPrefix(run.ID, start) })
	if err == nil && len(runs) != 1 {
		return nil, hint.Wrap(fmt.Errorf("%s holds %d runs whose id starts with %q", place, len(runs), prefix), "`spanseal verify %s` lists its runs", place)
	}
	return runs, err
}

// named returns the shelves that the user named whole, in order.
func (l *locator) named() (shelves []*shelf) {
	for _, place := range slices.Sorted(maps.Keys(l.shelves)) {
		if l.shelves[place].whole {
			shelves = append(shelves, l.shelves[place])
		}
	}
	return shelves
}

// isRun reports whether a folder has any file of a run, since some may be lost.
func isRun(dir string) bool {
	return slices.ContainsFunc([]string{record.ManifestFile, record.MetaFile, record.TraceFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func (l *locator) inFolder(dir string) ([]located, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	run := located{where: dir, shelf: l.shelf(l.host.artifactsDir)}
	if parent := filepath.Dir(absolute); filepath.Base(parent) == "runs" {
		run.shelf = l.shelf(filepath.Dir(parent))
	}
	if name := filepath.Base(absolute); store.ValidID(name) {
		run.ID = name
	}
	run.FS, err = store.OpenDir(dir)
	return []located{run}, err
}

func (l *locator) inArtifacts(dir string) (runs []located, err error) {
	shelf := l.shelf(dir)
	shelf.whole = true
	entries, _, err := shelf.store.List(store.Query{})
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, entry := range slices.Backward(entries) {
		dirs = append(dirs, entry.Dir)
	}
	renamed, links := strays(filepath.Join(dir, "runs"))
	for _, dir := range append(dirs, renamed...) {
		run, err := l.inFolder(dir)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run...)
	}
	switch {
	case len(links) > 0:
		return runs, fmt.Errorf("%w: a link stands in place of a run: %.1000q", ErrDamaged, links)
	case len(runs) == 0:
		return nil, fmt.Errorf("%s %w", dir, errEmpty)
	}
	return runs, nil
}

// strays returns what a reader would take for runs, but a listing leaves out.
func strays(runsDir string) (renamed, links []string) {
	entries, _ := os.ReadDir(runsDir) // the listing has met any error first
	for _, entry := range entries {
		switch path := filepath.Join(runsDir, entry.Name()); {
		case entry.Type()&fs.ModeSymlink != 0:
			links = append(links, path)
		case entry.IsDir() && !store.ValidID(entry.Name()) && isRun(path):
			renamed = append(renamed, path)
		}
	}
	return renamed, links
}

func (l *locator) shelf(artifactsDir string) *shelf {
	key, _ := filepath.Abs(artifactsDir) // without a working folder, nothing opens anyway
	if l.shelves[key] == nil {
		l.shelves[key] = &shelf{store: store.Open(artifactsDir)}
	}
	return l.shelves[key]
}

func (l *locator) inExport(path string) (runs []located, err error) {
	if l.shelves[path] == nil {
		export, err := archive.Open(path)
		if errors.Is(err, archive.ErrMalformed) {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		} else if err != nil {
			return nil, err
		}
		l.shelves[path] = &shelf{archive: export, whole: true}
	}
	shelf := l.shelves[path]
	for _, id := range shelf.archive.IDs {
		run, err := shelf.archive.Run(id)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		runs = append(runs, located{verify.Stored{FS: run.FS, ID: id, Withheld: run.Withheld}, path, shelf})
	}
	return runs, nil
}

// locateOne returns the one run that name means.
func (l *locator) locateOne(name string) (located, error) {
	runs, err := l.locate(name)
	if err != nil {
		return located{}, err
	}
	if len(runs) != 1 {
		return located{}, hint.Wrap(fmt.Errorf("%s holds %d runs", name, len(runs)), "pick one as %s#ID; `spanseal verify %[1]s` lists them", name)
	}
	return runs[0], nil
}

// locateAll returns the runs that any of the names means.
func (l *locator) locateAll(names []string) (runs []located, err error) {
	for _, name := range names {
		found, err := l.locate(name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	return runs, nil
}

// shelvesOf adds to shelves those where runs are kept, each once.
func shelvesOf(runs []located, shelves ...*shelf) []*shelf {
	for _, run := range runs {
		if !slices.Contains(shelves, run.shelf) {
			shelves = append(shelves, run.shelf)
		}
	}
	return shelves
}
