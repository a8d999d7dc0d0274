package mcp_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
)

// wire is a client that writes its own bytes.
type wire struct {
	t       *testing.T
	replies *bufio.Reader
	out     io.Writer
}

func newWire(t *testing.T, in io.Reader, out io.Writer) wire {
	w := wire{t, bufio.NewReader(in), out}
	w.send(`{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "wire", "version": "1"}}}`)
	w.reply()
	w.send(`{"jsonrpc": "2.0", "method": "notifications/initialized"}`)
	return w
}

func (w wire) send(line string) {
	_, err := io.WriteString(w.out, line+"\n")
	must.OK(w.t, err)
}

func (w wire) call(id int, tool, arguments string) {
	w.send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, id, tool, arguments))
}

func (w wire) reply() string {
	line, err := w.replies.ReadString('\n')
	must.OK(w.t, err)
	return line
}

func (a agent) toolsByTitle() map[string]*sdk.Tool {
	tools := map[string]*sdk.Tool{}
	for tool, err := range a.Tools(a.t.Context(), nil) {
		must.OK(a.t, err)
		tools[tool.Title] = tool
	}
	return tools
}

func TestNames(t *testing.T) {
	long := strings.Repeat("x", 60)
	var plugins []host.Injected
	functions := map[string][]string{"one": {"search", "a:b/c.d", "a_b_c_d", "größe", long + "1", long + "2"}, "two": {"search"}, "3-d": {"finish"}}
	for name, exports := range functions {
		injected := plugin(name, nil)
		for _, export := range exports {
			injected.Description.Functions = append(injected.Description.Functions, abi.Function{Name: export, Kind: abi.KindTool, OutputFormat: abi.FormatText})
			injected.Handlers[export] = func(context.Context, []byte) ([]byte, error) { return []byte(name + "." + export), nil }
		}
		plugins = append(plugins, injected)
	}
	a := serve(t, mcp.Options{}, plugins...).agent()
	tools, acceptable := a.toolsByTitle(), regexp.MustCompile(`^[A-Za-z_]\w{0,47}$`)
	for name, exports := range functions {
		for _, export := range exports {
			ref := name + "." + export
			if tool := tools[ref]; tool == nil || !acceptable.MatchString(tool.Name) || !strings.HasPrefix(textOf(a.call(tool.Name, `{"input": 0}`)), ref+"\n") {
				t.Errorf("%s is offered as %+v", ref, tool)
			}
		}
	}
	if tools["two.search"].Name != "two_search" || len(get[found](a, "search", `{"query": "invoices"}`).Evidence) == 0 {
		t.Error("a plugin's search and the host's are mixed up")
	}
}

func TestRefusedAtLoad(t *testing.T) {
	named := func(name string) abi.Function { return abi.Function{Name: name} }
	for want, test := range map[string]struct {
		plugin  host.Injected
		options host.RunOptions
	}{
		"would both be called": {plugin: plugin("p", echo, named("a/b"), named("a:b"), named("a_b_"+string(record.Sum([]byte("p.a/b"))[:8])))},
		"cannot be offered":    {plugin: plugin("p", echo, abi.Function{Name: "f", Input: abi.JSON(`{"type":"object","properties":{"a":{"type":"array","x-mcp-header":"A"}}}`)})},
		"no-such-folder":       {plugin("p", echo, named("f")), host.RunOptions{Corpus: "no-such-folder"}},
	} {
		if _, err := mcp.New(t.Context(), openHost(t, test.plugin), mcp.Options{Run: test.options}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShapes(t *testing.T) {
	both := func(schema string) abi.Function {
		return abi.Function{Input: abi.JSON(schema), Output: abi.JSON(schema)}
	}
	text := both(`{"maxLength": 5}`)
	text.InputFormat, text.OutputFormat = abi.FormatText, abi.FormatText
	for name, test := range map[string]struct {
		function                     abi.Function
		good, bad, output, structure string
	}{
		"object":    {both(`{"type":"object","required":["a"]}`), `{"a":1}`, `{}`, `{"a":1}`, `{"a":1}`},
		"array":     {both(`{"type":"array"}`), `{"input":[1]}`, `{"input":1}`, `[1]`, `{"output":[1]}`},
		"null":      {both(`{"type":"null"}`), `{"input":null}`, `{"input":1}`, `null`, `{"output":null}`},
		"reference": {both(`{"items":{"$ref":"#/$defs/n"},"$defs":{"n":{"type":"integer"}}}`), `{"input":[1]}`, `{"input":["a"]}`, `[1]`, `{"output":[1]}`},
		"boolean":   {both(`{"type":"object","properties":{"a":true,"b":false}}`), `{"input":{"a":1}}`, `{"input":{"b":1}}`, `{"a":1}`, `{"output":{"a":1}}`},
		"text":      {text, `{"input":"é\n"}`, `{"input":"too long"}`, "é\n", `{"output":"é\n"}`},
		"no schema": {abi.Function{}, `{"input":[1]}`, `{}`, `[1]`, `null`},
	} {
		t.Run(name, func(t *testing.T) {
			test.function.Name = "f"
			a := serve(t, mcp.Options{}, plugin("p", echo, test.function)).agent()
			satisfies := func(schema any, value string) bool {
				source, err := json.Marshal(schema)
				must.OK(t, err)
				var decoded any
				must.OK(t, json.Unmarshal([]byte(value), &decoded))
				return jsonschema.MustCompileString("tool.json", string(source)).Validate(decoded) == nil
			}
			tool := a.toolsByTitle()["p.f"]
			if !satisfies(tool.InputSchema, test.good) || satisfies(tool.InputSchema, test.bad) {
				t.Errorf("the input schema is %v", tool.InputSchema)
			}
			a.refused("p_f", test.bad, "input")
			result := a.call("p_f", test.good)
			structure, err := json.Marshal(result.StructuredContent)
			if must.OK(t, err); !strings.HasPrefix(textOf(result), test.output+"\nevidence_id: evidence_v1_") || string(structure) != test.structure {
				t.Errorf("got %q and %s", textOf(result), structure)
			}
			if declared := tool.OutputSchema != nil; declared != (result.StructuredContent != nil) || (declared && !satisfies(tool.OutputSchema, test.structure)) {
				t.Errorf("the output schema is %v", tool.OutputSchema)
			}
		})
	}
}

func TestExactBytes(t *testing.T) {
	const input = `{"z" :  19.90, "id": 12345678901234567890123, "s": "\u00e9<\/"}`
	seen := make(chan string, 1)
	object := abi.JSON(`{"type":"object"}`)
	s := serve(t, mcp.Options{},
		plugin("p", func(_ context.Context, in []byte) ([]byte, error) { seen <- string(in); return in, nil }, abi.Function{Name: "f", Input: object, Output: object}),
		plugin("q", func(context.Context, []byte) ([]byte, error) { return []byte{0xff}, nil }, abi.Function{Name: "f", OutputFormat: abi.FormatText}))
	receive, send := s.stream()
	w := newWire(t, receive, send)
	w.call(1, "p_f", input)
	if reply, got := w.reply(), <-seen; got != input || !strings.Contains(reply, `"structuredContent":{"z":19.90,"id":12345678901234567890123,`) {
		t.Errorf("the tool got %s, and the agent %s", got, reply)
	}
	w.call(2, "q_f", `{"input": 0}`)
	if reply := w.reply(); !strings.Contains(reply, `"/w=="`) || strings.Contains(reply, "evidence_id") {
		t.Errorf("bytes that are not text gave %s", reply)
	}
	must.OK(t, send.Close())
	s.nextRun(record.Interrupted)
}
