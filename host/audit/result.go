package audit

import (
	"slices"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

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
	Missing       Verdict = "missing"         // it was signed or logged, and is gone
	Removed       Verdict = "removed"         // the same, but the log says who removed it, under a trusted signature if any is asked for
	Unfinished    Verdict = "unfinished"      // it reached outside, and was never sealed
	NotLogged     Verdict = "not_logged"      // the log names no such run
	Rewritten     Verdict = "rewritten"       // a log does not begin as it did at a checkpoint
	BadTime       Verdict = "bad_time"        // a log has no sound time stamp, or its dates contradict one
	CouldNotCheck Verdict = "could_not_check" // nothing is known either way
)

// Failed reports whether the verdict speaks against the run. [CouldNotCheck]
// and [Removed] do not, so to trust a run, compare with [Passed].
func (v Verdict) Failed() bool { return v != Passed && v != CouldNotCheck && v != Removed }

// Report is all that an audit found.
type Report struct {
	// Runs has those that were named, in order, and then those that should be there.
	Runs []Result `json:"runs"`
	// Logs has those that came with them.
	Logs []LogResult `json:"logs"`
}

// Verdicts returns those of the runs and of the logs.
func (r *Report) Verdicts() (verdicts []Verdict) {
	for _, run := range r.Runs {
		verdicts = append(verdicts, run.Verdict)
	}
	for _, log := range r.Logs {
		verdicts = append(verdicts, log.Verdict)
	}
	return verdicts
}

// Passed reports whether every run and every log has.
func (r *Report) Passed() bool {
	return !slices.ContainsFunc(r.Verdicts(), func(v Verdict) bool { return v != Passed })
}

// Result is what is known of one run.
type Result struct {
	RunID string `json:"run_id"`
	// Location is the run's folder, or the export that holds it.
	Location string  `json:"location"`
	Verdict  Verdict `json:"verdict"`
	// Reasons explain any verdict but Passed.
	Reasons []string `json:"reasons,omitempty"`

	// The rest is absent where the run is too damaged to say.
	Question string          `json:"question,omitzero"`
	Outcome  record.Outcome  `json:"outcome,omitzero"`
	Plugins  []record.Plugin `json:"plugins,omitempty"`
	record.Verification
	// VerifyFailures counts the blocking findings.
	VerifyFailures int                `json:"verify_failures"`
	Divergence     *record.Divergence `json:"divergence,omitzero"`

	// Depth is how far the run was shown to hold.
	Depth Depth `json:"depth,omitzero"`
	// NotReexecuted counts the calls that ran outside the sandbox.
	NotReexecuted  int  `json:"not_reexecuted"`
	CorpusWithheld bool `json:"corpus_withheld,omitzero"`
	// Withdrawal is the index of the log's entry for which the corpus was erased.
	Withdrawal *int64 `json:"withdrawal,omitzero"`
	// Pin is the lock that approves the run, and Signer the key that vouches for it.
	Pin    string `json:"pin,omitzero"`
	Signer string `json:"signer,omitzero"`
	// SignedAt is only the signer's own word. StampedAt is an authority's, that
	// the run existed by then.
	SignedAt  time.Time `json:"signed_at,omitzero"`
	StampedAt time.Time `json:"stamped_at,omitzero"`
	// Entries are the indexes of its askings in the log.
	Entries []int64 `json:"entries,omitempty"`
}

// rule gives a verdict, unless an earlier one speaks against the run.
func (r *Result) rule(verdict Verdict, reasons ...string) {
	if !r.Verdict.Failed() {
		r.Verdict = verdict
	}
	r.Reasons = append(r.Reasons, reasons...)
}

func (r *Result) describe(review *host.Review) {
	meta := review.Run.Meta
	r.Verification = record.Verification{Checks: review.Checks, Findings: review.Findings, Summary: review.Summary}
	r.RunID, r.Outcome, r.Plugins = meta.RunID, meta.Outcome, meta.Descriptor.Plugins
	r.Question, r.Depth, r.CorpusWithheld = review.Run.Spec.Description, Verify, review.Withheld()
	for call := range review.Run.Trace.Calls() {
		if !meta.Descriptor.Sandboxed(call.Function) {
			r.NotReexecuted++
		}
	}
}
