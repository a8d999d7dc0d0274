package execute

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Asking is what the log says of a run that the run itself does not.
type Asking struct {
	// ID is random, and ties the run's announcement to its end.
	ID          string            `json:"id"`
	Caller      string            `json:"caller"`
	Labels      map[string]string `json:"labels,omitempty"`
	Traceparent string            `json:"traceparent,omitzero"`
	// Corpus is its name, and Lock the digest of the lock in force.
	Corpus string        `json:"corpus,omitzero"`
	Lock   record.Digest `json:"lock_sha256,omitzero"`
}

// NewAsking returns one by the caller of ctx.
func NewAsking(ctx context.Context) Asking {
	by := log.By(ctx)
	return Asking{ID: rand.Text(), Caller: by.Caller, Labels: by.Labels, Traceparent: by.Traceparent}
}

// Entry returns what the log is to say of an event of the run.
func (r Ready) Entry(event log.Event) log.Entry {
	entry, asking := describe(r.Setup), r.Asking
	entry.Event, entry.Asking, entry.Corpus, entry.Lock = event, asking.ID, asking.Corpus, asking.Lock
	entry.Caller, entry.Labels, entry.Traceparent = asking.Caller, asking.Labels, asking.Traceparent
	return entry
}

// Announce logs that a run is about to reach outside. Without that, whoever
// disliked a model's reply could kill the run and leave no trace.
func (r *Runtime) Announce(ready Ready) error {
	_, err := r.Store.Append(ready.Entry(log.Started))
	return err
}

// Summarise returns those parts of a run's entry that follow from the run.
func Summarise(run *record.Run) log.Entry {
	entry := describe(rules.SetupOf(run))
	entry.Outcome = run.Meta.Outcome
	return entry
}

func describe(setup rules.Setup) log.Entry {
	preset := setup.Descriptor
	entry := log.Entry{Mode: preset.Mode, CorpusDigest: preset.Corpus, Preset: setup.Preset, Job: JobDigest(setup)}
	preset.Corpus = ""
	entry.PresetDigest = preset.Digest()
	for _, plugin := range preset.Plugins {
		if plugin.Module != "" {
			entry.Modules = append(entry.Modules, plugin.Module)
		}
	}
	return entry
}

// JobDigest covers all that a run's id does but the trace, so it is known
// before the run, and is the same whatever a model replies.
func JobDigest(setup rules.Setup) record.Digest {
	return record.Sum(fmt.Appendf(nil, "%q %s %q %d %s", setup.Spec.ID, setup.Spec.ContentID(), setup.Preset, setup.Seed, setup.Descriptor.Digest()))
}
