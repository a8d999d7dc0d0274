package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/plugin"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// maxPlugins keeps a run's entry in the log, which names each module, within its limit.
const maxPlugins = 400

// draft is a run whose plan has been checked, but whose corpus is not yet read.
type draft struct {
	execute.Ready
	plugins plugin.Set
	corpus  corpusSource
}

func (r *Runner) draft(ctx context.Context, spec record.Spec, mode record.Mode, workflow record.Workflow) (d draft, err error) {
	// A caller may have built or changed the spec by hand.
	if spec, err = spec.Checked(); err != nil {
		return d, err
	}
	if workflow.Retrievers, d.corpus, err = r.retrieval(ctx, spec, workflow.Retrievers); err != nil {
		return d, err
	}
	if mode == record.ModeSearch && len(workflow.Retrievers) == 0 {
		return d, hint.Wrap(ErrNothingToSearch, "name a folder or a file with RunOptions.Corpus")
	}
	if mode == record.ModeCheck {
		if err := r.admitCheck(spec, workflow, d.corpus); err != nil {
			return d, err
		}
	}
	if d.plugins, err = r.preset.plugins(ctx, workflow); err != nil {
		return d, err
	}
	if len(d.plugins) > maxPlugins {
		return d, hint.Wrap(fmt.Errorf("the run would have %d plugins, over the limit of %d", len(d.plugins), maxPlugins),
			"name the tools that it needs under presets.%s.tools in spanseal.yaml", r.preset.name)
	}
	d.Time = r.preset.time
	d.Setup = rules.Setup{Format: rules.Latest, Spec: spec, Preset: r.preset.name, Seed: r.seed, Descriptor: record.Descriptor{
		Kind: record.RuntimeKind, Mode: mode, Profile: d.plugins.Profile(),
		Plugins: d.plugins.Records(), Workflow: workflow, Budget: r.preset.budget,
	}}
	if d.Descriptor.Filter, err = r.host.filterOf(d.corpus); err != nil {
		return d, err
	}
	// The plugins need not be in the store yet, and the corpus comes later.
	if d.Materials, err = rules.OpenMaterials(d.Descriptor, d.plugins.Blobs(r.host.runtime.Store.Blobs())); err != nil {
		return d, r.preset.blame(err)
	}
	if mode != record.ModeCall {
		if err := d.plugins.CheckGrants(workflow); err != nil {
			return d, err
		}
	}
	d.Graph, err = rules.NewGraph(spec, d.Descriptor)
	return d, err
}

// retrieval returns the retrievers that a spec has use for, and their corpus.
func (r *Runner) retrieval(ctx context.Context, spec record.Spec, offered []record.Ref) ([]record.Ref, corpusSource, error) {
	constraints, err := spec.ParseConstraints()
	searches := len(offered) > 0 && (constraints.NeedsRetrieval == nil || *constraints.NeedsRetrieval)
	if err != nil || !searches && len(spec.Sources) == 0 {
		return nil, corpusSource{}, err
	}
	source, err := r.corpora.choose(constraints.CorpusPath)
	if err != nil || source.given() {
		return offered, source, err
	}
	// Without a corpus, only a retriever that looks elsewhere has anything to do.
	var retrievers []record.Ref
	for _, ref := range offered {
		resolved, err := r.preset.plugin(ctx, ref.Plugin())
		if err != nil {
			return nil, source, err
		}
		if function := (rules.Contracts{resolved.Name: resolved.Contract}).Function(ref); function == nil || function.Index == "" {
			retrievers = append(retrievers, ref)
		}
	}
	return retrievers, source, nil
}

// prepare makes a run ready to start, and logs a failure to.
func (r *Runner) prepare(ctx context.Context, spec record.Spec, mode record.Mode, workflow record.Workflow) (draft, error) {
	d, err := r.draft(ctx, spec, mode, workflow)
	if err != nil {
		return d, err
	}
	if d.Asking, err = r.asking(ctx, d.corpus.name); err != nil {
		return d, err
	}
	if err := r.host.runtime.Store.Create(); err != nil {
		return d, err
	}
	if d, err = r.gather(ctx, d); err != nil {
		return d, logFailure(r.host.runtime, d.Ready, err)
	}
	return d, nil
}

// gather pins all that a run draws on. Reading the corpus overlaps with
// compiling and storing the modules, since each takes about as long.
func (r *Runner) gather(ctx context.Context, d draft) (_ draft, err error) {
	runtime := r.host.runtime
	d.World = execute.WorldOf(d.plugins, r.pace)
	plugins, stored := d.plugins, make(chan error, 1)
	go func() {
		err := plugins.Load(ctx, runtime.Loader, runtime.Store.Blobs(), r.workers == nil)
		if err == nil {
			err = plugins.Store(runtime.Store.Blobs())
		}
		stored <- err
	}()
	if d.corpus.given() {
		var pinned pinnedCorpus
		if pinned, err = r.corpora.pinWithin(ctx, d.corpus, &d.Time); err == nil {
			d.addCorpus(pinned)
		}
	}
	return d, cmp.Or(err, <-stored)
}

// addCorpus names a corpus in the run, with the extractors that read it. The
// store has their blobs.
func (d *draft) addCorpus(pinned pinnedCorpus) {
	d.plugins = maps.Clone(d.plugins)
	for name, extractor := range pinned.extractors {
		d.plugins[name], d.Materials.Contracts[name] = extractor, extractor.Contract
	}
	d.Descriptor.Corpus, d.Descriptor.Plugins, d.Materials.Corpus = pinned.Digest(), d.plugins.Records(), pinned.Snapshot
	d.Descriptor.Profile = d.plugins.Profile()
}
