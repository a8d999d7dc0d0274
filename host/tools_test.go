package host_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
)

func TestPlannedStepsFeedEachOtherAndBecomeEvidence(t *testing.T) {
	price := desk.GoPlugin("price", abi.KindTool, func(abi.JSON) abi.JSON { return abi.JSON(`{"each":19.90}`) })
	var told abi.ReasonInput
	model := desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		told = in
		return abi.ReasonOutput{Claims: []abi.Claim{says(abi.Observed, in.Evidence[1].Text, in.Results[1].Evidence[0])}}
	})
	var checked abi.CheckInput
	judge := desk.GoPlugin("judge", abi.KindCheck, func(in abi.CheckInput) (out abi.CheckOutput) { checked = in; return out })
	result := desk.New(t, map[string]string{"spanseal.yaml": `
presets:
  default:
    reasoner: model.run
    checks: [lexical.ground, judge.run]
    steps:
      - {name: total, tool: calc.calculate, input: {expression: "${steps.unit.output.each} * ${spec.constraints.count}"}}
      - {name: unit, tool: price.run, input: "${spec.description}"}
`}, price, model, judge).Run("pens", map[string]any{"count": 3}, host.RunOptions{})
	desk.WantRun(t, result, record.Answered)
	if input := string(told.Results[1].Input); input != `{"expression":"19.90 * 3"}` || !strings.Contains(*result.Answer, "59.7") {
		t.Errorf("calc was asked %s, and the answer is %q", input, *result.Answer)
	}
	if asked := result.Claims[0].Supports[0].Asked; asked != string(told.Results[1].Input) || checked.Evidence[0].Asked != asked {
		t.Errorf("the result shows the input %q, and the check saw %+v", asked, checked.Evidence)
	}
}

func TestIndependentStepsRunAtOnceInOneOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	ids := map[string]bool{}
	for _, first := range []string{"a", "b"} {
		var started sync.WaitGroup
		started.Add(2)
		finished := make(chan struct{})
		// Neither ends before both have started, and the test picks which ends first.
		meet := desk.GoPlugin("meet", abi.KindTool, func(name string) string {
			started.Done()
			if started.Wait(); name == first {
				defer close(finished)
			} else {
				<-finished
			}
			return "met"
		})
		runtime.GOMAXPROCS(len(ids) + 1)
		files := map[string]string{"spanseal.yaml": "presets: {default: {steps: [{name: a, tool: meet.run, input: a}, {name: b, tool: meet.run, input: b}]}}"}
		ids[desk.New(t, files, meet).Run("q", nil, host.RunOptions{}).RunID] = true
	}
	if len(ids) != 1 {
		t.Error("scheduling changed the run")
	}
}

func TestAReasonerAsksForMoreWhileRoundsLast(t *testing.T) {
	var told []abi.ReasonInput
	model := desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
		told = append(told, in)
		return abi.ReasonOutput{State: fmt.Append(nil, in.Round), Requests: []abi.ToolRequest{
			{Name: "s", Tool: abi.SearchTool, Input: abi.JSON(`{"query":"soup"}`)},
			{Tool: "calc.calculate", Input: abi.JSON(`{"sum":1}`)},
			{Tool: "web.fetch", Input: abi.JSON(`{}`)},
		}}
	})
	files := map[string]string{"spanseal.yaml": "presets: {default: {reasoner: model.run, tools: [calc.calculate], rounds: 3}}"}
	result := desk.New(t, files, model).Run(retention, nil, host.RunOptions{Documents: desk.Texts(sevenText, "Soup is hot.")})
	desk.WantRun(t, result, record.Failed, "rounds_exhausted", "invalid_request", "invalid_input")
	last := told[len(told)-1]
	if len(told) != 3 || last.RoundsLeft != 0 || string(last.State) != "1" || len(last.Tools) != 2 || len(last.Results) != 6 {
		t.Fatalf("after %d rounds it was told %+v", len(told), last)
	}
	if results := last.Results; results[0].Evidence[0] != last.Evidence[1].ID || results[1].Fault.Code != abi.InvalidInput || results[2].Fault.Code != abi.Denied {
		t.Errorf("the results are %+v", results)
	}
}

func TestInjectedCodeIsPartOfTheRunsIdentity(t *testing.T) {
	ids := map[string]bool{}
	for _, change := range []func(*host.Injected){
		func(*host.Injected) {},
		func(p *host.Injected) { p.Description.Version = "2" },
		func(p *host.Injected) { p.Config = map[string]string{"mood": "calm"} },
	} {
		model := proposing()
		change(&model)
		ids[desk.New(t, nil, model).Run("q", nil, host.RunOptions{Reasoner: "model.run"}).RunID] = true
	}
	if len(ids) != 3 {
		t.Errorf("three reasoners gave %d ids", len(ids))
	}
	leaky := proposing()
	leaky.Config = map[string]string{"api_key": "x"}
	if _, err := host.Open(host.Options{Inject: []host.Injected{leaky}}); err == nil {
		t.Error("a credential in config is accepted")
	}
}

func TestInjectedCodeThatPanicsIsARecordedFailure(t *testing.T) {
	model := desk.GoPlugin("model", abi.KindReasoner, func(abi.ReasonInput) abi.ReasonOutput { panic("oh no") })
	desk.WantRun(t, desk.New(t, nil, model).Run("q", nil, host.RunOptions{Reasoner: "model.run"}), record.Failed, "plugin_error")
}

func TestAPluginThatWantsTheNetworkNeedsAGrantBeforeAnythingRuns(t *testing.T) {
	_, err := desk.New(t, nil).Ask(t.Context(), "q", host.RunOptions{Tools: []record.Ref{"web.fetch"}})
	if err == nil || !strings.Contains(host.Hint(err), "plugins.web.grants.http") {
		t.Errorf("got %v, with the hint %q", err, host.Hint(err))
	}
}

func converse(d *desk.Desk, options host.RunOptions) *host.Conversation {
	d.T.Helper()
	options.Preset, options.Documents = host.AgentPreset, desk.Texts(sevenText)
	spec, err := record.NewSpec(retention, nil)
	d.OK(err)
	conversation, err := d.NewRunner(options).Converse(d.T.Context(), spec, host.Agent{Name: "test"})
	d.OK(err)
	return conversation
}

func TestAConversationSealsLikeAnyRun(t *testing.T) {
	d := desk.New(t, map[string]string{"echo.wasm": "echo", "spanseal.yaml": "plugins: {echo: {path: echo.wasm}}"})
	ctx, c := t.Context(), converse(d, host.RunOptions{})
	hits, err := c.Search(ctx, "invoices", 0)
	d.OK(err)
	const three = "Invoices are kept for three years."
	echoed, err := c.Call(ctx, "echo.run", []byte(`"`+three+`"`))
	d.OK(err)
	laundered, findings, err := c.Claim(ctx, says(abi.Observed, three, echoed.Evidence[0].EvidenceID))
	if d.OK(err); string(echoed.Output) != three || laundered.Status != record.Rejected || findings[0].Code != "echoed_input" {
		t.Errorf("an echo of %q is %s with %+v", echoed.Output, laundered.Status, findings)
	}
	if _, _, err := c.Claim(ctx, says("guessed", three)); err == nil {
		t.Error("a malformed claim is taken")
	}
	if reply, err := c.Call(ctx, "calc.calculate", []byte(`{}`)); err != nil || !strings.Contains(reply.Error.Message, "expression") {
		t.Errorf("a bad input gives %+v, %v", reply, err)
	}
	claim, _, err := c.Claim(ctx, says(abi.Observed, sevenText, hits[0].EvidenceID+": "+sevenText))
	if d.OK(err); claim.Status != record.Validated {
		t.Errorf("a true quote is %s", claim.Status)
	}
	result := d.Replayed(c.Finish(ctx))
	if desk.WantRun(t, result, record.Answered, "not_reexecutable"); *result.Answer != sevenText || len(result.Claims) != 2 {
		t.Errorf("the answer is %q, of %d claims", *result.Answer, len(result.Claims))
	}
	if _, err := c.Search(ctx, "more", 0); !errors.As(err, new(*host.EndedError)) {
		t.Errorf("a move after the end gives %v", err)
	}
}

func TestAnEchoCannotBeCitedByWhatStandsBesideIt(t *testing.T) {
	search := desk.GoPlugin("site", abi.KindTool, func(query string) map[string]string { return map[string]string{"query": query} })
	d := desk.New(t, nil, search)
	c := converse(d, host.RunOptions{})
	reply, err := c.Call(t.Context(), "site.run", []byte(`"`+lie+`"`))
	d.OK(err)
	for _, quote := range []string{"query", "three", "."} {
		claim, findings, err := c.Claim(t.Context(), says(abi.Derived, lie, reply.Evidence[0].EvidenceID+": "+quote))
		if d.OK(err); claim.Status != record.Rejected {
			t.Errorf("by %q the echo is %s, with %+v", quote, claim.Status, findings)
		}
	}
	desk.WantRun(t, d.Replayed(c.Finish(t.Context())), record.Insufficient, "echoed_input")
}

func TestABudgetStopsALongListOfRequests(t *testing.T) {
	page := desk.GoPlugin("page", abi.KindTool, func(int) string { return strings.Repeat("word ", 2000) })
	model := desk.GoPlugin("model", abi.KindReasoner, func(abi.ReasonInput) abi.ReasonOutput {
		return abi.ReasonOutput{Requests: slices.Repeat([]abi.ToolRequest{{Tool: "page.run", Input: abi.JSON("1")}}, 1000)}
	})
	options := host.RunOptions{Reasoner: "model.run", Tools: []record.Ref{"page.run"}, Budget: host.Budget{Disk: 100_000}}
	result := desk.New(t, nil, page, model).Run("q", nil, options)
	if desk.WantRun(t, result, record.Interrupted); result.Summary.Calls > 20 {
		t.Errorf("the run made %d calls", result.Summary.Calls)
	}
}

func TestTheBudgetOfDiskCountsTextAsItIsStored(t *testing.T) {
	d := desk.New(t, map[string]string{"echo.wasm": "echo", "spanseal.yaml": "plugins: {echo: {path: echo.wasm}}"},
		desk.GoPlugin("model", abi.KindReasoner, func(in abi.ReasonInput) abi.ReasonOutput {
			input := `"` + strings.Repeat(`\u0001`, 15_000) + fmt.Sprint(in.Round, `"`)
			return abi.ReasonOutput{Requests: []abi.ToolRequest{{Tool: "echo.run", Input: abi.JSON(input)}}}
		}))
	// The move and the call, 90 kB and twice 15 kB, are within the budget until they are escaped.
	result := d.Run("q", nil, host.RunOptions{Reasoner: "model.run", Tools: []record.Ref{"echo.run"}, Budget: host.Budget{Disk: 200_000}})
	if desk.WantRun(t, result, record.Interrupted); result.Summary.Calls != 2 {
		t.Errorf("the run made %d calls", result.Summary.Calls)
	}
}

func TestTheBudgetOfDiskBoundsTheNumberOfFiles(t *testing.T) {
	echo := desk.GoPlugin("echo", abi.KindTool, func(n int) int { return n })
	model := desk.GoPlugin("model", abi.KindReasoner, func(abi.ReasonInput) (out abi.ReasonOutput) {
		for n := range 200 {
			out.Requests = append(out.Requests, abi.ToolRequest{Tool: "echo.run", Input: abi.JSON(fmt.Sprint(n))})
		}
		return out
	})
	options := host.RunOptions{Reasoner: "model.run", Tools: []record.Ref{"echo.run"}, Budget: host.Budget{Disk: 100_000}}
	result := desk.New(t, nil, echo, model).Run("q", nil, options)
	if desk.WantRun(t, result, record.Interrupted); result.Summary.Evidence > 50 {
		t.Errorf("the run has %d files of evidence", result.Summary.Evidence)
	}
}

func TestAnAbandonedConversationKeepsItsCalls(t *testing.T) {
	d := desk.New(t, nil)
	c := converse(d, host.RunOptions{})
	_, err := c.Search(t.Context(), "invoices", 0)
	d.OK(err)
	result := d.Replayed(c.Abandon(t.Context()))
	if desk.WantRun(t, result, record.Interrupted, "cancelled"); result.Summary.Evidence != 1 {
		t.Errorf("the run has %+v", result.Summary)
	}
}
