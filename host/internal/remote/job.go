// Package remote has a run made or replayed on another host. It says what is
// sent and how the reply is checked, and leaves the carrying to package fleet.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Delegate has a job done by the delegate that [NewWorker] returns on another
// host, and brings back its reply. It is called concurrently.
type Delegate func(context.Context, Job) (reply []byte, err error)

// Workers is a [Delegate], or a public type that embeds one without showing it.
type Workers interface{ delegate() Delegate }

func (d Delegate) delegate() Delegate { return d }

// Why a job was not done.
var (
	// ErrNoWorker means that none could be reached, and that the job has had no effects.
	ErrNoWorker = errors.New("the fleet is absent")
	// ErrRefused means that a worker will not do a job, however often it is sent.
	ErrRefused = errors.New("refused")
)

// Job is a run for a worker to make or to replay.
type Job struct {
	// Order says what to do, and only a worker need understand it.
	Order []byte
	// Blobs lists, where the job is sent, what the worker may ask Open for.
	// Many jobs share them.
	Blobs []record.Digest
	Open  func(context.Context, record.Digest) (io.ReadCloser, error)
	// Begin is asked, where the job is done, before a run that may reach outside
	// starts. Whoever may deliver a job twice must refuse the second time, and must
	// first ask the Begin of the job as it was sent, if that has one.
	Begin func(context.Context) error
}

// order is the content of [Job.Order].
type order struct {
	Format rules.Format `json:"format"`
	Spec   record.Spec  `json:"spec"`
	Preset string       `json:"preset"`
	Seed   uint64       `json:"seed"`
	// Descriptor stays text, by which a worker knows one that it has admitted.
	Descriptor  jsontext.Value `json:"descriptor"`
	Nanoseconds int64          `json:"time_ns,omitzero"`
	// Asking lets the worker log a run under the name that its submitter does.
	Asking execute.Asking `json:"asking,omitzero"`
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
	if p.Trace.Header.Format != int(o.Format) {
		return nil, nil, fmt.Errorf("it has format %d, and the job format %d", p.Trace.Header.Format, o.Format)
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
