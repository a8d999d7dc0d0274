package verify

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// checkDerive finds the cited bytes again, and expects those claims.
func (a *audit) checkDerive(s *step) bool {
	call, whole := a.checkCall(s, s.node.Functions[0], rules.Handed{})
	if call == nil || call.Fault != nil {
		return whole
	}
	var move abi.ReasonOutput
	if err := json.Unmarshal(call.result.Output, &move); err != nil {
		return a.damage(pluginIO, "fault_differs", call.ID, "the reasoner's output cannot be read: %v", err)
	}
	a.summary.Tokens += move.Tokens
	a.proposed, _ = a.ledger.Propose(move)
	a.summary.Proposed += len(a.proposed)
	for i, claim := range a.proposed {
		if !a.expect(s, supportSpans, claim.ID, record.Event{Type: record.ClaimProposed, Claim: &a.proposed[i]}) {
			return false
		}
	}
	if !a.graph.Extend(s.node, move) {
		a.fail(s, record.RoundsExhausted, planShape, string(record.RoundsExhausted), s.node.ID,
			"the reasoner asked for more tool calls after its last round (%d); raise the preset's rounds", a.descriptor.Workflow.Rounds)
	}
	return true
}

// checkVerify disposes of the claims again, and expects those dispositions.
func (a *audit) checkVerify(s *step) bool {
	var verdicts []rules.Verdicts
	if checkable, _ := a.ledger.Checkable(a.proposed); len(checkable) > 0 {
		for _, check := range s.node.Functions {
			call, whole := a.checkCall(s, check, rules.Handed{})
			if call == nil {
				return whole
			}
			verdicts = append(verdicts, rules.ReadVerdicts(check, call.result.Output, call.Fault))
		}
	}
	for _, claim := range a.proposed {
		disposition := a.ledger.Dispose(claim.ID, verdicts)
		if !a.expect(s, claimDisposition, claim.ID, record.Event{Type: record.ClaimDisposed, Disposition: &disposition}) {
			return false
		}
		a.noteClaim(claim, disposition)
	}
	return true
}

func (a *audit) noteClaim(claim record.Claim, disposition record.Disposition) {
	a.findings = append(a.findings, ClaimFindings(a.ledger, claim.ID)...)
	switch disposition.Status {
	case record.Rejected:
		a.summary.Proposed, a.summary.Rejected = a.summary.Proposed-1, a.summary.Rejected+1
	case record.Validated:
		a.summary.Proposed, a.summary.Validated = a.summary.Proposed-1, a.summary.Validated+1
		for _, support := range claim.Supports {
			if item := a.ledger.Item(support.Ref); item != nil && item.DocID != "" && item.Source == "" && len(a.run.Spec.Sources) == 0 && a.once("source "+item.DocID) {
				a.note(record.Warning, provenance, "source_missing", item.DocID, "document %q does not name its source", item.DocID)
			}
		}
	}
}

// ClaimFindings words the marks on a claim that has been disposed of.
func ClaimFindings(l *rules.Ledger, id string) []record.Finding {
	var f findings
	for _, mark := range l.Disposition(id).Marks {
		f.note(mark.Severity, claimDisposition, mark.Code, id, "%s", WordMark(mark, l.Constraints()))
	}
	return f
}

// WordMark says what a mark on a claim means.
func WordMark(mark record.Mark, constraints record.Constraints) string {
	switch {
	case mark.By != "" && mark.Severity == record.Blocking:
		return fmt.Sprintf("%s rejected the claim: %s", mark.By, cmp.Or(mark.Text, mark.Code))
	case mark.Code == rules.InferenceLimit:
		return fmt.Sprintf("%s: %s", mark.By, mark.Text)
	case mark.Code == rules.CheckFailed:
		return fmt.Sprintf("%s failed to run, so the claim is not validated", mark.By)
	case mark.Code == rules.TooFewSources:
		return fmt.Sprintf("the claim cites fewer than %d documents with distinct text", constraints.MinSupports)
	case mark.Code == rules.CitesTooMuch:
		return fmt.Sprintf("the claim rests on more than %d quotes or %d bytes, counting through other claims; quote only what it needs", rules.MaxGrounds, rules.MaxGroundBytes)
	case mark.Code == rules.TooManyCitations:
		return fmt.Sprintf("the claim would take the answer over %d citations, so it is left out", constraints.MaxCitations)
	default:
		return markWords[mark.Code]
	}
}

var markWords = map[string]string{
	rules.QuoteNotFound:      "the claim cites bytes that do not exist: the id is unknown, the quote is not in that text, or the span cuts a character",
	rules.NotTheQuote:        "an observed claim must be exactly the evidence that it cites, and this one is not",
	rules.CitesWithdrawn:     "the cited text is struck out or commented out, so the document does not say it",
	rules.EchoedInput:        "the cited text only repeats what the tool was told, so it is not evidence",
	rules.Uncited:            "the claim cites nothing",
	rules.RestsOnRejected:    "the claim rests on a rejected claim",
	rules.RestsOnUnvalidated: "the claim rests on one that is assumed or not validated, so it is not validated either",
	rules.Assumption:         "the claim is an assumption, so it stays proposed",
	rules.Unchecked:          "no check could show that the claim follows, so it stays proposed; quote whole sentences in an observed claim, or add a check by a model",
}
