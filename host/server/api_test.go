package server

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

type runPage struct {
	Runs []runs.Entry `json:"runs"`
	Next string       `json:"next"`
}

func TestABuiltInPresetIsServedIfItIsAskedFor(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Preset: "lexical"}})
	if got := s.send("POST /v1/runs", invoices).result(); got.Preset != "lexical" || got.Answer == nil {
		t.Errorf("got %+v", got)
	}
}

func TestARunIsTheOneThatTheHostMakes(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Seed: 3}})
	for request, options := range map[string]host.RunOptions{
		``:                                 {Seed: 3},
		`, "seed": 0, "corpus": null`:      {},
		`, "seed": 18446744073709551615`:   {Seed: 1<<64 - 1},
		`, "preset": "brief"`:              {Seed: 3, Preset: "brief"},
		`, "corpus": "ships"`:              {Seed: 3, Corpus: "ships"},
		`, "documents": []`:                {Seed: 3, Documents: []host.Document{}},
		`, "documents": [` + dentist + `]`: {Seed: 3, Documents: []host.Document{{ID: "d", Text: "Invoices are kept for a week.", Metadata: []byte(`{"n":1}`)}}},
	} {
		got := s.send("POST /v1/runs", strings.TrimSuffix(invoices, "}")+request+"}").result()
		want, err := s.host.Ask(t.Context(), "How long are invoices kept?", options)
		if s.ok(err); got.RunID != want.RunID {
			t.Errorf("with %q: got %+v, want %+v", request, got, want)
		}
	}
}

const dentist = `{"doc_id": "d", "text": "Invoices are kept for a week.", "metadata": {"n": 1}}`

func TestReadingARun(t *testing.T) {
	s := newSite(t, Options{})
	made := s.send("POST /v1/runs", invoices)
	result, run := made.result(), made.Header.Get("Content-Location")
	if result.Answer == nil || !strings.Contains(*result.Answer, "seven years") {
		t.Fatalf("got %s", made.body)
	}
	if shown := s.send("GET "+run, "").result(); shown.RunID != result.RunID || *shown.Answer != *result.Answer {
		t.Errorf("shown as %+v", shown)
	}
	for route, file := range map[string]string{"/manifest": record.ManifestFile, "/trace": record.TraceFile} {
		if want := must.Get(os.ReadFile(s.path("artifacts/runs", result.RunID, file))); s.send("GET "+run+route, "").body != string(want) {
			t.Errorf("%s is not the run's %s", route, file)
		}
	}
	if page := s.send("GET "+run+"/report", ""); !strings.Contains(page.body, "seven years") || !strings.HasPrefix(page.Header.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("the report: %v %.200s", page.Header, page.body)
	}
	for _, c := range []struct {
		route, body string
		depth       audit.Depth
	}{{"/verify", "", audit.Verify}, {"/replay", "", audit.Replay}, {"/replay", `{"frozen": true}`, audit.ReplayFrozen}} {
		if checked := as[audit.Result](s.send("POST "+run+c.route, c.body)); checked.Verdict != audit.Passed || checked.Depth != c.depth {
			t.Errorf("%s %s: %+v", c.route, c.body, checked)
		}
	}
}

func TestEightIdenticalRequestsMakeOneRun(t *testing.T) {
	s := newSite(t, Options{})
	var replies []<-chan reply
	for range 8 {
		replies = append(replies, s.sendLater("POST /v1/runs", invoices))
	}
	ids := map[string]bool{}
	for _, replied := range replies {
		ids[(<-replied).result().RunID] = true
	}
	if folders := must.Get(os.ReadDir(s.path("artifacts/runs"))); len(ids) != 1 || len(folders) != 1 || !ids[folders[0].Name()] {
		t.Errorf("the replies name %v, and there are %v", ids, folders)
	}
}

func TestChecks(t *testing.T) {
	s := newSite(t, Options{})
	for body, want := range map[string]host.Verdict{
		`{"answer": "Owls hunt at night [2].", "sources": ["Tea.", {"text": "Owls hunt at night."}]}`: host.Validated,
		`{"question": "How long?", "answer": "Invoices are kept for 99 years."}`:                      host.Rejected,
	} {
		if got := s.send("POST /v1/checks", body).result(); got.Verdict != want || len(got.Claims) != 1 {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestSearchesAndCalls(t *testing.T) {
	s := newSite(t, Options{})
	if hits := s.send("POST /v1/searches", `{"query": "invoices and salaries", "top_k": 1}`).result().Hits; len(hits) != 1 {
		t.Errorf("got %+v", hits)
	}
	for input, want := range map[string]string{
		``: "", `, "input": "a\n\u00e9"`: "a\né", `, "input": {"b": 19.90, "a": 1}`: `{"b": 19.90, "a": 1}`, `, "input_base64": "aGk=", "seed": 4`: "hi",
	} {
		if got := s.send("POST /v1/calls", `{"plugin": "echo", "function": "run"`+input+`}`).result(); !got.Call.OK || got.Call.Output != want {
			t.Errorf("with %s: got %+v", input, got.Call)
		}
	}
	trapped := s.send("POST /v1/calls", `{"plugin": "trap", "function": "run"}`).result()
	if trapped.Outcome != record.Failed || trapped.Call.Error.Code != "trap" {
		t.Errorf("got %+v", trapped)
	}
	if checked := as[audit.Result](s.send("POST /v1/runs/"+trapped.RunID+"/replay", "")); checked.Verdict != audit.Passed {
		t.Errorf("a failed call does not replay: %+v", checked)
	}
	plugins := as[map[string][]plugin](s.send("GET /v1/plugins", ""))["plugins"]
	for _, name := range []string{"echo", "hold", "lexical"} {
		if !slices.ContainsFunc(plugins, func(p plugin) bool { return p.Name == name && len(p.Functions) > 0 }) {
			t.Errorf("%s is not listed", name)
		}
	}
	about := as[map[string]any](s.send("GET /v1/server", ""))
	if got := fmt.Sprint(about["corpora"], about["presets"], about["default_corpus"]); got != "[default ships] [brief default]default" {
		t.Errorf("the choices are %s", got)
	}
}

func TestRefusals(t *testing.T) {
	s := newSite(t, Options{})
	ask := func(more string) string { return `{"spec": {"description": "Q?"}, ` + more + `}` }
	for _, c := range []struct {
		line, body string
		status     int
		code       string
	}{
		{"POST /v1/runs", fmt.Sprintf(`{"spec": {"description": "Q?", "constraints": {"corpus_path": %q}}}`, s.path("policies")), 422, "corpus_path"},
		{"POST /v1/runs", `{"spec": {"description": "Q?", "constraints": {"corpus_path": "policies"}}, "corpus": "ships"}`, 422, "corpus_path"},
		{"POST /v1/runs", ask(fmt.Sprintf(`"corpus": %q`, s.path("policies"))), 422, "no_such_corpus"},
		{"POST /v1/runs", ask(`"corpus": "."`), 422, "no_such_corpus"},
		{"POST /v1/runs", ask(`"preset": "other"`), 422, "no_such_preset"},
		{"POST /v1/runs", ask(`"preset": "agent"`), 422, "no_such_preset"},
		{"POST /v1/runs", ask(`"preset": "assistant"`), 422, "no_such_preset"},
		{"POST /v1/runs", ask(`"corpus": "ships", "documents": []`), 422, "invalid_request"},
		{"POST /v1/runs", ask(`"documents": [{"text": "No id."}]`), 422, "invalid_documents"},
		{"POST /v1/runs", ask(`"documents": [` + dentist + `, {"doc_id": "d", "text": "Again."}]`), 422, "invalid_documents"},
		{"POST /v1/runs", ask(`"documents": [{"doc_id": "d", "text": "T.", "metadata": {"n": 1e999}}]`), 422, "invalid_documents"},
		{"POST /v1/runs", ask(`"seed": -1`), 422, "invalid_request"},
		{"POST /v1/runs", ask(`"model": "m"`), 422, "invalid_request"},
		{"POST /v1/runs", ask(`"spec": {}`), 400, "malformed"},
		{"POST /v1/runs", `{"spec": {"description": " "}}`, 422, "invalid_spec"},
		{"POST /v1/runs", `{"spec": {"description": "Q?", "constraints": {"top_k": "3"}}}`, 422, "invalid_spec"},
		{"POST /v1/runs", `{"spec": null}`, 422, "invalid_spec"},
		{"POST /v1/runs", "{\"spec\": {\"description\": \"\xff\"}}", 400, "malformed"},
		{"POST /v1/runs", `{"spec": ` + strings.Repeat("[", 20_000), 400, "malformed"},
		{"POST /v1/runs", `[]`, 422, "invalid_request"},
		{"POST /v1/runs", ``, 422, "invalid_request"},
		{"POST /v1/checks", `{"answer": " "}`, 422, "invalid_request"},
		{"POST /v1/checks", `{"answer": "A.", "sources": []}`, 422, "invalid_request"},
		{"POST /v1/checks", `{"answer": "A.", "sources": [{"txt": "A."}]}`, 422, "invalid_request"},
		{"POST /v1/checks", `{"answer": "A.", "sources": ["A."], "corpus": "default"}`, 422, "invalid_request"},
		{"POST /v1/searches", `{"query": ""}`, 422, "invalid_request"},
		{"POST /v1/searches", `{"query": "q", "top_k": 0}`, 422, "invalid_request"},
		{"POST /v1/calls", fmt.Sprintf(`{"plugin": %q, "function": "run"}`, s.path("echo.wasm")), 422, "no_such_plugin"},
		{"POST /v1/calls", `{"plugin": "echo", "function": "walk"}`, 422, "no_such_function"},
		{"POST /v1/calls", `{"plugin": "echo", "function": "run", "input": "a", "input_base64": ""}`, 422, "invalid_request"},
		{"POST /v1/calls", `{"plugin": "echo", "function": "run", "allow_hosts": []}`, 422, "invalid_request"},
		{"POST /v1/calls", `{"plugin": "echo", "function": "run", "config": {}}`, 422, "invalid_request"},
		{"POST /v1/calls", `{"plugin": "echo", "function": "run", "fuel": 1}`, 422, "invalid_request"},
		{"GET /v1/runs?limit=1001", "", 422, "invalid_request"},
		{"GET /v1/runs?outcome=fine", "", 422, "invalid_request"},
		{"GET /v1/runs?outcom=failed", "", 422, "invalid_request"},
		{"GET /v1/runs?since=yesterday", "", 422, "invalid_request"},
		{"GET /v1/runs?after=x", "", 422, "invalid_request"},
		{"GET /v1/runs?after=%zz", "", 400, "malformed"},
		{"GET /v2/runs", "", 404, "not_found"},
		{"DELETE /v1/runs", "", 405, "method_not_allowed"},
	} {
		t.Logf("%s %.100s", c.line, c.body)
		s.send(c.line, c.body).refused(c.status, c.code)
	}
	if listed := s.sealedRuns(); len(listed) > 0 {
		t.Errorf("a refused request made %+v", listed)
	}
}

func TestAnIDIsNeverAPath(t *testing.T) {
	s := newSite(t, Options{})
	kept, moved := s.send("POST /v1/runs", invoices).result().RunID, s.send("POST /v1/searches", `{"query": "bank"}`).result().RunID
	s.ok(os.Rename(s.path("artifacts/runs", moved), s.path(moved)))
	t.Chdir(s.dir)
	for _, id := range []string{moved, "artifacts", "artifacts%2Fruns%2F" + kept, "artifacts%23" + kept, kept[:20]} {
		for _, line := range []string{"GET %s", "GET %s/trace", "GET %s/manifest", "GET %s/report", "GET %s/export", "POST %s/verify", "POST %s/replay"} {
			s.send(fmt.Sprintf(line, "/v1/runs/"+id), "").refused(http.StatusNotFound, "no_such_run")
		}
	}
}

func TestADamagedRunIsReportedAndNotShown(t *testing.T) {
	s := newSite(t, Options{})
	for seed, damage := range []func(path string) error{
		os.Remove,
		func(path string) error { s.ok(os.Remove(path)); return os.WriteFile(path, []byte("{}\n"), 0o600) },
		func(path string) error { s.ok(os.Remove(path)); return os.Mkdir(path, 0o700) },
	} {
		for _, file := range []string{record.TraceFile, record.ManifestFile, record.MetaFile} {
			id := s.send("POST /v1/searches", fmt.Sprintf(`{"query": %q, "seed": %d}`, file, seed)).result().RunID
			s.ok(damage(s.path("artifacts/runs", id, file)))
			for _, route := range []string{"", "/trace", "/manifest", "/report", "/export"} {
				s.send("GET /v1/runs/"+id+route, "").refused(http.StatusConflict, "damaged")
			}
			if checked := as[audit.Result](s.send("POST /v1/runs/"+id+"/replay", "")); checked.Verdict != audit.Damaged || len(checked.Reasons) == 0 {
				t.Errorf("got %+v", checked)
			}
		}
	}
	as[runPage](s.send("GET /v1/runs", ""))
}

func TestPaging(t *testing.T) {
	s := newSite(t, Options{})
	var want, got []string
	for seed := range 5 {
		want = append(want, s.send("POST /v1/searches", fmt.Sprintf(`{"query": "bank", "seed": %d}`, seed)).result().RunID)
	}
	s.send("POST /v1/calls", `{"plugin": "trap", "function": "run"}`).result()
	for page := (runPage{}); page.Next != "" || got == nil; {
		if page = as[runPage](s.send("GET /v1/runs?limit=2&outcome=answered&after="+page.Next, "")); len(page.Runs) == 0 || len(page.Runs) > 2 {
			t.Fatalf("got %+v", page)
		}
		for _, run := range page.Runs {
			got = slices.Insert(got, 0, run.RunID)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if page := as[runPage](s.send("GET /v1/runs?until=2001-01-01T00:00:00Z", "")); len(page.Runs) > 0 {
		t.Errorf("got %+v", page)
	}
}

func TestAnExportLeavesTheCorpusOut(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		s := newSite(t, Options{ExportCorpus: allowed})
		export := "GET /v1/runs/" + s.send("POST /v1/runs", invoices).result().RunID + "/export"
		s.wantExport(s.send(export, ""), false)
		if whole := s.send(export+"?with_corpus=true", ""); allowed {
			s.wantExport(whole, true)
		} else {
			whole.refused(http.StatusForbidden, "corpus_withheld")
		}
	}
}

func (s *site) wantExport(export reply, withCorpus bool) {
	s.Helper()
	s.write("export.zip", export.body)
	audits, err := audit.Runs(s.Context(), s.host, []string{s.path("export.zip")}, audit.Options{})
	if s.ok(err); audits[0].Verdict != audit.Passed {
		s.Errorf("the export does not verify: %+v", audits)
	}
	unretrieved := slices.ContainsFunc(must.Get(zip.NewReader(strings.NewReader(export.body), int64(len(export.body)))).File, func(file *zip.File) bool {
		return strings.Contains(string(must.Get(io.ReadAll(must.Get(file.Open())))), "Salaries leave")
	})
	if unretrieved != withCorpus {
		s.Errorf("a document that was not retrieved is in the export: %t", unretrieved)
	}
}

func TestAChangedCorpusIsPickedUp(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Refresh: time.Nanosecond}})
	answers := func(want string) func() bool {
		return func() bool { return strings.Contains(s.send("POST /v1/runs", invoices).body, want) }
	}
	first := s.send("POST /v1/runs", invoices).result()

	// Neither its size nor its time of modification gives this change away.
	before := must.Get(os.Stat(s.path("policies/records.md")))
	s.write("policies/records.md", strings.Replace(projectFiles["policies/records.md"], "seven", "eight", 1))
	s.ok(os.Chtimes(s.path("policies/records.md"), before.ModTime(), before.ModTime()))
	s.until("the edit is seen", answers("eight years"))

	s.ok(os.Rename(s.path("policies"), s.path("elsewhere")))
	s.until("the loss is seen", answers("corpus_unreadable"))
	s.send("POST /v1/runs", invoices).refused(http.StatusServiceUnavailable, "corpus_unreadable")
	s.write("policies/new.md", "Invoices are kept for nine years.")
	s.until("the new folder is seen", answers("nine years"))

	if checked := as[audit.Result](s.send("POST /v1/runs/"+first.RunID+"/replay", "")); checked.Verdict != audit.Passed {
		t.Errorf("the first run no longer replays: %+v", checked)
	}
}

func TestACorpusIsNotReadForEachRequest(t *testing.T) {
	s := newSite(t, Options{Run: host.RunOptions{Refresh: time.Hour}})
	s.ok(os.RemoveAll(s.path("policies")))
	if got := s.send("POST /v1/runs", invoices).result(); got.Outcome != record.Answered {
		t.Errorf("got %+v", got)
	}
}

func TestAFaultGoesToTheLogAlone(t *testing.T) {
	s := newSite(t, Options{})
	s.send("POST /v1/runs", invoices).result()
	s.ok(os.RemoveAll(s.path("artifacts/runs")))
	s.write("artifacts/runs", "a file in the folder's place")
	failed := s.send("POST /v1/runs", invoices)
	failed.refused(http.StatusInternalServerError, "internal")
	s.until("the log has the cause", func() bool {
		return slices.ContainsFunc(strings.Split(s.log.String(), "\n"), func(line string) bool {
			return strings.Contains(line, failed.Header.Get("X-Request-Id")) && strings.Contains(line, `"ERROR"`) && strings.Contains(line, "artifacts")
		})
	})
}
