package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Set is the plugins of one run, by name.
type Set map[string]*Resolved

// Records returns the plugins as a descriptor lists them.
func (s Set) Records() []record.Plugin {
	plugins := make([]record.Plugin, 0, len(s))
	for _, name := range slices.Sorted(maps.Keys(s)) {
		plugins = append(plugins, s[name].Plugin)
	}
	return plugins
}

// Blobs returns a source that has the plugins' own blobs, and then those of others.
func (s Set) Blobs(others ...blob.Source) blob.Source {
	var sources []blob.Source
	for _, resolved := range s {
		sources = append(sources, blob.FromMap(resolved.Blobs))
	}
	return blob.Chain(append(sources, others...)...)
}

// CheckGrants refuses a workflow in which a plugin that asks for the network
// has none, before any other step has had an effect.
func (s Set) CheckGrants(workflow record.Workflow) error {
	for ref := range workflow.Parts() {
		p := s[ref.Plugin()]
		if len(p.Contract.Description.Wants.HTTP) > 0 && len(p.Grants.HTTP) == 0 && p.Kind == record.PluginModule {
			return hint.Wrap(fmt.Errorf("%s needs the network, and is granted no host", ref),
				"name the hosts that it may reach under plugins.%s.grants.http in spanseal.yaml", p.Name)
		}
	}
	return nil
}

// Load puts the modules into a loader's cache, so that starting a run need not
// hash them again. With warm, it also starts to compile them.
func (s Set) Load(ctx context.Context, loader *Loader, store *blob.Store, warm bool) error {
	// Checking a plugin's files takes long enough for all the modules to compile.
	byFiles := func(a, b *Resolved) int { return len(a.Files) - len(b.Files) }
	for _, resolved := range slices.SortedFunc(maps.Values(s), byFiles) {
		if resolved.Kind != record.PluginModule {
			continue
		}
		if warm && len(resolved.Files) > 0 {
			resolved.warmWithoutFiles(ctx, loader)
		}
		loaded, err := resolved.Load(ctx, loader, store)
		if err != nil {
			return err
		}
		if warm {
			loaded.Warm()
		}
	}
	return nil
}

// Store makes sure that a store has all the plugins' blobs, undamaged.
func (s Set) Store(store *blob.Store) error {
	for _, resolved := range s {
		digests := slices.Collect(maps.Keys(resolved.Blobs))
		if resolved.Source.Builtin != "" {
			digests = append(digests, resolved.Module)
		}
		for _, digest := range digests {
			if err := resolved.put(store, digest); err != nil {
				return err
			}
		}
	}
	return nil
}
