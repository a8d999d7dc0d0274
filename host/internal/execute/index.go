package execute

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

type indexKey struct {
	plugin, corpus record.Digest
	function       record.Ref
	input          string
}

// Index returns the index that a function makes of the run's corpus. Only
// shards that this machine has not indexed before are indexed.
func (m *Modules) Index(ctx context.Context, function record.Ref, chunking abi.Chunking) (*Index, error) {
	indexer := m.plugins[function.Plugin()]
	if indexer == nil {
		return nil, fmt.Errorf("%s is not in a module, so it cannot index", function)
	}
	input, err := json.Marshal(abi.IndexInput{Chunking: chunking})
	if err != nil {
		return nil, err
	}
	key := indexKey{indexer.Identity(), m.materials.Corpus.Digest(), function, string(input)}
	return m.runtime.indexes.Get(ctx, key, func() (*Index, error) {
		derived, err := m.indexShards(ctx, indexer, function.Function(), input)
		if err != nil {
			return nil, err
		}
		return assemble(record.IndexProvenance{Corpus: key.corpus, Chunking: chunking}, derived)
	})
}

func (m *Modules) indexShards(ctx context.Context, indexer *plugin.Plugin, export string, input []byte) ([]plugin.Derived, error) {
	shards := m.materials.Corpus.Shards()
	derived := make([]plugin.Derived, len(shards))
	var (
		progress sync.Mutex
		done     int64
		working  bool
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, digest := range shards {
		group.Go(func() error {
			shard, err := m.materials.Blobs.Open(digest)
			if err != nil {
				return err
			}
			if derived[i], err = indexer.Derive(ctx, export, input, []blob.Blob{shard}); err != nil {
				return err
			}
			progress.Lock()
			defer progress.Unlock()
			done++
			working = working || !derived[i].Cached
			if working {
				m.runtime.options.Progress("Indexing", done, int64(len(shards)))
			}
			return nil
		})
	}
	return derived, group.Wait()
}

func assemble(provenance record.IndexProvenance, derived []plugin.Derived) (*Index, error) {
	blobs := map[record.Digest]blob.Blob{}
	for _, result := range derived {
		shard := record.ShardIndex{Call: result.Call}
		var output abi.IndexOutput
		if result.Call.Fault == nil && json.Unmarshal(result.Output, &output) == nil {
			// Created blobs are numbered after the one shard.
			if n := output.Index - 1; 0 <= n && n < len(result.Created) {
				shard.Index, shard.Size = result.Call.Created[n], result.Created[n].Size()
				blobs[shard.Index] = result.Created[n]
			}
		}
		provenance.Shards = append(provenance.Shards, shard)
	}
	encoded, err := record.Marshal(provenance)
	return &Index{Provenance: provenance, Encoded: encoded, Digest: record.Sum(encoded), Blobs: blobs}, err
}
