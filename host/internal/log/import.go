package log

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// OldFile is the list of runs that a folder of format 1 has instead of a log.
const OldFile = "runs.jsonl"

type oldLine struct {
	Time    time.Time `json:"time"`
	Event   string    `json:"event"`
	RunID   string    `json:"run_id"`
	Summary struct {
		Mode    record.Mode     `json:"mode"`
		Outcome record.Outcome  `json:"outcome"`
		Modules []record.Digest `json:"modules"`
		Corpus  record.Digest   `json:"corpus"`
		Job     record.Digest   `json:"job"`
	} `json:"summary"`
}

var oldEvents = map[string]Event{"sealed": Asked, "set_aside": SetAside, "removed": Removed}

// ManifestOf returns the digest of a run's manifest, or nothing if the run has gone.
type ManifestOf func(runID string) record.Digest

// Import makes the log's file if need be, moves the lines of any [OldFile] into it,
// and deletes that. If it is interrupted, or an older program writes the old file
// again, the next import goes on. While the folder is inUse the old file is only
// emptied, since an older program fails if it goes just before it is flushed.
func (l *Log) Import(manifestOf ManifestOf, inUse func() bool) error {
	return l.exclusively(func() error {
		entries, err := l.unimported(manifestOf)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := l.write(entries); err != nil {
			return err
		}
		if err := l.syncer.Sync(l.path(EntriesFile), l.dir); err != nil {
			return err
		}
		switch {
		case !inUse():
			return os.RemoveAll(l.path(OldFile))
		case l.HasOld():
			return os.Truncate(l.path(OldFile), 0)
		}
		return nil
	})
}

// HasOld reports whether there are lines to import.
func (l *Log) HasOld() bool {
	info, err := os.Stat(l.path(OldFile))
	return err == nil && info.Size() > 0
}

// Preview returns the log as [Log.Import] would leave it, for a folder that is
// only to be read.
func (l *Log) Preview(manifestOf ManifestOf) (View, error) {
	entries, err := l.unimported(manifestOf)
	if err != nil {
		return View{}, err
	}
	text, err := os.ReadFile(l.path(EntriesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return View{}, err
	}
	last, end, err := ViewOf(text).last()
	if err != nil {
		return View{}, err
	}
	added, err := extend(last, entries)
	return ViewOf(append(text[:end], added...)), err
}

// unimported returns the entries that the old file has and the log lacks.
func (l *Log) unimported(manifestOf ManifestOf) (entries []Entry, err error) {
	text, err := os.ReadFile(l.path(OldFile))
	if err != nil || len(text) == 0 {
		return nil, err
	}
	view, err := l.View()
	if err != nil {
		return nil, err
	}
	defer view.Close()
	type happening struct {
		event Event
		runID string
	}
	imported := map[happening]time.Time{}
	for entry, err := range view.Entries(Query{}) {
		if err != nil {
			return nil, err
		}
		if entry.Imported {
			imported[happening{entry.Event, entry.RunID}] = entry.Time
		}
	}
	for line := range bytes.Lines(text) {
		var old oldLine
		// That file kept the lines that a crash had torn.
		if json.Unmarshal(line, &old) != nil || oldEvents[old.Event] == "" {
			continue
		}
		entry := Entry{
			Time: old.Time, Event: oldEvents[old.Event], RunID: old.RunID, Imported: true, Mode: old.Summary.Mode,
			Outcome: old.Summary.Outcome, Modules: old.Summary.Modules, CorpusDigest: old.Summary.Corpus, Job: old.Summary.Job,
		}
		if !entry.Time.After(imported[happening{entry.Event, entry.RunID}]) {
			continue
		}
		if entry.Event == Asked {
			entry.Manifest = manifestOf(entry.RunID)
		}
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries, nil
}
