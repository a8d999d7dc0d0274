package execute

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

// useTool calls a tool, and makes what it gives citable.
func (s *step) useTool(ctx context.Context) error {
	m := s.m
	if len(s.node.Functions) == 0 {
		s.failure = record.InvalidRequest
		s.commit = func() { m.history.refuse(s.node) }
		return nil
	}
	tool := s.node.Functions[0]
	input, err := s.toolInput(m.Materials.Contracts.Function(tool).InputFormat)
	if err != nil || s.failure != "" {
		return err
	}
	call, result, err := s.call(ctx, tool, argument{input: input})
	if err != nil || m.Descriptor.Mode == record.ModeCall {
		return err
	}
	var found []*rules.Item
	if result.Fault == nil {
		if item := rules.ReadToolResult(call, input, result.Output); item != nil {
			found = append(found, item)
		}
	}
	s.commit = func() {
		if s.node.Approved {
			s.node.Input = string(asJSON(input, m.Materials.Contracts.Function(tool).InputFormat))
			m.outputs[s.node.Name] = asJSON(result.Output, m.Materials.Contracts.Function(tool).OutputFormat)
		}
		m.history.addResult(s.node, m.admit(s.node, found), result.Fault)
	}
	return nil
}

func (s *step) toolInput(format abi.Format) ([]byte, error) {
	if s.node.Blob != "" {
		return blob.Reader(s.m.Materials.Blobs).ReadBlob(s.node.Blob)
	}
	input := []byte(s.node.Input)
	if s.node.Approved {
		var err error
		if input, err = rules.Fill(s.node.Input, s.m.lookup); err != nil {
			s.failure = record.UnresolvedReference
			return nil, nil //nolint:nilerr // the failure is recorded instead
		}
	}
	if format == abi.FormatText {
		return []byte(rules.Text(input)), nil
	}
	return input, nil
}

// asJSON returns an input or output as a JSON value; nothing if it is neither
// JSON nor text.
func asJSON(data []byte, format abi.Format) []byte {
	if format != abi.FormatText && jsontext.Value(data).IsValid() {
		return data
	}
	quoted, err := jsontext.AppendQuote(nil, data)
	if err != nil {
		return nil
	}
	return quoted
}

// lookup returns the value of a reference that planning has found well formed.
func (m *Machine) lookup(path []string) ([]byte, error) {
	var scope any
	switch path[0] {
	case "spec":
		scope = map[string]any{"description": m.Spec.Description, "constraints": m.graph.Constraints.Shared}
	case "steps":
		scope = map[string]map[string]abi.JSON{path[1]: {"output": m.outputs[path[1]]}}
	default:
		scope, _ = rules.Show(m.history.gathered(m.ledger), false)
	}
	root, err := json.Marshal(scope)
	if err != nil {
		return nil, err
	}
	if value, found := rules.Walk(root, path[1:]); found {
		return value, nil
	}
	return nil, errors.New("no such value")
}
