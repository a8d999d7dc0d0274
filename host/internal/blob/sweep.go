package blob

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Each open store lists the blobs that it relies on in a file of its
// workspace. It adds to the list under a shared lock and then looks for the
// blob, while a sweep reads the lists and deletes under the exclusive lock.
// So a blob is either spared, or seen to be missing and put again.
const (
	pinsFile  = "pins"
	sweepLock = "sweep.lock"
	// unpinned, before a digest, takes it off the list.
	unpinned = "-"
)

func (s *Store) pin(digest record.Digest) error { return s.addToPins(string(digest)) }

// Unpin lets a sweep have a blob, until this store puts or opens it again.
func (s *Store) Unpin(digest record.Digest) error {
	return s.with(digest, func(e *entry) error {
		if e.checked != nil {
			e.checked.release()
		}
		e.checked = nil
		return s.addToPins(unpinned + string(digest))
	})
}

func (s *Store) addToPins(line string) error {
	dir, err := s.work.Dir()
	if err != nil {
		return err
	}
	return disk.Shared(filepath.Join(s.dir, sweepLock), func() error {
		pins, err := os.OpenFile(filepath.Join(dir, pinsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, disk.PrivateFile)
		if err != nil {
			return err
		}
		// The separator comes first, so that a torn write spoils no later one.
		_, err = pins.WriteString("\n" + line)
		return errors.Join(err, pins.Close())
	})
}

// pinned returns the blobs that open stores rely on.
func (s *Store) pinned(preview bool) (map[record.Digest]bool, error) {
	live, _, err := disk.Reap(s.work.Parent, preview)
	if err != nil {
		return nil, err
	}
	pinned := map[record.Digest]bool{}
	for _, dir := range live {
		text, err := os.ReadFile(filepath.Join(dir, pinsFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		own := map[record.Digest]bool{}
		for line := range strings.FieldsSeq(string(text)) {
			if digest, dropped := strings.CutPrefix(line, unpinned); dropped {
				delete(own, record.Digest(digest))
			} else {
				own[record.Digest(digest)] = true
			}
		}
		maps.Copy(pinned, own)
	}
	return pinned, nil
}

// Swept is what a sweep did, or would do.
type Swept struct {
	Freed []record.Digest
	Bytes int64
	// Held are the chosen blobs that stay because an open store relies on them.
	Held []record.Digest
}

// Sweep deletes the blobs that choose picks from those stored, and what dead
// processes left unfinished. No store begins to rely on a blob while choose
// runs, which must not use this one. A preview deletes nothing.
func (s *Store) Sweep(preview bool, choose func(stored []record.Digest) ([]record.Digest, error)) (swept Swept, err error) {
	if _, err := os.Stat(s.path("")); errors.Is(err, fs.ErrNotExist) {
		return swept, nil
	}
	err = disk.Exclusively(filepath.Join(s.dir, sweepLock), func() error {
		// Pins come first: an owner that has gone by now has finished writing
		// whatever choose will read.
		pinned, err := s.pinned(preview)
		if err != nil {
			return err
		}
		stored, err := List(s.path(""))
		if err != nil {
			return err
		}
		chosen, err := choose(stored)
		if err != nil {
			return err
		}
		for _, digest := range chosen {
			if pinned[digest] {
				swept.Held = append(swept.Held, digest)
			} else if err := s.free(digest, preview, &swept); err != nil {
				return err
			}
		}
		return nil
	})
	return swept, err
}

func (s *Store) free(digest record.Digest, preview bool, swept *Swept) error {
	info, err := os.Lstat(s.path(digest))
	if err == nil && !preview {
		err = os.Remove(s.path(digest))
	}
	if err == nil {
		swept.Freed, swept.Bytes = append(swept.Freed, digest), swept.Bytes+info.Size()
	}
	return err
}

// Files describes the file of each blob, which it does not read.
func (s *Store) Files() (map[record.Digest]fs.FileInfo, error) {
	digests, err := List(s.path(""))
	files := make(map[record.Digest]fs.FileInfo, len(digests))
	for _, digest := range digests {
		if info, err := os.Lstat(s.path(digest)); err == nil { // or it has just been swept
			files[digest] = info
		}
	}
	return files, err
}

// List returns, in order, the digests that name entries of a folder.
func List(dir string) ([]record.Digest, error) {
	entries, err := disk.ReadDir(dir)
	var digests []record.Digest
	for _, entry := range entries {
		if digest := record.Digest(entry.Name()); digest.Valid() {
			digests = append(digests, digest)
		}
	}
	slices.Sort(digests)
	return digests, err
}
