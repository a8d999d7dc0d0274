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
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

type indexKey struct {
	plugin, corpus record.Digest
	retriever      record.Ref
	chunking       string
}

// Index returns a retriever's index of the run's corpus. Only shards that this
// machine has not indexed before are indexed.
func (m *Modules) Index(ctx context.Context, retriever record.Ref, chunking abi.Chunking) (*Index, error) {
	indexer := m.plugins[retriever.Plugin()]
	if indexer == nil {
		return nil, fmt.Errorf("%s is not in a module, so it cannot index", retriever)
	}
	wishes, err := json.Marshal(chunking)
	if err != nil {
		return nil, err
	}
	key := indexKey{indexer.Identity(), m.materials.Corpus.Digest(), retriever, string(wishes)}
	build := func() (*Index, error) {
		calls, err := m.materials.IndexCalls(retriever, chunking)
		if err != nil {
			return nil, err
		}
		derived, err := m.indexShards(ctx, indexer, calls)
		if err != nil {
			return nil, err
		}
		return assemble(record.IndexProvenance{Corpus: key.corpus, Chunking: chunking}, derived)
	}
	// Its blobs are in memory, and it would push out an index that is used again.
	if plugin.IsTransient(ctx) {
		return build()
	}
	return m.runtime.indexes.Get(ctx, key, build)
}

func (m *Modules) indexShards(ctx context.Context, indexer *plugin.Plugin, calls []rules.IndexCall) ([]plugin.Derived, error) {
	derived := make([]plugin.Derived, len(calls))
	progress := indexProgress{report: m.runtime.options.Progress, shares: make([]int64, len(calls))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, call := range calls {
		group.Go(func() (err error) {
			blobs := make([]blob.Blob, len(call.Blobs))
			for n, digest := range call.Blobs {
				if blobs[n], err = m.materials.Blobs.Open(digest); err != nil {
					return err
				}
			}
			derived[i], err = indexer.Index(ctx, call.Function.Function(), call.Input, blobs, func(done, total int) {
				progress.set(i, wholeShard*int64(done)/int64(total+1), true)
			})
			if err != nil {
				return err
			}
			progress.set(i, wholeShard, !derived[i].Cached)
			return nil
		})
	}
	return derived, group.Wait()
}

// wholeShard is the steps of progress in one shard.
const wholeShard = 100

// indexProgress sums how far each shard has come. It is silent while all is cached.
type indexProgress struct {
	report  func(task string, done, total int64)
	lock    sync.Mutex
	shares  []int64
	done    int64
	working bool
}

func (p *indexProgress) set(shard int, share int64, worked bool) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.working = p.working || worked
	if share <= p.shares[shard] {
		return
	}
	p.done += share - p.shares[shard]
	p.shares[shard] = share
	if p.working {
		p.report("Indexing", p.done, wholeShard*int64(len(p.shares)))
	}
}

func assemble(provenance record.IndexProvenance, derived []plugin.Derived) (*Index, error) {
	blobs := map[record.Digest]blob.Blob{}
	for _, result := range derived {
		shard := record.ShardIndex{Call: result.Call}
		var output abi.IndexOutput
		if result.Call.Fault == nil && json.Unmarshal(result.Output, &output) == nil {
			// Created blobs are numbered after those handed to the call.
			if n := output.Index - len(result.Call.Blobs); 0 <= n && n < len(result.Created) {
				shard.Index, shard.Size = result.Call.Created[n], result.Created[n].Size()
				blobs[shard.Index] = result.Created[n]
			}
		}
		provenance.Shards = append(provenance.Shards, shard)
	}
	encoded, err := record.Marshal(provenance)
	return &Index{Provenance: provenance, Encoded: encoded, Digest: record.Sum(encoded), Blobs: blobs}, err
}
