package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Quote is text of a document on which an answer rests.
type Quote = answer.Quote

// Recheck is what a runner makes of an earlier run's question today.
type Recheck struct {
	// Gone are the earlier answer's quotes that the corpus no longer has.
	Gone []Quote
	// Today is the result now, and Same says whether it is the earlier one. If Today
	// is nil, Unknown says why. It has a RunID only if it was sealed.
	Today   *Result
	Same    bool
	Unknown error
	// Reused counts the replies of the outside that were taken from the earlier run.
	Reused int
}

// Recheck asks an earlier run's question again, with its seed. It seals, logs and
// sends nothing: a request that the earlier run made too is given the same reply.
// With outside, a run that has any such request is instead made for real, and is
// sealed and logged.
//
// If the runner's Documents are empty and not nil, it uses the earlier run's own.
func (r *Runner) Recheck(ctx context.Context, earlier *Review, outside bool) (*Recheck, error) {
	r = r.WithSeed(earlier.Run.Meta.Seed)
	spec := earlier.Run.Spec
	mode, workflow := r.preset.workflowFor(spec)
	switch earlier.Mode {
	case record.ModeCall:
		return nil, errors.New("a call has no question to ask again")
	case record.ModeSearch:
		mode, workflow = record.ModeSearch, record.Workflow{Retrievers: workflow.Retrievers, TopK: workflow.TopK}
	}
	d, err := r.draftAgain(ctx, earlier, mode, workflow)
	if err != nil {
		return nil, err
	}
	recheck := new(Recheck)
	if recheck.Gone, err = earlier.goneFrom(d); err != nil {
		return nil, err
	}
	if recheck.Unknown = r.sameReasoner(earlier, workflow); recheck.Unknown != nil {
		return recheck, nil
	}

	rehearsal, err := r.host.runtime.Rehearse(r.corpora.caching(ctx), d.Ready, earlier.verified)
	_, needsOutside := errors.AsType[*execute.OutsideError](err)
	canGoOutside := workflow.Reasoner != AgentReasoner && !d.corpus.supplied
	today, dir := rehearsal.Result, ""
	switch {
	case outside && canGoOutside && (needsOutside || rehearsal.Reused > 0):
		today, dir, err = r.askOutside(ctx, d, earlier.RunID)
	case needsOutside && canGoOutside:
		recheck.Unknown = hint.Wrap(err, "allow that with RecheckOptions.Outside")
		return recheck, nil
	case needsOutside:
		recheck.Unknown = err
		return recheck, nil
	default:
		recheck.Reused = rehearsal.Reused
	}
	if err != nil {
		return nil, err
	}
	return recheck, recheck.compare(earlier, today, dir)
}

// draftAgain is prepare for a run that may never be logged.
func (r *Runner) draftAgain(ctx context.Context, earlier *Review, mode record.Mode, workflow record.Workflow) (draft, error) {
	d, err := r.draft(ctx, earlier.Run.Spec, mode, workflow)
	if err != nil {
		return d, err
	}
	own := earlier.verified.Materials
	if own.Corpus != nil && !d.corpus.given() {
		return d, hint.Wrap(errors.New("nothing says which corpus it was asked of"), "name that with RunOptions.Corpus")
	}
	if d, err = r.gather(ctx, d); err != nil || !d.corpus.supplied || len(r.corpora.options.Documents) > 0 || own.Corpus == nil {
		return d, err
	}
	if earlier.Withheld() {
		return d, fmt.Errorf("its documents came with the question, and %w", earlier.whyWithheld())
	}
	d.addCorpus(pinnedCorpus{Snapshot: own.Corpus})
	d.Materials.Blobs = blob.Chain(d.Materials.Blobs, own.Blobs)
	return d, nil
}

func (r *Review) goneFrom(today draft) (gone []Quote, err error) {
	for _, quote := range (answer.Reader{Ledger: r.verified.Ledger}).Quotes(r.Result) {
		found := false
		if today.Materials.Corpus != nil {
			if found, err = quote.In(today.Materials.Corpus); err != nil {
				return nil, err
			}
		}
		if !found {
			gone = append(gone, quote)
		}
	}
	return gone, nil
}

// sameReasoner refuses to compare a model's answer with that of its preset's own
// reasoner, which the model replaced for that run alone.
func (r *Runner) sameReasoner(earlier *Review, today record.Workflow) error {
	descriptor := earlier.Run.Meta.Descriptor
	reasoner := descriptor.Workflow.Reasoner
	plugin, _ := descriptor.Plugin(reasoner.Plugin())
	if r.preset.name != earlier.Preset || today.Reasoner == reasoner || len(plugin.Grants.HTTP) == 0 {
		return nil
	}
	return hint.Wrap(fmt.Errorf("it was answered by %s, and preset %q has %s", reasoner, r.preset.name, today.Reasoner), "name its model with Model.Name and Model.URL")
}

func (r *Runner) askOutside(ctx context.Context, d draft, earlierID string) (today verify.Result, dir string, err error) {
	labelled := *r
	labelled.labels = map[string]string{"recheck": earlierID}
	if d.Asking, err = labelled.asking(ctx, d.corpus.name); err != nil {
		return today, "", err
	}
	sealed, err := r.host.runtime.Perform(r.corpora.caching(ctx), d.Ready)
	if err != nil {
		return today, "", logFailure(r.host.runtime, d.Ready, err)
	}
	return sealed.Result, sealed.Dir, nil
}

// compare completes the recheck. dir is empty unless today's run was sealed.
func (c *Recheck) compare(earlier *Review, today verify.Result, dir string) (err error) {
	if c.Today, err = answer.Of(today); err != nil {
		return err
	}
	c.Today.RunDir = dir
	if dir == "" {
		c.Today.RunID = ""
	}
	c.Same = answer.Same(earlier.Result, c.Today, rules.Format(earlier.Run.Meta.Format).HasFrames())
	// A quote that today's answer takes from another document has only moved.
	quotes := answer.Reader{Ledger: today.Ledger}.Quotes(c.Today)
	c.Gone = slices.DeleteFunc(c.Gone, func(quote Quote) bool { return quote.Among(quotes) })
	return nil
}
