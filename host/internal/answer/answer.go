// Package answer turns a verified run into what a person reads: the answer's
// lines, each quote with its frame and its source, the closest passages, and the
// doubts. The terminal, the page, the report, MCP and Python only lay that out,
// so that no doubt is lost on the way to any of them.
package answer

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

// Of presents a run that verification has found intact.
func Of(verified verify.Result) (*Result, error) {
	run, reader := verified.Run, Reader{verified.Ledger, verified.Materials}
	ending := run.Trace.Ending()
	asked, err := questionOf(run, blob.Reader(verified.Materials.Blobs))
	if err != nil {
		return nil, err
	}
	result := &Result{
		RunID: run.Meta.RunID, SpecID: run.Meta.SpecID, Mode: run.Meta.Descriptor.Mode, Preset: run.Meta.Preset,
		Outcome: ending.Outcome, Question: asked,
		Checks: verified.Checks, Findings: verified.Findings, VerifyFailures: verified.Count(record.Blocking), Summary: verified.Summary,
	}
	if ending.Answer != "" {
		result.Answer = &ending.Answer
	}
	for _, claim := range verified.Ledger.Claims() {
		result.Claims = append(result.Claims, reader.Claim(claim))
	}
	rank := map[record.Status]int{record.Proposed: 1, record.Rejected: 2}
	slices.SortStableFunc(result.Claims, func(a, b Claim) int { return cmp.Compare(rank[a.Status], rank[b.Status]) })
	reader.addGiven(result)

	switch result.Mode {
	case record.ModeCheck:
		if len(verified.Ledger.Closest()) > 0 {
			result.Closest = reader.closest(result.Claims)
		}
	case record.ModeAsk:
		result.Closest = reader.closest(result.Claims)
	case record.ModeSearch:
		result.Hits = []Hit{}
		for _, item := range verified.Ledger.Items() {
			result.Hits = append(result.Hits, reader.Hit(item))
		}
	case record.ModeCall:
		result.Call, err = callOf(verified)
	}
	result.Notice = notice(result, ending.Stop)
	result.Doubts = slices.Concat(claimDoubts(result), callDoubts(result, run.Trace), loggedDoubts(run.Trace), clockDoubts(run.Trace), outsideDoubts(run), reader.CorpusDoubts())
	return result, err
}

// Reader words the evidence and claims of a run, which may still be under way.
type Reader struct {
	Ledger    *rules.Ledger
	Materials rules.Materials
}

// Hit presents a whole passage.
func (r Reader) Hit(item *rules.Item) Hit {
	whole := abi.Span{0, len(item.Text)}
	hit := Hit{Origin: origin(item, whole), Score: item.Score, Text: item.Text}
	if standing := item.Visible(whole); standing != hit.Text {
		hit.Standing = &standing
	}
	return hit
}

// Claim presents a claim with what has become of it.
func (r Reader) Claim(recorded record.Claim) Claim {
	disposition := r.Ledger.Disposition(recorded.ID)
	claim := Claim{
		ID: recorded.ID, Kind: recorded.Kind, Status: disposition.Status, Statement: recorded.Statement,
		Confidence: recorded.Confidence, ConfidenceMethod: recorded.ConfidenceMethod,
	}
	if claim.Status == record.Validated {
		claim.Line, claim.Basis = r.Ledger.Line(claim.ID), r.Ledger.Basis(claim.ID)
	}
	for i, cited := range recorded.Supports {
		support := r.support(cited)
		if item := r.Ledger.Item(cited.Ref); item != nil && i < len(disposition.Sentences) && disposition.Sentences[i] != cited.Span {
			support.Sentence = r.around(item, disposition.Sentences[i])
		}
		claim.Supports = append(claim.Supports, support)
	}
	return claim
}

func (r Reader) support(cited record.Support) Support {
	support := Support{Span: cited.Span, Quote: cited.Quote, SnippetSHA256: cited.SHA256}
	item := r.Ledger.Item(cited.Ref)
	switch {
	case item != nil && cited.Found():
		support.Origin, support.Asked = origin(item, cited.Span), item.Asked()
	case item != nil:
		support.Origin, support.Asked = origin(item, abi.Span{}), item.Asked()
	case r.Ledger.HasClaim(cited.Ref):
		support.ClaimID, support.Where = cited.Ref, "another claim"
	default:
		support.Where = "an unknown source"
	}
	if cited.Found() {
		support.Quote = r.Ledger.Quote(cited)
	}
	return support
}

// around returns a span of evidence that may reach into its document, less what
// is withdrawn. Without the document, it returns the part that the evidence holds.
func (r Reader) around(item *rules.Item, span abi.Span) string {
	outside := func(span abi.Span) (text string) {
		if item.Span != nil && span.Len() > 0 {
			text, _ = rules.VisibleIn(r.Materials.Corpus, item.DocID, span.Shift(item.Span[0]))
		}
		return text
	}
	size := len(item.Text)
	return outside(abi.Span{span[0], 0}) + item.Visible(abi.Span{max(span[0], 0), span[1]}) + outside(abi.Span{size, span[1]})
}

func callOf(verified verify.Result) (*CallResult, error) {
	ending := verified.Run.Trace.Ending()
	result, code := &CallResult{OK: ending.Outcome == record.Answered}, abi.Code(ending.Stop)
	for call := range verified.Run.Trace.Calls() {
		output, err := call.Output.Bytes(blob.Reader(verified.Materials.Blobs), nil)
		if err != nil {
			return nil, err
		}
		result.Fuel, result.Logs = call.Fuel, call.Logs
		if utf8.Valid(output) {
			result.Output = string(output)
		} else {
			result.OutputBytes = output
		}
		if call.Fault != nil {
			code = call.Fault.Code
		}
	}
	for _, finding := range verified.Findings {
		if !result.OK && finding.Code == string(code) {
			result.Error = &CallError{code, finding.Message}
		}
	}
	return result, nil
}
