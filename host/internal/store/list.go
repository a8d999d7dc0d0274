package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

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
		ids, err := s.ids()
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

// ids returns the set of runs.
func (s *Store) ids() (map[string]bool, error) {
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

// Query selects a page of runs. The zero value selects all.
type Query struct {
	After string           // the cursor that the page before returned
	Limit int              // at most this many, if positive
	Match func(Entry) bool // only these, if set; it must not keep the summary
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
	log, err := s.ViewLog()
	if err != nil {
		return nil, "", err
	}
	defer log.Close()
	parent, summaries := s.path(runsDir)+string(os.PathSeparator), backwardReader{file: log}
	for _, run := range runs {
		entry := Entry{ID: run.id, Dir: parent + run.id, Time: time.Unix(0, run.nanos).UTC()}
		if entry.Summary, err = summaries.read(run.summary); err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", s.path(logFile), err)
		}
		if query.Match != nil && !query.Match(entry) {
			continue
		}
		if query.Limit > 0 && len(page) == query.Limit {
			last := page[len(page)-1]
			return page, fmt.Sprintf("%d.%s", last.Time.UnixNano(), last.ID), nil
		}
		entry.Summary = bytes.Clone(entry.Summary)
		page = append(page, entry)
	}
	return page, "", nil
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
