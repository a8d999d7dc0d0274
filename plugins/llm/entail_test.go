package main

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func claimsToCheck() abi.CheckInput {
	clipped := []abi.Citation{{Ref: "e", Span: abi.Span{4, 20}, Quote: "kept seven years"}}
	return abi.CheckInput{
		Evidence: []abi.Evidence{{ID: "e", Before: "Logs are ", Text: "not kept seven years", After: " any more."}},
		Claims: []abi.CheckedClaim{
			{ID: "quoted", Kind: abi.Observed, Statement: "kept seven years", Supports: clipped},
			{ID: "first", Kind: abi.Derived, Statement: "Logs last seven years.", Supports: clipped},
			{ID: "second", Kind: abi.Derived, Statement: "Logs last.", Supports: []abi.Citation{{Ref: "first", Span: abi.Span{0, 22}, Quote: "Logs last seven years."}}},
		},
	}
}

func TestEntail(t *testing.T) {
	host, mock := newHost(t, chatmock.Say(`{"judgements":[
		{"claim":"C2","reason":"It follows.","verdict":"entailed"},{"claim":"C1","reason":"The source says not.","verdict":"contradicted"}]}`))
	var out abi.CheckOutput
	if err := host.CallJSON(exportEntail, claimsToCheck(), &out); err != nil {
		t.Fatal(err)
	}
	contains(t, mock.Requests()[0].Messages[1].Content, `{"before":"Logs are not ","quote":"kept seven years","after":" any more."}`)
	contains(t, out.Verdicts[1].Inference, "test-model", "not a proof")
	equal(t, out.Verdicts, []abi.Verdict{
		{Claim: "first", Ruling: abi.Reject, Code: "contradicted", Message: "The source says not."},
		{Claim: "second", Ruling: abi.Pass, Basis: abi.ByModel, Inference: out.Verdicts[1].Inference},
	})
}

func TestEntailShowsWhatAToolWasAsked(t *testing.T) {
	host, mock := newHost(t, chatmock.Say(`{"judgements":[{"claim":"C1","verdict":"unsupported"}]}`))
	in := abi.CheckInput{
		Evidence: []abi.Evidence{{ID: "sum", Text: "3", Asked: "1+2"}},
		Claims:   []abi.CheckedClaim{{ID: "c", Kind: abi.Derived, Statement: "Logs last 3 years.", Supports: []abi.Citation{{Ref: "sum", Span: abi.Span{0, 1}, Quote: "3"}}}},
	}
	equal(t, host.CallJSON(exportEntail, in, new(abi.CheckOutput)), nil)
	contains(t, mock.Requests()[0].Messages[1].Content, `{"quote":"3","tool_input":"1+2"}`)
}

func TestEntailAsksNothingOfObservedOrSettledClaims(t *testing.T) {
	host, mock := newHost(t, chatmock.Say("{}"))
	in := claimsToCheck()
	in.Claims[1].Settled, in.Claims[2].Settled = true, true
	var out abi.CheckOutput
	equal(t, host.CallJSON(exportEntail, in, &out), nil)
	equal(t, len(out.Verdicts)+len(mock.Requests()), 0)
}

func TestEntailIsToldHowManyDocumentsAreNeeded(t *testing.T) {
	host, mock := newHost(t, chatmock.Judge("entailed"))
	in := claimsToCheck()
	in.MinSupports = 2
	equal(t, host.CallJSON(exportEntail, in, new(abi.CheckOutput)), nil)
	contains(t, mock.Requests()[0].Messages[0].Content, "at least 2 different documents")
}

func TestEntailFailsUnlessEachClaimIsJudged(t *testing.T) {
	const first = `{"claim":"C1","verdict":"unsupported"}`
	for _, list := range []string{first, first + "," + first, first + `,{"claim":"C3","verdict":"entailed"}`, first + `,{"claim":"C2","verdict":"yes"}`} {
		host, _ := newHost(t, chatmock.Say(`{"judgements":[`+list+`]}`))
		contains(t, failure(t, host, exportEntail, claimsToCheck()), "malformed")
	}
}
