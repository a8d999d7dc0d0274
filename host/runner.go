package host

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/record"
)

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
	labels  map[string]string
	pace    func(context.Context) error
	// finished is empty unless the runner resumes.
	finished finishedRuns
	// workers is nil unless the runner has some.
	workers *remote.Submitter
}

// present turns a run that has just been sealed into its result.
func present(sealed execute.Sealed, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	result, err := answer.Of(sealed.Result)
	if err != nil {
		return nil, err
	}
	result.RunDir, result.Entry = sealed.Dir, &sealed.Entry
	return result, nil
}

// Runner checks the options against the project. It reads no corpus yet.
func (h *Host) Runner(ctx context.Context, options RunOptions) (*Runner, error) {
	if err := (Caller{Labels: options.Labels}).Validate(); err != nil {
		return nil, err
	}
	preset, err := h.preset(ctx, h.catalog, options)
	if err != nil {
		return nil, err
	}
	runner := &Runner{host: h, preset: preset, corpora: newCorpora(h, preset, options), seed: options.Seed, pace: options.Pace}
	runner.labels = maps.Clone(options.Labels)
	if options.Workers != nil {
		if options.Pace != nil {
			return nil, hint.Wrap(errors.New("a rate set here cannot hold back requests that workers send"), "give each worker its share with Allowance.Pace")
		}
		runner.workers = remote.NewSubmitter(h.runtime, options.Workers)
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

// Lacks reports whether a run of spec would have a corpus without that document.
func (r *Runner) Lacks(ctx context.Context, spec record.Spec, docID string) (bool, error) {
	_, source, err := r.retrieval(ctx, spec, r.preset.workflow.Retrievers)
	if err != nil || !source.given() {
		return false, err
	}
	pinned, err := r.corpora.pin(ctx, source)
	if err != nil {
		return false, err
	}
	holds, err := pinned.Holds(docID)
	return !holds && err == nil, err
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

// Run answers the question in a spec, or checks its answer if it has one.
func (r *Runner) Run(ctx context.Context, spec record.Spec) (*Result, error) {
	mode, workflow := r.preset.workflowFor(spec)
	return r.run(ctx, spec, mode, workflow)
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
	mode, workflow := r.preset.workflowFor(spec)
	d, err := r.draft(ctx, spec, mode, workflow)
	if err != nil {
		return record.Plan{}, err
	}
	return d.Graph.Plan(), nil
}

func (r *Runner) run(ctx context.Context, spec record.Spec, mode record.Mode, workflow record.Workflow) (*Result, error) {
	if workflow.Reasoner == AgentReasoner {
		return nil, hint.Wrap(fmt.Errorf("preset %q leaves the reasoning to an agent", r.preset.name), "use it with `spanseal mcp`")
	}
	d, err := r.prepare(ctx, spec, mode, workflow)
	if err != nil {
		return nil, err
	}
	result, err := r.perform(r.corpora.caching(ctx), d.Ready)
	if err != nil {
		return nil, logFailure(r.host.runtime, d.Ready, err)
	}
	result.Corpus = d.corpus.name
	return result, nil
}

func (r *Runner) perform(ctx context.Context, ready execute.Ready) (*Result, error) {
	if earlier, err := r.finished.find(ctx, r.host, ready); earlier != nil || err != nil {
		return earlier, err
	}
	if r.workers != nil {
		return present(r.workers.Perform(ctx, ready))
	}
	return present(r.host.runtime.Perform(ctx, ready))
}
