package execute

import (
	"context"
	"errors"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// replaySource answers from a trace, and stops wherever the trace has no answer. An
// interrupted run so stops where it did; any other shows a difference there.
type replaySource struct {
	blobs   record.BlobReader
	modules *Modules
	stop    Stopped

	started map[string]bool
	calls   map[string]*record.Event
	// provenances is by retriever.
	provenances map[record.Ref]record.Digest
	// mismatches holds, by call id, how a call's effects departed from the record.
	mismatches sync.Map
	// reindexed holds, by digest, each provenance that was made again.
	reindexed sync.Map
}

func newReplaySource(run *record.Run, materials rules.Materials, modules *Modules) *replaySource {
	s := &replaySource{
		blobs: blob.Reader(materials.Blobs), modules: modules, stop: outsideStop(run.Trace.Ending().Stop),
		started: map[string]bool{}, calls: map[string]*record.Event{}, provenances: map[record.Ref]record.Digest{},
	}
	for i, event := range run.Trace.Events {
		s.started[event.Step] = true
		if event.Call != nil {
			s.calls[event.Call.ID] = &run.Trace.Events[i]
		}
		if use := event.Index; use != nil {
			s.provenances[use.Retriever] = use.Provenance
		}
	}
	return s
}

// outsideStop returns a stop that a replay has to take as recorded. Fuel and
// disk are not among those: the machine must find them spent by itself.
func outsideStop(recorded record.Stop) Stopped {
	if recorded == "" || recorded == record.FuelSpent || recorded == record.DiskSpent {
		return "diverged"
	}
	return Stopped(recorded)
}

func (s *replaySource) Proceed(ctx context.Context, node record.Node) error {
	if !s.started[node.ID] {
		return s.stop
	}
	return ctx.Err()
}

func (s *replaySource) Index(ctx context.Context, retriever record.Ref, chunking abi.Chunking) (*Index, error) {
	digest, recorded := s.provenances[retriever]
	if !recorded {
		return nil, s.stop
	}
	encoded, err := s.blobs.ReadBlob(digest)
	if err != nil {
		return nil, err
	}
	index := &Index{Encoded: encoded, Digest: digest}
	if err := record.Unmarshal(encoded, &index.Provenance); err != nil || s.modules == nil {
		return index, err
	}
	again, err := s.modules.Index(ctx, retriever, chunking)
	if err == nil && again.Digest != digest {
		s.reindexed.Store(again.Digest, jsondiff.Models(index.Provenance, again.Provenance))
	}
	return again, err
}

func (s *replaySource) Call(ctx context.Context, request Request) (abi.Result, error) {
	event, recorded := s.calls[request.Call.ID]
	if !recorded {
		return abi.Result{}, s.stop
	}
	result, err := event.Call.Result(s.blobs)
	switch {
	case err != nil:
		return result, err
	case event.Type == record.CallAbandoned:
		return result, s.stop
	case s.modules == nil || !s.modules.Has(request.Call.Function):
		return result, nil
	}
	served := effects.NewRecorded(result.Effects)
	result, err = s.modules.Call(ctx, request, served)
	if mismatch, departed := errors.AsType[*effects.MismatchError](err); departed {
		s.mismatches.Store(request.Call.ID, mismatch)
		return abi.Result{}, s.stop
	}
	return result, err
}

// explain adds what the trace cannot show of a divergence.
func (s *replaySource) explain(divergence *record.Divergence, event record.Event) {
	switch {
	case event.Call != nil:
		if mismatch, found := s.mismatches.Load(event.Call.ID); found {
			divergence.Reason += ": " + mismatch.(error).Error()
		}
	case event.Index != nil:
		if differences, found := s.reindexed.Load(event.Index.Provenance); found {
			divergence.Reason += ": the corpus gives another index"
			divergence.Differences = differences.([]record.Difference)
		}
	}
}
