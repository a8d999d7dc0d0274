package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Pruned is what was freed, or in a preview would be.
type Pruned struct {
	Preview bool `json:"preview"`
	// Blobs are of the artifacts folder, Builds what dead processes left there,
	// and CacheEntries indexes and extracted texts.
	Blobs        int   `json:"blobs"`
	Builds       int   `json:"builds"`
	CacheEntries int   `json:"cache_entries"`
	Bytes        int64 `json:"bytes"`
	// InUse counts the files that no run needs, but that stay until the open
	// hosts which have read them, this one included, are closed.
	InUse int `json:"in_use"`
}

func (p *Pruned) add(swept blob.Swept) {
	p.Bytes, p.InUse = p.Bytes+swept.Bytes, p.InUse+len(swept.Held)
}

// Prune frees the blobs, cached indexes and extracted texts that no run of the
// artifacts folder uses. It is safe beside live runs.
func (h *Host) Prune(ctx context.Context, preview bool) (*Pruned, error) {
	runs, _, err := h.list(ctx, RunQuery{})
	if err != nil {
		return nil, err
	}
	pruned := &Pruned{Preview: preview}
	return pruned, h.prune(ctx, pruned, corporaOf(runs))
}

func (h *Host) prune(ctx context.Context, pruned *Pruned, kept map[record.Digest]*corpus.Snapshot) error {
	stored, err := h.store.Prune(ctx, pruned.Preview)
	if err != nil {
		return err
	}
	pruned.Blobs, pruned.Builds = pruned.Blobs+len(stored.Freed), stored.Builds
	pruned.add(stored.Swept)

	wanted := map[record.Digest]bool{}
	for _, snapshot := range kept {
		handed := snapshot.Shards()
		extractions, _ := snapshot.Extractions() // without them, the cache only loses more
		for _, extraction := range extractions {
			for _, extracted := range extraction.Ranges {
				handed = append(handed, extracted.Call.Blobs...)
			}
		}
		for _, digest := range handed {
			wanted[digest] = true
		}
	}
	var cached blob.Swept
	pruned.CacheEntries, cached, err = h.guests.Loader.PruneDerived(wanted, pruned.Preview)
	pruned.add(cached)
	return err
}

// corporaOf opens each corpus that any of the runs can still give.
func corporaOf(runs []ListedRun) map[record.Digest]*corpus.Snapshot {
	corpora := map[record.Digest]*corpus.Snapshot{}
	for _, run := range runs {
		if run.Corpus != "" && corpora[run.Corpus] == nil {
			if snapshot, err := run.openCorpus(); err == nil {
				corpora[run.Corpus] = snapshot
			}
		}
	}
	return corpora
}

// Removal is what [Host.Remove] did, or in a preview would do.
type Removal struct {
	Runs []string `json:"runs"`
	Pruned
	// HeldBy are the runs, by id, and the journals and set-aside runs, by path,
	// that still hold the same corpus or a shard of it.
	HeldBy []string `json:"held_by"`
	// Signatures stay, as the record that a removed run once existed.
	Signatures []string `json:"signatures"`
}

// Remove logs and deletes runs of the artifacts folder, each named by its
// folder, its id or the start of that. It then prunes, so that nothing is left
// of a corpus that no other run holds.
func (h *Host) Remove(ctx context.Context, names []string, preview bool) (*Removal, error) {
	removal := &Removal{Pruned: Pruned{Preview: preview}}
	for _, name := range names {
		id, err := h.findKept(name)
		if err != nil {
			return nil, err
		}
		removal.Runs = append(removal.Runs, id)
	}
	slices.Sort(removal.Runs)
	removal.Runs = slices.Compact(removal.Runs)
	runs, _, err := h.list(ctx, RunQuery{})
	if err != nil {
		return nil, err
	}
	var going, staying []ListedRun
	for _, run := range runs {
		if _, named := slices.BinarySearch(removal.Runs, run.RunID); named {
			going = append(going, run)
		} else {
			staying = append(staying, run)
		}
	}
	withdrawn, kept := corporaOf(going), corporaOf(staying)
	removed, err := h.store.Remove(ctx, removal.Runs, preview)
	if err != nil {
		return nil, err
	}
	removal.Blobs, removal.Bytes, removal.Signatures = len(removed.Freed), removed.Bytes, removed.Signatures
	if preview {
		removal.InUse = len(removed.Held) // once the runs are gone, pruning counts these
	}
	removal.HeldBy = holders(withdrawn, kept, staying, removed.Shared)
	return removal, h.prune(ctx, &removal.Pruned, kept)
}

// findKept takes a folder only if it is the artifacts folder's own: naming a
// copy must not delete the original.
func (h *Host) findKept(name string) (string, error) {
	named, statErr := os.Stat(name)
	if statErr != nil || !store.ValidID(filepath.Base(name)) {
		id, _, err := h.store.Find(name)
		return id, err
	}
	id, dir, _ := h.store.Find(filepath.Base(name))
	if kept, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) || !os.SameFile(named, kept) {
		return "", hint.Wrap(fmt.Errorf("%w: %s is not in %s", ErrNoRun, name, h.artifactsDir), "name its artifacts folder with --artifacts-dir")
	}
	return id, nil
}

// holders names what keeps any blob of the withdrawn corpora. users has the
// path of one user for each blob that stays.
func holders(withdrawn, kept map[record.Digest]*corpus.Snapshot, staying []ListedRun, users map[record.Digest]string) (names []string) {
	blobs := map[record.Digest]bool{}
	for _, snapshot := range withdrawn {
		for _, digest := range snapshot.Blobs() {
			blobs[digest] = true
			if user := users[digest]; user != "" && !store.ValidID(filepath.Base(user)) {
				names = append(names, user)
			}
		}
	}
	overlaps := map[record.Digest]bool{}
	for digest, snapshot := range kept {
		overlaps[digest] = slices.ContainsFunc(snapshot.Blobs(), func(digest record.Digest) bool { return blobs[digest] })
	}
	for _, run := range staying {
		if overlaps[run.Corpus] {
			names = append(names, run.RunID)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
