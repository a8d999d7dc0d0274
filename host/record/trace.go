package record

import "iter"

// Trace is all that happened in a run, in an order that does not depend on
// scheduling. It holds no time, no host path and no run id.
type Trace struct {
	Header Header
	Events []Event
}

// Header is a trace's first line.
type Header struct {
	Format int    `json:"format"`
	SpecID string `json:"spec_id"`
	// PlanID is that of the approved plan.
	PlanID     string `json:"approved_plan_id"`
	Descriptor Digest `json:"descriptor_sha256"`
	Seed       uint64 `json:"seed"`
}

// NewHeader returns the header of a new run that starts from an approved plan.
func NewHeader(approved Plan, descriptor Descriptor, seed uint64) Header {
	return Header{Format, approved.SpecID, approved.ID, descriptor.Digest(), seed}
}

// EventType says what happened, and so which member an event has.
type EventType string

// Types of event.
const (
	StepStarted   EventType = "step_started"
	StepFinished  EventType = "step_finished"  // Failure, if it failed
	IndexUsed     EventType = "index_used"     // Index
	CallMade      EventType = "call_made"      // Call
	CallAbandoned EventType = "call_abandoned" // Call, with the effects that it had
	EvidenceFound EventType = "evidence_found" // Evidence
	ClaimProposed EventType = "claim_proposed" // Claim
	ClaimDisposed EventType = "claim_disposed" // Disposition
	RunEnded      EventType = "run_ended"      // Ending
)

// Event is one line of a trace. Beside Seq, Step and Type it has the one member
// that its [EventType] names.
type Event struct {
	Call        *Call        `json:"call,omitzero"`
	Claim       *Claim       `json:"claim,omitzero"`
	Disposition *Disposition `json:"disposition,omitzero"`
	Ending      *Ending      `json:"ending,omitzero"`
	Evidence    *Evidence    `json:"evidence,omitzero"`
	Failure     Failure      `json:"failure,omitzero"`
	Index       *IndexUse    `json:"index,omitzero"`
	// Seq counts from one.
	Seq int `json:"seq"`
	// Step is the id of the plan's node; absent from the last event.
	Step string    `json:"step,omitzero"`
	Type EventType `json:"type"`
}

// WellFormed reports whether the event is of a known type, and has the member
// that its type names and no other.
func (e Event) WellFormed() bool {
	want := Event{Seq: e.Seq, Type: e.Type, Step: e.Step}
	bare := want
	switch e.Type {
	case StepStarted:
		return e == bare
	case StepFinished:
		want.Failure = e.Failure
		return e == want
	case IndexUsed:
		want.Index = e.Index
	case CallMade, CallAbandoned:
		want.Call = e.Call
	case EvidenceFound:
		want.Evidence = e.Evidence
	case ClaimProposed:
		want.Claim = e.Claim
	case ClaimDisposed:
		want.Disposition = e.Disposition
	case RunEnded:
		want.Step, bare.Step, want.Ending = "", "", e.Ending
	}
	return e == want && want != bare
}

// Failure is why a step did not do its job.
type Failure string

// Failures.
const (
	CallFailed          Failure = "call_failed"          // a call ended in a fault
	IndexFailed         Failure = "index_failed"         // an index call did
	EmptyCorpus         Failure = "empty_corpus"         // there was no document to search
	InvalidHit          Failure = "invalid_hit"          // a retriever named bytes that the corpus lacks
	InvalidRequest      Failure = "invalid_request"      // a reasoner asked for what it was not offered
	UnresolvedReference Failure = "unresolved_reference" // a template refers to nothing
	RoundsExhausted     Failure = "rounds_exhausted"     // a reasoner asked for more with no round left
)

// Stop is why a run was interrupted.
type Stop string

// Stops.
const (
	FuelSpent Stop = "fuel_budget"
	DiskSpent Stop = "disk_budget"
	TimeSpent Stop = "time_budget"
	Cancelled Stop = "cancelled"
	Crashed   Stop = "crashed" // its process died, and the run was recovered
)

// Reason words the stop; it is empty for an unknown one.
func (s Stop) Reason() string {
	return map[Stop]string{
		FuelSpent: "it spent its budget of fuel",
		DiskSpent: "it spent its budget of disk",
		TimeSpent: "it spent its budget of time",
		Cancelled: "it was cancelled",
		Crashed:   "its process died, and it was recovered from its journal",
	}[s]
}

// Ending is how a run ended.
type Ending struct {
	Outcome Outcome `json:"outcome"`
	Stop    Stop    `json:"stop,omitzero"`
	// Answer is made of Claims, which are validated, best first.
	Answer string   `json:"answer,omitzero"`
	Claims []string `json:"claims,omitempty"`
}

// Calls yields the calls that were made or abandoned.
func (t Trace) Calls() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for _, event := range t.Events {
			if event.Call != nil && !yield(event.Call) {
				return
			}
		}
	}
}

// Ending returns the last event's ending, or the zero value if it has none.
func (t Trace) Ending() Ending {
	if n := len(t.Events); n > 0 && t.Events[n-1].Ending != nil {
		return *t.Events[n-1].Ending
	}
	return Ending{}
}
