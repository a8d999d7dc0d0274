package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

func TestFinishNeedsAnOpenRunAndKnownArguments(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	a.refused("finish", `{}`, "nothing to finish")
	a.call("calc_calculate", `{"expression": "1"}`)
	a.refused("finish", `{"final_answer": "1"}`, "/final_answer")
	a.call("finish", `{}`)
	a.refused("finish", `{}`, "nothing to finish", s.nextRun(record.Insufficient).RunID)
	must.OK(t, s.Close())
	if len(s.sealed) > 0 {
		t.Error("an empty run was sealed")
	}
}

func TestTheFinalAnswerIsCheckedAndSealed(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	const leave = "Each parent may take 20 weeks of parental leave at full pay."
	a.claim("observed", leave, "leave.md", leave)
	a.refused("finish", fmt.Sprintf(`{"answer": %q}`, strings.Repeat("Too long. ", 7000)), "over the limit")

	answer := invoices + " " + strings.Replace(leave, "20", "30", 1) + " Penguins cannot fly."
	told := get[host.Result](a, "finish", fmt.Sprintf(`{"answer": %q, "question": "What are the rules?"}`, answer))
	sealed := s.nextRun(record.Answered)
	var statuses []record.Status
	for _, claim := range sealed.Claims {
		statuses = append(statuses, claim.Status)
	}
	if !slices.Equal(statuses, []record.Status{record.Validated, record.Rejected, record.Proposed, record.Validated}) || sealed.Claims[3].Statement != leave {
		t.Errorf("the claims are %+v", sealed.Claims)
	}
	if told.RunID != sealed.RunID || told.GivenAnswer != answer || told.Verdict != "rejected" || told.Question != "What are the rules?" {
		t.Errorf("finish gave %+v", told)
	}
	a.refused("finish", fmt.Sprintf(`{"answer": %q}`, answer), "nothing to finish")

	if alone := get[host.Result](s.agent(), "finish", fmt.Sprintf(`{"answer": %q}`, invoices)); alone.Verdict != "validated" {
		t.Errorf("an answer with no call before it gave %+v", alone)
	}
}

func TestALaterQuestionIsKept(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	a.call("calc_calculate", `{"expression": "1"}`)
	a.call("search", `{"query": "invoices", "question": "How long are invoices kept?"}`)
	a.call("claim", `{"statement": "A year.", "kind": "assumed", "question": "How long are invoices kept?"}`)
	a.call("finish", `{"question": "And receipts?"}`)
	review, err := s.host.Review(t.Context(), s.nextRun(record.Insufficient).RunID)
	must.OK(t, err)
	defer review.Close()
	if review.Question != "How long are invoices kept?\nAnd receipts?" {
		t.Errorf("the question is %q", review.Question)
	}
	listed, _, err := runs.List(t.Context(), s.host, runs.Query{Text: "receipts"})
	must.OK(t, err)
	if len(listed) != 1 || listed[0].Question != review.Question {
		t.Errorf("the list has %+v", listed)
	}
}

func TestASupportMayNameADocument(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	cite := func(member, document, quote string) record.Status {
		return get[judged](a, "claim", fmt.Sprintf(`{"statement": %q, "kind": "observed", "supports": [{%q: %q, "quote": %[1]q}]}`, quote, member, document)).Status
	}
	a.call("search", `{"query": "invoices"}`)
	const unsearched = "Each parent may take 20 weeks of parental leave at full pay."
	got := []record.Status{
		cite("doc_id", "records.md", invoices), cite("evidence_id", "leave.md", unsearched),
		cite("doc_id", "leave.md", invoices), cite("doc_id", "absent.md", invoices),
	}
	if !slices.Equal(got, []record.Status{record.Validated, record.Validated, record.Rejected, record.Rejected}) {
		t.Errorf("the claims are %s", got)
	}
	a.call("finish", `{}`)
	if result := s.nextRun(record.Answered); result.Claims[0].Supports[0].DocID != "records.md" {
		t.Errorf("the first claim is %+v", result.Claims[0])
	}
}

func TestOnlyAStatedConfidenceCanBeLow(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	for _, confidence := range []string{"", `"confidence": 0,`} {
		a.call("claim", fmt.Sprintf(`{%s "statement": %q, "kind": "observed", "supports": [{"doc_id": "records.md"}]}`, confidence, invoices))
		a.call("finish", `{}`)
		result, stated := s.nextRun(record.Answered), confidence != ""
		doubted := slices.ContainsFunc(result.Doubts, func(doubt host.Doubt) bool { return doubt.Code == "low_confidence" })
		if result.Claims[0].HasConfidence() != stated || doubted != stated {
			t.Errorf("with %q, the claim is %+v and the doubts are %v", confidence, result.Claims[0], result.Doubts)
		}
	}
}

func TestAConversationWithManyPlugins(t *testing.T) {
	project := func(plugins int) outside {
		p, text := outside{t, t.TempDir()}, "plugins:\n"
		p.write("echo.wasm", string(testkit.Module(t, "echo")))
		for i := range plugins {
			text += fmt.Sprintf("  echo%d: {path: echo.wasm}\n", i)
		}
		p.write("spanseal.yaml", text)
		return p
	}
	p := project(300)
	s := serveHost(t, p.open(), mcp.Options{})
	a := s.agent()
	a.call("echo299_run", `{"input": "a"}`)
	// A copy of the journal is what a killed process would have left.
	journals, left := filepath.Join(p.dir, "artifacts", "journals"), t.TempDir()
	must.OK(t, os.CopyFS(left, os.DirFS(journals)))
	a.call("finish", `{}`)
	s.nextRun(record.Insufficient)

	must.OK(t, os.CopyFS(journals, os.DirFS(left)))
	recovered, err := p.open().Recover(t.Context())
	must.OK(t, err)
	if len(recovered) != 1 || recovered[0].Summary.Evidence != 1 {
		t.Errorf("recovered %+v", recovered)
	}

	_, err = mcp.New(t.Context(), project(400).open(), mcp.Options{})
	if err == nil || !strings.Contains(err.Error(), "over the limit of 400") {
		t.Errorf("too many plugins gave %v", err)
	}
}
