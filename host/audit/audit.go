// Package audit is for whoever trusts neither a run's plugins nor its operator.
// [Runs] verifies and replays sealed runs, and holds them to locks and keys.
// [Sign] and [Export] prepare runs for that, and [Diff] says why two differ.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/station"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Depth is how far an audit goes. Each includes verification.
type Depth string

// Depths.
const (
	// Verify shows that the files are whole and agree with each other, and that
	// every citation matches its source.
	Verify Depth = "verify"
	// ReplayFrozen shows that the recorded results, fed back, give the trace.
	ReplayFrozen Depth = "replay_frozen"
	// Replay shows that the run's modules give every result and its fuel. It
	// alone runs the run's guests, offline.
	Replay Depth = "replay"
)

// Options say what an audit is to show.
type Options struct {
	// Depth defaults to Verify.
	Depth Depth
	// Pins are lock files and Keys are public keys. A run must match one of each.
	Pins, Keys []string
	// Checks are plugins, by name or path, whose checks are applied to each
	// run's claims. They get no effects, and change no run.
	Checks []string
	// MaxFuel and MaxMemory are the most that a replay grants one call. Zero
	// means several times a plugin's default limit.
	MaxFuel, MaxMemory uint64
	// Workers, if set, run the guests of a [Replay], and their word on the result
	// is taken. All else is still checked here.
	Workers host.Workers
}

// remoteAudits is how many runs an audit keeps under way with workers.
const remoteAudits = 64

// Runs checks runs on all cores, and returns one result for each, in order. A
// name is a run's folder, an id or its start, an export, or an artifacts
// folder. Signed runs that are no longer there come last.
func Runs(ctx context.Context, h *host.Host, names []string, options Options) ([]Result, error) {
	if len(names) == 0 {
		return nil, errors.New("no run is named, and an audit of none would seem to pass")
	}
	auditor, err := newAuditor(ctx, station.Of(h), options)
	if err != nil {
		return nil, err
	}
	locator := locate.New(station.Of(h))
	defer locator.Close()
	var runs []locate.Run
	var unopened []Result
	var empty error
	for _, name := range names {
		found, err := locator.Find(name)
		switch {
		case errors.Is(err, host.ErrDamaged):
			reason := strings.TrimSuffix(err.Error()+"; "+host.Hint(err), "; ")
			unopened = append(unopened, Result{Location: name, Verdict: Damaged, Reasons: []string{reason}})
		case errors.Is(err, locate.ErrEmpty) && len(options.Keys) > 0:
			empty = err // its signatures may name the runs that it has lost
		case err != nil:
			return nil, err
		}
		runs = append(runs, found...)
	}
	if err := auditor.trust.gather(locate.ShelvesOf(runs, locator.Named()...)); err != nil {
		return nil, err
	}

	audits := make([]Result, len(runs))
	var group errgroup.Group
	if group.SetLimit(runtime.GOMAXPROCS(0)); options.Workers != nil {
		group.SetLimit(remoteAudits)
	}
	progress, done := auditor.station.Task("Checking runs"), new(atomic.Int64)
	for i, run := range runs {
		group.Go(func() error {
			audits[i] = auditor.audit(ctx, run)
			progress(done.Add(1), int64(len(runs)))
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	missing, err := auditor.trust.missing(audits)
	if len(missing) == 0 {
		err = cmp.Or(err, empty)
	}
	return slices.Concat(audits, unopened, missing), err
}

type auditor struct {
	station *station.Station
	options Options
	trust   *trust
	checks  []secondOpinion
}

func newAuditor(ctx context.Context, s *station.Station, options Options) (a *auditor, err error) {
	if options.Depth = cmp.Or(options.Depth, Verify); !slices.Contains([]Depth{Verify, ReplayFrozen, Replay}, options.Depth) {
		return nil, fmt.Errorf("there is no depth %q", options.Depth)
	}
	a = &auditor{station: s, options: options}
	if a.trust, err = readTrust(options.Pins, options.Keys); err != nil {
		return nil, err
	}
	a.checks, err = secondOpinions(ctx, s, options.Checks)
	return a, err
}

func (a *auditor) audit(ctx context.Context, run locate.Run) Result {
	verified, err := a.station.Verifier.Verify(ctx, run.Stored)
	audit := Result{RunID: run.ID, Location: run.Where, Verdict: Passed, Verification: verified.Verification}
	switch {
	case err != nil:
		audit.rule(CouldNotCheck, err.Error())
	case verified.Damaged():
		for _, finding := range verified.Findings {
			if finding.Damage {
				audit.rule(Damaged, finding.Check+": "+finding.Message)
			}
		}
	default:
		audit.describe(verified)
		// A module that no lock or key vouches for is never compiled.
		if a.trust.check(&audit, run, verified); audit.Verdict == Passed {
			a.examine(ctx, &audit, verified)
		}
	}
	audit.VerifyFailures = audit.Count(record.Blocking)
	return audit
}

// examine does all that needs a guest or the state machine.
func (a *auditor) examine(ctx context.Context, audit *Result, verified verify.Result) {
	for _, check := range a.checks {
		if err := check.apply(ctx, audit, verified); err != nil {
			audit.rule(CouldNotCheck, err.Error())
		}
	}
	if a.options.Depth == Verify {
		return
	}
	var err error
	switch audit.Divergence, err = a.replay(ctx, verified); {
	case err != nil:
		audit.rule(CouldNotCheck, err.Error())
	case audit.Divergence != nil:
		audit.rule(Differs, audit.Divergence.Reason)
	default:
		audit.Depth = a.options.Depth
	}
}
