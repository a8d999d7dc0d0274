package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Removal is what [Remove] did, or in a preview would do.
type Removal struct {
	Runs []string `json:"runs"`
	Pruned
	// HeldBy are the runs, by id, and the journals and the set-aside or renamed
	// runs, by path, that still hold the same corpus or a shard of it.
	HeldBy []string `json:"held_by"`
	// Signatures stay, as the record that a removed run once existed.
	Signatures []string `json:"signatures"`
}

// Remove logs and deletes runs of the artifacts folder, each named by its
// folder, its id or the start of that. It then prunes, so that nothing is left
// of a corpus that no other run holds.
func Remove(ctx context.Context, h *host.Host, names []string, preview bool) (*Removal, error) {
	s := openStore(h)
	defer s.Close()
	removal := &Removal{Pruned: Pruned{Preview: preview}}
	for _, name := range names {
		id, err := findKept(h, s, name)
		if err != nil {
			return nil, err
		}
		removal.Runs = append(removal.Runs, id)
	}
	slices.Sort(removal.Runs)
	removal.Runs = slices.Compact(removal.Runs)
	dirs, err := s.Folders()
	if err != nil {
		return nil, err
	}
	var going, staying []string
	for _, dir := range dirs {
		if _, named := slices.BinarySearch(removal.Runs, store.IDOf(dir)); named {
			going = append(going, dir)
		} else {
			staying = append(staying, dir)
		}
	}
	withdrawn, kept := corporaOf(ctx, going), corporaOf(ctx, staying)
	removed, err := s.Remove(ctx, removal.Runs, preview)
	if err != nil {
		return nil, err
	}
	removal.Blobs, removal.Bytes, removal.Signatures = len(removed.Freed), removed.Bytes, removed.Signatures
	if preview {
		removal.InUse = len(removed.Held) // once the runs are gone, pruning counts these
	}
	removal.HeldBy = holders(s, withdrawn, kept, removed.Shared)
	return removal, prune(ctx, h, s, &removal.Pruned, kept, false)
}

// findKept takes a folder only if it is the artifacts folder's own: naming a
// copy must not delete the original.
func findKept(h *host.Host, s *store.Store, name string) (string, error) {
	named, statErr := os.Stat(name)
	if statErr != nil || !store.ValidID(filepath.Base(name)) {
		id, _, err := s.Find(name)
		return id, err
	}
	id, dir, _ := s.Find(filepath.Base(name))
	if kept, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) || !os.SameFile(named, kept) {
		return "", hint.Wrap(fmt.Errorf("%w: %s is not in %s", host.ErrNoRun, name, h.Options().ArtifactsDir), "name its artifacts folder with Options.ArtifactsDir")
	}
	return id, nil
}

// holders names what keeps any blob of the withdrawn corpora. users has the
// path of one user for each blob that stays.
func holders(s *store.Store, withdrawn, kept corpora, users map[record.Digest]string) (names []string) {
	blobs := map[record.Digest]bool{}
	for _, snapshot := range withdrawn.snapshots {
		outlines := snapshot.Outlines()
		for _, digest := range snapshot.Blobs() {
			if slices.Contains(outlines, digest) {
				continue // it holds no text
			}
			blobs[digest] = true
			if user := users[digest]; user != "" && !store.ValidID(filepath.Base(user)) {
				names = append(names, user)
			}
		}
	}
	overlaps := map[record.Digest]bool{}
	for digest, snapshot := range kept.snapshots {
		overlaps[digest] = slices.ContainsFunc(snapshot.Blobs(), func(digest record.Digest) bool { return blobs[digest] })
	}
	for dir, digest := range kept.byDir {
		if overlaps[digest] {
			names = append(names, dir)
		}
	}
	names = namesOf(s, names)
	slices.Sort(names)
	return slices.Compact(names)
}
