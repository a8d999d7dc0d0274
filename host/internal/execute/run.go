package execute

import (
	"context"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// DefaultDisk is the budget that keeps a run within what an auditor's spanseal reads.
const DefaultDisk = record.MaxRunBytes / 2

// Ready is a run that can start. Every blob that its descriptor names is in the
// store.
type Ready struct {
	rules.Setup
	// Graph is the approved plan. A run extends a copy of it.
	Graph     *rules.Graph
	Materials rules.Materials
	World     World
	Asking    Asking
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

// Underway is a live run that has started.
type Underway struct {
	*Machine
	Journal *store.Journal
}

// Start opens a run, and takes no step of it.
func (r *Runtime) Start(ctx context.Context, ready Ready) (Underway, error) {
	modules, err := r.Modules(ctx, ready.Descriptor, ready.Materials)
	if err != nil {
		return Underway{}, err
	}
	file := r.Store.Begin()
	return Underway{NewMachine(ready, &liveSource{ready, modules, &journal{runtime: r, file: file, ready: ready}}), file}, nil
}

// Perform makes and seals a run.
func (r *Runtime) Perform(ctx context.Context, ready Ready) (Sealed, error) {
	run, err := r.Start(ctx, ready)
	if err != nil {
		return Sealed{}, err
	}
	ctx, cancel := ready.Timed(ctx)
	defer cancel()
	return r.Finish(ctx, run)
}

// Finish takes a run to its end and seals it. If that fails, its journal stays
// for [Runtime.Recover].
func (r *Runtime) Finish(ctx context.Context, run Underway) (Sealed, error) {
	defer run.Journal.Close()
	sealed, err := r.finishAndSeal(ctx, run.Machine)
	if err != nil {
		return Sealed{}, err
	}
	return sealed, run.Journal.Discard()
}

func (r *Runtime) finishAndSeal(ctx context.Context, machine *Machine) (Sealed, error) {
	run, err := machine.Finish(ctx)
	if err != nil {
		return Sealed{}, err
	}
	return r.Seal(ctx, machine.Ready, run, machine.Made())
}
