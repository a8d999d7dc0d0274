package server

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// canary is in all that is one caller's: their name, labels, questions and
// documents, and the names of their corpus, preset and plugin. The other caller
// never sends it.
const canary = "canary"

func canaryFiles() map[string]string {
	files := maps.Clone(projectFiles)
	files["spanseal.yaml"] = `
plugins:
  echo: {path: echo.wasm}
  canary_tool: {path: echo.wasm, grants: {folders: [{path: merger, mount: /data}]}}
corpora:
  default: {path: policies}
  canary_corpus: {path: merger}
presets:
  canary_preset: {tools: [canary_tool.run]}
  agent: {tools: [echo.run]}
`
	files["merger/canary.md"] = "# The canary merger\n\nInvoices of the canary merger are kept for ever.\n"
	return files
}

// whole returns all that a reply says, with an archive unpacked.
func (r reply) whole() string {
	text := fmt.Sprint(r.Header) + r.body
	if archive, err := zip.NewReader(strings.NewReader(r.body), int64(len(r.body))); err == nil {
		for _, file := range archive.File {
			// A module is the same for all, and may have any word in it.
			if content := string(must.Get(io.ReadAll(must.Get(file.Open())))); !strings.HasPrefix(content, "\x00asm") {
				text += file.Name + content
			}
		}
	}
	return text
}

func TestACanaryReachesNoOtherCaller(t *testing.T) {
	s := newSiteOf(t, canaryFiles(), Options{ExportCorpus: true})
	owner := s.add(access.User{Name: canary, Role: access.Asker, Corpora: []string{"default", "canary_corpus"}, Plugins: []string{"canary_tool"}})
	other, auditor := s.addUser("bo", access.Asker, "default"), s.addUser("cy", access.Auditor)
	ask := func(line, body string) string {
		return owner.send(line, body, labelsHeader, "matter=canary").result().RunID
	}
	secret := []string{
		ask("POST /v1/runs", `{"spec": {"description": "How long are canary invoices kept?"}}`),
		ask("POST /v1/runs", `{"spec": {"description": "How long are invoices kept?"}, "corpus": "canary_corpus", "preset": "canary_preset"}`),
		ask("POST /v1/searches", `{"query": "invoices", "documents": [{"doc_id": "canary", "text": "Invoices of the canary."}]}`),
		ask("POST /v1/calls", `{"plugin": "canary_tool", "function": "run", "input": "canary"}`),
	}
	call := owner.agent("?corpus=canary_corpus")
	call("search", map[string]any{"query": "canary", "question": "What of the canary?"})
	secret = append(secret, structured[host.Result](call("finish", nil)).RunID)
	// Both ask this, the owner before and after, so it is one run.
	shared := ask("POST /v1/runs", invoices)
	asked := time.Now()
	other.send("POST /v1/runs", invoices).result()
	ask("POST /v1/runs", invoices)

	look := func(line, body string) reply {
		t.Helper()
		got := other.send(line, body)
		text := got.whole()
		if at := strings.Index(text, canary); at >= 0 {
			t.Errorf("%s %s gives away …%.200s", line, body, text[max(at-100, 0):])
		}
		for _, id := range secret {
			if strings.Contains(text, id[:20]) {
				t.Errorf("%s %s gives away the run %s", line, body, id)
			}
		}
		return got
	}
	unknown := "run_v1_" + strings.Repeat("0", 64)
	for pattern, p := range probes {
		visit := func(id string) reply { return look(p.line(pattern, id), strings.ReplaceAll(p.body, "{id}", id)) }
		visit(shared)
		if !strings.Contains(pattern+p.query+p.body, "{id}") {
			continue
		}
		// Another's run, or the start of its id, is just as one that was never made.
		want := visit(unknown).sansID()
		for _, id := range append([]string{secret[0][:20]}, secret...) {
			if got := visit(id).sansID(); got != want {
				t.Errorf("%s tells %s from no run:\n%s\n%s", pattern, id, got, want)
			}
		}
	}
	for _, query := range []string{
		"q=merger", "q=invoices", "q=" + secret[0][:16], "q=" + secret[0][7:16], "caller=can%61ry", "corpus=can%61ry_corpus",
		"document=can%61ry.md", "cites=can%61ry.md", "outcome=answered", "limit=1", "until=2999-01-01T00:00:00Z",
	} {
		for _, row := range as[runPage](look("GET /v1/runs?"+query, "")).Runs {
			if row.Caller != "bo" || row.SealedAt.Before(asked.Truncate(time.Millisecond)) {
				t.Errorf("%s lists %+v", query, row)
			}
		}
	}
	look("GET /v1/runs/"+shared+"/export?with_corpus=true&with_context=true", "")
	look("POST /v1/runs", `{"spec": {"description": "Invoices?", "constraints": {"corpus_path": "merger"}}}`).refused(http.StatusUnprocessableEntity, "corpus_path")

	// What is another's is refused in the same words as what does not exist.
	for _, c := range []struct{ line, body, theirs string }{
		{"POST /v1/runs", `{"spec": {"description": "Invoices?"}, "corpus": "NAME"}`, "canary_corpus"},
		{"POST /v1/searches", `{"query": "invoices", "corpus": "NAME"}`, "canary_corpus"},
		{"POST /v1/searches", `{"query": "invoices", "corpus": "NAME"}`, "merger"},
		{"POST /v1/runs", `{"spec": {"description": "Invoices?"}, "preset": "NAME"}`, "canary_preset"},
		{"POST /v1/calls", `{"plugin": "NAME", "function": "run"}`, "canary_tool"},
		{"POST /mcp?corpus=NAME", mcpHello, "canary_corpus"},
		{"POST /mcp?preset=NAME", mcpHello, "canary_preset"},
	} {
		try := func(name string) reply {
			return look(strings.Replace(c.line, "NAME", name, 1), strings.Replace(c.body, "NAME", name, 1))
		}
		if got, want := try(c.theirs), try("nothing"); got.StatusCode == http.StatusOK || got.sansID() != want.sansID() {
			t.Errorf("%s %s with %s: got %s, want %s", c.line, c.body, c.theirs, got.body, want.body)
		}
	}
	if found := fmt.Sprint(other.agent("")("search", map[string]any{"query": "merger invoices"}).StructuredContent); strings.Contains(found, canary) {
		t.Errorf("an agent finds %s", found)
	}

	// An auditor sees it all, so the search above could have found it. Metrics never have it.
	for _, id := range secret {
		if !strings.Contains(auditor.send("GET /v1/runs/"+id+"/export?with_corpus=true", "").whole(), canary) {
			t.Errorf("the export of %s has no canary", id)
		}
	}
	if metrics := auditor.send("GET /metrics", ""); strings.Contains(metrics.body, canary) {
		t.Errorf("the metrics give it away:\n%s", metrics.body)
	}
}

// sansID returns a reply's status and body, less the one part that always differs.
func (r reply) sansID() string {
	return r.Status + strings.ReplaceAll(r.body, r.Header.Get("X-Request-Id"), "")
}

func TestWhatIsTakenAwayTakesItsRunsAlong(t *testing.T) {
	s := newSiteOf(t, canaryFiles(), Options{})
	user := access.User{Name: "ada", Role: access.Asker, Corpora: []string{"default", "canary_corpus"}, Plugins: []string{"canary_tool"}}
	before := s.add(user)
	lost := []string{
		before.send("POST /v1/searches", `{"query": "invoices", "corpus": "canary_corpus"}`).result().RunID,
		before.send("POST /v1/runs", `{"spec": {"description": "Invoices?"}, "preset": "canary_preset"}`).result().RunID,
	}
	call := before.agent("?corpus=canary_corpus")
	call("search", map[string]any{"query": "invoices"})
	lost = append(lost, structured[host.Result](call("finish", nil)).RunID)
	kept := []string{
		before.send("POST /v1/runs", invoices).result().RunID,
		before.send("POST /v1/searches", `{"query": "invoices", "documents": [`+dentist+`]}`).result().RunID,
	}
	for _, id := range lost {
		before.send("GET /v1/runs/"+id, "").result()
	}

	s.ok(s.users.Remove(t.Context(), "ada"))
	before.send("GET /v1/runs/"+kept[0], "").refused(http.StatusUnauthorized, "unauthorized")
	after := s.addUser("ada", access.Asker, "default")
	for _, id := range lost {
		after.send("GET /v1/runs/"+id, "").refused(http.StatusNotFound, "no_such_run")
	}
	for _, id := range kept {
		after.send("GET /v1/runs/"+id, "").result()
	}
	if listed := as[runPage](after.send("GET /v1/runs", "")).Runs; len(listed) != 2 || listed[0].RunID != kept[1] || listed[1].RunID != kept[0] {
		t.Errorf("got %+v", listed)
	}
}

func TestAnAskersCorpusIsOneOfTheirOwn(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		served string
		given  []string
		chosen string
		want   string // empty if there is none
	}{
		{"", nil, "", ""},
		{"", nil, "default", ""},
		{"", nil, ".", ""},
		{"", []string{"ships"}, "", "ships"},
		{"", []string{"ships", "default"}, "", "default"},
		{dir + "/manuals", []string{"manuals"}, "", dir + "/manuals"},
		{dir + "/manuals", []string{"manuals"}, "manuals", dir + "/manuals"},
		{dir + "/manuals", []string{"manuals"}, dir + "/manuals", ""},
		{dir + "/manuals", []string{"ships"}, "manuals", ""},
		{dir + "/manuals", []string{"ships", "default"}, "", ""},
		{dir + "/ships", []string{"ships"}, "", "ships"},
	} {
		catalog := &catalog{corpora: []string{"default", "ships"}, defaults: host.RunOptions{Corpus: cmp.Or(c.served, "default")}}
		got, err := catalog.corpus(access.Identity{Roles: []access.Role{access.Asker}, Corpora: c.given}, c.chosen)
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestACallerLabelsAndTraceReachTheLog(t *testing.T) {
	s := newSite(t, Options{})
	ada := s.addUser("ada", access.Asker, "default")
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	headers := []string{labelsHeader, "ticket=T-17&team=legal+affairs", "Traceparent", trace}
	ada.send("POST /v1/runs", invoices, headers...).result()
	ada.send("POST /v1/searches", `{"query": "invoices"}`, headers...).result()
	ada.send("POST /v1/calls", `{"plugin": "echo", "function": "run"}`, headers...).result()
	// A conversation has those of the request that opens its run, not its session.
	session := []string{"Mcp-Session-Id", ada.openSession(labelsHeader, "ticket=earlier")}
	ada.send("POST /mcp", mcpSearch, append(session, headers...)...)
	ada.send("POST /mcp", mcpFinish, session...)
	for _, wrong := range []string{"a=1&a=2", "a=%zz", "a b=1", "a=%0A"} {
		ada.send("POST /v1/runs", invoices, labelsHeader, wrong).refused(http.StatusBadRequest, "malformed")
	}
	s.send("POST /v1/runs", invoices).result()

	var got []string
	for entry, err := range s.host.Log().Entries(host.LogQuery{Event: host.EventAsked}) {
		s.ok(err)
		got = append(got, fmt.Sprintln(entry.Caller, entry.Labels, entry.Traceparent))
	}
	if want := strings.Repeat("ada map[team:legal affairs ticket:T-17] "+trace+"\n", 4) + "admin map[] \n"; strings.Join(got, "") != want {
		t.Errorf("the log has\n%s", strings.Join(got, ""))
	}
}

func TestAnAskersExportHasNoSignatureOfAnothersRun(t *testing.T) {
	s := newSiteOf(t, canaryFiles(), Options{})
	ada, bo := s.addUser("ada", access.Asker, "default"), s.addUser("bo", access.Asker, "default")
	ids := []string{
		ada.send("POST /v1/runs", invoices).result().RunID,
		bo.send("POST /v1/runs", `{"spec": {"description": "Is there a merger?"}}`).result().RunID,
	}
	key := filepath.Join(t.TempDir(), "key")
	must.Get(audit.GenerateKey(key, key+".pub"))
	must.Get(audit.Sign(t.Context(), s.host, key, ids))
	line := "GET /v1/runs/" + ids[0] + "/export"
	if got := ada.send(line, ""); got.StatusCode != http.StatusOK || strings.Contains(got.whole(), "signatures/") {
		t.Errorf("an asker gets %s, or the signature", got.Status)
	}
	if !strings.Contains(s.addUser("cy", access.Auditor).send(line, "").whole(), "signatures/") {
		t.Error("an auditor does not get the signature")
	}
}
