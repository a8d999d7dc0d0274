package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/eval"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func (v visitor) ask(question, corpus string) host.Result {
	v.site.Helper()
	return v.send("POST /v1/runs", fmt.Sprintf(`{"spec": {"description": %q}, "corpus": %q}`, question, corpus)).result()
}

func (v visit) lists(n int) {
	v.Helper()
	v.await(fmt.Sprint("it lists ", n), fmt.Sprintf(`all(".list > li").length == %d && !$(".waiting")`, n))
}

func TestFindingOnThePage(t *testing.T) {
	s := newOffice(t, Options{ExportCorpus: true})
	ada, bo := s.addUser("ada", access.Asker, "default", "ships"), s.addUser("bo", access.Asker, "default")
	old, spoilt := bo.ask(footage, "default"), ada.ask("When does the ferry sail?", "ships")
	ada.ask("Who waters the plants?", "default")
	for range 25 {
		ada.ask("How long are invoices kept?", "default")
	}
	v := s.visit("#token=" + testToken)
	v.use("History")
	v.lists(25)
	v.inspect("history")
	v.use("Next page")
	v.lists(3)

	v.reach("Search")
	v.press("30 days")
	v.lists(1)
	v.reload()
	v.await("the address has the search", `$("[name=q]")?.value == "30 days" && text(".list a").includes("CCTV")`)
	today := time.Now().Format(time.DateOnly)
	for filter, want := range map[string]int{"caller=bo": 1, "corpus=ships": 1, "outcome=insufficient": 1, "cites=retention.md": 1, "caller=bo&from=" + today: 1, "to=2020-01-01": 0} {
		v.goTo("#/history?" + filter)
		name, _, _ := strings.Cut(filter, "=")
		v.await("the filter shows", fmt.Sprintf(`$("[name=%s]").value`, name))
		v.lists(want)
		v.goTo("#/nowhere")
		v.sees("h1", "no such page")
	}
	v.goTo("#/history?q=salaries")
	v.sees(".empty", "No run matches")
	ada.ask("When are salaries paid?", "default")
	v.sees(".list", "When are salaries paid?")

	v.goTo("#" + old.RunID[len(record.RunIDPrefix):][:8])
	v.sees("main", footage, "Corpus default", "bo", "log entry")
	v.reach("The passages that were found")
	v.press(kb.ArrowDown, kb.ArrowDown)
	exported := must.Get(s.host.Review(t.Context(), v.download("Export", "run-*.zip")))
	if exported.Withheld() {
		t.Error("the export of every document lacks its corpus")
	}
	exported.Close()
	v.goTo("#/runs/ffffffffffff")
	v.sees("[role=alert]", "no such run")

	spec := s.path("artifacts", "runs", spoilt.RunID, record.SpecFile)
	edited := strings.Replace(string(must.Get(os.ReadFile(spec))), "ferry", "yacht", 1)
	s.ok(os.Remove(spec))
	s.ok(os.WriteFile(spec, []byte(edited), 0o600))
	v.goTo("#" + spoilt.RunID)
	v.sees("[role=alert]", "This record is damaged")
	v.use("Show what is wrong")
	v.sees("[role=status]", record.SpecFile)
	v.inspect("damaged")
	v.goTo("#/history?corpus=ships")
	v.await("the list marks it, without its edited question", `text(".list .badge") == "Damaged" && !top.innerText.includes("yacht")`)

	v.goTo("#token=" + bo.token)
	v.await("an asker has only their sections", `text("#sections a") == "Ask\nCheck\nHistory"`)
	v.use("History")
	v.lists(1)
	v.goTo("#/audit")
	v.sees("[role=alert]", "Your role does not allow this")
}

func TestCorrectingOnThePage(t *testing.T) {
	s := newOffice(t, Options{})
	ada := s.addUser("ada", access.Asker, "default")
	v := s.visit("#token=" + ada.token)
	v.ask("How long are invoices kept?")
	v.use("Correct this answer")
	v.use("The documents do not answer this")
	v.sees(".correction", "do not answer", "ada", "log entry")

	v.ask("Who waters the plants?")
	v.use("I know where it is")
	v.use("Point at the right passage")
	v.await("the reader is open", `top.matches("dialog")`)
	if v.eval(`Boolean($("footer"))`) == "true" {
		v.use("Another document")
	}
	v.await("it asks which document", `focused("[type=search]")`)
	v.press("records")
	v.lists(1)
	v.use("Records")
	v.use("Save")
	v.sees("footer", "Choose a sentence or a row first")
	v.reach("Invoices are kept")
	v.press(kb.ArrowDown)
	v.inspect("pointing")
	v.use("Save")
	v.sees(".answer:first-child .correction", "records.md", "“Contracts are kept for ten years.”")
	v.inspect("corrected")

	v.goTo("#token=" + testToken)
	v.use("Corpora")
	v.sees(".figures", "4", "60")
	v.lists(4)
	v.inspect("corpus")
	v.use("חופשה")
	v.await("Hebrew reads from the right", `$(".sheet p")?.matches(":dir(rtl)") && text(".sheet p").includes("22")`)
	v.press(kb.Escape)
	v.use("Not read")
	v.await("one reason stands for all", `all(".files li").length == 60 && all("section h2").length == 1`)
	v.use("Unanswered")
	v.sees(".list", "Who waters the plants?")
	v.use("Corrections")
	v.lists(2)
	v.inspect("corrections")

	suite := must.Get(eval.Load(v.download("Export as a suite", "*.jsonl"), ""))
	if len(suite.Cases) != 2 || suite.Cases[0].Expected.Contains != "Contracts are kept for ten years." || !suite.Cases[1].Expected.Abstain {
		t.Errorf("the suite is %+v", suite.Cases)
	}
}

func TestAuditingOnThePage(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	must.Get(audit.GenerateKey(key, key+".pub"))
	notary := &audit.Notary{Key: must.Get(audit.LoadKey(key, nil))}
	s := newOffice(t, Options{Notary: notary, Run: host.RunOptions{Refresh: time.Nanosecond}})
	ada, cy := s.addUser("ada", access.Asker, "default"), s.addUser("cy", access.Auditor)
	ada.ask("How long are invoices kept?", "default")
	checkpoint := must.Get(notary.Checkpoint(t.Context(), s.host))
	kept := ada.ask(footage, "default")
	s.write("policies/records.md", "# Records\n\nInvoices are kept for nine years.\n")
	s.until("the server has read the change", func() bool {
		return strings.Contains(s.send("GET /v1/corpora/default/excerpt?doc_id=records.md&around=99", "").body, "nine")
	})

	v := s.visit("#token=" + cy.token)
	v.await("an auditor has only their sections", `text("#sections a") == "History\nAudit"`)
	v.use("Audit")
	v.sees("main", "1 entry since the last checkpoint", checkpoint.Root[:12])
	v.use("Latest entries")
	v.sees(".entries", "Asked", "ada")
	v.use("Find stale answers")
	v.sees("[role=status]", "2 answers asked again: 1 the same, 1 to look at")
	v.sees(".list", "Stale", "seven years", "nine years")
	v.await("it does not offer the corpus", `$("[value=with_corpus]").disabled`)
	v.inspect("audit")

	held := v.download("Save the checkpoint", "checkpoint-*.txt")
	options := audit.Options{Keys: []string{key + ".pub"}, Checkpoints: []string{held}}
	report := must.Get(audit.Inspect(t.Context(), s.host, []string{v.download("Export", "period-*.zip")}, options))
	if !report.Passed() || report.Logs[0].Askings != 2 {
		t.Errorf("the period's export gives %+v", report)
	}

	v.goTo("#" + kept.RunID)
	v.use("Does it still hold?")
	v.sees("[role=status]", "the same result")
	v.use("Retention")
	v.await("an auditor reads only what was retrieved", `text(".sheet").includes("only the passage") && text(".sheet mark") && !text(".sheet").includes("Show later")`)
}
