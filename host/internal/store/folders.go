package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// RunDir returns where the run with that id is, or would be.
func (s *Store) RunDir(id string) string { return s.path(runsDir, id) }

// RunsChanged returns when a run last came or went, or zero if there is no folder.
func (s *Store) RunsChanged() (time.Time, error) {
	info, err := os.Stat(s.path(runsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Folders returns, in order, every folder that holds a run or what is left of one:
// also those that were set aside, renamed, or copied into a folder among the runs.
func (s *Store) Folders() ([]string, error) {
	sound, soundErr := foldersIn(s.path(runsDir))
	setAside, setAsideErr := foldersIn(s.path(damagedDir))
	return slices.Sorted(slices.Values(slices.Concat(sound, setAside))), errors.Join(soundErr, setAsideErr)
}

func foldersIn(parent string) (dirs []string, err error) {
	entries, err := disk.ReadDir(parent)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		has := func(name string) bool { return exists(filepath.Join(dir, name)) }
		switch {
		case !entry.IsDir():
		case ValidID(entry.Name()) || has(record.MetaFile) || has(record.TraceFile) || has(record.TextsFile) || has(record.EvidenceDir):
			dirs = append(dirs, dir)
		default:
			within, err := foldersIn(dir)
			if err != nil {
				return nil, err
			}
			dirs = append(dirs, within...)
		}
	}
	return dirs, nil
}

// IsSetAside reports whether a folder is that of a damaged run which was replaced.
func (s *Store) IsSetAside(dir string) bool { return filepath.Dir(dir) == s.path(damagedDir) }

// Journals returns the first entry of each journal that has one, by its path.
func (s *Store) Journals() (map[string][]byte, error) {
	paths, err := disk.Leased(s.path(journalsDir))
	if err != nil {
		return nil, err
	}
	firsts := map[string][]byte{}
	for _, path := range paths {
		_, err := scanJournal(path, func(line journalLine) {
			if firsts[path] == nil {
				firsts[path] = line.Entry
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return firsts, nil
}
