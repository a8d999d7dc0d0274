// Package replay makes a sealed run again with the same state machine, and
// says where the two first differ. It never touches the network.
package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/record"
)

// Run replays a run that verification has found intact. With a cast its
// modules are executed again; with none, the recorded results are fed back. An
// error means that the replay could not be carried out.
func Run(ctx context.Context, run *record.Run, set materials.Set, cast *guests.Cast) (*record.Divergence, error) {
	if cast != nil && set.Corpus != nil && set.Corpus.Listing().Extraction.Calls > 0 {
		if err := set.Corpus.Reextract(ctx, cast.Extractors()); errors.Is(err, corpus.ErrDiffers) {
			return &record.Divergence{Reason: err.Error()}, nil
		} else if err != nil {
			return nil, err
		}
	}
	source := newSource(run, set, cast)
	machine, err := execute.Open(execute.SetupOf(run), set, source)
	if err != nil {
		return nil, err
	}
	if differences := jsondiff.Models(run.Trace.Header, machine.Header()); len(differences) > 0 {
		return &record.Divergence{Reason: "the trace's header differs", Differences: differences}, nil
	}
	// Comparing after each step bounds the work that a forged run can cause. The
	// same setup and trace give the same id, so there is no need to seal.
	for !machine.Done() {
		machine.Forget()
		if err := machine.Step(ctx); err != nil {
			return nil, err
		}
		for _, event := range machine.Events() {
			if divergence := compare(run.Trace.Events, event.Seq-1, event); divergence != nil {
				source.explain(divergence, event)
				return divergence, nil
			}
		}
	}
	return nil, nil
}

// FirstDifference returns the first replayed event that is not the recorded
// one; nil if there is none.
func FirstDifference(recorded, replayed []record.Event) *record.Divergence {
	for i, event := range replayed {
		if divergence := compare(recorded, i, event); divergence != nil {
			return divergence
		}
	}
	return nil
}

// compare holds an event to the one recorded at an index.
func compare(recorded []record.Event, i int, event record.Event) *record.Divergence {
	var want record.Event
	if i < len(recorded) {
		want = recorded[i]
	}
	if want == event { // most point to nothing
		return nil
	}
	differences := jsondiff.Models(want, event)
	if len(differences) == 0 {
		return nil
	}
	reason := fmt.Sprintf("event %d (%s) differs", i+1, want.Type)
	if want.Call != nil {
		reason = fmt.Sprintf("event %d (the call of %s) differs", i+1, want.Call.Function)
	}
	return &record.Divergence{Event: i + 1, Reason: reason, Differences: differences}
}
