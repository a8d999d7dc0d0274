package remote

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// send completes an order with a descriptor, and returns the worker's reply.
func (d Delegate) send(ctx context.Context, o order, descriptor record.Descriptor, materials rules.Materials, shared []record.Digest, begin func(context.Context) error) (reply []byte, err error) {
	var inputs []record.Digest
	for _, step := range descriptor.Workflow.Steps {
		if step.Blob != "" {
			inputs = append(inputs, step.Blob)
		}
	}
	for _, plugin := range descriptor.Plugins {
		shared = append(shared, plugin.Blobs()...)
	}
	if materials.Corpus != nil {
		shared = append(shared, materials.Corpus.Blobs()...)
	}
	if o.Inputs, err = readBlobs(materials.Blobs, inputs); err != nil {
		return nil, err
	}
	if o.Descriptor, err = json.Marshal(descriptor, json.Deterministic(true)); err != nil {
		return nil, err
	}
	text, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	return d(ctx, Job{Order: text, Blobs: shared, Begin: begin, Open: func(_ context.Context, digest record.Digest) (io.ReadCloser, error) {
		found, err := materials.Blobs.Open(digest)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(io.NewSectionReader(found, 0, found.Size())), nil
	}})
}

// Replay has a worker replay a run that verification has found intact.
func Replay(ctx context.Context, workers Workers, verified verify.Result) (divergence *record.Divergence, err error) {
	run := verified.Run
	o := order{Format: rules.Format(run.Meta.Format), Spec: run.Spec, Preset: run.Meta.Preset, Seed: run.Meta.Seed}
	if o.Replay, err = wrap(run, verified.Materials.Blobs, nil); err != nil {
		return nil, err
	}
	reply, err := workers.delegate().send(ctx, o, run.Meta.Descriptor, verified.Materials, provenances(run), nil)
	if err == nil {
		err = record.Unmarshal(reply, &divergence)
	}
	return divergence, err
}

// Submitter has workers make runs, which it verifies and seals in a runtime.
type Submitter struct {
	runtime *execute.Runtime
	workers Delegate
	// latest holds the provenances of the last run that came back.
	latest atomic.Value
}

// NewSubmitter returns one that is safe for concurrent use.
func NewSubmitter(runtime *execute.Runtime, workers Workers) *Submitter {
	return &Submitter{runtime: runtime, workers: workers.delegate()}
}

// Perform is [execute.Runtime.Perform] with the plugins run elsewhere.
func (s *Submitter) Perform(ctx context.Context, ready execute.Ready) (none execute.Sealed, err error) {
	if err := Sendable(ready.Descriptor); err != nil {
		return none, hint.Wrap(err, "make this run without workers")
	}
	o := order{Format: ready.Format, Spec: ready.Spec, Preset: ready.Preset, Seed: ready.Seed, Nanoseconds: int64(ready.Time), Asking: ready.Asking}
	latest, _ := s.latest.Load().([]record.Digest)
	for _, digest := range latest {
		if s.runtime.Store.Blobs().Has(digest) {
			o.Have = append(o.Have, digest)
		}
	}
	announce := sync.OnceValue(func() error { return s.runtime.Announce(ready) })
	reply, err := s.workers.send(ctx, o, ready.Descriptor, ready.Materials, nil, func(context.Context) error { return announce() })
	if err != nil {
		return none, err
	}
	var returned parcel
	if err := record.Unmarshal(reply, &returned); err != nil {
		return none, misfit(err)
	}
	run, made, err := returned.unwrap(o, ready.Descriptor)
	if err != nil {
		return none, misfit(err)
	}
	sealed, err := s.runtime.Seal(ctx, ready, run, made)
	if err == nil {
		s.latest.Store(provenances(run))
	}
	return sealed, err
}

func misfit(err error) error {
	return hint.Wrap(fmt.Errorf("what the worker sent back is not this job's run: %w", err), "run the same version of spanseal on the workers")
}

// Sendable refuses a run with a plugin that cannot leave its host.
func Sendable(descriptor record.Descriptor) error {
	for _, plugin := range descriptor.Plugins {
		if plugin.Kind != record.PluginModule {
			return fmt.Errorf("plugin %.64q is %.20s, and only modules can be sent to a worker", plugin.Name, plugin.Kind)
		}
	}
	return nil
}
