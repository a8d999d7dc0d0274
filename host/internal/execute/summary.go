package execute

import (
	"fmt"

	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// Summary is what the log of runs keeps, so that a listing opens none. It
// leaves out the question, because the log outlives a run that is removed.
type Summary struct {
	Mode    record.Mode     `json:"mode"`
	Outcome record.Outcome  `json:"outcome"`
	Modules []record.Digest `json:"modules"`
	Corpus  record.Digest   `json:"corpus,omitzero"`
	// Job lets a batch resume, and is durable as soon as the run is.
	Job record.Digest `json:"job"`
}

// Summarise returns a run's line in the log.
func Summarise(run *record.Run) Summary {
	meta := run.Meta
	summary := Summary{Mode: meta.Descriptor.Mode, Outcome: meta.Outcome, Corpus: meta.Descriptor.Corpus}
	summary.Job = JobDigest(rules.SetupOf(run))
	for _, plugin := range meta.Descriptor.Plugins {
		if plugin.Module != "" {
			summary.Modules = append(summary.Modules, plugin.Module)
		}
	}
	return summary
}

// JobDigest covers all that a run's id does but the trace, so it is known
// before the run, and is the same whatever a model replies.
func JobDigest(setup rules.Setup) record.Digest {
	return record.Sum(fmt.Appendf(nil, "%q %s %q %d %s", setup.Spec.ID, setup.Spec.ContentID(), setup.Preset, setup.Seed, setup.Descriptor.Digest()))
}
