package verify

import (
	"slices"

	"github.com/spanseal/spanseal/host/record"
)

// checkFrames holds the outline that the trace gives each passage to the one that
// the corpus has there. A quote's frame, and so the answer, is cut from it.
func (a *audit) checkFrames() {
	if !a.format.HasFrames() {
		if a.summary.Validated > 0 && a.Corpus != nil {
			a.note(record.Warning, frames, "no_frames", "run",
				"a run of format %d shows its quotes without the headings and lead-ins that govern them; read each in its document", a.format)
		}
		return
	}
	for _, event := range a.run.Trace.Events {
		if event.Evidence == nil {
			continue
		}
		if got, want := event.Evidence.Outline, a.ledger.Item(event.Evidence.ID).Outline; !slices.Equal(got, want) {
			a.same(frames, "outline_differs", eventName(event), "the outline of "+eventName(event), got, want)
		}
	}
}
