package rules

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

func graphOf(t *testing.T, question string, inputs ...string) (*Graph, error) {
	t.Helper()
	spec, err := record.NewSpec(question, nil)
	if err != nil {
		t.Fatal(err)
	}
	workflow := record.Workflow{Retrievers: []record.Ref{"p.search"}, Reasoner: "p.reason", Tools: []record.Ref{"p.tool"}, Rounds: 2, TopK: 3}
	for i, input := range inputs {
		workflow.Steps = append(workflow.Steps, record.ToolStep{Name: string(rune('a' + i)), Tool: "p.tool", Input: abi.JSON(input)})
	}
	return NewGraph(spec, record.Descriptor{Workflow: workflow})
}

func waves(g *Graph) string {
	var all []string
	for next := 0; next < g.Len(); {
		var names []string
		for _, node := range g.Wave(next) {
			names, next = append(names, string(node.Kind)+node.Name), next+1
		}
		all = append(all, strings.Join(names, "+"))
	}
	return strings.Join(all, " ")
}

func TestIndependentStepsShareAWave(t *testing.T) {
	g, err := graphOf(t, "q", `"${steps.b.output}"`, `"${spec.description}"`, `1`, `"${evidence.0.text}"`)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := waves(g), "understand gather+toolb+toolc toold+toola derive verify finalize"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryIDChangesWithTheQuestion(t *testing.T) {
	one, _ := graphOf(t, "one")
	two, _ := graphOf(t, "two")
	for i := range one.Len() {
		if one.Node(i).ID == two.Node(i).ID {
			t.Errorf("the %s nodes share an id", one.Node(i).Kind)
		}
	}
}

func TestBadStepsAreRefusedBeforeAnythingRuns(t *testing.T) {
	for cause, inputs := range map[string][]string{
		"cycle: b needs c needs b": {`"${steps.b.output}"`, `"${steps.c.output}"`, `["${steps.b.output.x}"]`},
		`no step "z"`:              {`"${steps.z.output}"`},
		"not a reference":          {`"${spec.expected}"`},
		"closing brace":            {`"${spec.description"`},
	} {
		if _, err := graphOf(t, "q", inputs...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestRequestsExtendThePlanWhileRoundsLast(t *testing.T) {
	g, _ := graphOf(t, "q")
	tool := abi.ToolRequest{Tool: "p.tool", Input: abi.JSON(`{"n":19.90}`)}
	move := abi.ReasonOutput{Requests: []abi.ToolRequest{tool, tool, {Tool: "search", Input: abi.JSON(`{"query":"x"}`)}, {Tool: "p.other"}}}
	if !g.Extend(g.Node(2), move) || g.Extend(g.Node(8), move) {
		t.Fatal("only the first of two rounds may request")
	}
	if got, want := waves(g), "understand gather derive verify tool+tool+gather+tool derive finalize"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if first, second := g.Node(4), g.Node(5); first.ID == second.ID || first.Approved || first.Input != `{"n":19.90}` {
		t.Errorf("requests became %+v and %+v", first, second)
	}
	if refused := g.Node(7); len(refused.Functions) != 0 {
		t.Errorf("a tool that was not offered is called: %v", refused.Functions)
	}
}

func TestFillKeepsValuesExactAndTextAsText(t *testing.T) {
	scope := []byte(`{"price":19.90,"name":"a \"b\" ${price}","list":[{"x":true}]}`)
	lookup := func(path []string) ([]byte, error) {
		if value, found := Walk(scope, path); found {
			return value, nil
		}
		return nil, errors.ErrUnsupported
	}
	for template, want := range map[string]string{
		`{"${price}":"${price}","n":1.0}`: `{"${price}":19.90,"n":1.0}`,
		`["${price} * 3","${list.0}"]`:    `["19.90 * 3",{"x":true}]`,
		`"say ${name}, not $${name}"`:     `"say a \"b\" ${price}, not ${name}"`,
	} {
		if got, err := Fill(template, lookup); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", template, got, err, want)
		}
	}
	if _, err := Fill(`"${list.1}"`, lookup); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a missing value gives %v", err)
	}
}

func FuzzFill(f *testing.F) {
	f.Add(`{"a":"x ${b.c} $${d}","e":["${f}"]}`)
	f.Fuzz(func(t *testing.T, template string) {
		filled, err := Fill(template, func([]string) ([]byte, error) { return []byte(`"\"}"`), nil })
		if err == nil && jsontext.Value(template).IsValid() && !jsontext.Value(filled).IsValid() {
			t.Fatalf("%s became %s", template, filled)
		}
	})
}
