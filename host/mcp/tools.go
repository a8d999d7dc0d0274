package mcp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// maxName leaves room for the server's name, which clients put in front:
// models take 64 characters in all, and Cursor takes 60.
const maxName = 48

// tool is a plugin's tool as MCP has it.
type tool struct {
	host.Tool
	name string
	// wrapsInput and wrapsOutput say that the value is the one member of an object.
	wrapsInput, wrapsOutput bool
}

func (s *Server) addTools(tools []host.Tool) error {
	names, err := nameTools(tools)
	if err != nil {
		return err
	}
	for i, offered := range tools {
		if err := s.addTool(&tool{Tool: offered, name: names[i]}); err != nil {
			return fmt.Errorf("tool %q cannot be offered over MCP: %w", offered.Ref, err)
		}
	}
	return nil
}

func (s *Server) addTool(t *tool) (err error) {
	described := &sdk.Tool{
		Name: t.name, Title: string(t.Ref), Description: cmp.Or(t.Summary, "Call "+string(t.Ref)+"."),
		// A module without a way out can change nothing.
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: !t.Outside, OpenWorldHint: &t.Outside},
	}
	if described.InputSchema, t.wrapsInput, err = objectSchema(t.Input, t.InputFormat, "input"); err != nil {
		return err
	}
	if len(t.Output) > 0 {
		if described.OutputSchema, t.wrapsOutput, err = objectSchema(t.Output, t.OutputFormat, "output"); err != nil {
			return err
		}
	}
	// The SDK refuses a schema by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	s.protocol.AddTool(described, s.handler(t.call))
	return nil
}

// nameTools joins plugin and function in letters, digits and underscores, the
// only characters that every client takes. The underscore keeps a name apart
// from search, claim and finish. One that is too long, or that two tools would
// share, ends in a hash of the full name.
func nameTools(tools []host.Tool) ([]string, error) {
	names, uses := make([]string, len(tools)), map[string]int{}
	for i, tool := range tools {
		names[i] = strings.Map(func(r rune) rune {
			if ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') {
				return r
			}
			return '_'
		}, string(tool.Ref))
		if names[i][0] <= '9' {
			names[i] = "_" + names[i]
		}
		uses[names[i]]++
	}
	owners := map[string]record.Ref{}
	for i, tool := range tools {
		if uses[names[i]] > 1 || len(names[i]) > maxName {
			names[i] = fmt.Sprintf("%.*s_%.8s", maxName-9, names[i], record.Sum([]byte(tool.Ref)))
		}
		if owner, taken := owners[names[i]]; taken {
			return nil, hint.Wrap(fmt.Errorf("tools %q and %q would both be called %q over MCP", owner, tool.Ref, names[i]), "rename one plugin in spanseal.yaml")
		}
		owners[names[i]] = tool.Ref
	}
	return names, nil
}

func (t *tool) call(s *session, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	input := arguments(request)
	if t.wrapsInput {
		var wrapped struct {
			Input jsontext.Value `json:"input"`
		}
		if err := readArguments(request, &wrapped); err != nil {
			return nil, err
		}
		input = wrapped.Input
		if len(input) == 0 {
			return nil, errors.New(`the argument "input" is missing`)
		}
	}
	if err := s.open(""); err != nil {
		return nil, err
	}
	delete(s.latest, t.name) // if this call fails, an older result must not pass for its own
	reply, err := s.conversation.Call(s.life, t.Ref, input)
	if err != nil {
		return nil, err
	}
	var doubts []string
	for _, doubt := range reply.Doubts {
		doubts = append(doubts, "doubt: "+doubt.Message)
	}
	if reply.Error != nil {
		return nil, fmt.Errorf("%s: %s", reply.Error.Code, strings.Join(append([]string{reply.Error.Message}, doubts...), "\n"))
	}
	result := t.result(reply.Output)
	result.Content = append(result.Content, texts(doubts...)...)
	for _, evidence := range reply.Evidence {
		s.latest[t.name] = evidence.EvidenceID
		result.Content = append(result.Content, texts("evidence_id: "+evidence.EvidenceID)...)
	}
	return result, nil
}

// result takes output that has satisfied the tool's schema.
func (t *tool) result(output []byte) *sdk.CallToolResult {
	if !utf8.Valid(output) {
		return &sdk.CallToolResult{Content: texts(base64.StdEncoding.EncodeToString(output), "The output is not text, so it is given in base64 and cannot be cited.")}
	}
	result := &sdk.CallToolResult{Content: texts(string(output))}
	switch {
	case len(t.Output) == 0:
	case t.OutputFormat == abi.FormatText:
		result.StructuredContent = map[string]string{"output": string(output)}
	case t.wrapsOutput:
		result.StructuredContent = abi.JSON(slices.Concat([]byte(`{"output":`), output, []byte("}")))
	default:
		result.StructuredContent = abi.JSON(output)
	}
	return result
}
