package mcp_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
)

const invoices = "Invoices are kept for seven years after the end of the financial year."

func TestSearchClaimFinish(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	if !strings.Contains(a.InitializeResult().Instructions, "Call finish") {
		t.Error("the agent is not told how to work")
	}
	passage := get[found](a, "search", `{"query": "invoices", "top_k": 1, "question": "How long are invoices kept?"}`).Evidence[0]
	if passage.DocID != "records.md" || !strings.Contains(passage.Text, invoices) {
		t.Fatalf("found %+v", passage)
	}
	wrong := a.claim("derived", "Invoices are kept for ten years.", passage.EvidenceID, invoices)
	if wrong.Status != record.Rejected || !strings.Contains(wrong.Findings[0].Message, `"ten years"`) {
		t.Errorf("a wrong number gave %+v", wrong)
	}
	const holiday, carried = "Full-time staff get 28 days of paid holiday a year.", "Up to five unused days may be carried into the next year."
	leave := get[found](a, "search", `{"query": "holiday"}`).Evidence[0].EvidenceID
	_, sum, _ := strings.Cut(textOf(a.call("calc_calculate", `{"expression": "28 + 5"}`)), "\nevidence_id: ")
	if right := a.claim("observed", invoices, passage.EvidenceID, invoices); right.Status != record.Validated {
		t.Errorf("a quotation gave %+v", right)
	}
	for _, own := range []judged{
		a.claim("derived", "Full-time staff may get 33 days of paid holiday in a year.", leave, holiday, leave, carried, sum, "33"),
		a.claim("derived", "Staff may get 33 days of paid holiday in a year.", leave, holiday, leave, carried, "calc_calculate", "33"),
	} {
		if own.Status != record.Proposed || !strings.Contains(own.Findings[0].Message, "quote whole sentences") {
			t.Errorf("a claim in the agent's own words gave %+v", own)
		}
	}
	result := get[host.Result](a, "finish", `{}`)
	if sealed := s.nextRun(record.Answered); result.RunID != sealed.RunID || result.RunDir != sealed.RunDir ||
		result.Question != "How long are invoices kept?" || result.Summary.Rejected != 1 || !strings.Contains(*result.Answer, invoices) {
		t.Errorf("finish gave %+v", result)
	}
	review, err := s.host.Review(t.Context(), result.RunID)
	must.OK(t, err)
	defer review.Close()
	reasoner, _ := review.Run.Meta.Descriptor.Plugin("agent")
	if config, _ := review.Blob(reasoner.Config); string(config) != `{"name":"tester","version":"7"}` {
		t.Errorf("the agent is recorded as %s", config)
	}

	if stale := a.claim("observed", invoices, passage.EvidenceID, invoices); stale.Status != record.Rejected {
		t.Errorf("evidence of the last run gave %+v", stale)
	}
	must.OK(t, a.Close())
	s.nextRun(record.Interrupted)
}

func TestAFailedCallLeavesNoLatestResult(t *testing.T) {
	a := serve(t, mcp.Options{}).agent()
	a.call("calc_calculate", `{"expression": "28 + 5"}`)
	a.refused("calc_calculate", `{"expression": "1 / 0"}`, "plugin_error")
	if stale := a.claim("observed", "33", "calc_calculate", "33"); stale.Status != record.Rejected {
		t.Errorf("the result before the failure gave %+v", stale)
	}
}

func TestListingToolsMakesNoRun(t *testing.T) {
	s := serve(t, mcp.Options{})
	_, err := s.agent().ListTools(t.Context(), nil)
	if must.OK(t, errors.Join(err, s.Close())); len(s.sealed) > 0 {
		t.Error("a run was sealed")
	}
}

func TestMistakesLeaveTheRunOpen(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	id := get[found](a, "search", `{"query": "invoices"}`).Evidence[0].EvidenceID
	a.refused("search", `{"query": " "}`, "needs a query")
	a.refused("search", `{"query": "a", "top_k": "3"}`, "/top_k")
	a.refused("search", `{"q": "a"}`, "/q")
	a.refused("claim", `{"statement": "a", "kind": "true"}`, "observed, derived or assumed")
	a.refused("claim", `{"statement": "a", "kind": "derived", "confidence": 2}`, "confidence")
	a.refused("claim", `{"statement": "a", "kind": "derived", "supports": [{"quote": "a"}]}`, "no evidence_id")
	a.refused("calc_calculate", `{"expression": "1", "expression": "2"}`, "twice")
	a.refused("calc_calculate", `{"expression": 1}`, "invalid_input", "expression")
	a.refused("calc_calculate", `{"expression": 1e999}`, "range")
	a.refused("calc_calculate", `{"expression": `+strings.Repeat("[", 600)+strings.Repeat("]", 600)+`}`, "nest")
	a.refused("trap_run", `{}`, `"input" is missing`)
	a.refused("trap_run", `{"input": ""}`, "trap: ")
	a.claim("observed", invoices, id, invoices)
	a.call("finish", `{}`)
	s.nextRun(record.Answered)
}

func TestSpentBudgetEndsOnlyTheRun(t *testing.T) {
	s := serve(t, mcp.Options{Run: host.RunOptions{Budget: host.Budget{Disk: 10_000}}}, plugin("go", echo, abi.Function{Name: "echo"}))
	a := s.agent()
	a.refused("go_echo", `{"input": "`+strings.Repeat("a", 10_000)+`"}`, "interrupted", "The next call opens a new run")
	s.nextRun(record.Interrupted)
	a.call("go_echo", `{"input": 1}`)
	a.call("finish", `{}`)
	s.nextRun(record.Insufficient)
}

func TestAgentIsToldOfItsLastRound(t *testing.T) {
	s := serve(t, mcp.Options{Run: host.RunOptions{Preset: "brief"}})
	a := s.agent()
	a.call("search", `{"query": "leave"}`)
	a.refused("search", `{"query": "travel"}`, "after its last round (2)", "The next call opens a new run")
	s.nextRun(record.Failed)
}

// slow returns a tool that says when it has begun, and waits to be released.
func slow() (tool host.Injected, begun, release chan struct{}) {
	begun, release = make(chan struct{}), make(chan struct{})
	return plugin("go", func(ctx context.Context, input []byte) ([]byte, error) {
		close(begun)
		select {
		case <-release:
			return input, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, abi.Function{Name: "slow"}), begun, release
}

func TestCancelledRequestKeepsTheConversation(t *testing.T) {
	tool, begun, release := slow()
	s := serve(t, mcp.Options{}, tool)
	receive, send := s.stream()
	w := newWire(t, receive, send)
	w.call(1, "calc_calculate", `{"expression": "6 * 7"}`)
	w.reply()
	w.call(2, "go_slow", `{"input": 1}`)
	<-begun
	w.call(3, "calc_calculate", `{"expression": "0"}`)
	w.send(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}`)
	w.send(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}}`)
	w.reply() // to the one that was waiting
	close(release)
	w.reply()
	w.call(4, "finish", `{}`)
	w.reply()
	if result := s.nextRun(record.Insufficient); result.Summary.Evidence != 2 {
		t.Errorf("the run has %d results; want the first, and that of the call which had begun", result.Summary.Evidence)
	}
}

func TestDisconnectInterruptsACall(t *testing.T) {
	tool, begun, _ := slow()
	s := serve(t, mcp.Options{}, tool)
	receive, send := s.stream()
	newWire(t, receive, send).call(1, "go_slow", `{"input": 1}`)
	<-begun
	must.OK(t, errors.Join(send.Close(), receive.Close()))
	s.nextRun(record.Interrupted)
}

func TestParallelCallsShareOneRun(t *testing.T) {
	s := serve(t, mcp.Options{})
	a := s.agent()
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			result, err := a.CallTool(t.Context(), &sdk.CallToolParams{Name: "calc_calculate", Arguments: map[string]string{"expression": fmt.Sprint(i, "+100")}})
			if err != nil || !strings.HasPrefix(textOf(result), fmt.Sprintf(`{"value":"%d"}`, i+100)) {
				t.Errorf("call %d gave %+v, %v", i, result, err)
			}
		})
	}
	calls.Wait()
	a.call("finish", `{}`)
	if result := s.nextRun(record.Insufficient); result.Summary.Evidence != 16 {
		t.Errorf("the run has %d results", result.Summary.Evidence)
	}
}

// overHTTP returns a way to open sessions.
func (s *service) overHTTP() func() (agent, error) {
	server := httptest.NewServer(s)
	s.t.Cleanup(server.Close)
	return func() (agent, error) {
		return connect(s.t, &sdk.StreamableClientTransport{Endpoint: server.URL, MaxRetries: -1})
	}
}

func TestSessionsOverHTTP(t *testing.T) {
	s := serve(t, mcp.Options{})
	dial := s.overHTTP()
	first, err := dial()
	must.OK(t, err)
	second, err := dial()
	must.OK(t, err)

	id := get[found](first, "search", `{"query": "invoices"}`).Evidence[0].EvidenceID
	if second.claim("observed", invoices, id, invoices).Status != record.Rejected || first.claim("observed", invoices, id, invoices).Status != record.Validated {
		t.Error("the sessions share evidence")
	}
	if result := get[host.Result](first, "finish", `{}`); result.RunID != s.nextRun(record.Answered).RunID || result.RunDir != "" {
		t.Errorf("finish gave %+v; want the run, and no path", result)
	}
	must.OK(t, second.Close())
	s.nextRun(record.Interrupted)

	third, err := dial()
	must.OK(t, err)
	third.call("search", `{"query": "leave"}`)
	if must.OK(t, s.Close()); len(s.sealed) != 1 {
		t.Fatal("Close returned before the open run was sealed")
	}
	s.nextRun(record.Interrupted)
}

func TestIdleSessionIsSealed(t *testing.T) {
	s := serve(t, mcp.Options{IdleTimeout: 2 * time.Second})
	a, err := s.overHTTP()()
	must.OK(t, err)
	a.call("search", `{"query": "leave"}`)
	s.nextRun(record.Interrupted)
}
