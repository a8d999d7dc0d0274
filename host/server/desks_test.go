package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/record"
)

const (
	mcpSearch = `{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "invoices"}}}`
	mcpFinish = `{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "finish"}}`
)

// openSession returns the id of a new MCP session.
func (v visitor) openSession(headers ...string) string {
	v.site.Helper()
	opened := v.send("POST /mcp", mcpHello, headers...)
	as[any](opened)
	id := opened.Header.Get("Mcp-Session-Id")
	v.send("POST /mcp", `{"jsonrpc": "2.0", "method": "notifications/initialized"}`, "Mcp-Session-Id", id)
	return id
}

func TestASessionIsItsCallersAlone(t *testing.T) {
	s := newSite(t, Options{})
	ada := s.addUser("ada", access.Asker, "default")
	id := ada.openSession()
	for _, other := range []visitor{s.addUser("bo", access.Asker, "default"), {s, testToken}} {
		other.send("POST /mcp", mcpFinish, "Mcp-Session-Id", id).refused(http.StatusNotFound, "not_found")
		other.send("GET /mcp", "", "Mcp-Session-Id", id).refused(http.StatusNotFound, "not_found")
		other.send("DELETE /mcp", "", "Mcp-Session-Id", id).refused(http.StatusNotFound, "not_found")
	}
	// Nor can it be crowded out.
	crowd := s.addUser("cy", access.Asker, "default")
	for range 70 {
		crowd.send("POST /mcp", mcpHello)
	}
	ada.openSession()
	if found := ada.send("POST /mcp", mcpSearch, "Mcp-Session-Id", id); !strings.Contains(found.body, "seven years") {
		t.Errorf("got %s", found.body)
	}
}

func TestRemovingAUserEndsTheirSessions(t *testing.T) {
	s := newSite(t, Options{})
	ada := s.addUser("ada", access.Asker, "default")
	id := ada.openSession()
	as[any](ada.send("POST /mcp", mcpSearch, "Mcp-Session-Id", id))

	s.ok(access.OpenUsers(s.host).Remove(t.Context(), "ada"))
	ada.send("POST /mcp", mcpSearch, "Mcp-Session-Id", id).refused(http.StatusUnauthorized, "unauthorized")
	s.until("the run is sealed as interrupted, and logged as theirs", func() bool {
		sealed := s.sealedRuns()
		return len(sealed) == 1 && sealed[0].Outcome == record.Interrupted && sealed[0].Caller == "ada"
	})
	s.addUser("ada", access.Asker, "default").send("POST /mcp", mcpSearch, "Mcp-Session-Id", id).refused(http.StatusNotFound, "not_found")
}

func TestAnAgentIsOfferedNoToolThatItsCallerWasNotGiven(t *testing.T) {
	s := newSite(t, Options{})
	without := s.add(access.User{Name: "ada", Role: access.Asker, Corpora: []string{"default"}})
	without.send("POST /mcp", mcpHello).refused(http.StatusForbidden, "forbidden")
	without.send("POST /v1/calls", holdCall).refused(http.StatusUnprocessableEntity, "no_such_plugin")
	s.addUser("bo", access.Asker).send("POST /mcp", mcpHello).refused(http.StatusUnprocessableEntity, "no_corpus")
}

func TestMCPRefusesAForeignOrigin(t *testing.T) {
	s := newSite(t, Options{})
	admin := visitor{s, testToken}
	for _, origin := range []string{"https://example.com", "null", "http://127.0.0.1:1", s.url + ".example.com", ""} {
		for _, line := range []string{"POST /mcp", "GET /mcp", "DELETE /mcp"} {
			admin.send(line, mcpHello, "Origin", origin).refused(http.StatusForbidden, "foreign_origin")
		}
	}
	admin.openSession("Origin", s.url)
}
