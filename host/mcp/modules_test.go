package mcp_test

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestModulesThatWereBuiltForOtherHosts(t *testing.T) {
	p := outside{t, t.TempDir()}
	for _, name := range []string{"clock", "cp", "hyper2"} {
		p.write(name+".wasm", string(testkit.Module(t, name)))
	}
	p.write("spanseal.yaml", `plugins:
  today: {path: clock.wasm}
  now: {path: clock.wasm, grants: {clock: true}}
  cp: {path: cp.wasm, command: {}}
  hello: {path: hyper2.wasm}`)
	_, a := p.serve()

	for tool, doubted := range map[string]bool{"today__start": true, "now__start": false} {
		if got := textOf(a.call(tool, `{"input": ""}`)); strings.Contains(got, "1 January 2025") != doubted {
			t.Errorf("%s gave %q", tool, got)
		}
	}
	copied := get[struct {
		Files map[string]string `json:"files"`
	}](a, "cp_run", `{"args": ["a", "b"], "files": {"a": "text"}}`)
	if copied.Files["b"] != "text" {
		t.Errorf("cp gave %q", copied.Files)
	}
	a.refused("cp_run", `{"args": ["a", "b"]}`, "cannot open")

	if tools := a.toolsByTitle(); tools["hello.call_tool"] != nil || tools["hello.greet"].Description != "Greets someone." {
		t.Errorf("the tools are %v", tools)
	}
	if got := textOf(a.call("hello_greet", `{"who": "Ada"}`)); !strings.HasPrefix(got, "Hello.\nevidence_id") {
		t.Errorf("greet gave %q", got)
	}
}
