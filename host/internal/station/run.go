package station

import (
	"context"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/live"
	"github.com/spanseal/spanseal/host/internal/materials"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// DefaultDisk is the budget that keeps a run within what an auditor's spanseal reads.
const DefaultDisk = record.MaxRunBytes / 2

// Ready is a run that can start. Every blob that its descriptor names is in the
// store.
type Ready struct {
	execute.Setup
	Set   materials.Set
	World live.World
	// Time is the run's budget; zero is none.
	Time time.Duration
}

// Timed returns ctx under the run's budget of time.
func (r Ready) Timed(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Time <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, r.Time)
}

// Outward reports whether any of the run's plugins may reach the network.
func (r Ready) Outward() bool {
	return slices.ContainsFunc(r.Descriptor.Plugins, func(p record.Plugin) bool { return len(p.Grants.HTTP) > 0 })
}

// Underway is a live run that has been opened.
type Underway struct {
	*execute.Machine
	Journal *store.Journal
}

// Start opens a run, and takes no step of it.
func (s *Station) Start(ctx context.Context, ready Ready) (Underway, error) {
	cast, err := s.Guests.Cast(ctx, ready.Descriptor, ready.Set)
	if err != nil {
		return Underway{}, err
	}
	journal := s.Store.Begin()
	machine, err := execute.Open(ready.Setup, ready.Set, live.NewSource(ready.Setup, ready.Set, cast, ready.World, journal))
	return Underway{machine, journal}, err
}

// Perform makes and seals a run.
func (s *Station) Perform(ctx context.Context, ready Ready) (Sealed, error) {
	run, err := s.Start(ctx, ready)
	if err != nil {
		return Sealed{}, err
	}
	ctx, cancel := ready.Timed(ctx)
	defer cancel()
	return s.Finish(ctx, run)
}

// Finish takes a run to its end and seals it. If that fails, its journal stays
// for [Station.Recover].
func (s *Station) Finish(ctx context.Context, run Underway) (Sealed, error) {
	defer run.Journal.Close()
	sealed, err := s.conclude(ctx, run.Machine)
	if err != nil {
		return Sealed{}, err
	}
	return sealed, run.Journal.Discard()
}

// Recover seals, as interrupted, the run whose journal had these entries.
func (s *Station) Recover(ctx context.Context, entries [][]byte) (Sealed, error) {
	recovery, err := live.ReadJournal(entries)
	if err != nil {
		return Sealed{}, err
	}
	set, err := materials.Open(recovery.Setup.Descriptor, s.Store.Blobs())
	if err != nil {
		return Sealed{}, err
	}
	cast, err := s.Guests.Cast(ctx, recovery.Setup.Descriptor, set)
	if err != nil {
		return Sealed{}, err
	}
	machine, err := execute.Open(recovery.Setup, set, recovery.Source(cast))
	if err != nil {
		return Sealed{}, err
	}
	return s.conclude(ctx, machine)
}

func (s *Station) conclude(ctx context.Context, machine *execute.Machine) (Sealed, error) {
	run, err := s.Complete(ctx, machine)
	if err != nil {
		return Sealed{}, err
	}
	return s.Seal(ctx, run, machine.Set, machine.Made())
}

// Complete takes a run to its end, and returns its record unsealed.
func (s *Station) Complete(ctx context.Context, machine *execute.Machine) (*record.Run, error) {
	if err := machine.Finish(ctx); err != nil {
		return nil, err
	}
	return machine.Seal(s.producer), nil
}
