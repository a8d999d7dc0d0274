package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/replay"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// ErrRefused means that a worker will not do a job, however often it is sent.
var ErrRefused = errors.New("refused")

func refused(err error) error { return fmt.Errorf("%w: %w", ErrRefused, err) }

// Worker returns a delegate that does jobs on this host, within an allowance.
// The artifacts folder keeps the blobs that it is sent, and of its runs only
// those that may have reached outside.
func (h *Host) Worker(allowance Allowance) (Delegate, error) {
	gate, err := h.newGate(allowance)
	if err != nil {
		return nil, err
	}
	w := &worker{Host: h, gate: gate, admitted: memo.New[admission, job](64)}
	return w.do, h.store.Create()
}

type worker struct {
	*Host
	gate *gate
	// admitted holds jobs that lack only a spec, a preset, a seed and a time.
	admitted *memo.Memo[admission, job]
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
	j, err := w.admitted.Get(ctx, admission{string(o.Descriptor), o.Replay != nil}, func() (job, error) { return w.admit(ctx, sent, o) })
	if err != nil {
		return nil, err
	}
	if j.Spec, err = o.Spec.Checked(); err != nil {
		return nil, refused(err)
	}
	j.Preset, j.Seed, j.time = o.Preset, o.Seed, time.Duration(o.Nanoseconds)
	if o.Replay != nil {
		reply, err = w.replay(ctx, sent, o, j)
	} else {
		reply, err = w.run(ctx, sent, o, j)
	}
	if err != nil && !errors.Is(err, ErrRefused) {
		// A blob may have been lost or damaged since it was fetched.
		w.admitted.Clear()
	}
	return reply, err
}

// admit holds a descriptor to the allowance, and only then fetches its blobs.
func (w *worker) admit(ctx context.Context, sent Job, o order) (j job, err error) {
	if err := record.Unmarshal(o.Descriptor, &j.Descriptor); err != nil {
		return j, refused(fmt.Errorf("the job's descriptor cannot be read: %w", err))
	}
	if j.world, err = w.gate.admit(j.Descriptor, o.Replay != nil); err != nil {
		return j, refused(err)
	}
	for _, input := range o.Inputs {
		if _, err := w.store.Blobs().Put(input); err != nil {
			return j, err
		}
	}
	if err := w.fetch(ctx, sent, append(j.Descriptor.Blobs(), j.Descriptor.Corpus)); err != nil {
		return j, err
	}
	if j.set, err = materials.Open(j.Descriptor, w.store.Blobs()); err != nil {
		return j, refused(err)
	}
	if j.set.Corpus != nil {
		err = w.fetch(ctx, sent, j.set.Corpus.Blobs())
	}
	return j, err
}

// fetch brings into the store those blobs that it lacks.
func (w *worker) fetch(ctx context.Context, sent Job, digests []record.Digest) error {
	for _, digest := range digests {
		if digest == "" || w.store.Blobs().Has(digest) {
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
	writer, err := w.store.Blobs().Create()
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
func (w *worker) run(ctx context.Context, sent Job, o order, j job) ([]byte, error) {
	underway, err := w.start(ctx, j)
	if err != nil {
		return nil, refused(err)
	}
	defer underway.journal.Close()
	outward := slices.ContainsFunc(j.Descriptor.Plugins, func(p record.Plugin) bool { return len(p.Grants.HTTP) > 0 })
	if outward {
		if err := sent.Begin(ctx); err != nil {
			return nil, err
		}
	}
	ctx, cancel := j.timed(ctx)
	defer cancel()
	if err := underway.Finish(ctx); err != nil {
		return nil, err
	}
	run, made := underway.Seal(producer()), underway.Made()
	if outward {
		if _, err := w.sealRun(ctx, run, j.set, made); err != nil {
			return nil, err
		}
	}
	if err := underway.journal.Discard(); err != nil {
		return nil, err
	}
	wanted := slices.DeleteFunc(provenances(run), func(digest record.Digest) bool { return slices.Contains(o.Have, digest) })
	packed, err := wrap(run, blob.Chain(blob.FromMap(made), j.set.Blobs), wanted)
	if err != nil {
		return nil, err
	}
	return json.Marshal(packed)
}

func (w *worker) replay(ctx context.Context, sent Job, o order, j job) ([]byte, error) {
	run, own, err := o.Replay.unwrap(o, j.Descriptor)
	if err != nil {
		return nil, refused(err)
	}
	if err := w.fetch(ctx, sent, provenances(run)); err != nil {
		return nil, err
	}
	j.set.Blobs = blob.Chain(blob.FromMap(own), j.set.Blobs)
	if damage, damaged := verify.Content(run, j.set).FirstDamage(); damaged {
		return nil, refused(errors.New(damage.Message))
	}
	cast, err := w.guests.Cast(ctx, j.Descriptor, j.set)
	if err != nil {
		return nil, refused(err)
	}
	divergence, err := replay.Run(ctx, run, j.set, cast)
	if err != nil {
		return nil, err
	}
	return json.Marshal(divergence)
}
