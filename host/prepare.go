package host

import (
	"cmp"
	"context"
	"maps"

	"github.com/spanseal/spanseal/host/internal/contract/contracts"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/plan"
	"github.com/spanseal/spanseal/host/internal/station"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// draft is a run whose plan has been checked, but whose corpus is not yet read.
type draft struct {
	station.Ready
	company company
	corpus  corpusSource
	graph   *plan.Graph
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
		return d, hint.Wrap(ErrNothingToSearch, "name a folder or a file with --corpus")
	}
	if d.company, err = r.preset.members(ctx, workflow); err != nil {
		return d, err
	}
	d.Time = r.preset.time
	d.Setup = execute.Setup{Spec: spec, Preset: r.preset.name, Seed: r.seed, Descriptor: record.Descriptor{
		Kind: record.RuntimeKind, Mode: mode, Profile: sandbox.Profile,
		Plugins: d.company.plugins(), Workflow: workflow, Budget: r.preset.budget,
	}}
	if d.Set, err = materials.Open(d.Descriptor, d.company.blobs(r.host.station.Store.Blobs())); err != nil {
		return d, r.preset.blame(err)
	}
	if mode != record.ModeCall {
		if err := d.company.checkGrants(workflow); err != nil {
			return d, err
		}
	}
	d.graph, err = plan.New(spec, d.Descriptor)
	return d, err
}

// retrieval returns the retrievers that a spec has use for, and their corpus.
func (r *Runner) retrieval(ctx context.Context, spec record.Spec, offered []record.Ref) ([]record.Ref, corpusSource, error) {
	constraints, err := spec.ParseConstraints()
	if needed := constraints.NeedsRetrieval; err != nil || len(offered) == 0 || (needed != nil && !*needed) {
		return nil, corpusSource{}, err
	}
	source, err := r.corpora.choose(constraints.CorpusPath)
	if err != nil || source.given() {
		return offered, source, err
	}
	// Without a corpus, only a retriever that looks elsewhere has anything to do.
	var retrievers []record.Ref
	for _, ref := range offered {
		member, err := r.preset.member(ctx, ref.Plugin())
		if err != nil {
			return nil, source, err
		}
		if function := (contracts.Set{member.Name: member.Contract}).Function(ref); function == nil || function.Index == "" {
			retrievers = append(retrievers, ref)
		}
	}
	return retrievers, source, nil
}

// prepare pins all that a run draws on. Reading the corpus, compiling and
// storing the modules overlap, since each takes about as long as the others.
func (r *Runner) prepare(ctx context.Context, spec record.Spec, mode record.Mode, workflow record.Workflow) (station.Ready, error) {
	d, err := r.draft(ctx, spec, mode, workflow)
	if err != nil {
		return station.Ready{}, err
	}
	if err := r.host.station.Store.Create(); err != nil {
		return station.Ready{}, err
	}
	enlisted := make(chan error, 1)
	go func(members company) { enlisted <- r.host.enlist(ctx, members, r.courier == nil) }(maps.Clone(d.company))
	if d.corpus.given() {
		var pinned pinnedCorpus
		if pinned, err = r.corpora.pin(ctx, d.corpus); err == nil {
			maps.Copy(d.company, pinned.extractors)
			d.Descriptor.Corpus, d.Descriptor.Plugins = pinned.Digest(), d.company.plugins()
			d.Set = materials.Set{Blobs: d.company.blobs(r.host.station.Store.Blobs()), Contracts: d.Set.Contracts, Corpus: pinned.Snapshot}
			for name, member := range pinned.extractors {
				d.Set.Contracts[name] = member.Contract
			}
		}
	}
	d.World = d.company.world()
	d.World.Pace = r.pace
	return d.Ready, cmp.Or(err, <-enlisted)
}
