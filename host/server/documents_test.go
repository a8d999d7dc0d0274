package server

import (
	"context"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
)

func TestAnAuditorsQuotesEndWhereThePassageDoes(t *testing.T) {
	reasoner := host.Injected{
		Description: abi.Description{Name: "brief", Version: "1", Functions: []abi.Function{{Name: "run", Kind: abi.KindReasoner}}},
		Handlers: map[string]host.Handler{"run": host.Typed(func(_ context.Context, in abi.ReasonInput) (abi.ReasonOutput, error) {
			// A part of a sentence is shown with its whole paragraph.
			support := abi.Support{Ref: in.Evidence[0].ID, Quote: "seven years"}
			return abi.ReasonOutput{Claims: []abi.Claim{{Kind: abi.Observed, Statement: support.Quote, ConfidenceMethod: "none", Supports: []abi.Support{support}}}}, nil
		})},
	}
	paragraph := "Invoices are kept for seven years. " + strings.Repeat("This only fills space. ", 160) + "The canary sings."
	documents := []host.Document{{ID: "long", Source: "test", Text: paragraph}}
	s := newSite(t, Options{Run: host.RunOptions{Reasoner: "brief.run", Documents: documents}}, reasoner)
	quotes := "GET /v1/runs/" + s.send("POST /v1/runs", invoices).result().RunID + "/quotes"
	if got := s.send(quotes, "").body; !strings.Contains(got, "canary") {
		t.Errorf("an admin gets %.300s", got)
	}
	if got := s.addUser("cy", access.Auditor).send(quotes, "").body; strings.Contains(got, "canary") || !strings.Contains(got, "seven years") {
		t.Errorf("an auditor gets %.300s", got)
	}
}
