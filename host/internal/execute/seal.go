package execute

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Sealed is a run that verification has found intact, with its folder and its
// entry in the log.
type Sealed struct {
	verify.Result
	store.Sealed
}

type sealingKey struct{}

// WhenSealing returns a context under which notify is called as a run has done its
// work, and has only to wait for the disk.
func WhenSealing(ctx context.Context, notify func()) context.Context {
	return context.WithValue(ctx, sealingKey{}, notify)
}

// Sealing tells whoever asked through [WhenSealing].
func Sealing(ctx context.Context) {
	if notify, ok := ctx.Value(sealingKey{}).(func()); ok {
		notify()
	}
}

// Seal verifies a run that is done and makes it durable. made holds the blobs
// that the run itself made. It heeds no cancellation, since an interrupted run is
// sealed too.
func (r *Runtime) Seal(ctx context.Context, ready Ready, run *record.Run, made record.Blobs) (Sealed, error) {
	ctx = context.WithoutCancel(ctx)
	materials := ready.Materials
	materials.Blobs = blob.Chain(blob.FromMap(made), materials.Blobs)
	verified := verify.Content(run, materials, ready.Graph)
	if damage, damaged := verified.FirstDamage(); damaged {
		return Sealed{}, fmt.Errorf("the run fails its own verification, so it was not sealed: %s", damage.Message)
	}
	run.Verification = verified.Verification
	files, err := r.layOut(run, materials, made)
	if err != nil {
		return Sealed{}, err
	}
	files.Entry = ready.Entry(log.Asked)
	files.Entry.Outcome = run.Meta.Outcome
	Sealing(ctx)
	sealed, err := r.Store.Seal(ctx, files, func(existing fs.FS) bool {
		earlier, err := r.Verifier.Verify(ctx, verify.Stored{FS: existing, ID: files.ID})
		if err == nil && !earlier.Damaged() && earlier.Erasure != nil {
			// The document that was withdrawn has been read again.
			err = r.Store.Unerase(files.ID)
		}
		return err == nil && !earlier.Damaged()
	})
	return Sealed{verified, sealed}, err
}

// layOut decides which of a run's blobs are files of its own, and which it
// shares with other runs through the store.
func (r *Runtime) layOut(run *record.Run, materials rules.Materials, made record.Blobs) (sealed store.Run, err error) {
	sealed.ID, sealed.Format = run.Meta.RunID, run.Meta.Format
	if sealed.Files, err = run.Files(); err != nil {
		return sealed, err
	}
	for _, event := range run.Trace.Events {
		if event.Index != nil && !r.Store.Blobs().Has(event.Index.Provenance) {
			if _, err := r.Store.Blobs().Put(made[event.Index.Provenance]); err != nil {
				return sealed, err
			}
		}
	}
	for _, digest := range materials.RunBlobs(run) {
		if data, own := made[digest]; own && !r.Store.Blobs().Has(digest) {
			sealed.Files[record.BlobPath(digest)] = data
		} else {
			sealed.Blobs = append(sealed.Blobs, digest)
		}
	}
	return sealed, nil
}
