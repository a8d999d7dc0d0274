package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host/internal/guests"
	"github.com/spanseal/spanseal/host/internal/replay"
	"github.com/spanseal/spanseal/host/internal/sandbox"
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

// AuditOptions say what an audit is to show.
type AuditOptions struct {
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
	// Delegate, if set, has workers run the guests of a [Replay], whose word on
	// the result is then taken. All else is still checked here.
	Delegate Delegate
}

// Verdict is what an audit makes of a run.
type Verdict string

// Verdicts.
const (
	Passed        Verdict = "passed"
	Damaged       Verdict = "damaged"         // the record is not whole
	Differs       Verdict = "differs"         // a replay gives something else
	NotAsPinned   Verdict = "not_as_pinned"   // no lock approves it
	NoSignature   Verdict = "no_signature"    // nobody has signed it
	UnknownSigner Verdict = "unknown_signer"  // only untrusted keys have
	BadSignature  Verdict = "bad_signature"   // its signature does not hold
	Missing       Verdict = "missing"         // it was signed, and is gone
	Removed       Verdict = "removed"         // the same, but the log, which anyone can write, explains it
	CouldNotCheck Verdict = "could_not_check" // nothing is known either way
)

// Failed reports whether the verdict speaks against the run.
func (v Verdict) Failed() bool { return v != Passed && v != CouldNotCheck }

// Audit is what is known of one run.
type Audit struct {
	RunID string `json:"run_id"`
	// Location is the run's folder, or the export that holds it.
	Location string  `json:"location"`
	Verdict  Verdict `json:"verdict"`
	// Reasons explain any verdict but Passed.
	Reasons []string `json:"reasons,omitempty"`

	// The rest is absent where the run is too damaged to say.
	Outcome record.Outcome  `json:"outcome,omitzero"`
	Plugins []record.Plugin `json:"plugins,omitempty"`
	record.Verification
	// VerifyFailures counts the blocking findings.
	VerifyFailures int                `json:"verify_failures"`
	Divergence     *record.Divergence `json:"divergence,omitzero"`

	// Depth is how far the run was shown to hold.
	Depth Depth `json:"depth,omitzero"`
	// NotReexecuted counts the calls that ran outside the sandbox.
	NotReexecuted  int  `json:"not_reexecuted"`
	CorpusWithheld bool `json:"corpus_withheld,omitzero"`
	// Pin is the lock that approves the run, and Signer the key that vouches for it.
	Pin      string    `json:"pin,omitzero"`
	Signer   string    `json:"signer,omitzero"`
	SignedAt time.Time `json:"signed_at,omitzero"`
}

// rule gives the audit a verdict, unless an earlier one speaks against the run.
func (a *Audit) rule(verdict Verdict, reasons ...string) {
	if !a.Verdict.Failed() {
		a.Verdict = verdict
	}
	a.Reasons = append(a.Reasons, reasons...)
}

// Audit checks runs on all cores, and returns one audit for each, in order. A
// name is a run's folder, an id or its start, an export, or an artifacts
// folder. Signed runs that are no longer there come last.
func (h *Host) Audit(ctx context.Context, names []string, options AuditOptions) ([]Audit, error) {
	auditor, err := h.newAuditor(ctx, options)
	if err != nil {
		return nil, err
	}
	locator := h.locator()
	defer locator.close()
	var runs []located
	var unopened []Audit
	var empty error
	for _, name := range names {
		found, err := locator.locate(name)
		switch {
		case errors.Is(err, ErrDamaged):
			unopened = append(unopened, Audit{Location: name, Verdict: Damaged, Reasons: []string{err.Error()}})
		case errors.Is(err, errEmpty) && len(options.Keys) > 0:
			empty = err // its signatures may name the runs that it has lost
		case err != nil:
			return nil, err
		}
		runs = append(runs, found...)
	}
	if err := auditor.trust.gather(shelvesOf(runs, locator.named()...)); err != nil {
		return nil, err
	}

	audits := make([]Audit, len(runs))
	var group errgroup.Group
	if group.SetLimit(runtime.GOMAXPROCS(0)); options.Delegate != nil {
		group.SetLimit(delegatedAudits)
	}
	progress, done := h.task("Checking runs"), new(atomic.Int64)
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
	host    *Host
	options AuditOptions
	trust   *trust
	checks  []secondOpinion
}

func (h *Host) newAuditor(ctx context.Context, options AuditOptions) (a *auditor, err error) {
	if options.Depth = cmp.Or(options.Depth, Verify); !slices.Contains([]Depth{Verify, ReplayFrozen, Replay}, options.Depth) {
		return nil, fmt.Errorf("there is no depth %q", options.Depth)
	}
	a = &auditor{host: h, options: options}
	if a.trust, err = readTrust(options.Pins, options.Keys); err != nil {
		return nil, err
	}
	a.checks, err = h.secondOpinions(ctx, options.Checks)
	return a, err
}

func (a *auditor) audit(ctx context.Context, run located) Audit {
	verified, err := a.host.verifier.Verify(ctx, run.Stored)
	audit := Audit{RunID: run.ID, Location: run.where, Verdict: Passed, Verification: verified.Verification}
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

func (a *Audit) describe(verified verify.Result) {
	meta := verified.Run.Meta
	a.RunID, a.Outcome, a.Plugins = meta.RunID, meta.Outcome, meta.Descriptor.Plugins
	a.Depth, a.CorpusWithheld = Verify, verified.Withheld
	for call := range verified.Run.Trace.Calls() {
		if plugin, _ := meta.Descriptor.Plugin(call.Function.Plugin()); plugin.Kind != record.PluginModule {
			a.NotReexecuted++
		}
	}
}

// examine does all that needs a guest or the state machine.
func (a *auditor) examine(ctx context.Context, audit *Audit, verified verify.Result) {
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

func (a *auditor) replay(ctx context.Context, verified verify.Result) (divergence *record.Divergence, err error) {
	if verified.Withheld {
		return nil, fmt.Errorf("it verifies, but cannot be replayed: %w", ErrWithheld)
	}
	var cast *guests.Cast
	if descriptor := verified.Run.Meta.Descriptor; a.options.Depth == Replay {
		if err := a.affordable(descriptor); err != nil {
			return nil, err
		}
		if a.options.Delegate != nil {
			return a.options.Delegate.replay(ctx, verified)
		}
		if cast, err = a.host.guests.Cast(ctx, descriptor, verified.Set); err != nil {
			return nil, err
		}
	}
	return replay.Run(ctx, verified.Run, verified.Set, cast)
}

// affordable refuses a run whose recorded limits, which a replay must use, are
// above the auditor's ceilings.
func (a *auditor) affordable(descriptor record.Descriptor) error {
	if descriptor.Profile != sandbox.Profile {
		return fmt.Errorf("it was made under sandbox profile %d, which this spanseal does not know", descriptor.Profile)
	}
	usual := sandbox.DefaultLimits()
	fuel, memory := cmp.Or(a.options.MaxFuel, 20*usual.Fuel), cmp.Or(a.options.MaxMemory, 4*usual.Memory)
	for _, plugin := range descriptor.Plugins {
		for _, limit := range []struct {
			name, flag     string
			value, ceiling uint64
		}{
			{"fuel", "--max-fuel", plugin.Limits.Fuel, fuel},
			{"fuel_per_byte", "--max-fuel", plugin.Limits.FuelPerByte, fuel / (usual.Fuel / usual.FuelPerByte)},
			{"memory", "--max-memory", plugin.Limits.Memory, memory},
			{"output", "--max-memory", plugin.Limits.Output, memory},
			{"logs", "--max-memory", plugin.Limits.Logs, memory},
		} {
			if limit.value > limit.ceiling {
				return fmt.Errorf("plugin %q has a %s limit of %d, above the ceiling of %d; raise %s to replay it", plugin.Name, limit.name, limit.value, limit.ceiling, limit.flag)
			}
		}
	}
	return nil
}
