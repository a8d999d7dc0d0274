package runs

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/plugin"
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
func Prune(ctx context.Context, h *host.Host, preview bool) (*Pruned, error) {
	s := store.Open(h.Options().ArtifactsDir)
	defer s.Close()
	runs, _, err := list(ctx, s, Query{})
	if err != nil {
		return nil, err
	}
	pruned := &Pruned{Preview: preview}
	return pruned, prune(ctx, h, s, pruned, corporaOf(runs))
}

func prune(ctx context.Context, h *host.Host, s *store.Store, pruned *Pruned, kept map[record.Digest]*corpus.Snapshot) error {
	stored, err := s.Prune(ctx, pruned.Preview)
	if err != nil {
		return err
	}
	pruned.Blobs, pruned.Builds = pruned.Blobs+len(stored.Freed), stored.Builds
	pruned.add(stored.Swept)

	wanted := map[record.Digest]bool{}
	for _, snapshot := range kept {
		handed := slices.Concat(snapshot.Shards(), snapshot.Outlines())
		extractions, _ := snapshot.Extractions() // without them, the cache only loses more
		for _, extraction := range extractions {
			handed = append(handed, extraction.File)
		}
		for _, digest := range handed {
			wanted[digest] = true
		}
	}
	var cached blob.Swept
	pruned.CacheEntries, cached, err = plugin.PruneDerived(execute.DerivedDir(h.Options().CacheDir), wanted, pruned.Preview)
	pruned.add(cached)
	return err
}

// corporaOf opens each corpus that any of the runs can still give.
func corporaOf(runs []Entry) map[record.Digest]*corpus.Snapshot {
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
