// Package audit is for whoever trusts neither a run's plugins nor its operator.
// [Inspect] verifies and replays sealed runs, and holds them to their log, and to
// locks, keys and checkpoints. A [Notary] and [ExportPeriod] prepare a whole period
// for that, and [Sign] and [Export] chosen runs. [Diff] says why two runs differ.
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
	// Checkpoints are files that the auditor kept: checkpoints, or the exports of
	// earlier periods. Each log must begin as it did at every one of them, and all
	// its runs must be there.
	Checkpoints []string
	// TSACerts are PEM files of time-stamping authorities, or of their issuers. Each
	// log must have a time stamp, and its dates must agree with all that it has.
	TSACerts []string
	// AllowRemoved leaves the runs that would be [Removed] out of the report's own,
	// so that it may pass. Its logs still name them as absent.
	AllowRemoved bool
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

// Runs is [Inspect] as one list, in which a log that did not pass comes last.
func Runs(ctx context.Context, h *host.Host, names []string, options Options) ([]Result, error) {
	report, err := Inspect(ctx, h, names, options)
	if err != nil {
		return nil, err
	}
	results := report.Runs
	for _, log := range report.Logs {
		if log.Verdict != Passed {
			results = append(results, Result{Location: log.Location, Verdict: log.Verdict, Reasons: log.Reasons})
		}
	}
	return results, nil
}

// Inspect checks runs on all cores, and the logs that came with them. A name is a
// run's folder, an id or its start, an export, or an artifacts folder.
func Inspect(ctx context.Context, h *host.Host, names []string, options Options) (*Report, error) {
	if len(names) == 0 {
		return nil, errors.New("no run is named, and an audit of none would seem to pass")
	}
	auditor, err := newAuditor(ctx, h, options)
	if err != nil {
		return nil, err
	}
	locator := locate.New(h.Options().ArtifactsDir)
	defer locator.Close()
	var runs []locate.Run
	var unopened []Result
	var empty error
	for _, name := range names {
		found, err := locator.Find(name)
		switch {
		case errors.Is(err, host.ErrDamaged):
			unopened = append(unopened, Result{Location: name, Verdict: Damaged, Reasons: []string{withHint(err)}})
		case errors.Is(err, locate.ErrEmpty) && len(options.Keys)+len(options.Checkpoints) > 0:
			empty = err // its signatures or its log may name the runs that it has lost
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
	group.SetLimit(runtime.GOMAXPROCS(0))
	if options.Workers != nil {
		group.SetLimit(remoteAudits)
	}
	checked := checking(h, len(runs))
	for i, run := range runs {
		group.Go(func() error {
			audits[i] = auditor.audit(ctx, run)
			checked()
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	logs, gaps := auditor.trust.finishLogs()
	missing, err := auditor.trust.missing(slices.Concat(audits, gaps))
	report := &Report{slices.Concat(audits, unopened, gaps, missing), logs}
	if options.AllowRemoved {
		report.Runs = slices.DeleteFunc(report.Runs, func(run Result) bool { return run.Verdict == Removed })
	}
	if len(gaps)+len(missing) == 0 && !slices.ContainsFunc(logs, func(log LogResult) bool { return log.Verdict.Failed() }) {
		err = cmp.Or(err, empty)
	}
	return report, err
}

// withHint words an error as a reason.
func withHint(err error) string { return strings.TrimSuffix(err.Error()+"; "+host.Hint(err), "; ") }

// checking returns the function to call as each of so many runs has been checked.
func checking(h *host.Host, total int) func() {
	var done atomic.Int64
	return func() {
		h.Options().Progress(host.Progress{Task: "Checking runs", Done: done.Add(1), Total: int64(total)})
	}
}

type auditor struct {
	host     *host.Host
	options  Options
	trust    *trust
	opinions []*host.SecondOpinion
}

func newAuditor(ctx context.Context, h *host.Host, options Options) (a *auditor, err error) {
	options.Depth = cmp.Or(options.Depth, Verify)
	if !slices.Contains([]Depth{Verify, ReplayFrozen, Replay}, options.Depth) {
		return nil, fmt.Errorf("there is no depth %q", options.Depth)
	}
	a = &auditor{host: h, options: options}
	if a.trust, err = readTrust(options); err != nil {
		return nil, err
	}
	for _, name := range options.Checks {
		opinion, err := h.SecondOpinion(ctx, name)
		if err != nil {
			return nil, err
		}
		a.opinions = append(a.opinions, opinion)
	}
	return a, nil
}

func (a *auditor) audit(ctx context.Context, run locate.Run) Result {
	audit := Result{RunID: run.ID, Location: run.Where, Verdict: Passed}
	review, err := a.host.ReviewFiles(ctx, run.FS, run.ID, run.Withheld...)
	switch damaged, isDamage := errors.AsType[*host.DamagedError](err); {
	case isDamage:
		audit.Verification = damaged.Verification
		for _, finding := range damaged.Findings {
			if finding.Damage {
				audit.rule(Damaged, finding.Check+": "+finding.Message)
			}
		}
	case err != nil:
		audit.rule(CouldNotCheck, err.Error())
	default:
		audit.describe(review)
		a.trust.check(&audit, run.Shelf, review)
		// A module that no lock or key vouches for is never compiled.
		if audit.Verdict == Passed {
			a.examine(ctx, &audit, review)
		}
	}
	audit.VerifyFailures = audit.Count(record.Blocking)
	return audit
}

// examine does all that needs a plugin or the executor.
func (a *auditor) examine(ctx context.Context, audit *Result, review *host.Review) {
	for _, opinion := range a.opinions {
		report, err := opinion.Of(ctx, review)
		if err != nil {
			audit.rule(CouldNotCheck, err.Error())
		}
		audit.Checks, audit.Findings = append(audit.Checks, report.Checks...), append(audit.Findings, report.Findings...)
	}
	if a.options.Depth == Verify {
		return
	}
	var err error
	audit.Divergence, err = review.Replay(ctx, host.ReplayOptions{
		Frozen: a.options.Depth == ReplayFrozen, MaxFuel: a.options.MaxFuel, MaxMemory: a.options.MaxMemory, Workers: a.options.Workers,
	})
	switch {
	case errors.Is(err, host.ErrWithheld) && audit.Withdrawal != nil:
		audit.rule(CouldNotCheck, fmt.Sprintf("its corpus was erased when a document in it was withdrawn (entry %d of the log), "+
			"so it can be verified, but never replayed", *audit.Withdrawal))
	case err != nil:
		audit.rule(CouldNotCheck, err.Error())
	case audit.Divergence != nil:
		audit.rule(Differs, audit.Divergence.Reason)
	default:
		audit.Depth = a.options.Depth
	}
}
