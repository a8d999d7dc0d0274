package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/corrections"
	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// sevenYears is where records.md says how long invoices are kept.
const sevenYears = `{"kind": "passage", "doc_id": "records.md", "doc_span": [11, 46]}`

func TestCorrectionsMakeASuiteThatEvalRuns(t *testing.T) {
	s := newSite(t, Options{})
	ada, bo := s.addUser("ada", access.Asker, "default"), s.addUser("bo", access.Asker, "default")
	correct := func(who visitor, question, correction string) string {
		route := "/v1/runs/" + who.ask(question, "default").RunID + "/corrections"
		as[corrections.Logged](who.send("POST "+route, correction))
		return route
	}
	correct(ada, "Who waters the plants?", `{"kind": "wrong"}`)
	s.send("GET /v1/corpora/default/suite", "").refused(http.StatusNotFound, "no_cases")
	correct(ada, "How long are contracts kept?", sevenYears)
	correct(ada, "How long are invoices kept?", `{"kind": "unanswerable"}`)
	shared := correct(bo, "How long are invoices kept?", sevenYears)
	if got := ada.send("GET "+shared, "").body; !strings.Contains(got, `"ada"`) || strings.Contains(got, `"bo"`) {
		t.Errorf("an asker sees %s", got)
	}

	s.write("suite.jsonl", s.send("GET /v1/corpora/default/suite", "").body)
	suite := must.Get(eval.Load(s.path("suite.jsonl"), ""))
	report := must.Get(suite.Run(t.Context(), must.Get(s.host.Runner(t.Context(), host.RunOptions{})), eval.Options{}))
	if len(suite.Cases) != 2 || report.Metrics[eval.MetricRight] != 0.5 {
		t.Errorf("%+v gives %v", suite.Cases, report.Metrics)
	}
	s.send("GET /v1/corpora/ships/suite", "").refused(http.StatusNotFound, "no_cases")

	for _, path := range must.Get(filepath.Glob(s.path("artifacts", "corrections", "*"))) {
		content := string(must.Get(os.ReadFile(path)))
		s.ok(os.Remove(path))
		s.ok(os.WriteFile(path, []byte(strings.Replace(content, "[11", "[12", 1)), 0o600))
	}
	if left := must.Get(corrections.List(s.host, corrections.Query{})); len(left) != 2 {
		t.Errorf("after both passages were edited, the log vouches for %+v", left)
	}
}

func TestACorrectionMustFitItsRunAndItsCaller(t *testing.T) {
	s := newSite(t, Options{})
	run := "/v1/runs/" + s.send("POST /v1/runs", invoices).result().RunID
	for body, code := range map[string]string{
		`{}`:                  "invalid_request",
		`{"kind": "passage"}`: "invalid_request",
		`{"kind": "wrong", "doc_id": "records.md"}`:                         "invalid_request",
		`{"kind": "passage", "doc_id": "records.md", "doc_span": [9, 11]}`:  "invalid_request",
		`{"kind": "passage", "doc_id": "records.md", "doc_span": [9, 999]}`: "no_such_span",
	} {
		s.send("POST "+run+"/corrections", body).refused(http.StatusUnprocessableEntity, code)
	}
	s.send("POST "+run+"/corrections", strings.Replace(sevenYears, "records", "other", 1)).refused(http.StatusNotFound, "no_such_document")

	auditor := s.addUser("cy", access.Auditor)
	auditor.send("POST "+run+"/corrections", strings.Replace(sevenYears, "records", "payroll", 1)).refused(http.StatusForbidden, "corpus_withheld")
	auditor.send("GET "+run+"/excerpt?doc_id=payroll.md&around=99", "").refused(http.StatusForbidden, "corpus_withheld")
	if logged := must.Get(corrections.List(s.host, corrections.Query{})); len(logged) > 0 {
		t.Errorf("what was refused is logged: %+v", logged)
	}
}
