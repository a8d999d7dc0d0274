// Package locate turns what users type into runs: a folder, an id or its start,
// an export, or a whole artifacts folder.
package locate

import (
	"cmp"
	"context"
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
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// ErrEmpty means that a folder is no run, and has none where an artifacts folder would.
var ErrEmpty = fmt.Errorf("%w in the folder", store.ErrNoRun)

// ErrDamaged means that a run or an export is not whole.
var ErrDamaged = log.ErrDamaged

// Run is a run that a user named, not yet trusted.
type Run struct {
	verify.Stored
	// Where is its folder, or the export that holds it.
	Where string
	Shelf *Shelf
}

// Intact verifies the run, and makes damage an error.
func (r Run) Intact(ctx context.Context, verifier *verify.Verifier) (verify.Result, error) {
	verified, err := verifier.Verify(ctx, r.Stored)
	if damage, damaged := verified.FirstDamage(); err == nil && damaged {
		err = hint.Wrap(fmt.Errorf("%w: %s: %s", ErrDamaged, r.Where, damage.Message), "`spanseal verify` lists all that is wrong")
	}
	return verified, err
}

// Locator finds runs, and keeps their exports open.
type Locator struct {
	artifactsDir string
	shelves      map[string]*Shelf
}

// New returns a locator that looks for ids in an artifacts folder.
func New(artifactsDir string) *Locator { return &Locator{artifactsDir, map[string]*Shelf{}} }

// Close ends the reading of all the runs that it has found.
func (l *Locator) Close() {
	for _, shelf := range l.shelves {
		if shelf.archive != nil {
			_ = shelf.archive.Close() // it was only read
		} else {
			_ = shelf.Store.Close() // what a failure leaves, pruning clears
		}
	}
}

// Find returns the runs in a run's folder, an artifacts folder or an export,
// or the one with an id that starts with name. "export.zip#ID" picks from an
// export by the start of an id.
func (l *Locator) Find(name string) ([]Run, error) {
	info, err := os.Stat(name)
	switch at := strings.LastIndexByte(name, '#'); {
	case err != nil && at > 0:
		return l.pick(name[:at], name[at+1:])
	case store.ValidID(name) || errors.Is(err, fs.ErrNotExist):
		_, dir, findErr := store.Open(l.artifactsDir).Find(name)
		if findErr == nil {
			return l.inFolder(dir)
		}
		if err == nil {
			return l.inFolder(name)
		}
		return nil, hint.Wrap(findErr, "%s", cmp.Or(hint.Of(findErr), "name a run's folder, an export, or the start of an id that `spanseal runs` lists"))
	case err != nil:
		return nil, err
	case !info.IsDir():
		return l.inExport(name)
	case isRun(name):
		return l.inFolder(name)
	case !has(name, "runs") && baseName(name) == "runs":
		return l.inArtifacts(filepath.Join(name, ".."))
	default:
		return l.inArtifacts(name)
	}
}

func (l *Locator) pick(place, prefix string) ([]Run, error) {
	runs, err := l.Find(place)
	start := record.RunIDPrefix + strings.TrimPrefix(prefix, record.RunIDPrefix)
	runs = slices.DeleteFunc(runs, func(run Run) bool { return !strings.HasPrefix(run.ID, start) })
	if err == nil && len(runs) != 1 {
		return nil, hint.Wrap(fmt.Errorf("%s holds %d runs whose id starts with %q", place, len(runs), prefix), "`spanseal verify %s` lists its runs", place)
	}
	return runs, err
}

// Named returns the shelves that the user named whole, in order.
func (l *Locator) Named() (shelves []*Shelf) {
	for _, place := range slices.Sorted(maps.Keys(l.shelves)) {
		if l.shelves[place].Whole {
			shelves = append(shelves, l.shelves[place])
		}
	}
	return shelves
}

// isRun reports whether a folder has any file of a run, since some may be lost.
func isRun(dir string) bool {
	return has(dir, record.ManifestFile) || has(dir, record.MetaFile) || has(dir, record.TraceFile)
}

// baseName returns a folder's own name, even if it is given as ".".
func baseName(dir string) string {
	absolute, _ := filepath.Abs(dir) // without a working folder, nothing opens anyway
	return filepath.Base(absolute)
}

func has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func (l *Locator) inFolder(dir string) ([]Run, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	run := Run{Where: dir, Shelf: l.shelf(l.artifactsDir)}
	if parent := filepath.Dir(absolute); filepath.Base(parent) == "runs" {
		// An export keeps its runs' blobs apart from them, so each would seem damaged.
		if !has(dir, "blobs") && archive.Unpacked(filepath.Dir(parent)) {
			return nil, hint.Wrap(fmt.Errorf("%s is in an export that has been unpacked", dir), "name the zip file itself, as it came")
		}
		run.Shelf = l.shelf(filepath.Dir(parent))
	}
	if name := filepath.Base(absolute); store.ValidID(name) {
		run.ID = name
	}
	run.FS, err = store.OpenDir(dir)
	return []Run{run}, err
}

func (l *Locator) inArtifacts(dir string) (runs []Run, err error) {
	shelf := l.shelf(dir)
	shelf.Whole = true
	entries, err := shelf.Store.List()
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
		return nil, hint.Wrap(fmt.Errorf("%w %s", ErrEmpty, dir), "an artifacts folder has its runs under runs/; name any others one by one")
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

func (l *Locator) shelf(artifactsDir string) *Shelf {
	key, _ := filepath.Abs(artifactsDir) // without a working folder, nothing opens anyway
	if l.shelves[key] == nil {
		l.shelves[key] = &Shelf{Where: artifactsDir, Store: store.Open(artifactsDir)}
	}
	return l.shelves[key]
}

func (l *Locator) inExport(path string) (runs []Run, err error) {
	if l.shelves[path] == nil {
		export, err := archive.Open(path)
		if errors.Is(err, archive.ErrMalformed) {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		} else if err != nil {
			return nil, err
		}
		l.shelves[path] = &Shelf{Where: path, archive: export, Whole: true}
	}
	shelf := l.shelves[path]
	for _, id := range shelf.archive.IDs {
		run, err := shelf.archive.Run(id)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		runs = append(runs, Run{verify.Stored{FS: run.FS, ID: id, Withheld: run.Withheld}, path, shelf})
	}
	return runs, nil
}

// One returns the one run that name means.
func (l *Locator) One(name string) (Run, error) {
	runs, err := l.Find(name)
	if err != nil {
		return Run{}, err
	}
	if len(runs) != 1 {
		return Run{}, hint.Wrap(fmt.Errorf("%s holds %d runs", name, len(runs)), "pick one as %s#ID; `spanseal verify %[1]s` lists them", name)
	}
	return runs[0], nil
}

// All returns the runs that any of the names means.
func (l *Locator) All(names []string) (runs []Run, err error) {
	for _, name := range names {
		found, err := l.Find(name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	return runs, nil
}
