package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/spanseal/spanseal/host/internal/contract"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/plan"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/sandbox"
	"github.com/spanseal/spanseal/host/internal/station"
	"github.com/spanseal/spanseal/host/record"
)

// RunOptions say how runs are made.
type RunOptions struct {
	// Corpus is a path, or the name of one of the project's corpora. It
	// overrides a spec's corpus_path. Include and Exclude are globs over the
	// files of a folder.
	Corpus           string
	Include, Exclude []string
	// Documents, if not nil, are the corpus instead.
	Documents []Document
	// SpecDir is where a relative corpus_path starts; by default the working
	// folder.
	SpecDir string
	// Refresh, if set, gives up the single snapshot: a run that starts so long
	// after the last look at the files has the corpus read again if any changed.
	Refresh time.Duration

	Preset string
	Seed   uint64
	// Model or Reasoner replaces the preset's reasoner, and Tools add to its tools.
	Model    Model
	Reasoner record.Ref
	Tools    []record.Ref
	// Budget replaces those parts of the preset's that it sets.
	Budget Budget

	// Pace, if set, is asked before each HTTP request of a plugin, and may make
	// it wait.
	Pace func(context.Context) error
	// Resume returns an earlier run instead of making another, if the artifacts
	// folder holds one that is intact and [Result.Done], and has the same spec,
	// preset, seed, plugins and corpus.
	Resume bool
	// Workers, if set, run the plugins of each run but a conversation's. The run
	// is verified and sealed here, with the same id.
	Workers Workers
}

// Workers run plugins on other machines. Package fleet connects to some.
type Workers interface{ remote.Workers }

// Model is one behind an OpenAI-compatible chat endpoint. Its key, if it needs
// one, is in SPANSEAL_SECRET_MODEL_KEY.
type Model struct {
	Name, URL string
}

// Budget stops a run once it has spent so much fuel, recorded so many bytes, or
// taken so long. The run is then sealed as interrupted.
type Budget struct {
	Fuel, Disk uint64
	Time       time.Duration
}

// Runner makes runs under one preset. It reads each corpus once, so all its
// runs see the same snapshot. It is safe for concurrent use.
//
// A run that fails or is interrupted is still sealed, and is a [Result] with
// that outcome. An error means that there is no run.
type Runner struct {
	host    *Host
	preset  *preset
	corpora *corpora
	seed    uint64
	pace    func(context.Context) error
	// finished is empty unless the runner resumes.
	finished finishedRuns
	// courier is nil unless the runner has workers.
	courier *remote.Courier
}

// present turns a run that has just been sealed into its result.
func present(sealed station.Sealed, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return resultOf(sealed.Run, sealed.Run.Verification, sealed.Set, sealed.Dir)
}

// Runner checks the options against the project. It reads no corpus yet.
func (h *Host) Runner(ctx context.Context, options RunOptions) (*Runner, error) {
	preset, err := h.preset(ctx, h.station.Roster, options)
	if err != nil {
		return nil, err
	}
	runner := &Runner{host: h, preset: preset, corpora: newCorpora(h, preset, options), seed: options.Seed, pace: options.Pace}
	if options.Workers != nil {
		if options.Pace != nil {
			return nil, hint.Wrap(errors.New("a rate set here cannot hold back requests that workers send"), "give each worker its share with `spanseal worker --rate`")
		}
		runner.courier = remote.NewCourier(h.station, options.Workers)
	}
	if options.Resume {
		if runner.finished, err = h.finishedRuns(); err != nil {
			return nil, err
		}
	}
	return runner, nil
}

// Pin reads the corpus that the runner's options name, if they name one. The
// first run would do so too, but each would meet a bad corpus anew.
func (r *Runner) Pin(ctx context.Context) error {
	if r.corpora.options.Corpus == "" && r.corpora.options.Documents == nil {
		return nil
	}
	source, err := r.corpora.choose("")
	if err == nil {
		_, err = r.corpora.pin(ctx, source)
	}
	return err
}

// WithSeed returns a runner that has the same snapshots and another seed.
func (r *Runner) WithSeed(seed uint64) *Runner {
	other := *r
	other.seed = seed
	return &other
}

// Ask answers one question.
func (h *Host) Ask(ctx context.Context, question string, options RunOptions) (*Result, error) {
	spec, err := record.NewSpec(question, nil)
	if err != nil {
		return nil, err
	}
	runner, err := h.Runner(ctx, options)
	if err != nil {
		return nil, err
	}
	return runner.Run(ctx, spec)
}

// Run answers the question in a spec.
func (r *Runner) Run(ctx context.Context, spec record.Spec) (*Result, error) {
	return r.run(ctx, spec, record.ModeAsk, r.preset.workflow)
}

// ErrNothingToSearch means that a search has no corpus, or its preset no retriever.
var ErrNothingToSearch = errors.New("there is nothing to search")

// Search retrieves passages, and reasons no further. A topK of zero leaves
// their number to the preset.
func (r *Runner) Search(ctx context.Context, query string, topK int) (*Result, error) {
	constraints := map[string]any{}
	if topK != 0 {
		constraints["top_k"] = topK
	}
	spec, err := record.NewSpec(query, constraints)
	if err != nil {
		return nil, err
	}
	return r.run(ctx, spec, record.ModeSearch, record.Workflow{Retrievers: r.preset.workflow.Retrievers, TopK: r.preset.workflow.TopK})
}

// Plan returns the plan that a run of spec would start from. It runs nothing
// and reads no document.
func (r *Runner) Plan(ctx context.Context, spec record.Spec) (record.Plan, error) {
	d, err := r.draft(ctx, spec, record.ModeAsk, r.preset.workflow)
	if err != nil {
		return record.Plan{}, err
	}
	return d.graph.Plan(), nil
}

func (r *Runner) run(ctx context.Context, spec record.Spec, mode record.Mode, workflow record.Workflow) (*Result, error) {
	if workflow.Reasoner == AgentReasoner {
		return nil, hint.Wrap(fmt.Errorf("preset %q leaves the reasoning to an agent", r.preset.name), "use it with `spanseal mcp`")
	}
	ready, err := r.prepare(ctx, spec, mode, workflow)
	if err != nil {
		return nil, err
	}
	if earlier, err := r.finished.find(ctx, r.host, ready.Setup); earlier != nil || err != nil {
		return earlier, err
	}
	if r.courier != nil {
		return present(r.courier.Perform(ctx, ready))
	}
	return present(r.host.station.Perform(ctx, ready))
}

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
		if function := (contract.Set{member.Name: member.Contract}).Function(ref); function == nil || function.Index == "" {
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
