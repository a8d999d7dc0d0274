package store

import (
	"errors"
	"io/fs"
	"iter"
	"time"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/record"
)

const (
	logFile    = logDir + "/" + log.EntriesFile
	oldLogFile = logDir + "/" + log.OldFile
)

// Log returns the folder's log, ready to be written to.
func (s *Store) Log() (*log.Log, error) { return s.log, s.Create() }

// Checkpoints lists those that are kept with the log, smallest first.
func (s *Store) Checkpoints() ([]log.Kept, error) { return s.log.Checkpoints() }

// HasLog reports whether the folder has a log.
func (s *Store) HasLog() bool { return exists(s.path(logFile)) || exists(s.path(oldLogFile)) }

// Append adds entries to the log, and returns them once they are durable.
func (s *Store) Append(entries ...log.Entry) ([]log.Entry, error) {
	if err := s.Create(); err != nil {
		return nil, err
	}
	appended, err := s.log.Append(entries...)
	return appended, failed("writing the log", err)
}

// ViewLog returns the log as it stands, which the caller closes. It writes
// nothing, even to a folder of format 1.
func (s *Store) ViewLog() (log.View, error) {
	if s.log.HasOld() {
		if view, err := s.log.Preview(s.manifestOf); !errors.Is(err, fs.ErrNotExist) {
			return view, err
		}
	}
	return s.log.View()
}

// Entries yields those of the log that a query selects, oldest first.
func (s *Store) Entries(query log.Query) iter.Seq2[log.Entry, error] {
	return func(yield func(log.Entry, error) bool) {
		view, err := s.ViewLog()
		if err != nil {
			yield(log.Entry{}, err)
			return
		}
		defer view.Close()
		view.Entries(query)(yield)
	}
}

// manifestOf returns the digest of a run's manifest, if that can be read.
func (s *Store) manifestOf(id string) record.Digest {
	if !ValidID(id) {
		return ""
	}
	text, err := ReadFile(folder(s.path(runsDir, id)), record.ManifestFile, maxManifest)
	if err != nil {
		return ""
	}
	return record.Sum(text)
}

// Removed returns when each run that is no longer here was removed on purpose.
func (s *Store) Removed() (map[string]time.Time, error) {
	gone := map[string]time.Time{}
	err := s.scanLog(func(e event, _ []byte) {
		if e.Event == log.Removed && ValidID(e.ID) && !exists(s.path(runsDir, e.ID)) {
			gone[e.ID] = e.Time
		} else {
			delete(gone, e.ID)
		}
	})
	return gone, err
}
