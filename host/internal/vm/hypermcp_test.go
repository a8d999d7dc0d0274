package vm

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
)

func TestAToolsResultBecomesItsOutput(t *testing.T) {
	const withImage = `{"content":[{"type":"text","text":"a"},{"type":"image","data":"AA=="}]}`
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}],"isError":null}`: "a\nb",
		`{"content":[{"type":"text","text":"a"}],"structuredContent":{"n":1}}`:               "a",
		`{"content":[],"structuredContent":{"n":1}}`:                                         `{"n":1}`,
		withImage: withImage,
	} {
		output, fault := new(call).toolOutput([]byte(result))
		wantOutput(t, abi.Result{Output: output, Fault: fault}, want)
	}
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"no such city"}],"isError":true}`: "no such city",
		`Hello`: "not the result of an MCP tool",
	} {
		_, fault := new(call).toolOutput([]byte(result))
		wantFault(t, abi.Result{Fault: fault}, abi.PluginError, want)
	}
}
