package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

const (
	maxToolName = 64
	// wrapperKey holds the input of a tool that does not take an object.
	wrapperKey = "input"
)

// tool is one of the host's tools as the chat API describes it.
type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`

	hostName string
	wrapped  bool
}

type function struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Parameters  abi.JSON `json:"parameters"`
}

func describeTools(offered []abi.Tool) (tools []tool) {
	for _, t := range offered {
		base := validName(t.Name)
		name := base
		for n := 2; indexOfTool(tools, name) >= 0; n++ {
			suffix := "_" + strconv.Itoa(n)
			name = base[:min(len(base), maxToolName-len(suffix))] + suffix
		}
		schema, wrapped := parameters(string(t.Input))
		tools = append(tools, tool{"function", function{name, t.Summary, abi.JSON(schema)}, t.Name, wrapped})
	}
	return tools
}

func indexOfTool(tools []tool, name string) int {
	return slices.IndexFunc(tools, func(t tool) bool { return t.Function.Name == name })
}

func validName(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), maxToolName)]
}

// parameters fits a schema to the API, which refuses the whole request unless
// each is a plain object with properties. It may come out looser, since the
// host validates against the original.
func parameters(input string) (schema string, wrapped bool) {
	root, _ := parseObject(withItems(input))
	_, root = root.split("$schema", "$id")
	if root.get("type") == `"object"` && root.get("properties") != "" {
		_, root = root.split("oneOf", "anyOf", "allOf", "enum", "const", "not")
		return root.String(), false
	}
	// References count from the root, so what they point at has to stay there.
	definitions, inner := root.split("$defs", "definitions")
	return append(object{
		{"type", `"object"`},
		{"properties", object{{wrapperKey, inner.String()}}.String()},
		{"required", `["` + wrapperKey + `"]`},
	}, definitions...).String(), true
}

// withItems gives every array schema in value the "items" that the API demands.
func withItems(value string) string {
	if r := codec.NewReader(value); r.Peek() == codec.KindArray {
		var elements []string
		for r.Array(); r.Element(); {
			elements = append(elements, withItems(r.Raw()))
		}
		return "[" + strings.Join(elements, ",") + "]"
	}
	schema, ok := parseObject(value)
	if !ok {
		return value
	}
	for i := range schema {
		schema[i].value = withItems(schema[i].value)
	}
	if schema.get("type") == `"array"` && schema.get("items") == "" {
		schema = append(schema, member{"items", "{}"})
	}
	return schema.String()
}

// toolRequests turns the calls of a turn into requests. It also mends the calls,
// so that the API accepts them back as history.
func (t *turn) toolRequests(tools []tool, number int) (requests []abi.ToolRequest) {
	calls := t.Said.ToolCalls
	for i := range calls {
		call, name := &calls[i], requestName(number, i)
		call.Type, call.Function.Arguments = "function", cmp.Or(call.Function.Arguments, "{}")
		call.Function.Name = cmp.Or(call.Function.Name, "unnamed")
		if call.ID == "" || slices.ContainsFunc(calls[:i], func(other toolCall) bool { return other.ID == call.ID }) {
			call.ID = name
		}
		arguments, ok := parseObject(string(call.Function.Arguments))
		if !ok {
			t.Broken = append(t.Broken, brokenCall{name, excerpt(string(call.Function.Arguments))})
			call.Function = functionCall{validName(call.Function.Name), "{}"}
			continue
		}
		// An unknown tool or a wrong input goes to the host, which records the
		// fault, and the model hears of it in the next round.
		request := abi.ToolRequest{Name: name, Tool: call.Function.Name, Input: abi.JSON(call.Function.Arguments)}
		if known := indexOfTool(tools, call.Function.Name); known >= 0 {
			request.Tool = tools[known].hostName
			if inner := arguments.get(wrapperKey); tools[known].wrapped && inner != "" {
				request.Input = abi.JSON(inner)
			}
		}
		call.Function.Name = validName(call.Function.Name)
		requests = append(requests, request)
	}
	return requests
}

// requestName is unique in a run, which a server's own ids need not be.
func requestName(turn, call int) string {
	return "call_" + strconv.Itoa(turn) + "_" + strconv.Itoa(call)
}
