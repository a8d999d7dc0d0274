package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
)

// HyperMCP is one of the two interfaces through which a plugin that was built for
// hyper-mcp offers its tools.
type HyperMCP struct {
	// List is the export that turns ListInput into MCP's list of tools.
	List, ListInput string
	// call is the export that takes a tool's name and arguments, within envelope.
	call, envelope string
}

const hyperMCPContext = `"context":{"id":"0","_meta":{}}`

// hyperMCPVersions are in the order in which hyper-mcp looks for them.
var hyperMCPVersions = []HyperMCP{
	{"describe", "", "call", `{"params":%s}`},
	{"list_tools", "{" + hyperMCPContext + "}", "call_tool", `{"request":%s,` + hyperMCPContext + "}"},
}

// HyperMCPOf returns the interface that a module with these exports has, if any.
func HyperMCPOf(exports []string) (HyperMCP, bool) {
	for _, version := range hyperMCPVersions {
		if slices.Contains(exports, version.List) && slices.Contains(exports, version.call) {
			return version, true
		}
	}
	return HyperMCP{}, false
}

// callTool is the adapter of a hyper-mcp plugin's tools.
func callTool(request Call, exports []string) (Call, *abi.Fault) {
	version, found := HyperMCPOf(exports)
	name, err := jsontext.AppendQuote(nil, request.Function)
	if !found || err != nil || !jsontext.Value(request.Input).IsValid() {
		return request, &abi.Fault{Code: abi.PluginError, Detail: "not a call of a hyper-mcp tool"}
	}
	request.Input = fmt.Appendf(nil, version.envelope, fmt.Appendf(nil, `{"name":%s,"arguments":%s}`, name, request.Input))
	request.Function, request.finish = version.call, (*call).toolOutput
	return request, nil
}

// toolOutput returns MCP's result of a tool as a reader would quote it: its text if
// that is all its content, or else its structured content if that is all it has.
// Any other result, such as one with an image, stays as it is.
func (*call) toolOutput(output []byte) ([]byte, *abi.Fault) {
	var result struct {
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
		Structured jsontext.Value `json:"structuredContent"`
		IsError    bool           `json:"isError"`
	}
	if json.Unmarshal(output, &result) != nil {
		return nil, &abi.Fault{Code: abi.PluginError, Detail: "not the result of an MCP tool"}
	}
	var texts []string
	for _, content := range result.Content {
		if content.Type == "text" {
			texts = append(texts, content.Text)
		}
	}
	joined := []byte(strings.Join(texts, "\n"))
	switch {
	case result.IsError:
		return nil, &abi.Fault{Code: abi.PluginError, Detail: text(joined[:min(len(joined), maxDetail)])}
	case len(texts) < len(result.Content):
		return output, nil
	case len(texts) == 0 && result.Structured != nil:
		return result.Structured, nil
	}
	return joined, nil
}
