package server

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

type bearer struct {
	http.RoundTripper
	token string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	request.Host = "answers.example.com" // as a proxy on the same machine sends it
	return b.RoundTripper.RoundTrip(request)
}

// agent connects the official client, and returns a function that calls a tool.
func (s *site) agent() func(tool string, arguments map[string]any) *sdk.CallToolResult {
	return visitor{s, testToken}.agent("")
}

func (v visitor) agent(query string) func(tool string, arguments map[string]any) *sdk.CallToolResult {
	s := v.site
	transport := &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp" + query, HTTPClient: &http.Client{Transport: bearer{s.client.Transport, v.token}}, MaxRetries: -1}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(s.Context(), transport, nil)
	s.ok(err)
	s.Cleanup(func() { _ = session.Close() })
	return func(tool string, arguments map[string]any) *sdk.CallToolResult {
		s.Helper()
		result, err := session.CallTool(s.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		s.ok(err)
		return result
	}
}

func structured[T any](result *sdk.CallToolResult) (value T) {
	must.Get(0, json.Unmarshal(must.Get(json.Marshal(result.StructuredContent)), &value))
	return value
}

func TestAnAgentsRunIsServedLikeAnyOther(t *testing.T) {
	s := newSite(t, Options{})
	call := s.agent()
	const quote = "Invoices are kept for seven years."
	found := structured[struct {
		Evidence []host.Hit `json:"evidence"`
	}](call("search", map[string]any{"query": "invoices"}))
	call("claim", map[string]any{"statement": quote, "kind": "observed", "supports": []any{map[string]any{"evidence_id": found.Evidence[0].EvidenceID, "quote": quote}}})
	id := structured[host.Result](call("finish", nil)).RunID
	if got := s.send("GET /v1/runs/"+id, "").result(); got.Answer == nil || !strings.HasSuffix(*got.Answer, ": "+quote) {
		t.Errorf("got %+v", got)
	}
	s.wantMetrics(`spanseal_runs_total{mode="ask",outcome="answered"} 1`)

	s.send("POST /mcp", "{}").refused(http.StatusUnsupportedMediaType, "unsupported_media_type")
}

func TestAStopSealsOpenConversations(t *testing.T) {
	s := newSite(t, Options{Limits: Limits{Stop: time.Hour}})
	s.agent()("search", map[string]any{"query": "invoices"})
	s.stop()
	s.ok(s.stopped())
	if runs := s.sealedRuns(); len(runs) != 1 || runs[0].Outcome != record.Interrupted {
		t.Errorf("got %+v", runs)
	}
}

// The site's transport fails the test if a reply names a path.
func TestAnAgentLearnsNoPathFromAFault(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Refresh: time.Nanosecond}})
	call := s.agent()
	s.ok(os.Rename(s.path("policies"), s.path("elsewhere")))
	// The server rests between its looks at the files.
	s.until("a corpus that has gone is not searched", func() bool {
		failed := call("search", map[string]any{"query": "invoices"}).IsError
		if !failed {
			call("finish", nil)
		}
		return failed
	})
	s.ok(os.Rename(s.path("elsewhere"), s.path("policies")))
	call("search", map[string]any{"query": "invoices"})
	s.ok(os.RemoveAll(s.path("artifacts/runs")))
	s.write("artifacts/runs", "a file in the folder's place")
	if !call("finish", nil).IsError {
		t.Error("a run with no place is sealed")
	}
	if n := strings.Count(s.log.String(), "conversation failed"); n != 2 {
		t.Errorf("%d faults are in the log", n)
	}
}

func TestAnAgentLearnsNoPathFromAMoveThatEndsItsRun(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Budget: host.Budget{Disk: 1 << 10}}})
	call := s.agent()
	call("search", map[string]any{"query": "invoices"})
	s.ok(os.RemoveAll(s.path("artifacts/runs")))
	s.write("artifacts/runs", "a file in the folder's place")
	for i := 0; !call("search", map[string]any{"query": "invoices"}).IsError; i++ {
		if i == 100 {
			t.Fatal("the budget is never spent")
		}
	}
	if n := strings.Count(s.log.String(), "conversation failed"); n != 1 {
		t.Errorf("%d faults are in the log", n)
	}
}
