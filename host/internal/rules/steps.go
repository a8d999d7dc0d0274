package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// maxSteps bounds the tool calls that a workflow may plan.
const maxSteps = 1000

// step is a planned tool call with what its template refers to.
type step struct {
	record.ToolStep
	needs        []string
	usesEvidence bool
}

// orderSteps sorts steps into layers, each of which needs only earlier ones.
func orderSteps(planned []record.ToolStep) ([]step, error) {
	if len(planned) > maxSteps {
		return nil, fmt.Errorf("%d steps are planned, over the limit of %d", len(planned), maxSteps)
	}
	waiting, err := readSteps(planned)
	if err != nil {
		return nil, err
	}
	var ordered []step
	done := map[string]bool{}
	for len(waiting) > 0 {
		var ready, blocked []step
		for _, step := range waiting {
			if slices.ContainsFunc(step.needs, func(name string) bool { return !done[name] }) {
				blocked = append(blocked, step)
			} else {
				ready = append(ready, step)
			}
		}
		if len(ready) == 0 {
			return nil, fmt.Errorf("the steps form a cycle: %s", cycle(blocked, done))
		}
		for _, step := range ready {
			done[step.Name] = true
		}
		ordered, waiting = append(ordered, ready...), blocked
	}
	return ordered, nil
}

func readSteps(planned []record.ToolStep) ([]step, error) {
	var names []string
	for _, step := range planned {
		if slices.Contains(names, step.Name) {
			return nil, fmt.Errorf("two steps are named %q", step.Name)
		}
		names = append(names, step.Name)
	}
	steps := make([]step, len(planned))
	for i := range steps {
		step := &steps[i]
		step.ToolStep = planned[i]
		_, err := Fill(string(step.Input), func(path []string) ([]byte, error) { return []byte("0"), step.refer(path, names) })
		if err != nil {
			return nil, fmt.Errorf("step %q: %w", step.Name, err)
		}
	}
	return steps, nil
}

func (s *step) refer(path, names []string) error {
	switch {
	case len(path) >= 2 && path[0] == "spec" && (path[1] == "description" || path[1] == "constraints"):
	case len(path) == 3 && path[0] == "evidence" && (path[2] == "text" || path[2] == "doc_id"):
		s.usesEvidence = true
	case len(path) >= 3 && path[0] == "steps" && path[2] == "output":
		if !slices.Contains(names, path[1]) {
			return hint.Wrap(fmt.Errorf("there is no step %q", path[1]), "did you mean %q?", hint.Nearest(path[1], names))
		}
		if !slices.Contains(s.needs, path[1]) {
			s.needs = append(s.needs, path[1])
		}
	default:
		return hint.Wrap(fmt.Errorf("${%s} is not a reference", strings.Join(path, ".")),
			"write ${spec.description}, ${spec.constraints.NAME}, ${steps.NAME.output.MEMBER} or ${evidence.0.text}; $${ is a plain ${")
	}
	return nil
}

// cycle follows unmet needs until one repeats.
func cycle(blocked []step, done map[string]bool) string {
	var path []string
	for name := blocked[0].Name; ; {
		if start := slices.Index(path, name); start >= 0 {
			return strings.Join(append(path[start:], name), " needs ")
		}
		path = append(path, name)
		needs := blocked[slices.IndexFunc(blocked, func(s step) bool { return s.Name == name })].needs
		name = needs[slices.IndexFunc(needs, func(need string) bool { return !done[need] })]
	}
}
