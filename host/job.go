package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Delegate has a job done by the delegate that [Host.Worker] returns on another
// host, and brings back its reply. Package fleet does that over NATS. It is
// called concurrently.
type Delegate func(context.Context, Job) (reply []byte, err error)

// ErrNoWorker means that a [Delegate] could reach no worker, and that the job has
// had no effects.
var ErrNoWorker = errors.New("the fleet is absent")

// Job is a run for a worker to make or to replay.
type Job struct {
	// Order says what to do, and only a worker need understand it.
	Order []byte
	// Blobs lists, where the job is sent, what the worker may ask Open for.
	// Many jobs share them.
	Blobs []record.Digest
	Open  func(context.Context, record.Digest) (io.ReadCloser, error)
	// Begin is asked, where the job is done, before a run that may reach outside
	// starts. Whoever may deliver a job twice must refuse the second time.
	Begin func(context.Context) error
}

// order is the content of [Job.Order].
type order struct {
	Spec   record.Spec `json:"spec"`
	Preset string      `json:"preset"`
	Seed   uint64      `json:"seed"`
	// Descriptor stays text, by which a worker knows one that it has admitted.
	Descriptor  jsontext.Value `json:"descriptor"`
	Nanoseconds int64          `json:"time_ns,omitzero"`
	// Inputs are the blobs of the workflow's steps, which few runs share.
	Inputs [][]byte `json:"inputs,omitempty"`
	// Have lists blobs that the reply need not bring.
	Have []record.Digest `json:"have,omitempty"`
	// Replay, if set, is the run to make again.
	Replay *parcel `json:"replay,omitzero"`
}

// parcel is what a run adds to its order. It states no digest and no finding:
// the receiver works those out.
type parcel struct {
	ID       string       `json:"id"`
	Producer string       `json:"producer"`
	Plan     record.Plan  `json:"plan"`
	Trace    record.Trace `json:"trace"`
	Texts    []string     `json:"texts"`
	Blobs    [][]byte     `json:"blobs"`
}

// wrap packs a run, with the payloads of its calls and any further blobs.
func wrap(run *record.Run, source blob.Source, blobs []record.Digest) (*parcel, error) {
	p := &parcel{ID: run.Meta.RunID, Producer: run.Meta.Producer, Plan: run.Plan, Trace: run.Trace}
	for _, text := range run.Texts {
		p.Texts = append(p.Texts, text)
	}
	for call := range run.Trace.Calls() {
		blobs = append(blobs, call.StoredBlobs()...)
	}
	var err error
	p.Blobs, err = readBlobs(source, blobs)
	return p, err
}

func readBlobs(source blob.Source, digests []record.Digest) (blobs [][]byte, err error) {
	for _, digest := range slices.Compact(slices.Sorted(slices.Values(digests))) {
		data, err := blob.Reader(source).ReadBlob(digest)
		if err != nil {
			return nil, err
		}
		blobs = append(blobs, data)
	}
	return blobs, nil
}

// unwrap builds a run on the order's own spec, preset, seed and descriptor, so
// that the answer to any other order has the wrong id or fails verification.
func (p *parcel) unwrap(o order, descriptor record.Descriptor) (*record.Run, record.Blobs, error) {
	sent, texts, blobs := map[record.Digest]string{}, map[record.Digest]string{}, record.Blobs{}
	for _, text := range p.Texts {
		sent[record.Sum([]byte(text))] = text
	}
	for _, event := range p.Trace.Events {
		if event.Evidence == nil {
			continue
		}
		if text, found := sent[event.Evidence.SHA256]; found {
			texts[event.Evidence.SHA256] = text
		}
	}
	for _, data := range p.Blobs {
		blobs.Add(data)
	}
	run := record.NewRun(o.Spec, p.Plan, p.Trace, texts, record.Meta{Preset: o.Preset, Seed: o.Seed, Descriptor: descriptor, Producer: p.Producer})
	if run.Meta.RunID != p.ID {
		return nil, nil, fmt.Errorf("it claims to be %.80q, but for this job its content gives %s", p.ID, run.Meta.RunID)
	}
	return run, blobs, nil
}

// provenances lists the blobs that say how a run's indexes were made. Every run
// on one corpus has the same.
func provenances(run *record.Run) (digests []record.Digest) {
	for _, event := range run.Trace.Events {
		if event.Index != nil {
			digests = append(digests, event.Index.Provenance)
		}
	}
	return digests
}

// send completes an order with a descriptor, and returns the worker's reply.
func (d Delegate) send(ctx context.Context, o order, descriptor record.Descriptor, set materials.Set, shared []record.Digest) (reply []byte, err error) {
	var inputs []record.Digest
	for _, step := range descriptor.Workflow.Steps {
		if step.Blob != "" {
			inputs = append(inputs, step.Blob)
		}
	}
	for _, plugin := range descriptor.Plugins {
		shared = append(shared, plugin.Blobs()...)
	}
	if set.Corpus != nil {
		shared = append(shared, set.Corpus.Blobs()...)
	}
	if o.Inputs, err = readBlobs(set.Blobs, inputs); err != nil {
		return nil, err
	}
	if o.Descriptor, err = json.Marshal(descriptor); err != nil {
		return nil, err
	}
	text, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	return d(ctx, Job{Order: text, Blobs: shared, Open: func(_ context.Context, digest record.Digest) (io.ReadCloser, error) {
		found, err := set.Blobs.Open(digest)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(io.NewSectionReader(found, 0, found.Size())), nil
	}})
}

// delegatedAudits is how many runs an audit keeps under way with workers.
const delegatedAudits = 64

// replay has a worker replay a run that verification has found intact.
func (d Delegate) replay(ctx context.Context, verified verify.Result) (divergence *record.Divergence, err error) {
	run := verified.Run
	o := order{Spec: run.Spec, Preset: run.Meta.Preset, Seed: run.Meta.Seed}
	if o.Replay, err = wrap(run, verified.Set.Blobs, nil); err != nil {
		return nil, err
	}
	reply, err := d.send(ctx, o, run.Meta.Descriptor, verified.Set, provenances(run))
	if err == nil {
		err = record.Unmarshal(reply, &divergence)
	}
	return divergence, err
}

// courier has workers make a runner's runs.
type courier struct {
	Delegate
	// latest holds the provenances of the last run that came back.
	latest atomic.Value
}

// perform is [Host.perform] with the guests run elsewhere.
func (c *courier) perform(ctx context.Context, h *Host, j job) (*Result, error) {
	if err := sendable(j.Descriptor); err != nil {
		return nil, hint.Wrap(err, "make this run without workers")
	}
	o := order{Spec: j.Spec, Preset: j.Preset, Seed: j.Seed, Nanoseconds: int64(j.time)}
	latest, _ := c.latest.Load().([]record.Digest)
	for _, digest := range latest {
		if h.store.Blobs().Has(digest) {
			o.Have = append(o.Have, digest)
		}
	}
	reply, err := c.send(ctx, o, j.Descriptor, j.set, nil)
	if err != nil {
		return nil, err
	}
	var returned parcel
	if err := record.Unmarshal(reply, &returned); err != nil {
		return nil, misfit(err)
	}
	run, made, err := returned.unwrap(o, j.Descriptor)
	if err != nil {
		return nil, misfit(err)
	}
	result, err := h.sealRun(ctx, run, j.set, made)
	if err == nil {
		c.latest.Store(provenances(run))
	}
	return result, err
}

func misfit(err error) error {
	return hint.Wrap(fmt.Errorf("what the worker sent back is not this job's run: %w", err), "run the same version of spanseal on the workers")
}

func sendable(descriptor record.Descriptor) error {
	for _, plugin := range descriptor.Plugins {
		if plugin.Kind != record.PluginModule {
			return fmt.Errorf("plugin %.64q is %.20s, and only modules can be sent to a worker", plugin.Name, plugin.Kind)
		}
	}
	return nil
}
