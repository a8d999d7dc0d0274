package host_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func TestAModelJudgesOnlyWhatWordsLeaveOpen(t *testing.T) {
	const proved, open, refuted = "Invoices are kept for 7 years.", "Invoices are retained for seven years.", "Invoices are kept for ten years."
	for verdict, judged := range map[string]host.Claim{
		"entailed": {Status: record.Validated, Basis: abi.ByModel}, "unsupported": {Status: record.Rejected},
	} {
		want := map[string]host.Claim{proved: {Status: record.Validated, Basis: abi.ByWords}, open: judged, refuted: {Status: record.Rejected}}
		var claims []chatmock.Claim
		for _, statement := range []string{proved, open, refuted} {
			claims = append(claims, chatmock.Claim{Statement: statement, Quotes: []string{sevenText}})
		}
		mock := chatmock.New("", chatmock.Answer(claims...), chatmock.Judge(verdict), chatmock.Answer())
		server := httptest.NewServer(mock)
		t.Cleanup(server.Close)
		result := desk.New(t, nil).Run(retention, nil, host.RunOptions{Documents: desk.Texts(sevenText), Model: host.Model{Name: "m", URL: server.URL}})
		if len(result.Claims) != len(want) {
			t.Fatalf("got %s with %+v", result.Outcome, result.Findings)
		}
		for _, claim := range result.Claims {
			if own := want[claim.Statement]; claim.Status != own.Status || claim.Basis != own.Basis {
				t.Errorf("judged %s, %q is %s by %q", verdict, claim.Statement, claim.Status, claim.Basis)
			}
		}
		if asked := mock.Requests()[1].Messages[1].Content; !strings.Contains(asked, open) || strings.Contains(asked, proved) || strings.Contains(asked, refuted) {
			t.Errorf("the model was asked %s", asked)
		}
	}
}

func TestAFrameGovernsADerivedClaim(t *testing.T) {
	const rule, myth = "Accept gifts from suppliers.", "Gifts from suppliers are free of tax."
	model := proposing(
		says(abi.Derived, "Staff must not accept gifts from suppliers.", "rules.md: "+rule),
		says(abi.Derived, myth, "myths.md: "+myth),
		says(abi.Derived, rule, "rules.md: "+rule),
	)
	d := desk.New(t, map[string]string{"docs/rules.md": "Staff must not:\n\n- Lie.\n- " + rule + "\n", "docs/myths.md": "# Myths\n\n" + myth + "\n"}, model)
	result := d.Run("May staff accept gifts from suppliers?", nil, host.RunOptions{Corpus: d.Path("docs"), Reasoner: "model.run"})
	desk.WantRun(t, result, record.Answered, "unchecked", "negation_differs")
	if want := "Staff must not accept gifts from suppliers. (derived)"; *result.Answer != want {
		t.Errorf("the answer is %q", *result.Answer)
	}
}
