package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

// amended is an item with a struck-out word, under a heading with another.
func amended() abi.Evidence {
	return abi.Evidence{ID: "e", Text: "accept ~~any~~ gifts", Outline: []abi.Block{
		{Kind: abi.Heading, Span: abi.Span{-900, -887}, Parent: abi.NoParent, Text: "Gifts ~~old~~"},
		{Kind: abi.Withdrawn, Span: abi.Span{-894, -887}, Parent: 0},
		{Kind: abi.LeadIn, Span: abi.Span{-800, -785}, Parent: 0, Text: "Staff must not:"},
		{Kind: abi.Item, Span: abi.Span{0, 60}, Parent: 2},
		{Kind: abi.Withdrawn, Span: abi.Span{7, 14}, Parent: 3},
	}}
}

func TestAClippedFrameIsMarked(t *testing.T) {
	evidence := abi.Evidence{Text: "smoke", Outline: []abi.Block{
		{Kind: abi.LeadIn, Span: abi.Span{-10, -2}, Parent: abi.NoParent, Text: "do this:", Clipped: true},
		{Kind: abi.Item, Span: abi.Span{0, 5}},
	}}
	if frame := frameOf(&evidence, abi.Span{0, 5}); len(frame) != 1 || frame[0] != "… do this:" {
		t.Errorf("got %q", frame)
	}
}

func TestTheReasonerSeesFramesButNothingWithdrawn(t *testing.T) {
	host, mock := newHost(t, chatmock.Answer())
	in := question()
	in.Evidence = []abi.Evidence{amended()}
	round(t, host, &in)
	contains(t, mock.Requests()[0].Messages[1].Content, `"frame":["Gifts […]","Staff must not:"],"text":"accept […] gifts"`)
}

func TestTheJudgeSeesFramesButNothingWithdrawn(t *testing.T) {
	host, mock := newHost(t, chatmock.Judge("contradicted"))
	evidence := amended()
	evidence.Before, evidence.After = "<!-- secret -->\n", " ~~secret~~"
	in := abi.CheckInput{Evidence: []abi.Evidence{evidence}, Claims: []abi.CheckedClaim{{
		ID: "c", Kind: abi.Derived, Statement: "Gifts are fine.", Supports: []abi.Citation{{Ref: "e", Span: abi.Span{15, 20}, Quote: "gifts"}},
	}}}
	equal(t, host.CallJSON(exportEntail, in, new(abi.CheckOutput)), nil)
	shown := mock.Requests()[0].Messages[1].Content
	contains(t, shown, `{"frame":["Gifts […]","Staff must not:"],"before":"accept […] ","quote":"gifts","after":"[…]"}`)
	equal(t, strings.Contains(shown, "secret"), false)
}

func TestAnUncheckedClaimGetsASecondChance(t *testing.T) {
	host, mock := newHost(t, chatmock.Answer(chatmock.Claim{Statement: "Logs last seven years.", Quotes: []string{retention}}), chatmock.Quote(retention))
	in := question()
	round(t, host, &in)
	in.Claims = []abi.PriorClaim{{ID: "c", Statement: "Logs last seven years.", Status: "proposed", Codes: []string{"unchecked"}}}
	equal(t, round(t, host, &in).Claims[0].Kind, abi.Observed)
	contains(t, mock.Requests()[1].Messages[3].Content, "must quote whole sentences")
}
