package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

func refused(err error) error { return fmt.Errorf("%w: %w", ErrRefused, err) }

// Gate returns the world for a descriptor that a worker takes, or else says why
// it does not.
type Gate func(descriptor record.Descriptor, replay bool) (execute.World, error)

// NewWorker returns a delegate that does in a runtime the jobs that pass a gate.
// It keeps about so many bytes of the blobs that they bring.
func NewWorker(runtime *execute.Runtime, gate Gate, maxKept uint64) (Delegate, error) {
	stock, err := openStock(runtime.Store, maxKept)
	w := &worker{Runtime: runtime, gate: gate, stock: stock, admitted: memo.New[admission, execute.Ready](64)}
	return w.do, err
}

type worker struct {
	*execute.Runtime
	gate  Gate
	stock *stock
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
	blobs := &loan{stock: w.stock, job: sent}
	defer blobs.end()
	ready, err := w.admitted.Get(ctx, admission{string(o.Descriptor), o.Replay != nil}, func() (execute.Ready, error) { return w.admit(ctx, blobs, o) })
	if err != nil {
		return nil, err
	}
	// Since the descriptor was admitted, a blob may have been freed or damaged.
	if err := borrow(ctx, blobs, o, ready); err != nil {
		return nil, err
	}
	if err := blobs.trim(ctx); err != nil {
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
		return w.replay(ctx, blobs, o, ready)
	}
	return w.run(ctx, sent, o, ready)
}

// admit holds a descriptor to the gate, and only then fetches the blobs that it names.
func (w *worker) admit(ctx context.Context, blobs *loan, o order) (ready execute.Ready, err error) {
	if err := record.Unmarshal(o.Descriptor, &ready.Descriptor); err != nil {
		return ready, refused(fmt.Errorf("the job's descriptor cannot be read: %w", err))
	}
	if ready.World, err = w.gate(ready.Descriptor, o.Replay != nil); err != nil {
		return ready, refused(err)
	}
	if err := borrow(ctx, blobs, o, ready); err != nil {
		return ready, err
	}
	if ready.Materials, err = rules.OpenMaterials(ready.Descriptor, w.Store.Blobs()); err != nil {
		return ready, refused(err)
	}
	return ready, nil
}

// borrow takes the blobs of a descriptor, and those of its corpus if that is open.
func borrow(ctx context.Context, blobs *loan, o order, ready execute.Ready) error {
	if err := blobs.put(o.Inputs); err != nil {
		return err
	}
	digests := append(ready.Descriptor.Blobs(), ready.Descriptor.Corpus)
	if ready.Materials.Corpus != nil {
		digests = append(digests, ready.Materials.Corpus.Blobs()...)
	}
	return blobs.fetch(ctx, digests)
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

func (w *worker) replay(ctx context.Context, blobs *loan, o order, ready execute.Ready) ([]byte, error) {
	run, own, err := o.Replay.unwrap(o, ready.Descriptor)
	if err != nil {
		return nil, refused(err)
	}
	if err := blobs.fetch(ctx, provenances(run)); err != nil {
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
