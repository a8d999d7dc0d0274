package chatmock

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// Request is a chat request. Any other member is refused.
type Request struct {
	Model          string    `json:"model"`
	Messages       []Message `json:"messages"`
	Tools          []Tool    `json:"tools"`
	ResponseFormat *Format   `json:"response_format"`

	Temperature         *float64 `json:"temperature"`
	Seed                *int     `json:"seed"`
	MaxCompletionTokens *int     `json:"max_completion_tokens"`
	ReasoningEffort     string   `json:"reasoning_effort"`
}

// Message is one turn of the conversation.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []ToolCall `json:"tool_calls"`
	ToolCallID string     `json:"tool_call_id"`
	// A model's thoughts, under each of the names that servers give them.
	Reasoning        *string `json:"reasoning"`
	ReasoningContent *string `json:"reasoning_content"`
}

// ToolCall is a call that the model made earlier.
type ToolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// Tool is a function on offer.
type Tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  map[string]any `json:"parameters"`
	} `json:"function"`
}

// Format is a demand for structured output.
type Format struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Name   string         `json:"name"`
		Strict bool           `json:"strict"`
		Schema map[string]any `json:"schema"`
	} `json:"json_schema"`
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString

func read(r *http.Request) (request Request, err error) {
	if r.Header.Get("Content-Type") != "application/json" {
		return request, errors.New("the body must be application/json")
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return request, err
	}
	if request.Model == "" || len(request.Messages) == 0 {
		return request, errors.New("model and messages are required")
	}
	if request.Tools != nil && request.ResponseFormat != nil {
		return request, errors.New("a local server would never call a tool while its output is constrained")
	}
	if request.Tools == nil && slices.ContainsFunc(request.Messages, func(m Message) bool { return m.Role == "tool" }) {
		return request, errors.New("as on Bedrock, earlier tool calls need tools on offer")
	}
	return request, errors.Join(checkMessages(request.Messages), checkTools(request.Tools), request.ResponseFormat.check())
}

// checkMessages also wants the turns to alternate, as many chat templates do.
func checkMessages(messages []Message) error {
	follows := map[string][]string{
		"system": {""}, "user": {"", "system", "assistant"}, "assistant": {"user", "tool"}, "tool": {"assistant", "tool"},
	}
	var previous string
	var unanswered []string
	for i, message := range messages {
		if !slices.Contains(follows[message.Role], previous) {
			return fmt.Errorf("messages[%d]: the role %q cannot follow %q", i, message.Role, previous)
		}
		if at := slices.Index(unanswered, message.ToolCallID); message.Role == "tool" && at >= 0 {
			unanswered = slices.Delete(unanswered, at, at+1)
		} else if message.Role == "tool" || len(unanswered) > 0 {
			return fmt.Errorf("messages[%d]: each tool call needs one tool message, straight after it", i)
		}
		if len(message.ToolCalls) == 0 && (message.Content == "" || message.ToolCalls != nil) {
			return fmt.Errorf("messages[%d]: its content or its list of tool calls is empty", i)
		}
		for _, call := range message.ToolCalls {
			if call.ID == "" || slices.Contains(unanswered, call.ID) || call.Type != "function" ||
				!validName(call.Function.Name) || !json.Valid([]byte(call.Function.Arguments)) {
				return fmt.Errorf("messages[%d]: a tool call needs its own id, a type, a valid name and JSON arguments", i)
			}
			unanswered = append(unanswered, call.ID)
		}
		previous = message.Role
	}
	if len(unanswered) > 0 || (previous != "user" && previous != "tool") {
		return errors.New("it is not the assistant's turn")
	}
	return nil
}

func checkTools(tools []Tool) error {
	if tools != nil && (len(tools) == 0 || len(tools) > 128) {
		return errors.New("tools must have 1 to 128 entries")
	}
	seen := map[string]bool{}
	for i, tool := range tools {
		if tool.Type != "function" || !validName(tool.Function.Name) || seen[tool.Function.Name] {
			return fmt.Errorf("tools[%d]: it must be a function with a valid name of its own", i)
		}
		seen[tool.Function.Name] = true
		if err := checkRoot(tool.Function.Parameters, false); err != nil {
			return fmt.Errorf("tools[%d]: %w", i, err)
		}
	}
	return nil
}

// check never names the member, or a client might take its own mistake for a
// server that has no structured output.
func (f *Format) check() error {
	if f == nil {
		return nil
	}
	if f.Type != "json_schema" || !validName(f.JSONSchema.Name) {
		return errors.New("the format must be a schema with a valid name")
	}
	return checkRoot(f.JSONSchema.Schema, f.JSONSchema.Strict)
}

func checkRoot(schema map[string]any, strict bool) error {
	if schema["type"] != "object" || schema["properties"] == nil {
		return errors.New("a schema must be an object with properties")
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "const", "not"} {
		if schema[keyword] != nil {
			return fmt.Errorf("a schema cannot have %s at the top", keyword)
		}
	}
	return checkSchema(schema, strict)
}

func checkSchema(value any, strict bool) error {
	schema, _ := value.(map[string]any)
	if schema == nil {
		return nil
	}
	if schema["type"] == "array" && schema["items"] == nil {
		return errors.New("an array schema needs items")
	}
	if strict && schema["type"] == "object" && schema["additionalProperties"] != false {
		return errors.New("a strict schema must forbid other properties")
	}
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	for name, property := range properties {
		if strict && !slices.Contains(required, any(name)) {
			return fmt.Errorf("a strict schema must require %q", name)
		}
		if err := checkSchema(property, strict); err != nil {
			return err
		}
	}
	return checkSchema(schema["items"], strict)
}
