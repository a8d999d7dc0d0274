package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

func TestAnyToolIsAcceptedByTheAPI(t *testing.T) {
	long := strings.Repeat("x", 70)
	in := question()
	for _, offered := range [][2]string{
		{"a.b", `{"type":"object"}`},
		{"a_b", `true`},
		{"a:b", `{"oneOf":[{"type":"array"},{"type":"string"}]}`},
		{"é/" + long, `{"type":"object","properties":{"list":{"type":"array"}},"anyOf":[{"required":["list"]}]}`},
		{"é:" + long, `{"type":"array"}`},
	} {
		in.Tools = append(in.Tools, abi.Tool{Name: offered[0], Input: abi.JSON(offered[1])})
	}
	host, _ := newHost(t, chatmock.Call("a_b_3", `{"input":[19.90]}`, "__"+long[:60]+"_2", `{"input":[]}`))
	equal(t, round(t, host, &in).Requests, []abi.ToolRequest{
		{Name: "call_0_0", Tool: "a:b", Input: abi.JSON(`[19.90]`)},
		{Name: "call_0_1", Tool: "é:" + long, Input: abi.JSON(`[]`)},
	})
}

func TestWrappingKeepsReferences(t *testing.T) {
	schema, _ := parameters(`{"$schema":"x","$defs":{"n":{"type":"number"}},"type":"array","items":{"$ref":"#/$defs/n"}}`)
	equal(t, schema, `{"type":"object","properties":{"input":{"type":"array","items":{"$ref":"#/$defs/n"}}},"required":["input"],"$defs":{"n":{"type":"number"}}}`)
}
