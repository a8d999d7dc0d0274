package verify

import (
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// audit walks a trace, and holds each step to what the record's rules make of
// the results before it.
type audit struct {
	findings
	rules.Materials
	run        *record.Run
	format     rules.Format
	descriptor record.Descriptor
	blobs      record.BlobReader
	// documents is nil without a corpus, and a stand-in where it is withheld.
	documents documents

	graph   *rules.Graph
	ledger  *rules.Ledger
	indexes map[record.Ref]*record.IndexProvenance
	// proposed are the claims that await their disposition.
	proposed []record.Claim
	noted    map[string]bool
	summary  record.Summary
}

type documents interface {
	rules.Documents
	record.Cutter
}

// Content runs every check but the manifest's on a run in memory, which gives the
// report that the run itself holds. approved is the plan that follows from the
// run's spec and descriptor, if the caller has it.
func Content(run *record.Run, materials rules.Materials, approved *rules.Graph) Result {
	a := newAudit(run, materials)
	if approved != nil {
		a.graph = approved.Clone()
	}
	report := a.report()
	return Result{Verification: report, Run: run, Materials: materials, Ledger: a.ledger}
}

func newAudit(run *record.Run, materials rules.Materials) *audit {
	a := &audit{
		Materials: materials, format: rules.Format(run.Meta.Format), run: run, descriptor: run.Meta.Descriptor, blobs: blob.Reader(materials.Blobs),
		indexes: map[record.Ref]*record.IndexProvenance{}, noted: map[string]bool{},
	}
	if materials.Corpus != nil {
		a.documents = struct {
			rules.Documents
			record.Cutter
		}{rules.Pinned(materials.Corpus), materials.Corpus}
	}
	return a
}

// report runs the checks of the run's own format.
func (a *audit) report() record.Verification {
	unfinished := record.CheckSkipped
	a.checkIdentity()
	if a.checkPlan() && a.checkTrace() && a.checkEnding() {
		unfinished = record.CheckPassed
		for _, check := range laterChecks {
			if check.since <= a.format {
				check.run(a)
			}
		}
	}
	return record.Verification{Checks: a.results(contentChecks(a.format), unfinished), Findings: a.findings, Summary: a.summary}
}

// advice runs the checks that came after the format of a run which is whole.
func (a *audit) advice() findings {
	a.findings = nil
	for _, check := range laterChecks {
		if check.since > a.format {
			check.run(a)
		}
	}
	for i := range a.findings {
		a.findings[i].Severity, a.findings[i].Damage = record.Warning, false
	}
	return a.findings
}

// once reports whether this is the first time that key comes up.
func (a *audit) once(key string) bool {
	first := !a.noted[key]
	a.noted[key] = true
	return first
}

func (a *audit) checkIdentity() {
	stored, derived := a.run.Meta, a.run.DeriveMeta()
	for _, field := range []struct{ name, stored, derived string }{
		{"spec_id", stored.SpecID, derived.SpecID},
		{"plan_id", stored.PlanID, derived.PlanID},
		{"outcome", string(stored.Outcome), string(derived.Outcome)},
		{"fingerprint", string(stored.Fingerprint), string(derived.Fingerprint)},
		{"invariant_checksum", string(stored.Checksum), string(derived.Checksum)},
		{"run_id", stored.RunID, derived.RunID},
	} {
		if field.stored != field.derived {
			a.damage(invariantChecksum, field.name+"_differs", record.MetaFile,
				"%s has the %s %q, but the run's content gives %q", record.MetaFile, field.name, field.stored, field.derived)
		}
	}
}

func (a *audit) checkEnding() bool {
	ending := a.run.Trace.Ending()
	want := record.Ending{Outcome: record.Interrupted, Stop: ending.Stop}
	if ending.Stop == "" {
		want = a.ledger.Ending(a.descriptor.Mode)
	} else if reason := ending.Stop.Reason(); reason != "" {
		a.note(record.Blocking, finalisation, string(ending.Stop), "run", "the run was interrupted: %s", reason)
	} else {
		return a.damage(finalisation, "unknown_stop", "run", "%q is no reason to stop a run", ending.Stop)
	}
	return a.same(finalisation, "ending_differs", "run", "the run's ending", ending, want)
}

// same reports damage unless two models have one canonical form.
func (a *audit) same(check, code, subject, what string, got, want any) bool {
	if differences := jsondiff.Models(want, got); len(differences) > 0 {
		return a.damage(check, code, subject, "%s is not what the record gives: %s", what, differences[0])
	}
	return true
}
