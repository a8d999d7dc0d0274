package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

func refused(err error) error { return fmt.Errorf("%w: %w", ErrRefused, err) }

// Gate returns the world for a descriptor that a worker takes, or else says why
// it does not.
type Gate func(descriptor record.Descriptor, replay bool) (execute.World, error)

// NewWorker returns a delegate that does in a runtime the jobs that pass a gate.
func NewWorker(runtime *execute.Runtime, gate Gate) (Delegate, error) {
	w := &worker{Runtime: runtime, gate: gate, admitted: memo.New[admission, execute.Ready](64)}
	return w.do, runtime.Store.Create()
}

type worker struct {
	*execute.Runtime
	gate Gate
	// admitted holds runs that lack only a spec, a preset, a seed and a time.
	admitted *memo.Memo[admission, execute.Ready]
}

type admission struct {
	descriptor string
	replay     bool
}

func (w *worker) do(ctx context.Context, sent Job) (reply []byte, err error) {
	var o order
	if err := record.Unmarshal(sent.Order, &o); err != nil {
		return nil, refused(fmt.Errorf("the job cannot be read: %w", err))
	}
	ready, err := w.admitted.Get(ctx, admission{string(o.Descriptor), o.Replay != nil}, func() (execute.Ready, error) { return w.admit(ctx, sent, o) })
	if err != nil {
		return nil, err
	}
	if err := o.Format.Check(); err != nil {
		return nil, refused(fmt.Errorf("the job: %w", err))
	}
	if ready.Spec, err = o.Spec.Checked(); err != nil {
		return nil, refused(err)
	}
	if ready.Graph, err = rules.NewGraph(ready.Spec, ready.Descriptor); err != nil {
		return nil, refused(err)
	}
	ready.Format, ready.Preset, ready.Seed, ready.Time = o.Format, o.Preset, o.Seed, time.Duration(o.Nanoseconds)
	ready.Asking = o.Asking
	if o.Replay != nil {
		reply, err = w.replay(ctx, sent, o, ready)
	} else {
		reply, err = w.run(ctx, sent, o, ready)
	}
	if err != nil && !errors.Is(err, ErrRefused) {
		// A blob may have been lost or damaged since it was fetched.
		w.admitted.Clear()
	}
	return reply, err
}

// admit holds a descriptor to the gate, and only then fetches its blobs.
func (w *worker) admit(ctx context.Context, sent Job, o order) (ready execute.Ready, err error) {
	if err := record.Unmarshal(o.Descriptor, &ready.Descriptor); err != nil {
		return ready, refused(fmt.Errorf("the job's descriptor cannot be read: %w", err))
	}
	if ready.World, err = w.gate(ready.Descriptor, o.Replay != nil); err != nil {
		return ready, refused(err)
	}
	for _, input := range o.Inputs {
		if _, err := w.Store.Blobs().Put(input); err != nil {
			return ready, err
		}
	}
	if err := w.fetch(ctx, sent, append(ready.Descriptor.Blobs(), ready.Descriptor.Corpus)); err != nil {
		return ready, err
	}
	if ready.Materials, err = rules.OpenMaterials(ready.Descriptor, w.Store.Blobs()); err != nil {
		return ready, refused(err)
	}
	if ready.Materials.Corpus != nil {
		err = w.fetch(ctx, sent, ready.Materials.Corpus.Blobs())
	}
	return ready, err
}

// fetch brings into the store those blobs that it lacks.
func (w *worker) fetch(ctx context.Context, sent Job, digests []record.Digest) error {
	for _, digest := range digests {
		if digest == "" || w.Store.Blobs().Has(digest) {
			continue
		}
		if !digest.Valid() {
			return refused(fmt.Errorf("%.80q is not a digest", digest))
		}
		if err := w.receive(ctx, sent, digest); err != nil {
			return fmt.Errorf("fetching blob %s: %w", digest, err)
		}
	}
	return nil
}

func (w *worker) receive(ctx context.Context, sent Job, digest record.Digest) error {
	content, err := sent.Open(ctx, digest)
	if err != nil {
		return err
	}
	defer content.Close()
	writer, err := w.Store.Blobs().Create()
	if err != nil {
		return err
	}
	defer writer.Close()
	if _, err := io.Copy(writer, io.LimitReader(content, store.MaxFileSize)); err != nil {
		return err
	}
	arrived, err := writer.Commit()
	if err == nil && arrived != digest {
		err = blob.ErrDamaged
	}
	return err
}

// run leaves verifying and sealing to the submitter, who must do both anyway.
// A run that may reach outside is also sealed here, since its record must
// outlive a submitter that has gone.
func (w *worker) run(ctx context.Context, sent Job, o order, ready execute.Ready) ([]byte, error) {
	underway, err := w.Start(ctx, ready)
	if err != nil {
		return nil, refused(err)
	}
	defer underway.Journal.Close()
	if ready.Outward() {
		if err := sent.Begin(ctx); err != nil {
			return nil, err
		}
	}
	ctx, cancel := ready.Timed(ctx)
	defer cancel()
	run, err := underway.Finish(ctx)
	if err != nil {
		return nil, err
	}
	made := underway.Made()
	if ready.Outward() {
		if _, err := w.Seal(ctx, ready, run, made); err != nil {
			return nil, err
		}
	}
	if err := underway.Journal.Discard(); err != nil {
		return nil, err
	}
	wanted := slices.DeleteFunc(provenances(run), func(digest record.Digest) bool { return slices.Contains(o.Have, digest) })
	packed, err := wrap(run, blob.Chain(blob.FromMap(made), ready.Materials.Blobs), wanted)
	if err != nil {
		return nil, err
	}
	return json.Marshal(packed)
}

func (w *worker) replay(ctx context.Context, sent Job, o order, ready execute.Ready) ([]byte, error) {
	run, own, err := o.Replay.unwrap(o, ready.Descriptor)
	if err != nil {
		return nil, refused(err)
	}
	if err := w.fetch(ctx, sent, provenances(run)); err != nil {
		return nil, err
	}
	ready.Materials.Blobs = blob.Chain(blob.FromMap(own), ready.Materials.Blobs)
	if damage, damaged := verify.Content(run, ready.Materials, ready.Graph).FirstDamage(); damaged {
		return nil, refused(errors.New(damage.Message))
	}
	divergence, err := w.Replay(ctx, run, ready.Materials, false)
	if err != nil {
		return nil, err
	}
	return json.Marshal(divergence)
}
