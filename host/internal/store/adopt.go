package store

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/log"
)

// longestSeal is ample time for a process to log a run that it has put in place.
const longestSeal = time.Minute

// Adopt logs, as imported, the runs that no entry names: those copied in by hand,
// and those whose process died between sealing and logging them.
func (s *Store) Adopt() error {
	unlogged, err := s.IDs()
	if err != nil || len(unlogged) == 0 {
		return err
	}
	inUse := s.inUse()
	for entry, err := range s.Entries(log.Query{Event: log.Asked}) {
		if err != nil {
			return err
		}
		delete(unlogged, entry.RunID)
	}
	var entries []log.Entry
	for _, id := range slices.Sorted(maps.Keys(unlogged)) {
		info, err := os.Lstat(s.path(runsDir, id))
		if err != nil || (inUse && time.Since(info.ModTime()) < longestSeal) {
			continue
		}
		entries = append(entries, log.Entry{Event: log.Asked, Time: time.Now(), RunID: id, Manifest: s.manifestOf(id), Imported: true})
	}
	if len(entries) > 0 {
		_, err = s.Append(entries...)
	}
	return err
}
