package station

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Sealed is a run that verification has found intact, with all that it names.
type Sealed struct {
	Run *record.Run
	Set materials.Set
	Dir string
}

// Seal verifies a run that is done and makes it durable. It heeds no
// cancellation, since an interrupted run is sealed too.
func (s *Station) Seal(ctx context.Context, run *record.Run, set materials.Set, made record.Blobs) (Sealed, error) {
	ctx = context.WithoutCancel(ctx)
	set.Blobs = blob.Chain(blob.FromMap(made), set.Blobs)
	run.Verification = verify.Content(run, set)
	if damage, damaged := run.Verification.FirstDamage(); damaged {
		return Sealed{}, fmt.Errorf("the run fails its own verification, so it was not sealed: %s", damage.Message)
	}
	sealed, err := s.layOut(run, set, made)
	if err != nil {
		return Sealed{}, err
	}
	dir, err := s.Store.Seal(ctx, sealed, func(existing fs.FS) bool {
		verified, err := s.Verifier.Verify(ctx, verify.Stored{FS: existing, ID: sealed.ID})
		return err == nil && !verified.Damaged()
	})
	if err != nil {
		return Sealed{}, err
	}
	return Sealed{run, set, dir}, nil
}

// layOut decides which of a run's blobs are files of its own, and which it
// shares with other runs through the store.
func (s *Station) layOut(run *record.Run, set materials.Set, made record.Blobs) (sealed store.Run, err error) {
	sealed.ID = run.Meta.RunID
	if sealed.Files, err = run.Files(); err != nil {
		return sealed, err
	}
	for _, event := range run.Trace.Events {
		if event.Index != nil && !s.Store.Blobs().Has(event.Index.Provenance) {
			if _, err := s.Store.Blobs().Put(made[event.Index.Provenance]); err != nil {
				return sealed, err
			}
		}
	}
	for _, digest := range set.RunBlobs(run) {
		if data, own := made[digest]; own && !s.Store.Blobs().Has(digest) {
			sealed.Files[record.BlobPath(digest)] = data
		} else {
			sealed.Blobs = append(sealed.Blobs, digest)
		}
	}
	sealed.Summary, err = json.Marshal(Summarise(run))
	return sealed, err
}
