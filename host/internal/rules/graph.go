package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Graph is a plan that may still grow. Its last node is always the one that
// finalises.
type Graph struct {
	Constraints record.Constraints

	specID   string
	workflow record.Workflow
	nodes    []record.Node
	// citing means that an answer has been given, and the citer has taken over.
	citing bool
}

// NewGraph returns the approved plan for a spec.
func NewGraph(spec record.Spec, descriptor record.Descriptor) (*Graph, error) {
	constraints, err := spec.ParseConstraints()
	if err != nil {
		return nil, err
	}
	g := &Graph{Constraints: constraints, specID: spec.ContentID(), workflow: descriptor.Workflow}
	steps, err := orderSteps(g.workflow.Steps)
	if err != nil {
		return nil, err
	}

	understand := g.approve(record.Node{Kind: record.Understand, SpecID: g.specID})
	g.citing = descriptor.Mode == record.ModeCheck
	if g.citing != (spec.Answer != "") {
		return nil, fmt.Errorf("a spec has an answer if and only if its run's mode is %q", record.ModeCheck)
	}
	var gather string
	switch {
	case len(spec.Sources) > 0:
		gather = g.approve(record.Node{Kind: record.Gather, Needs: []string{understand}})
	// An agent and a citer do their own searching.
	case len(g.workflow.Retrievers) > 0 && !descriptor.HasAgent() && !g.citing:
		node := g.search(abi.SearchRequest{Query: constraints.Query})
		node.Needs = []string{understand}
		gather = g.approve(node)
	}
	if err := g.approveSteps(steps, understand, gather); err != nil {
		return nil, err
	}
	last := g.ids()
	if g.Reasoner() != "" {
		derive := g.approve(g.derive(0, last))
		last = []string{g.approve(g.verify(0, derive))}
	}
	g.approve(record.Node{Kind: record.Finalize, Needs: last})
	return g, nil
}

func (g *Graph) approveSteps(steps []step, understand, gather string) error {
	ids := map[string]string{}
	for _, step := range steps {
		needs := []string{understand}
		if step.usesEvidence {
			if gather == "" {
				return fmt.Errorf("step %q refers to evidence, but this run searches no corpus", step.Name)
			}
			needs = append(needs, gather)
		}
		for _, name := range step.needs {
			needs = append(needs, ids[name])
		}
		ids[step.Name] = g.approve(record.Node{
			Kind: record.UseTool, Name: step.Name, Needs: needs,
			Functions: []record.Ref{step.Tool}, Input: string(step.Input), Blob: step.Blob,
		})
	}
	return nil
}

// Clone returns a graph that can grow without changing this one.
func (g *Graph) Clone() *Graph {
	clone := *g
	clone.nodes = slices.Clone(g.nodes)
	return &clone
}

// Len returns the number of nodes so far.
func (g *Graph) Len() int { return len(g.nodes) }

// Node returns the node at an index.
func (g *Graph) Node(i int) record.Node { return g.nodes[i] }

// Plan returns the graph as it stands. Extending the graph changes its nodes.
func (g *Graph) Plan() record.Plan { return record.NewPlan(g.specID, g.nodes) }

// maxWave bounds the calls that are under way at once, and so how far they can
// overrun a budget, which is tested between waves.
const maxWave = 16

// Wave returns the nodes from an index on that can run at the same time.
func (g *Graph) Wave(from int) []record.Node {
	parallel := func(n record.Node) bool { return n.Kind == record.Gather || n.Kind == record.UseTool }
	end := from + 1
	for ; end-from < maxWave && parallel(g.nodes[from]) && parallel(g.nodes[end]); end++ {
		if slices.ContainsFunc(g.nodes[from:end], func(n record.Node) bool { return slices.Contains(g.nodes[end].Needs, n.ID) }) {
			break
		}
	}
	return g.nodes[from:end:end]
}

// Extend adds what a reasoner's move calls for: a check of its claims, the
// calls that it requests, and its next round. It reports false if the move has
// requests but no round is left for them.
func (g *Graph) Extend(derive record.Node, move abi.ReasonOutput) bool {
	next := []string{derive.ID}
	if derive.Approved {
		next[0] = g.nodes[len(g.nodes)-2].ID
	} else if len(move.Claims) > 0 {
		next[0] = g.insert(g.verify(derive.Round, derive.ID))
	}
	if move.Answer != "" && g.workflow.Citer != "" && !g.citing {
		g.citing = true
		g.insert(g.derive(0, next))
		return true
	}
	if derive.Round+1 >= g.Rounds() {
		return len(move.Requests) == 0
	}
	for i, request := range move.Requests {
		node := g.request(request)
		node.Needs, node.Round, node.Request = []string{derive.ID}, derive.Round, i
		node.Name, node.Input = request.Name, string(request.Input)
		next = append(next, g.insert(node))
	}
	if len(move.Requests) > 0 || move.Again {
		g.insert(g.derive(derive.Round+1, next))
	}
	return true
}

// request returns the node for a request. One that asks for what was not
// offered calls nothing, but stays on the record.
func (g *Graph) request(request abi.ToolRequest) record.Node {
	if slices.Contains(g.workflow.Tools, record.Ref(request.Tool)) && !g.citing {
		return record.Node{Kind: record.UseTool, Functions: []record.Ref{record.Ref(request.Tool)}}
	}
	var search abi.SearchRequest
	if request.Tool == abi.SearchTool && len(g.workflow.Retrievers) > 0 && json.Unmarshal(request.Input, &search) == nil &&
		strings.TrimSpace(search.Query) != "" && 0 <= search.TopK && search.TopK <= record.MaxTopK {
		return g.search(search)
	}
	return record.Node{Kind: record.UseTool}
}

func (g *Graph) search(request abi.SearchRequest) record.Node {
	node := record.Node{Kind: record.Gather, Functions: g.workflow.Retrievers, Query: request.Query}
	node.TopK = cmp.Or(request.TopK, g.Constraints.TopK, g.workflow.TopK)
	return node
}

func (g *Graph) derive(round int, needs []string) record.Node {
	return record.Node{Kind: record.Derive, Round: round, Needs: needs, Functions: []record.Ref{g.Reasoner()}}
}

func (g *Graph) verify(round int, derive string) record.Node {
	return record.Node{Kind: record.Verify, Round: round, Needs: []string{derive}, Functions: g.workflow.Checks}
}

func (g *Graph) approve(node record.Node) string {
	node.Approved = true
	node = node.WithID()
	g.nodes = append(g.nodes, node)
	return node.ID
}

func (g *Graph) insert(node record.Node) string {
	node = node.WithID()
	g.nodes = slices.Insert(g.nodes, len(g.nodes)-1, node)
	return node.ID
}

func (g *Graph) ids() []string {
	ids := make([]string, len(g.nodes))
	for i, node := range g.nodes {
		ids[i] = node.ID
	}
	return ids
}
