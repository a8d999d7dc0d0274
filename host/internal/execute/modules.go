package execute

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// Modules are the sandboxed plugins of one run, ready to be called. Live runs and
// replays share them, and differ in the effects that they supply.
type Modules struct {
	runtime   *Runtime
	materials rules.Materials
	plugins   map[string]*plugin.Plugin
}

// Modules loads those of a descriptor. It compiles none.
func (r *Runtime) Modules(ctx context.Context, descriptor record.Descriptor, materials rules.Materials) (*Modules, error) {
	modules := &Modules{runtime: r, materials: materials, plugins: map[string]*plugin.Plugin{}}
	for _, recorded := range descriptor.Plugins {
		if recorded.Kind != record.PluginModule {
			continue
		}
		loaded, err := r.Loader.Load(ctx, recorded, materials.Blobs)
		if err != nil {
			return nil, err
		}
		if loaded.Profile > descriptor.Profile {
			return nil, fmt.Errorf("plugin %.64s needs sandbox profile %d, and the run has %d", recorded.Name, loaded.Profile, descriptor.Profile)
		}
		modules.plugins[recorded.Name] = loaded
	}
	return modules, nil
}

// warm starts to load the code that a trace calls, while its files are extracted.
func (m *Modules) warm(trace record.Trace) {
	warmed := map[string]bool{}
	for call := range trace.Calls() {
		if name := call.Function.Plugin(); m.plugins[name] != nil && !warmed[name] {
			warmed[name] = true
			m.plugins[name].Warm()
		}
	}
}

// Has reports whether a function is a module's, and so can be run here.
func (m *Modules) Has(function record.Ref) bool { return m.plugins[function.Plugin()] != nil }

// Extractors returns the functions that turn files into text, by their plugins' names.
func (m *Modules) Extractors() (extractors []*corpus.Extractor) {
	for _, name := range slices.Sorted(maps.Keys(m.plugins)) {
		extractors = append(extractors, m.plugins[name].Extractors()...)
	}
	return extractors
}

// callFor opens the blobs of a request.
func (m *Modules) callFor(request Request) (sandbox.Call, error) {
	call := sandbox.Call{
		Function: request.Call.Function.Function(), Input: request.Input,
		Seed: request.Seed, Fuel: request.Call.Budget,
	}
	for _, digest := range request.Call.Blobs {
		if request.Index != nil && request.Index.Blobs[digest] != nil {
			call.Blobs = append(call.Blobs, request.Index.Blobs[digest])
			continue
		}
		shard, err := m.materials.Blobs.Open(digest)
		if err != nil {
			return call, err
		}
		call.Blobs = append(call.Blobs, shard)
	}
	return call, nil
}

// Call runs one call.
func (m *Modules) Call(ctx context.Context, request Request, effects sandbox.Effects) (abi.Result, error) {
	if request.Index != nil {
		return m.search(ctx, request, effects)
	}
	return m.call(ctx, request, effects)
}

func (m *Modules) call(ctx context.Context, request Request, effects sandbox.Effects) (abi.Result, error) {
	call, err := m.callFor(request)
	if err != nil {
		return abi.Result{}, err
	}
	call.Effects = effects
	return m.plugins[request.Call.Function.Plugin()].Call(ctx, call)
}
