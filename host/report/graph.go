package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/record"
)

// The graph stands beside a list of the steps, one to a row. page.css gives a
// row the same height.
const (
	rowHeight     = 36
	approvedLane  = 36
	requestedLane = 84
	// mostSteps fits the sets of rows into a word.
	mostSteps = 64
)

type graph struct {
	some[step]
	Height int
	Edges  []edge
	// Requested counts the steps that were not approved beforehand.
	Requested int
}

type step struct {
	Number, X, Y  int
	Approved      bool
	Title, Detail string
	// After lists the numbers of the steps that it needs.
	After []int
	// Trouble is empty for a step that did its job.
	Trouble string
}

type edge struct {
	Path     string
	Approved bool
}

var stepTitles = map[record.NodeKind]string{
	record.Understand: "Understand", record.Gather: "Search", record.UseTool: "Use a tool",
	record.Derive: "Reason", record.Verify: "Check claims", record.Finalize: "Finalise",
}

func numberSteps(plan record.Plan) map[string]int {
	numbers := make(map[string]int, len(plan.Nodes))
	for i, node := range plan.Nodes {
		numbers[node.ID] = i + 1
	}
	return numbers
}

func newGraph(run *record.Run, numbers map[string]int) (g graph) {
	troubles := troubles(run.Trace)
	// above holds, for each row, the set of rows that lead to it.
	var above [mostSteps]uint64
	for row, node := range run.Plan.Nodes {
		if !node.Approved {
			g.Requested++
		}
		g.add(mostSteps, func() step {
			s := newStep(row, node)
			var started bool
			if s.Trouble, started = troubles[node.ID]; !started {
				s.Trouble = "not run"
			}
			for _, need := range node.Needs {
				s.After = append(s.After, numbers[need])
				above[row] |= above[numbers[need]-1]
			}
			// An edge that other edges imply would only clutter the drawing.
			for _, number := range s.After {
				if bit := uint64(1) << (number - 1); above[row]&bit == 0 {
					above[row] |= bit
					g.Edges = append(g.Edges, g.edge(g.Shown[number-1], s))
				}
			}
			return s
		})
	}
	g.Height = len(g.Shown) * rowHeight
	return g
}

// troubles has an entry for each step that started.
func troubles(trace record.Trace) map[string]string {
	troubles := map[string]string{}
	for _, event := range trace.Events {
		switch event.Type {
		case record.StepStarted:
			troubles[event.Step] = "interrupted"
		case record.StepFinished:
			troubles[event.Step] = string(event.Failure)
		}
	}
	return troubles
}

func newStep(row int, node record.Node) step {
	s := step{Number: row + 1, X: requestedLane, Y: row*rowHeight + rowHeight/2, Approved: node.Approved, Title: stepTitles[node.Kind]}
	if node.Approved {
		s.X = approvedLane
	}
	var parts []string
	for _, function := range node.Functions {
		parts = append(parts, string(function))
	}
	switch node.Kind {
	case record.Understand:
		parts = append(parts, "bind the plan to the problem")
	case record.Gather:
		parts = append(parts, fmt.Sprintf("top %d for “%s”", node.TopK, node.Query))
	case record.UseTool:
		parts = append(parts, cmp.Or(node.Input, node.Name))
	case record.Derive:
		parts = append(parts, fmt.Sprint("round ", node.Round+1))
	case record.Finalize:
		parts = append(parts, "make the result")
	}
	s.Detail = strings.Join(parts, " · ")
	return s
}

// edge goes around the steps that stand between its ends: between the lanes if
// it changes lane, and else outside them.
func (g *graph) edge(from, to step) edge {
	const turn = 12
	via := (approvedLane + requestedLane) / 2
	switch {
	case !slices.ContainsFunc(g.Shown[from.Number:], func(s step) bool { return s.X == to.X }):
		via = to.X
	case from.X == to.X && to.Approved:
		via = approvedLane - 2*turn
	case from.X == to.X:
		via = requestedLane + 2*turn
	}
	path := fmt.Sprintf("M%d %dQ%d %d %d %dV%dQ%d %d %d %d", from.X, from.Y, via, from.Y, via, from.Y+turn, to.Y-turn, via, to.Y, to.X, to.Y)
	return edge{path, from.Approved && to.Approved}
}
