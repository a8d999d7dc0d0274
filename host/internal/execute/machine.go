// Package execute is the one state machine that makes a run: open it, apply
// steps until it is done, seal it. Live runs, agents, replays and recoveries
// differ only in their [Source].
package execute

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/version"
	"github.com/spanseal/spanseal/host/record"
)

// Machine is a run under way. It is not safe for concurrent use.
type Machine struct {
	Ready
	source Source

	graph   *rules.Graph
	next    int // the first node that has not started
	ledger  *rules.Ledger
	history history
	// outputs holds, as JSON, what each planned tool call gave.
	outputs map[string][]byte
	// indexes holds each retriever's, asked for once so that every step of a
	// wave sees one outcome; indexed says which are in the trace.
	indexes sync.Map // record.Ref to func() (*Index, error)
	indexed map[record.Ref]bool

	trace   record.Trace
	emitted int // events, those that were forgotten included
	blobs   record.Blobs
	spent   record.Budget
}

// NewMachine returns a run that has taken no step.
func NewMachine(ready Ready, source Source) *Machine {
	m := &Machine{
		Ready: ready, source: source,
		graph: ready.Graph.Clone(), ledger: rules.NewLedger(ready.Format, ready.Graph.Constraints),
		outputs: map[string][]byte{}, indexed: map[record.Ref]bool{}, blobs: record.Blobs{},
	}
	m.trace.Header = ready.Header(ready.Graph.Plan())
	if corpus := ready.Materials.Corpus; corpus != nil {
		m.spent.Fuel = corpus.Listing().Extraction.Fuel
	}
	return m
}

// Done reports whether the run has ended.
func (m *Machine) Done() bool { return m.trace.Ending().Outcome != "" }

// Next returns the node that runs next, in a run that is not done.
func (m *Machine) Next() record.Node { return m.graph.Node(m.next) }

// Events returns the trace so far. The caller must not change it.
func (m *Machine) Events() []record.Event { return m.trace.Events }

// Ledger returns the evidence and claims so far, which must not be changed.
func (m *Machine) Ledger() *rules.Ledger { return m.ledger }

// Made returns the blobs that the run has made so far.
func (m *Machine) Made() record.Blobs { return m.blobs }

// forget drops the events and blobs so far, which a replay has no more use for.
func (m *Machine) forget() {
	m.trace.Events = m.trace.Events[:0]
	clear(m.blobs)
}

// Finish applies steps until the run is done, and returns its record, which is
// not yet verified.
func (m *Machine) Finish(ctx context.Context) (*record.Run, error) {
	for !m.Done() {
		if err := m.Step(ctx); err != nil {
			return nil, err
		}
	}
	texts := map[record.Digest]string{}
	for _, item := range m.ledger.Items() {
		texts[item.SHA256] = item.Text
	}
	meta := record.Meta{Preset: m.Preset, Seed: m.Seed, Descriptor: m.Descriptor, Producer: "spanseal " + version.String()}
	return record.NewRun(m.Spec, m.graph.Plan(), m.trace, texts, meta), nil
}

// Step runs the next node, and with it any that can run beside it. They are
// applied in the plan's order, so the trace is the same on any number of cores.
// All of them are recorded even if one stops the run, since each may have had
// effects.
func (m *Machine) Step(ctx context.Context) error {
	wave := m.graph.Wave(m.next)
	err := m.overspent()
	if err == nil {
		err = m.source.Proceed(ctx, wave[0])
	}
	if err == nil {
		err = m.run(ctx, wave)
	}
	if stop, stopped := errors.AsType[Stopped](err); stopped {
		m.end(record.Ending{Outcome: record.Interrupted, Stop: record.Stop(stop)})
		return nil
	}
	return err
}

func (m *Machine) overspent() error {
	switch budget := m.Descriptor.Budget; {
	case budget.Fuel > 0 && m.spent.Fuel >= budget.Fuel:
		return Stopped(record.FuelSpent)
	case budget.Disk > 0 && m.spent.Disk >= budget.Disk:
		return Stopped(record.DiskSpent)
	default:
		return nil
	}
}

func (m *Machine) run(ctx context.Context, wave []record.Node) error {
	steps := make([]step, len(wave))
	var group sync.WaitGroup
	for i, node := range wave {
		steps[i] = step{m: m, node: node, blobs: record.Blobs{}}
		perform := func() { steps[i].err = steps[i].perform(ctx) }
		if len(wave) == 1 {
			perform()
		} else {
			group.Go(perform)
		}
	}
	group.Wait()

	var stop error
	for i := range steps {
		err := steps[i].err
		if _, stopped := errors.AsType[Stopped](err); err != nil && !stopped {
			return err
		}
		m.apply(&steps[i])
		stop = cmp.Or(stop, err)
	}
	m.next += len(wave)
	switch {
	case wave[0].Kind == record.Finalize:
		m.end(m.ledger.Ending(m.Descriptor.Mode))
	case m.ledger.Failed():
		m.next = m.graph.Len() - 1
	}
	return stop
}

// apply enters a step into the trace and the run's state.
func (m *Machine) apply(s *step) {
	m.emit(s.node, record.Event{Type: record.StepStarted})
	maps.Copy(m.blobs, s.blobs)
	for _, event := range s.events {
		if event.Index != nil {
			if m.indexed[event.Index.Retriever] {
				continue
			}
			m.indexed[event.Index.Retriever] = true
			m.spent.Fuel += event.Index.Fuel
		}
		if event.Call != nil {
			m.spent.Fuel += event.Call.Fuel
			m.spent.Disk += event.Call.Footprint(s.blobs)
		}
		m.emit(s.node, event)
	}
	if s.err != nil {
		return
	}
	if s.commit != nil {
		s.commit()
	}
	m.ledger.Finished(s.node, s.failure)
	m.emit(s.node, record.Event{Type: record.StepFinished, Failure: s.failure})
}

// admit enters evidence, and returns its ids.
func (m *Machine) admit(node record.Node, items []*rules.Item) (ids []string) {
	for _, item := range items {
		if m.ledger.Admit(item) {
			m.spent.Disk += record.TextFootprint(int(m.Format), item.Text)
			m.emit(node, record.Event{Type: record.EvidenceFound, Evidence: &item.Evidence})
		}
		ids = append(ids, item.ID)
	}
	return ids
}

func (m *Machine) emit(node record.Node, event record.Event) {
	m.emitted++
	event.Seq, event.Step = m.emitted, node.ID
	m.trace.Events = append(m.trace.Events, event)
}

func (m *Machine) end(ending record.Ending) {
	m.emit(record.Node{}, record.Event{Type: record.RunEnded, Ending: &ending})
}
