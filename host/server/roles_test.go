package server

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/access"
)

// probe is a request that a route would answer. {id} in it is a run.
type probe struct {
	// may lists who gets past the door: "stranger" has no token, and "owner" is the
	// asker who made the run, where "asker" is any other.
	may string
	// query and body are added to the route's pattern.
	query, body string
	// passed is the status of those who get past, if it is not 200.
	passed int
}

const (
	forAll      = "stranger asker owner auditor admin"
	forUsers    = "asker owner auditor admin"
	forAskers   = "asker owner admin"
	forAuditors = "auditor admin"
	forReaders  = "owner auditor admin"
)

// probes has a row for every route. Each row is also used to look for leaks.
var probes = map[string]probe{
	"GET /{$}":                   {may: forAll},
	"GET /page/{file...}":        {may: forAll},
	"GET /health":                {may: forAll},
	"GET /metrics":               {may: forAuditors},
	"GET /openapi.json":          {may: forUsers},
	"GET /v1/me":                 {may: forUsers},
	"GET /v1/server":             {may: forUsers},
	"POST /v1/runs":              {may: forAskers, body: invoices},
	"POST /v1/searches":          {may: forAskers, body: `{"query": "invoices"}`},
	"POST /v1/checks":            {may: forAskers, body: `{"answer": "Invoices are kept."}`},
	"POST /v1/calls":             {may: forAskers, body: `{"plugin": "echo", "function": "run"}`},
	"GET /v1/plugins":            {may: forUsers},
	"GET /v1/runs":               {may: forUsers},
	"GET /v1/rechecks":           {may: forAuditors},
	"GET /v1/runs/{id}":          {may: forReaders},
	"GET /v1/runs/{id}/manifest": {may: forReaders},
	"GET /v1/runs/{id}/trace":    {may: forReaders},
	"GET /v1/runs/{id}/report":   {may: forReaders},
	"GET /v1/runs/{id}/export":   {may: forReaders},
	"POST /v1/runs/{id}/verify":  {may: forReaders},
	"POST /v1/runs/{id}/replay":  {may: forReaders},

	"GET /v1/runs/{id}/quotes":           {may: forReaders},
	"GET /v1/runs/{id}/documents":        {may: "owner admin"},
	"GET /v1/runs/{id}/excerpt":          {may: forReaders, query: "?doc_id=records.md&start=11&end=19&around=999"},
	"GET /v1/runs/{id}/original":         {may: forReaders, query: "?mistyped=1", passed: http.StatusUnprocessableEntity},
	"GET /v1/corpora":                    {may: forAuditors},
	"GET /v1/corpora/{corpus}/documents": {may: "admin"},
	"GET /v1/corpora/{corpus}/excerpt":   {may: "admin", query: "?doc_id=records.md&around=999"},
	"GET /v1/corpora/{corpus}/original":  {may: "admin", query: "?doc_id=records.md", passed: http.StatusNotFound},

	"GET /v1/runs/{id}/corrections":        {may: forReaders},
	"POST /v1/runs/{id}/corrections":       {may: forReaders, body: `{"kind": "unanswerable"}`},
	"GET /v1/corpora/{corpus}/corrections": {may: "admin"},
	"GET /v1/corpora/{corpus}/suite":       {may: "admin"},

	"GET /v1/log":        {may: forAuditors},
	"GET /v1/log/state":  {may: forAuditors},
	"GET /v1/log/export": {may: forAuditors, passed: http.StatusConflict},

	"POST /mcp":   {may: forAskers, body: mcpHello},
	"GET /mcp":    {may: forAskers},
	"DELETE /mcp": {may: forAskers},
}

const mcpHello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize",
	"params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`

// line returns the request's first line, for the run of that id.
func (v probe) line(pattern, id string) string {
	return strings.NewReplacer("{id}", id, "{$}", "", "{corpus}", "default", "{file...}", "main.js").Replace(pattern + v.query)
}

// visitor sends requests with a token of its own.
type visitor struct {
	site  *site
	token string
}

func (s *site) addUser(name string, role access.Role, corpora ...string) visitor {
	s.Helper()
	user := access.User{Name: name, Role: role, Corpora: corpora}
	if role == access.Asker {
		user.Plugins = []string{"hold"} // it is Go code, and an agent is offered it
	}
	return s.add(user)
}

func (s *site) add(user access.User) visitor {
	s.Helper()
	token, err := access.OpenUsers(s.host).Add(s.Context(), user)
	s.ok(err)
	return visitor{s, token}
}

// send takes headers as pairs of a name and a value.
func (v visitor) send(line, body string, headers ...string) reply {
	v.site.Helper()
	request := v.site.request(line, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+v.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return v.site.do(request)
}

func TestEveryRouteIsPutToEveryRole(t *testing.T) {
	s := newSite(t, Options{})
	callers := map[string]visitor{
		"stranger": {s, "spanseal_nobody"},
		"asker":    s.addUser("bo", access.Asker, "default"),
		"owner":    s.addUser("ada", access.Asker, "default"),
		"auditor":  s.addUser("cy", access.Auditor),
		"admin":    s.addUser("di", access.Admin),
	}
	id := callers["owner"].send("POST /v1/runs", `{"spec": {"description": "How long are contracts kept?"}}`).result().RunID
	if len(s.routes()) != len(probes) {
		t.Errorf("there are %d routes, and %d rows in probes", len(s.routes()), len(probes))
	}
	for _, route := range s.routes() {
		v, found := probes[route.pattern]
		if !found {
			t.Errorf("%s has no row in probes", route.pattern)
			continue
		}
		for name, caller := range callers {
			got := caller.send(v.line(route.pattern, id), strings.ReplaceAll(v.body, "{id}", id))
			if want := v.status(route.pattern, name); got.StatusCode != want {
				t.Errorf("%s gives the %s %d, not %d: %.200s", route.pattern, name, got.StatusCode, want, got.body)
			}
		}
	}
}

func (v probe) status(pattern, caller string) int {
	may := strings.Fields(v.may)
	switch allowed := slices.Contains(may, caller); {
	case allowed && (pattern == "GET /mcp" || pattern == "DELETE /mcp"):
		return http.StatusBadRequest // they name no session
	case allowed:
		return cmp.Or(v.passed, http.StatusOK)
	case caller == "stranger":
		return http.StatusUnauthorized
	case strings.Contains(pattern, "{id}") && caller != "auditor":
		return http.StatusNotFound
	default:
		return http.StatusForbidden
	}
}
