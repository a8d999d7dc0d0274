package host

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Result is what a sealed run found.
type Result struct {
	RunID   string         `json:"run_id"`
	RunDir  string         `json:"run_dir,omitzero"`
	SpecID  string         `json:"spec_id"`
	Mode    record.Mode    `json:"mode"`
	Outcome record.Outcome `json:"outcome"`
	// Question is the spec's description.
	Question string `json:"question"`
	// Answer is made of validated claims only, and is nil without any.
	Answer *string `json:"answer"`
	// Claims are best first: the validated, then the proposed, then the rejected.
	Claims   []Claim              `json:"claims"`
	Checks   []record.CheckResult `json:"checks"`
	Findings []record.Finding     `json:"findings"`
	// VerifyFailures counts the blocking findings.
	VerifyFailures int            `json:"verify_failures"`
	Summary        record.Summary `json:"summary"`

	// Hits is set for a search, and Call for a call.
	Hits []Hit       `json:"hits,omitzero"`
	Call *CallResult `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON package

	// Resumed means that the run was made earlier; see [RunOptions].
	Resumed bool `json:"-"`
}

// Claim is a statement, what became of it, and the bytes that it cites.
type Claim struct {
	ID               string        `json:"id"`
	Kind             abi.ClaimKind `json:"kind"`
	Status           record.Status `json:"status"`
	Statement        string        `json:"statement"`
	Confidence       float64       `json:"confidence"`
	ConfidenceMethod string        `json:"confidence_method"`
	Supports         []Support     `json:"supports"`
}

// Support is a quotation from evidence or from another claim.
type Support struct {
	Origin
	ClaimID string `json:"claim_id,omitzero"`
	// Span counts from the start of the evidence or the claim's statement.
	Span  abi.Span `json:"span"`
	Quote string   `json:"quote"`
	// SnippetSHA256 is absent if the quote is not where the claim says.
	SnippetSHA256 record.Digest `json:"snippet_sha256,omitzero"`
	// Sentence is the whole sentence, where the quote is only a part of it.
	Sentence string `json:"sentence,omitzero"`
	// Asked is the input, if it is short text, for which a tool gave the result
	// that is quoted. A sum says nothing without it.
	Asked string `json:"asked,omitzero"`
}

// Origin says where a text comes from: a span of a pinned document, or a call.
type Origin struct {
	EvidenceID string    `json:"evidence_id,omitzero"`
	DocID      string    `json:"doc_id,omitzero"`
	DocSpan    *abi.Span `json:"doc_span,omitzero"`
	Title      string    `json:"title,omitzero"`
	Source     string    `json:"source,omitzero"`
	Metadata   abi.JSON  `json:"metadata,omitzero"`
	Page       int       `json:"page,omitzero"`
	Heading    string    `json:"heading,omitzero"`
	// CallID is the call that gave the text, and Function what it called.
	CallID   string     `json:"call_id,omitzero"`
	Function record.Ref `json:"function,omitzero"`
}

// Hit is a passage that a search found.
type Hit struct {
	Origin
	Score float64 `json:"score"`
	Text  string  `json:"text"`
}

// CallResult is what one call gave.
type CallResult struct {
	OK bool `json:"ok"`
	// Output is the exact bytes if they are UTF-8; OutputBytes if they are not.
	Output      string     `json:"output"`
	OutputBytes []byte     `json:"output_base64,omitzero"`
	Fuel        uint64     `json:"fuel"`
	Logs        []abi.Log  `json:"logs,omitempty"`
	Error       *CallError `json:"error"`
}

// CallError is why a call failed.
type CallError struct {
	Code    abi.Code `json:"code"`
	Message string   `json:"message"`
}

// Done reports whether the run did its job, which finding no answer also is.
func (r *Result) Done() bool { return done(r.Outcome) }

func done(outcome record.Outcome) bool {
	return outcome == record.Answered || outcome == record.Insufficient
}

// resultOf presents a run that verification has found intact.
func resultOf(verified verify.Result, dir string) (*Result, error) {
	run, report, set := verified.Run, verified.Verification, verified.Materials
	ending := run.Trace.Ending()
	result := &Result{
		RunID: run.Meta.RunID, RunDir: dir, SpecID: run.Meta.SpecID, Mode: run.Meta.Descriptor.Mode,
		Outcome: ending.Outcome, Question: run.Spec.Description,
		Checks: report.Checks, Findings: report.Findings, VerifyFailures: report.Count(record.Blocking), Summary: report.Summary,
	}
	if ending.Answer != "" {
		result.Answer = &ending.Answer
	}
	view := newView(set, func(evidence *record.Evidence) string { return run.Texts[evidence.SHA256] })
	view.read(run.Trace.Events)
	rank := map[record.Status]int{record.Proposed: 1, record.Rejected: 2}
	result.Claims = view.claims
	slices.SortStableFunc(result.Claims, func(a, b Claim) int { return cmp.Compare(rank[a.Status], rank[b.Status]) })

	switch result.Mode {
	case record.ModeSearch:
		result.Hits = []Hit{}
		for _, event := range run.Trace.Events {
			if event.Evidence != nil {
				result.Hits = append(result.Hits, view.hit(event.Evidence))
			}
		}
	case record.ModeCall:
		return result, result.addCall(run, set)
	}
	return result, nil
}

func (r *Result) addCall(run *record.Run, set rules.Materials) error {
	r.Call = &CallResult{OK: r.Outcome == record.Answered}
	code := abi.Code(run.Trace.Ending().Stop)
	for call := range run.Trace.Calls() {
		output, err := call.Output.Bytes(blob.Reader(set.Blobs), nil)
		if err != nil {
			return err
		}
		if r.Call.Fuel, r.Call.Logs = call.Fuel, call.Logs; utf8.Valid(output) {
			r.Call.Output = string(output)
		} else {
			r.Call.OutputBytes = output
		}
		if call.Fault != nil {
			code = call.Fault.Code
		}
	}
	for _, finding := range r.Findings {
		if !r.Call.OK && finding.Code == string(code) {
			r.Call.Error = &CallError{code, finding.Message}
		}
	}
	return nil
}
