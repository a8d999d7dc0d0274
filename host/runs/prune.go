package runs

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/project"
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
// artifacts folder uses, and that the project's lock does not pin. It makes one
// file again of a blob that copying has multiplied. It is safe beside live runs.
func Prune(ctx context.Context, h *host.Host, preview bool) (*Pruned, error) {
	s := openStore(h)
	defer s.Close()
	dirs, err := s.Folders()
	if err != nil {
		return nil, err
	}
	pruned := &Pruned{Preview: preview}
	if err := prune(ctx, h, s, pruned, corporaOf(ctx, dirs), false); err != nil {
		return pruned, err
	}
	shared, err := s.Share(ctx, preview)
	pruned.Bytes += shared
	return pruned, err
}

// openStore returns a store that frees nothing that a lock pins. After an upgrade,
// it may have the only copy of a module.
func openStore(h *host.Host) *store.Store {
	options := h.Options()
	s := store.Open(options.ArtifactsDir)
	s.Spare(slices.Concat(project.PinnedNear(options.ProjectDir), project.PinnedNear(options.ArtifactsDir)))
	return s
}

// prune frees all that the kept corpora do not need. thorough also frees the parts
// of indexes that cannot be traced to a corpus, such as embeddings.
func prune(ctx context.Context, h *host.Host, s *store.Store, pruned *Pruned, kept corpora, thorough bool) error {
	stored, err := s.Prune(ctx, pruned.Preview)
	if err != nil {
		return err
	}
	pruned.Blobs, pruned.Builds = pruned.Blobs+len(stored.Freed), stored.Builds
	pruned.add(stored.Swept)

	wanted := map[record.Digest]bool{}
	for _, snapshot := range kept.snapshots {
		handed := slices.Concat(snapshot.Shards(), snapshot.Outlines())
		extractions, _ := snapshot.Extractions() // without them, the cache only loses more
		for _, extraction := range extractions {
			handed = slices.AppendSeq(append(handed, extraction.File), maps.Values(extraction.Links))
		}
		for _, digest := range handed {
			wanted[digest] = true
		}
	}
	var cached blob.Swept
	pruned.CacheEntries, cached, err = plugin.PruneDerived(execute.DerivedDir(h.Options().CacheDir), wanted, thorough, pruned.Preview)
	pruned.add(cached)
	return err
}

// corpora are those that some runs can still give.
type corpora struct {
	snapshots map[record.Digest]*corpus.Snapshot
	// byDir has the corpus of each run that has one.
	byDir map[string]record.Digest
}

// corporaOf leaves out a run that cannot be read, and stops early if ctx ends.
func corporaOf(ctx context.Context, dirs []string) corpora {
	found := corpora{map[record.Digest]*corpus.Snapshot{}, map[string]record.Digest{}}
	var mu sync.Mutex
	_ = parallel.Each(ctx, slices.Values(dirs), func(dir string) error {
		folder, err := store.OpenDir(dir)
		if err != nil {
			return nil
		}
		digest, _ := corpusDigestIn(folder)
		if digest == "" {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		found.byDir[dir] = digest
		if found.snapshots[digest] == nil {
			if snapshot, err := corpus.Open(digest, blob.FromRun(folder)); err == nil {
				found.snapshots[digest] = snapshot
			}
		}
		return nil
	})
	return found
}

// corpusDigestIn is empty for a run that has no corpus, or whose corpus was erased.
func corpusDigestIn(folder fs.FS) (record.Digest, error) {
	if erasure, err := store.ReadErasure(folder); erasure != nil || err != nil {
		return "", err
	}
	meta, err := readMeta(folder)
	return meta.Descriptor.Corpus, err
}
