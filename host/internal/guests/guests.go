// Package guests runs a run's modules in the sandbox: its calls, its indexing
// and its extraction. Live runs and replays share it, and supply the effects.
package guests

import (
	"context"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Runtime holds what the runs of one process share. It is safe for concurrent
// use.
type Runtime struct {
	Loader *plugin.Loader
	// progress is told how many shards are indexed, once one was not cached.
	progress func(done, total int64)
	indexes  *memo.Memo[indexKey, *execute.Index]
}

// NewRuntime returns a runtime that loads modules with loader.
func NewRuntime(loader *plugin.Loader, indexProgress func(done, total int64)) *Runtime {
	return &Runtime{Loader: loader, progress: indexProgress, indexes: memo.New[indexKey, *execute.Index](32)}
}

// Cast is the modules of one run.
type Cast struct {
	runtime *Runtime
	set     materials.Set
	plugins map[string]*plugin.Plugin
}

// Cast loads the modules of a descriptor. It compiles none.
func (r *Runtime) Cast(ctx context.Context, descriptor record.Descriptor, set materials.Set) (*Cast, error) {
	cast := &Cast{runtime: r, set: set, plugins: map[string]*plugin.Plugin{}}
	for _, participant := range descriptor.Plugins {
		if participant.Kind != record.PluginModule {
			continue
		}
		loaded, err := r.Loader.Load(ctx, participant, set.Blobs)
		if err != nil {
			return nil, err
		}
		cast.plugins[participant.Name] = loaded
	}
	return cast, nil
}

// Has reports whether a function is a module's, and so can be run here.
func (c *Cast) Has(function record.Ref) bool { return c.plugins[function.Plugin()] != nil }

// Call runs one call.
func (c *Cast) Call(ctx context.Context, request execute.Request, effects sandbox.Effects) (abi.Result, error) {
	call := sandbox.Call{
		Function: request.Call.Function.Function(), Input: request.Input,
		Seed: request.Seed, Fuel: request.Call.Budget, Effects: effects,
	}
	for _, digest := range request.Call.Blobs {
		if request.Index != nil && request.Index.Blobs[digest] != nil {
			call.Blobs = append(call.Blobs, request.Index.Blobs[digest])
			continue
		}
		shard, err := c.set.Blobs.Open(digest)
		if err != nil {
			return abi.Result{}, err
		}
		call.Blobs = append(call.Blobs, shard)
	}
	result, err := c.plugins[request.Call.Function.Plugin()].Call(ctx, call)
	if err != nil && request.Index != nil && ctx.Err() == nil {
		// The cache is disposable, so the index's files may be gone.
		c.runtime.indexes.Clear()
	}
	return result, err
}
