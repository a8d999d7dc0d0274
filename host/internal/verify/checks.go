// Package verify shows that a run's files are whole and agree with each other,
// and that every citation matches its bytes and its source. It runs no guest,
// and takes nothing in a run on trust.
package verify

import (
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// The registered checks. Their ids are part of the run format.
const (
	planShape         = "plan_shape"         // the plan follows from spec, descriptor and the reasoner's moves
	traceTopology     = "trace_topology"     // events are numbered, and steps run in the plan's order
	callLinkage       = "call_linkage"       // each step made its calls, within their budgets
	toolCapability    = "tool_capability"    // every effect was granted
	pluginIO          = "plugin_io"          // inputs and outputs satisfy their schemas
	evidencePaths     = "evidence_paths"     // each piece of evidence has its file
	provenance        = "provenance"         // evidence and indexes come from the pinned corpus or a recorded result
	contentHashes     = "content_hashes"     // ids and payloads match their content
	supportSpans      = "support_spans"      // claims are the reasoner's, and cite the bytes that they say
	claimDisposition  = "claim_disposition"  // each status follows from the checks' verdicts
	finalisation      = "finalisation"       // outcome and answer follow from the claims
	invariantChecksum = "invariant_checksum" // fingerprint, checksum and run id follow from the content
	frames            = "frames"             // each passage has the outline that its document has there
	manifest          = "manifest"           // the folder holds its files, unchanged, and no others
)

// walkChecks are served by one walk along the trace, and hold in every format.
var walkChecks = []string{
	planShape, traceTopology, callLinkage, toolCapability, pluginIO, evidencePaths,
	provenance, contentHashes, supportSpans, claimDisposition, finalisation, invariantChecksum,
}

// laterCheck is one that a format after the first has added. It runs once the
// walk has found the record whole. On a run of an earlier format it only advises:
// what it finds is a warning, and no part of the run's own report.
type laterCheck struct {
	id    string
	since rules.Format
	run   func(*audit)
}

// laterChecks is where a new check is added.
var laterChecks = []laterCheck{
	{frames, 2, (*audit).checkFrames},
}

// contentChecks lists those that the report of a run of some format holds: all of
// that format but the manifest's, which covers the report.
func contentChecks(format rules.Format) []string {
	checks := slices.Clone(walkChecks)
	for _, check := range laterChecks {
		if check.since <= format {
			checks = append(checks, check.id)
		}
	}
	return checks
}

// findings collects what checks notice.
type findings []record.Finding

// note reports something about an intact run.
func (f *findings) note(severity record.Severity, check, code, subject, format string, args ...any) {
	*f = append(*f, record.Finding{Check: check, Code: code, Subject: subject, Severity: severity, Message: fmt.Sprintf(format, args...)})
}

// damage reports that the record is not whole. It returns false, for a check
// that cannot go on.
func (f *findings) damage(check, code, subject, format string, args ...any) bool {
	if causedByMachine(args) {
		code = couldNotRead
	}
	f.note(record.Blocking, check, code, subject, format, args...)
	(*f)[len(*f)-1].Damage = true
	return false
}

// results says how each check went. unfinished is the status of one that found
// nothing blocking.
func (f findings) results(checks []string, unfinished record.CheckStatus) []record.CheckResult {
	results := make([]record.CheckResult, len(checks))
	for i, check := range checks {
		results[i] = record.CheckResult{ID: check, Status: unfinished}
		if slices.ContainsFunc(f, func(f record.Finding) bool { return f.Check == check && f.Severity == record.Blocking }) {
			results[i].Status = record.CheckFailed
		}
	}
	return results
}

// eventName is the subject of a finding about an event.
func eventName(event record.Event) string { return fmt.Sprintf("event %d", event.Seq) }
