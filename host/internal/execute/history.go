package execute

import (
	"cmp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// history is what the reasoner is told beside the evidence.
type history struct {
	// firstHits is the evidence from the planned search.
	firstHits []string
	notes     []abi.JSON
	results   []abi.ToolResult
	claims    []string
	// move is the reasoner's latest, and proposed its claims that are new.
	move     abi.ReasonOutput
	proposed []record.Claim
}

func (h *history) addResult(node record.Node, evidence []string, fault *abi.Fault) {
	result := abi.ToolResult{Evidence: evidence, Fault: fault}
	switch {
	case !node.Approved:
		result.ToolRequest = h.move.Requests[node.Request]
	case node.Kind == record.UseTool:
		result.ToolRequest = abi.ToolRequest{Name: node.Name, Tool: string(node.Functions[0]), Input: abi.JSON(node.Input)}
	default:
		h.firstHits = evidence
		return
	}
	h.results = append(h.results, result)
}

// refuse answers a request for what was not offered.
func (h *history) refuse(node record.Node) {
	fault := &abi.Fault{Code: abi.Denied, Detail: h.move.Requests[node.Request].Tool}
	if fault.Detail == abi.SearchTool {
		fault.Code = abi.InvalidInput
	}
	h.addResult(node, nil, fault)
}

func (h *history) gathered(l *rules.Ledger) []*rules.Item { return items(l, h.firstHits) }

func items(l *rules.Ledger, ids []string) []*rules.Item {
	found := make([]*rules.Item, len(ids))
	for i, id := range ids {
		found[i] = l.Item(id)
	}
	return found
}

// searchTool offers a reasoner the run's retrievers.
var searchTool = abi.Tool{
	Name:    abi.SearchTool,
	Summary: "Search the documents for passages that can be cited.",
	Input: abi.JSON(`{"type":"object","properties":{"query":{"type":"string"},` +
		`"top_k":{"type":"integer","minimum":1,"maximum":1000}},"required":["query"]}`),
}

// History returns what the reasoner is told when it is next asked.
func (m *Machine) History() abi.ReasonInput {
	input, _ := m.reasonInput()
	return input
}

// reasonInput tells a reasoner all that has happened. An agent remembers, and
// may go on for thousands of rounds, so it is told only what is new.
func (m *Machine) reasonInput() (abi.ReasonInput, []record.Excerpt) {
	constraints, workflow, round := m.graph.Constraints, m.Descriptor.Workflow, m.Next().Round
	input := abi.ReasonInput{
		Question: m.Spec.Description, OutputType: m.Spec.ExpectedOutputType, Constraints: constraints.Shared,
		MinSupports:  constraints.MinSupports,
		MaxCitations: cmp.Or(constraints.MaxCitations, max(workflow.MaxCitations, constraints.MinSupports)),
		Results:      m.history.results, State: m.history.move.State,
		Round: round, RoundsLeft: max(m.graph.Rounds()-round-1, 0),
	}
	for _, id := range m.history.claims {
		input.Claims = append(input.Claims, m.ledger.Prior(id))
	}
	evidence := m.ledger.Items()
	switch {
	case m.graph.Citing():
		input.Answer, evidence = new(m.ledger.Answer()), m.ledger.ForCiter()
		if len(workflow.Retrievers) > 0 {
			input.Tools = []abi.Tool{searchTool}
		}
	case m.Descriptor.HasAgent():
		evidence = nil
		for _, result := range input.Results {
			evidence = append(evidence, items(m.ledger, result.Evidence)...)
		}
	default:
		input.Notes, input.Tools = m.history.notes, m.tools()
	}
	var excerpts []record.Excerpt
	input.Evidence, excerpts = rules.Show(evidence, m.Materials.Contracts.Function(m.graph.Reasoner()).Outline)
	return input, excerpts
}

func (m *Machine) tools() (tools []abi.Tool) {
	workflow := m.Descriptor.Workflow
	if workflow.Rounds <= 1 {
		return nil
	}
	if len(workflow.Retrievers) > 0 {
		tools = append(tools, searchTool)
	}
	for _, ref := range workflow.Tools {
		tools = append(tools, m.Materials.Contracts.Tool(ref))
	}
	return tools
}
