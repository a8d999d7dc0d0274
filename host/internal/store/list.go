package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
)

// Errors of finding and listing runs.
var (
	ErrNoRun     = errors.New("no such run")
	ErrAmbiguous = errors.New("several runs match")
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
		ids, err := s.IDs()
		if err != nil {
			return "", "", err
		}
		matches = slices.DeleteFunc(slices.Collect(maps.Keys(ids)), func(id string) bool { return !strings.HasPrefix(id, prefix) })
	}
	switch len(matches) {
	case 0:
		return "", "", hint.Wrap(fmt.Errorf("%w: %.80q", ErrNoRun, idOrPrefix), "`spanseal runs` lists the runs; Options.ArtifactsDir says where to look")
	case 1:
		return matches[0], s.path(runsDir, matches[0]), nil
	}
	slices.Sort(matches)
	err = fmt.Errorf("%w %q: %d of them, such as %s and %s", ErrAmbiguous, idOrPrefix, len(matches), matches[0], matches[1])
	return "", "", hint.Wrap(err, "give more of the id")
}

// IDs returns the set of runs.
func (s *Store) IDs() (map[string]bool, error) {
	entries, err := disk.ReadDir(s.path(runsDir))
	ids := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if entry.IsDir() && ValidID(entry.Name()) {
			ids[entry.Name()] = true
		}
	}
	return ids, err
}

// Entry is a run in a listing. One that the log lacks, such as a run copied in
// by hand, has its folder's time and no summary.
type Entry struct {
	ID, Dir string
	Time    time.Time
	// Summary is the line of the log by which the run came.
	Summary []byte
}

// List returns all runs, newest first. The folder says which exist, and the log
// when each was made.
func (s *Store) List() ([]Entry, error) {
	ids, err := s.IDs()
	if err != nil {
		return nil, err
	}
	logged := make(map[string]Entry, len(ids))
	err = s.scanLog(func(e event, line []byte) {
		if e.Event == log.Asked && ids[e.ID] {
			logged[e.ID] = Entry{Time: e.Time, Summary: bytes.Clone(line)}
		}
	})
	entries := make([]Entry, 0, len(ids))
	for id := range ids {
		entry, known := logged[id]
		entry.ID, entry.Dir = id, s.RunDir(id)
		if !known {
			info, err := os.Lstat(entry.Dir)
			if err != nil {
				continue // it has just gone
			}
			entry.Time = info.ModTime().UTC()
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.ID, b.ID)) })
	return entries, err
}
