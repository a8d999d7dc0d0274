package mcp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
)

// post sends one request with pairs of a header and its value.
func (s *service) post(path, method, params string, headers ...string) *httptest.ResponseRecorder {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": {%s}}`, method, params)
	request := httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, path, strings.NewReader(body))
	headers = append(headers, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, request)
	return reply
}

func (s *service) initialize() *httptest.ResponseRecorder {
	return s.post("/", "initialize", `"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}`)
}

func (s *service) callIn(session *httptest.ResponseRecorder, tool, arguments string) *httptest.ResponseRecorder {
	return s.post("/", "tools/call", fmt.Sprintf(`"name": %q, "arguments": %s`, tool, arguments), "Mcp-Session-Id", session.Header().Get("Mcp-Session-Id"))
}

func TestTheLongestIdleSessionMakesWay(t *testing.T) {
	s := serve(t, mcp.Options{})
	first, second := s.initialize(), s.initialize()
	s.callIn(second, "calc_calculate", `{"expression": "2"}`)
	for range 62 {
		s.initialize()
	}
	s.callIn(first, "calc_calculate", `{"expression": "1"}`)
	if reply := s.initialize(); reply.Code != http.StatusOK {
		t.Fatalf("one more session gave %d", reply.Code)
	}
	review, err := s.host.Review(t.Context(), s.nextRun(record.Interrupted).RunID)
	if err != nil {
		t.Fatal(err)
	}
	defer review.Close()
	agent, _ := review.Run.Meta.Descriptor.Plugin("agent")
	if config, _ := review.Blob(agent.Config); string(config) != `{"name":"old","version":"1"}` {
		t.Errorf("the agent is recorded as %s", config)
	}
	if reply := s.callIn(second, "finish", `{}`); reply.Code != http.StatusNotFound {
		t.Errorf("the session that made way gave %d", reply.Code)
	}
	s.callIn(first, "finish", `{}`)
	s.nextRun(record.Insufficient)
}

func TestABusySessionDoesNotMakeWay(t *testing.T) {
	tool, begun, release := slow()
	s := serve(t, mcp.Options{MaxSessions: 1}, tool)
	busy, done := s.initialize(), make(chan *httptest.ResponseRecorder)
	go func() { done <- s.callIn(busy, "go_slow", `{"input": 1}`) }()
	<-begun
	if reply := s.initialize(); reply.Code != http.StatusServiceUnavailable || reply.Header().Get("Retry-After") == "" {
		t.Errorf("a second session gave %d", reply.Code)
	}
	close(release)
	if reply := (<-done).Body.String(); !strings.Contains(reply, "evidence_id") {
		t.Errorf("the call gave %s", reply)
	}
}

func (s *service) sessionless(path, client, method, tool, arguments string) *httptest.ResponseRecorder {
	params := fmt.Sprintf(`"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {},
		"io.modelcontextprotocol/clientInfo": {"name": %q, "version": "1"}}`, client)
	if tool != "" {
		params += fmt.Sprintf(`, "name": %q, "arguments": %s`, tool, arguments)
	}
	return s.post(path, method, params, "Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", method, "Mcp-Name", tool)
}

func TestAClientCannotJoinTheRunOfAnotherOfItsName(t *testing.T) {
	s := serve(t, mcp.Options{})
	connect := func(path, client string, want int) {
		t.Helper()
		if reply := s.sessionless(path, client, "server/discover", "", ""); reply.Code != want {
			t.Errorf("%s at %s got %d %s", client, path, reply.Code, reply.Body)
		}
	}
	connect("/", "twin", http.StatusOK)
	connect("/", "twin", http.StatusConflict)
	s.sessionless("/", "twin", "tools/call", "calc_calculate", `{"expression": "2"}`)
	connect("/", "twin", http.StatusConflict)
	connect("/", "other", http.StatusOK)
	connect("/?conversation=2", "twin", http.StatusOK)
	s.sessionless("/", "twin", "tools/call", "finish", `{}`)
	s.nextRun(record.Insufficient)
	connect("/", "twin", http.StatusOK)
}

func TestAClientThatIsTurnedAwayFallsBackOnASession(t *testing.T) {
	site := httptest.NewServer(serve(t, mcp.Options{}))
	defer site.Close()
	var versions []string
	for range 2 {
		session := must.Get(sdk.NewClient(&sdk.Implementation{Name: "twin"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: site.URL}, nil))
		versions = append(versions, session.InitializeResult().ProtocolVersion)
		must.OK(t, session.Close())
	}
	if versions[1] >= versions[0] {
		t.Errorf("the versions are %q", versions)
	}
}

func TestAClientWithoutSessions(t *testing.T) {
	s := serve(t, mcp.Options{})
	call := func(path, client, tool, arguments string) string {
		return s.sessionless(path, client, "tools/call", tool, arguments).Body.String()
	}
	call("/", "new", "claim", fmt.Sprintf(`{"statement": %q, "kind": "observed", "supports": [{"doc_id": "records.md"}]}`, invoices))
	for _, reply := range []string{call("/", "other", "finish", `{}`), call("/?conversation=2", "new", "finish", `{}`)} {
		if !strings.Contains(reply, "nothing to finish") {
			t.Errorf("another conversation gave %s", reply)
		}
	}
	if reply := call("/", "new", "finish", `{}`); !strings.Contains(reply, invoices) || strings.Contains(reply, "run_dir") {
		t.Fatalf("finish gave %s", reply)
	}
	s.nextRun(record.Answered)

	if reply := s.post("/", "tools/call", `"name": "finish"`).Body.String(); !strings.Contains(reply, "names no session") {
		t.Errorf("an earlier version without its session gave %s", reply)
	}
}
