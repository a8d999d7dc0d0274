package host

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/record"
)

// extracting chooses the extractors of one corpus, as its files call for them.
type extracting struct {
	host   *Host
	preset *preset
	// storing puts their modules into the store while the files are read.
	storing errgroup.Group
}

// choose is a [corpus.Chooser]. It compiles nothing.
func (e *extracting) choose(ctx context.Context, extension string) (*corpus.Extractor, error) {
	resolved, err := e.preset.extractor(ctx, extension)
	if resolved == nil || err != nil {
		return nil, err
	}
	e.storing.Go(func() error { return plugin.Set{resolved.Name: resolved}.Store(e.host.runtime.Store.Blobs()) })
	loaded, err := resolved.Load(ctx, e.host.runtime.Loader, e.host.runtime.Store.Blobs())
	if err != nil {
		return nil, err
	}
	extractors := loaded.Extractors()
	first := slices.IndexFunc(extractors, func(x *corpus.Extractor) bool { return slices.Contains(x.Extensions, extension) })
	return extractors[first], nil
}

// used returns the plugins that read a snapshot's files.
func (e *extracting) used(ctx context.Context, snapshot *corpus.Snapshot) (_ plugin.Set, err error) {
	plugins := plugin.Set{}
	for _, function := range snapshot.Listing().Extractors {
		if plugins[function.Plugin()], err = e.preset.plugin(ctx, function.Plugin()); err != nil {
			return nil, err
		}
	}
	return plugins, nil
}

// extractor returns the plugin that reads an extension, or nil. A project's own
// comes before a first-party one, except for Markdown and plain text: a plugin that
// is not yet built must not stop a question about those.
func (p *preset) extractor(ctx context.Context, extension string) (*plugin.Resolved, error) {
	if formats.Of(extension).IsProse() {
		return p.firstPartyExtractor(ctx, extension)
	}
	for _, name := range p.catalog.Declared() {
		if _, isServer := p.project.Servers[name]; isServer {
			continue
		}
		// A project may name a first-party plugin only to change its settings.
		if builtin := p.project.Plugins[name].Source.Builtin; builtin == name || builtin != "" && plugin.FirstPartyExtractors()[builtin] == nil {
			continue
		}
		if resolved, err := p.pluginIfItReads(ctx, name, extension); resolved != nil || err != nil {
			return resolved, err
		}
	}
	return p.firstPartyExtractor(ctx, extension)
}

func (p *preset) firstPartyExtractor(ctx context.Context, extension string) (*plugin.Resolved, error) {
	lock, err := p.catalog.Lock()
	if err != nil {
		return nil, err
	}
	extractors := plugin.FirstPartyExtractors()
	names := slices.Sorted(maps.Keys(extractors))
	today := slices.IndexFunc(names, func(name string) bool { return slices.Contains(extractors[name], extension) })
	switch {
	case today < 0:
		return nil, nil
	case lock.Format == 0:
		return p.pluginIfItReads(ctx, names[today], extension)
	}
	// A lock may pin the modules of another release, which shared out the formats
	// otherwise. Text and tables have always had the same one.
	for i, name := range names {
		if _, pinned := lock.Plugins[name]; !pinned || i != today && formats.Of(extension) != formats.Other {
			continue
		}
		resolved, err := p.pluginIfItReads(ctx, name, extension)
		if i != today && errors.Is(err, plugin.ErrPin) {
			continue // a project need not have the module of formats that it never read
		}
		if resolved != nil || err != nil {
			return resolved, err
		}
	}
	return nil, corpus.ErrNotPinned
}

func (p *preset) pluginIfItReads(ctx context.Context, name, extension string) (*plugin.Resolved, error) {
	resolved, err := p.plugin(ctx, name)
	reads := func(function abi.Function) bool { return slices.Contains(function.Extracts, extension) }
	if err != nil || resolved.Kind != record.PluginModule || !slices.ContainsFunc(resolved.Contract.Description.Functions, reads) {
		return nil, err
	}
	return resolved, nil
}
