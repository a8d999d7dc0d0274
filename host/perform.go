package host

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// job is a run that is ready to start. Every blob that its descriptor names is
// in the store.
type job struct {
	execute.Setup
	set   materials.Set
	world live.World
	// time is the run's budget; zero is none.
	time time.Duration
}

// timed returns ctx under the job's budget of time.
func (j job) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.time <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, j.time)
}

// producer names this host in the runs that it makes.
func producer() string { return "spanseal " + Version() }

// enlist loads the members' modules and keeps their blobs. If they are to run
// here, it starts to compile them.
func (h *Host) enlist(ctx context.Context, members company, here bool) error {
	if err := h.load(ctx, members, here); err != nil {
		return err
	}
	return h.keep(members)
}

// load spares a later cast the copying and hashing of the members' modules.
func (h *Host) load(ctx context.Context, members company, warm bool) error {
	for _, member := range members {
		if member.Kind == record.PluginModule {
			loaded, err := h.guests.Loader.LoadDescribed(ctx, member.Plugin, member.Blobs)
			if err != nil {
				return fmt.Errorf("plugin %q: %w", member.Name, err)
			}
			if warm {
				loaded.Warm()
			}
		}
	}
	return nil
}

// keep puts the members' blobs into the store.
func (h *Host) keep(members company) error {
	for _, member := range members {
		for digest, data := range member.Blobs {
			if h.store.Blobs().Has(digest) {
				continue
			}
			if _, err := h.store.Blobs().Put(data); err != nil {
				return err
			}
		}
	}
	return nil
}

// underway is a live run that has been opened.
type underway struct {
	*execute.Machine
	journal *store.Journal
}

func (h *Host) start(ctx context.Context, j job) (underway, error) {
	cast, err := h.guests.Cast(ctx, j.Descriptor, j.set)
	if err != nil {
		return underway{}, err
	}
	journal := h.store.Begin()
	machine, err := execute.Open(j.Setup, j.set, live.NewSource(j.Setup, j.set, cast, j.world, journal))
	return underway{machine, journal}, err
}

// perform makes and seals a run.
func (h *Host) perform(ctx context.Context, j job) (*Result, error) {
	run, err := h.start(ctx, j)
	if err != nil {
		return nil, err
	}
	ctx, cancel := j.timed(ctx)
	defer cancel()
	return h.finish(ctx, run)
}

// finish takes a run to its end and seals it. If that fails, its journal stays
// for [Host.Recover].
func (h *Host) finish(ctx context.Context, run underway) (*Result, error) {
	defer run.journal.Close()
	if err := run.Finish(ctx); err != nil {
		return nil, err
	}
	result, err := h.seal(ctx, run.Machine)
	if err != nil {
		return nil, err
	}
	return result, run.journal.Discard()
}

func (h *Host) seal(ctx context.Context, machine *execute.Machine) (*Result, error) {
	return h.sealRun(ctx, machine.Seal(producer()), machine.Set, machine.Made())
}

// sealRun verifies a run that is done and makes it durable. It heeds no
// cancellation, since an interrupted run is sealed too.
func (h *Host) sealRun(ctx context.Context, run *record.Run, set materials.Set, made record.Blobs) (*Result, error) {
	ctx = context.WithoutCancel(ctx)
	set.Blobs = blob.Chain(blob.FromMap(made), set.Blobs)
	run.Verification = verify.Content(run, set)
	if damage, damaged := run.Verification.FirstDamage(); damaged {
		return nil, fmt.Errorf("the run fails its own verification, so it was not sealed: %s", damage.Message)
	}
	sealed, err := h.layOut(run, set, made)
	if err != nil {
		return nil, err
	}
	dir, err := h.store.Seal(ctx, sealed, func(existing fs.FS) bool {
		verified, err := h.verifier.Verify(ctx, verify.Stored{FS: existing, ID: sealed.ID})
		return err == nil && !verified.Damaged()
	})
	if err != nil {
		return nil, err
	}
	return resultOf(run, run.Verification, set, dir)
}

// layOut decides which of a run's blobs are files of its own, and which it
// shares with other runs through the store.
func (h *Host) layOut(run *record.Run, set materials.Set, made record.Blobs) (sealed store.Run, err error) {
	sealed = store.Run{ID: run.Meta.RunID, Files: run.Files()}
	for _, event := range run.Trace.Events {
		if event.Index != nil && !h.store.Blobs().Has(event.Index.Provenance) {
			if _, err := h.store.Blobs().Put(made[event.Index.Provenance]); err != nil {
				return sealed, err
			}
		}
	}
	for _, digest := range set.RunBlobs(run) {
		if data, own := made[digest]; own && !h.store.Blobs().Has(digest) {
			sealed.Files[record.BlobPath(digest)] = data
		} else {
			sealed.Blobs = append(sealed.Blobs, digest)
		}
	}
	sealed.Summary, err = json.Marshal(summarise(run))
	return sealed, err
}

// runSummary is what the log of runs keeps, so that a listing opens none. It
// leaves out the question, because the log outlives a run that is removed.
type runSummary struct {
	Mode    record.Mode     `json:"mode"`
	Outcome record.Outcome  `json:"outcome"`
	Modules []record.Digest `json:"modules"`
	Corpus  record.Digest   `json:"corpus,omitzero"`
	// Job lets a batch resume, and is durable as soon as the run is.
	Job record.Digest `json:"job"`
}

func summarise(run *record.Run) runSummary {
	summary := runSummary{Mode: run.Meta.Descriptor.Mode, Outcome: run.Meta.Outcome, Corpus: run.Meta.Descriptor.Corpus}
	summary.Job = jobOf(run)
	for _, plugin := range run.Meta.Descriptor.Plugins {
		if plugin.Module != "" {
			summary.Modules = append(summary.Modules, plugin.Module)
		}
	}
	return summary
}
