package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func wantPicked(t *testing.T, out abi.ReasonOutput) {
	t.Helper()
	equal(t, out, abi.ReasonOutput{Claims: []abi.Claim{{
		Kind: abi.Observed, Statement: retention, ConfidenceMethod: "not stated",
		Supports: []abi.Support{{Ref: "evidence_b", Span: &abi.Span{8, 8 + len(retention)}}},
	}}})
}

func choicesIn(r chatmock.Request) any {
	return r.ResponseFormat.JSONSchema.Schema["properties"].(map[string]any)["quote"].(map[string]any)["enum"]
}

func TestAPickIsAnAnswerOnlyIfTheModelCanAbstain(t *testing.T) {
	ask := func(step chatmock.Step) (abi.ReasonOutput, *chatmock.Mock) {
		host, mock := newHost(t, step)
		host.Config["mode"] = "pick"
		in := withTools()
		return round(t, host, &in), mock
	}
	out, mock := ask(chatmock.Quote(retention))
	wantPicked(t, out)
	equal(t, choicesIn(mock.Requests()[0]), []any{backups, "Policy.", retention, "none"})

	out, _ = ask(chatmock.Say(`{"quote":"` + backups + `"}`))
	equal(t, out, abi.ReasonOutput{Closest: []abi.Place{{Ref: "evidence_a", Span: abi.Span{0, len(backups)}}}})

	out, mock = ask(chatmock.Answer())
	equal(t, out, abi.ReasonOutput{})
	equal(t, len(mock.Requests()), 1)
}

func TestAnInventedPickIsAFailure(t *testing.T) {
	host, _ := newHost(t, chatmock.Quote("Logs are kept for ever."))
	host.Config["mode"] = "pick"
	contains(t, failure(t, host, exportReason, question()), "none of the sentences")
}

func TestAModelThatCannotWriteAnAnswerPicksOne(t *testing.T) {
	for _, failing := range []chatmock.Step{chatmock.Say("Seven years."), chatmock.Finish("length", map[string]any{"content": `{"claims":[`})} {
		host, _ := newHost(t, failing, chatmock.Quote(retention))
		in := question()
		wantPicked(t, round(t, host, &in))

		host, _ = newHost(t, failing, chatmock.Answer())
		contains(t, failure(t, host, exportReason, in), "the model's reply")

		host, mock := newHost(t, failing, chatmock.Quote(retention))
		in.MinSupports = 2
		failure(t, host, exportReason, in)
		equal(t, len(mock.Requests()), 1)
	}
}

func TestAModelThatMisquotesPicks(t *testing.T) {
	host, _ := newHost(t, chatmock.Quote("..."), chatmock.Quote(retention))
	in := question()
	round(t, host, &in)
	in.Claims = []abi.PriorClaim{{ID: "c", Status: "rejected", Codes: []string{"quote_not_found"}}}
	wantPicked(t, round(t, host, &in))
}

func TestOptionsAreDistinctAndCitable(t *testing.T) {
	under := func(leadIn, item string) abi.Evidence {
		return abi.Evidence{Text: item, Outline: []abi.Block{
			{Kind: abi.LeadIn, Span: abi.Span{-99, -99 + len(leadIn)}, Parent: abi.NoParent, Text: leadIn},
			{Kind: abi.Item, Span: abi.Span{0, len(item)}, Parent: 0},
		}}
	}
	var texts []string
	for _, o := range optionsIn([]abi.Evidence{
		under("Do:", "take gifts"), under("Do:", "take gifts"), under("Never:", "take gifts"), amended(), {Text: "Say \"no\"\nat once."},
	}) {
		texts = append(texts, o.text)
	}
	equal(t, strings.Join(texts, "\n"), "take gifts\n(Never:) take gifts\nSay 'no' at once.")
}
