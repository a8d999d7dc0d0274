package execute

import (
	"context"
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Replay makes again a run that verification has found intact, and says where the
// two first differ. It never touches the network. If frozen, it feeds back the
// recorded results rather than run the modules. An error means that the replay
// could not be carried out.
func (r *Runtime) Replay(ctx context.Context, run *record.Run, materials rules.Materials, frozen bool) (_ *record.Divergence, err error) {
	ready := Ready{Setup: rules.SetupOf(run), Materials: materials}
	if ready.Graph, err = rules.NewGraph(ready.Spec, ready.Descriptor); err != nil {
		return nil, err
	}
	var modules *Modules
	if !frozen {
		if modules, err = r.Modules(ctx, ready.Descriptor, materials); err != nil {
			return nil, err
		}
		modules.warm(run.Trace)
	}
	if !frozen && materials.Corpus != nil && materials.Corpus.Listing().Extraction.Calls > 0 {
		if err := materials.Corpus.Reextract(ctx, modules.extractorsOf(ready.Format)); errors.Is(err, corpus.ErrDiffers) {
			return &record.Divergence{Reason: err.Error()}, nil
		} else if err != nil {
			return nil, err
		}
	}
	source := newReplaySource(run, materials, modules)
	machine := NewMachine(ready, source)
	// Comparing after each step bounds the work that a forged run can cause. Events
	// are all that is left to compare: verification has held the header, the plan
	// and the id to them, and has seen that none follows the ending.
	for !machine.Done() {
		machine.forget()
		if err := machine.Step(ctx); err != nil {
			return nil, err
		}
		for _, event := range machine.Events() {
			if divergence := compare(numbered(run.Trace, event.Seq), event); divergence != nil {
				source.explain(divergence, event)
				return divergence, nil
			}
		}
	}
	return nil, nil
}

// FirstDifference returns the first event of b that is not as in a; nil if there
// is none. It leaves out the ids of steps and calls, all of which change with
// the spec.
func FirstDifference(a, b record.Trace) *record.Divergence {
	for _, event := range b.Events {
		if divergence := compare(unplaced(numbered(a, event.Seq)), unplaced(event)); divergence != nil {
			return divergence
		}
	}
	return nil
}

func unplaced(event record.Event) record.Event {
	event.Step = ""
	if event.Call != nil {
		event.Call = new(*event.Call)
		event.Call.ID = ""
	}
	return event
}

// numbered returns an event of a verified trace, or none past its end.
func numbered(trace record.Trace, seq int) record.Event {
	if seq > len(trace.Events) {
		return record.Event{}
	}
	return trace.Events[seq-1]
}

func compare(want, event record.Event) *record.Divergence {
	if want == event { // most events hold no pointer, so this settles them
		return nil
	}
	differences := jsondiff.Models(want, event)
	if len(differences) == 0 {
		return nil
	}
	reason := fmt.Sprintf("event %d (%s) differs", event.Seq, want.Type)
	if want.Call != nil {
		reason = fmt.Sprintf("event %d (the call of %s) differs", event.Seq, want.Call.Function)
	}
	return &record.Divergence{Event: event.Seq, Reason: reason, Differences: differences}
}

// extractorsOf returns the run's extractors, whose outputs are held to its format.
func (m *Modules) extractorsOf(format rules.Format) []*corpus.Extractor {
	extractors := m.Extractors()
	for _, extractor := range extractors {
		extract, function := extractor.Call, m.materials.Contracts.Function(extractor.Function)
		extractor.Call = func(ctx context.Context, request corpus.Request) (record.Call, abi.Result, error) {
			call, result, err := extract(ctx, request)
			if narrowed := format.Narrow(function, result); err == nil && narrowed.Fault != result.Fault {
				call.Fault, call.Created, result = narrowed.Fault, nil, narrowed
			}
			return call, result, err
		}
	}
	return extractors
}
