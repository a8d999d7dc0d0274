package store

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Pruned is what [Store.Prune] did, or would do.
type Pruned struct {
	blob.Swept
	// Builds counts the folders of unfinished work that dead processes left.
	Builds int
}

// Prune frees the blobs that no run, set-aside run, journal or open store
// uses, and clears abandoned builds. A preview deletes nothing.
func (s *Store) Prune(ctx context.Context, preview bool) (Pruned, error) {
	pruned, _, err := s.sweep(ctx, preview, nil, func(record.Digest) bool { return true })
	if err == nil && !preview {
		err = s.sweepIndex()
	}
	return pruned, failed("pruning", err)
}

// Free is [Store.Prune] for these blobs alone.
func (s *Store) Free(ctx context.Context, digests []record.Digest) error {
	digests = slices.Sorted(slices.Values(digests))
	_, _, err := s.sweep(ctx, false, nil, func(digest record.Digest) bool {
		_, wanted := slices.BinarySearch(digests, digest)
		return wanted
	})
	return failed("freeing blobs", err)
}

// Spare makes pruning keep these blobs too. Call it before the store is used.
func (s *Store) Spare(digests []record.Digest) { s.spared = digests }

// sweep frees the wanted blobs that are unused once the folders in gone are.
func (s *Store) sweep(ctx context.Context, preview bool, gone []string, wanted func(record.Digest) bool) (Pruned, map[record.Digest]string, error) {
	_, builds, err := disk.Reap(s.path(buildingDir), preview)
	if err != nil {
		return Pruned{}, nil, err
	}
	m := marker{store: s, users: map[record.Digest]string{}, read: map[string]bool{}}
	for _, dir := range gone {
		m.read[dir] = true
	}
	// Most manifests are read now, so that the lock holds nobody up for long.
	if err := m.mark(ctx); err != nil {
		return Pruned{}, nil, err
	}
	swept, err := s.blobs.Sweep(preview, func(stored []record.Digest) ([]record.Digest, error) {
		if err := m.mark(ctx); err != nil {
			return nil, err
		}
		return slices.DeleteFunc(stored, func(digest record.Digest) bool {
			return m.users[digest] != "" || !wanted(digest) || slices.Contains(s.spared, digest)
		}), nil
	})
	return Pruned{swept, len(builds)}, m.users, err
}

// marker finds the blobs in use, and for each the path of one user.
type marker struct {
	store *Store
	users map[record.Digest]string
	read  map[string]bool
}

// mark goes the way that a run does, from journal to runs/ to damaged/, so
// one that moves meanwhile is seen at least once.
func (m *marker) mark(ctx context.Context) error {
	journals, err := disk.Leased(m.store.path(journalsDir))
	if err != nil {
		return err
	}
	for _, path := range journals {
		if _, err := scanJournal(path, func(line journalLine) { m.use(line.Blobs, path) }); err != nil {
			return err
		}
	}
	for _, parent := range []string{runsDir, damagedDir} {
		dirs, err := m.store.runFolders(parent)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			if m.read[dir] {
				continue
			}
			digests, err := blobsOf(dir)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			m.use(digests, dir)
			m.read[dir] = true
		}
	}
	return nil
}

func (m *marker) use(digests []record.Digest, user string) {
	for _, digest := range digests {
		m.users[digest] = user
	}
}

// runFolders returns the paths in parent that may hold a run, even a renamed one.
func (s *Store) runFolders(parent string) ([]string, error) {
	entries, err := disk.ReadDir(s.path(parent))
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() || ValidID(IDOf(entry.Name())) {
			dirs = append(dirs, s.path(parent, entry.Name()))
		}
	}
	return dirs, err
}

// IDOf returns the id in the name of a run's folder, even of one that was set aside.
func IDOf(dir string) string {
	id, _, _ := strings.Cut(filepath.Base(dir), ".")
	return id
}

// listedBlobs returns those in a run's manifest, less any that were erased.
func listedBlobs(dir string) (digests []record.Digest) {
	manifest, _, _ := ReadManifest(folder(dir)) // a damaged run lists none
	if erasure, _ := ReadErasure(folder(dir)); erasure != nil {
		for _, digest := range erasure.Blobs {
			delete(manifest.Files, record.BlobPath(digest))
		}
	}
	for name, digest := range manifest.Files {
		if name == record.BlobPath(digest) {
			digests = append(digests, digest)
		}
	}
	return digests
}

// blobsOf returns the blobs that a run lists or, should it be damaged, holds.
func blobsOf(dir string) ([]record.Digest, error) {
	digests := listedBlobs(dir)
	if info, err := folder(dir).Lstat(record.BlobDir); err != nil || !info.IsDir() {
		return digests, nil
	}
	held, err := blob.List(filepath.Join(dir, record.BlobDir))
	return append(digests, held...), err
}
