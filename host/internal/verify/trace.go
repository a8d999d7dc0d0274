package verify

import (
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// step is the events of one node, which its checks take from the front.
type step struct {
	node   record.Node
	events []record.Event
	// failure is what the step's results amount to.
	failure record.Failure
	// cut means that the run was interrupted before the step finished.
	cut bool
}

// take removes and returns the next event if it has that type.
func (s *step) take(kind record.EventType) (record.Event, bool) {
	if len(s.events) == 0 || s.events[0].Type != kind {
		return record.Event{}, false
	}
	event := s.events[0]
	s.events = s.events[1:]
	return event, true
}

// checkTrace follows the plan through the trace, wave by wave.
func (a *audit) checkTrace() bool {
	if !a.checkEvents() {
		return false
	}
	events := a.run.Trace.Events[:len(a.run.Trace.Events)-1]
	interrupted, cut, next := a.run.Trace.Ending().Stop != "", false, 0
	for len(events) > 0 && next < a.graph.Len() && !cut {
		wave := a.graph.Wave(next)
		for _, node := range wave {
			end := 0
			for end < len(events) && events[end].Step == node.ID {
				end++
			}
			s := step{node: node, events: events[:end]}
			if !a.checkStep(&s) {
				return false
			}
			events, cut = events[end:], cut || s.cut
		}
		next += len(wave)
		if a.ledger.Failed() {
			next = max(next, a.graph.Len()-1)
		}
	}
	switch finished := next == a.graph.Len() && !cut; {
	case len(events) > 0:
		return a.damage(traceTopology, "stray_event", eventName(events[0]), "%s follows the last step that could run", eventName(events[0]))
	case finished && interrupted:
		return a.damage(finalisation, "ending_differs", "run", "the run says that it was interrupted, but every step finished")
	case !finished && !interrupted:
		return a.damage(traceTopology, "steps_missing", record.TraceFile, "the trace ends before the plan does, yet the run was not interrupted")
	}
	return a.same(planShape, "plan_differs", record.PlanFile, record.PlanFile, a.run.Plan, a.graph.Plan())
}

// checkEvents holds each event to its number and to the members of its type.
func (a *audit) checkEvents() bool {
	events := a.run.Trace.Events
	for i, event := range events {
		if event.Seq != i+1 {
			return a.damage(traceTopology, "misnumbered_event", eventName(event), "line %d of the trace holds event %d, expected event %d", i+2, event.Seq, i+1)
		}
		if !event.WellFormed() || (event.Type == record.RunEnded) != (i == len(events)-1) {
			return a.damage(traceTopology, "malformed_event", eventName(event), "%s is not a %q event that can stand there", eventName(event), event.Type)
		}
	}
	return len(events) > 0 || a.damage(traceTopology, "steps_missing", record.TraceFile, "the trace has no events")
}

func (a *audit) checkStep(s *step) bool {
	if _, ok := s.take(record.StepStarted); !ok {
		return a.damage(traceTopology, "step_out_of_order", s.node.ID, "the plan's %s step %s does not start where it should", s.node.Kind, s.node.ID)
	}
	s.cut = len(s.events) == 0 || s.events[len(s.events)-1].Type != record.StepFinished
	whole := true
	switch s.node.Kind {
	case record.Gather:
		whole = a.checkGather(s)
	case record.UseTool:
		whole = a.checkTool(s)
	case record.Derive:
		whole = a.checkDerive(s)
	case record.Verify:
		whole = a.checkVerify(s)
	}
	if !whole {
		return false
	}
	finished, _ := s.take(record.StepFinished)
	if len(s.events) > 0 {
		return a.damage(traceTopology, "stray_event", eventName(s.events[0]), "%s (%s) does not belong in its %s step", eventName(s.events[0]), s.events[0].Type, s.node.Kind)
	}
	if s.cut {
		return true
	}
	a.ledger.Finished(s.node, s.failure)
	return finished.Failure == s.failure || a.damage(finalisation, "failure_differs", eventName(finished),
		"%s gives its step the failure %q, but the step's results give %q", eventName(finished), finished.Failure, s.failure)
}

// fail notes why a step did not do its job.
func (a *audit) fail(s *step, failure record.Failure, check, code, subject, format string, args ...any) {
	severity := record.Limiting
	s.failure = failure
	if rules.Fatal(s.node, failure) || s.node.Kind == record.Verify {
		severity = record.Blocking
	}
	a.note(severity, check, code, subject, format, args...)
}

// expect takes the next event, which must be want but for its place.
func (a *audit) expect(s *step, check, what string, want record.Event) bool {
	event, ok := s.take(want.Type)
	if !ok {
		return a.damage(check, "event_missing", s.node.ID, "the %s step lacks the %s event for %s", s.node.Kind, want.Type, what)
	}
	want.Seq, want.Step = event.Seq, event.Step
	return a.same(check, "event_differs", eventName(event), eventName(event), event, want)
}
