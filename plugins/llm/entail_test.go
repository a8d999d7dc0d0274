package main

import (
	"slices"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
	"github.com/spanseal/spanseal/plugins/llm/internal/control"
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

// judging replies with those verdicts, the last one first.
func judging(entailed []bool) chatmock.Step {
	var given judgements
	for i, yes := range slices.Backward(entailed) {
		j := judgement{label(claimLabel, i), "The source says not.", "contradicted"}
		if yes {
			j.Verdict = "entailed"
		}
		given.Judgements = append(given.Judgements, j)
	}
	return chatmock.Say(string(asData(&given)))
}

func rightOnControls() (entailed []bool) {
	for _, c := range control.Claims {
		entailed = append(entailed, c.Entailed)
	}
	return entailed
}

func TestOnlyAJudgeThatGetsEveryControlRightCounts(t *testing.T) {
	for pattern := range 1 << len(control.Claims) {
		entailed := []bool{true, true}
		for i := range control.Claims {
			entailed = append(entailed, pattern>>i&1 == 1)
		}
		host, _ := newHost(t, judging(entailed))
		var out abi.CheckOutput
		equal(t, host.CallJSON(exportEntail, claimsToCheck(), &out), nil)
		equal(t, len(out.Verdicts) > 0, slices.Equal(entailed[2:], rightOnControls()))
	}
}

func TestEntail(t *testing.T) {
	host, mock := newHost(t, judging(append([]bool{false, true}, rightOnControls()...)))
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
	host, mock := newHost(t, chatmock.Judge("unsupported"))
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
	rest := ""
	for i := range control.Claims {
		rest += `,{"claim":"` + label(claimLabel, 2+i) + `","verdict":"unsupported"}`
	}
	const first = `{"claim":"C1","verdict":"unsupported"}`
	for _, list := range []string{first, first + "," + first, first + `,{"claim":"C99","verdict":"entailed"}`, first + `,{"claim":"C2","verdict":"yes"}`} {
		host, _ := newHost(t, chatmock.Say(`{"judgements":[`+list+rest+`]}`))
		contains(t, failure(t, host, exportEntail, claimsToCheck()), "malformed")
	}
}
