package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/record"
)

// nodePackages are the official client for Node.js, and a reference server.
var nodePackages = []string{"@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/server-filesystem@2026.8.31"}

// agentProject is a project with two tools beside the calculator: one that
// traps, and one whose schemas have to be wrapped.
type agentProject struct {
	*testing.T
	dir string
	// args start its server from any folder.
	args []string
	// nodeModules installs nodePackages, once for all projects.
	nodeModules func() (string, error)
}

func newAgentProject(t *testing.T) *agentProject {
	p := &agentProject{T: t, dir: t.TempDir()}
	root, err := filepath.Abs("../..")
	p.ok(err)
	modules := filepath.Join(root, "host", "internal", "testkit", "modules")
	const numbers = `{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "array", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"type": "number"}}}`
	for name, text := range map[string]string{
		"echo.json": `{"abi": 1, "name": "echo", "version": "1", "functions": [{"name": "run", "kind": "tool", "input": ` + numbers + `, "output": ` + numbers + `}]}`,
		"spanseal.yaml": fmt.Sprintf("plugins: {trap: {path: %q}, echo: {path: %q, description: echo.json}}",
			filepath.Join(modules, "trap.wasm"), filepath.Join(modules, "echo.wasm")),
	} {
		p.write(name, text)
	}
	p.args = []string{"mcp", "--project", p.dir, "--corpus", filepath.Join(root, "examples", "handbook"), "--artifacts-dir", filepath.Join(p.dir, "artifacts")}
	return p
}

func (p *agentProject) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *agentProject) run(name string, args ...string) string {
	p.Helper()
	command, stderr := exec.CommandContext(p.Context(), name, args...), new(strings.Builder)
	command.Dir, command.Stderr = p.dir, stderr
	out, err := command.Output()
	if err != nil {
		p.Fatalf("%s %q: %v\n%s%s", name, args, err, out, stderr)
	}
	return string(out)
}

// onlyRun expects one run, which ended so and replays.
func (p *agentProject) onlyRun(outcome record.Outcome) audit.Result {
	p.Helper()
	var replayed struct {
		Runs []audit.Result `json:"runs"`
	}
	p.ok(json.Unmarshal([]byte(p.run("spanseal", "replay", "artifacts", "--json")), &replayed))
	if runs := replayed.Runs; len(runs) != 1 || runs[0].Verdict != audit.Passed || runs[0].Outcome != outcome {
		p.Fatalf("got %+v, want one run that is %s", runs, outcome)
	}
	return replayed.Runs[0]
}

// connect starts the server under the official Go client.
func (p *agentProject) connect() (*sdk.ClientSession, *exec.Cmd) {
	server := exec.Command("spanseal", p.args...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "go-agent", Version: "1"}, nil).Connect(p.Context(), &sdk.CommandTransport{Command: server}, nil)
	p.ok(err)
	p.Cleanup(func() { session.Close() })
	return session, server
}

func (p *agentProject) call(session *sdk.ClientSession, tool string, arguments map[string]any) map[string]any {
	p.Helper()
	result, err := session.CallTool(p.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if p.ok(err); result.IsError {
		p.Fatalf("%s: %+v", tool, result.Content[0])
	}
	return result.StructuredContent.(map[string]any)
}

// The subtests share a cache, so that each module is compiled once.
func TestMCP(t *testing.T) {
	t.Setenv("SPANSEAL_CACHE", t.TempDir())
	installed := t.TempDir()
	nodeModules := sync.OnceValues(func() (string, error) { return installNodePackages(installed) })
	for name, test := range map[string]func(*agentProject){
		"Go client": (*agentProject).goClient, "TypeScript client": (*agentProject).typeScriptClient,
		"killed": (*agentProject).killed, "signalled": (*agentProject).signalled, "client dies": (*agentProject).clientDies,
		"filesystem server": (*agentProject).filesystemServer, "killed with a server": (*agentProject).killedWithServer,
	} {
		t.Run(name, func(t *testing.T) {
			p := newAgentProject(t)
			p.nodeModules = nodeModules
			test(p)
		})
	}
}

func (p *agentProject) goClient() {
	const sentence = "Card numbers are never stored."
	session, _ := p.connect()
	passage := p.call(session, "search", map[string]any{"query": "card numbers"})["evidence"].([]any)[0].(map[string]any)
	p.call(session, "claim", map[string]any{
		"statement": sentence, "kind": "observed", "supports": []any{map[string]any{"evidence_id": passage["evidence_id"], "quote": sentence}},
	})
	finished := p.call(session, "finish", nil)
	p.ok(session.Close())
	if finished["answer"] != "Records › Financial records: "+sentence || finished["run_id"] != p.onlyRun(record.Answered).RunID {
		p.Errorf("finish gave %v", finished)
	}
}

func (p *agentProject) write(name, text string) {
	p.ok(os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

// useNode gives the project the packages for Node.js.
func (p *agentProject) useNode() {
	modules, err := p.nodeModules()
	if err != nil && os.Getenv("CI") != "true" {
		p.Skip(err)
	}
	p.ok(err)
	p.ok(os.Symlink(modules, filepath.Join(p.dir, "node_modules")))
}

func installNodePackages(dir string) (string, error) {
	arguments := []string{"install", "--prefix", dir, "--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--fetch-retries=0"}
	if out, err := exec.Command("npm", append(arguments, nodePackages...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s cannot be installed: %w\n%s", nodePackages, err, out)
	}
	return filepath.Join(dir, "node_modules"), nil
}

// runScript runs an agent from testdata, which starts the server itself.
func (p *agentProject) runScript(name string) string {
	script, err := os.ReadFile(filepath.Join("testdata", name))
	p.ok(err)
	p.write(name, string(script))
	return p.run("node", append([]string{name}, p.args...)...)
}

func (p *agentProject) typeScriptClient() {
	p.useNode()
	id := p.runScript("agent.mjs")
	if run := p.onlyRun(record.Answered); run.RunID != strings.TrimSpace(id) || run.Summary.Rejected != 1 {
		p.Errorf("the agent was told of %s, and the run is %+v", id, run)
	}
}

// killed ends the server at once, while calls keep coming.
func (p *agentProject) killed() {
	session, server := p.connect()
	p.call(session, "search", map[string]any{"query": "leave"})
	answered := 0
	for ; ; answered++ {
		if answered == 20 {
			go server.Process.Kill() //nolint:errcheck // the loop ends only if it works
		}
		arguments := map[string]any{"expression": fmt.Sprint(answered, " + 1000")}
		if _, err := session.CallTool(p.Context(), &sdk.CallToolParams{Name: "calc_calculate", Arguments: arguments}); err != nil {
			break
		}
	}
	session.Close() // waits for the process
	p.run("spanseal", "recover")
	trace, err := os.ReadFile(filepath.Join(p.dir, "artifacts", "runs", p.onlyRun(record.Interrupted).RunID, record.TraceFile))
	if p.ok(err); answered < 20 {
		p.Fatalf("only %d calls were answered", answered)
	}
	for i := range answered {
		if !strings.Contains(string(trace), fmt.Sprintf(`{\"value\":\"%d\"}`, i+1000)) {
			p.Errorf("the run lacks call %d of %d", i, answered)
		}
	}
}

func (p *agentProject) signalled() {
	if runtime.GOOS == "windows" {
		p.Skip("Windows cannot send the signal")
	}
	session, server := p.connect()
	p.call(session, "search", map[string]any{"query": "leave"})
	p.ok(server.Process.Signal(syscall.SIGTERM))
	_ = session.Wait()
	p.ok(session.Close())
	if p.onlyRun(record.Interrupted).Summary.Evidence == 0 {
		p.Error("the run lacks the search")
	}
}

// clientDies leaves the server to write its reply to a closed pipe.
func (p *agentProject) clientDies() {
	server := exec.CommandContext(p.Context(), "spanseal", p.args...)
	in, err := server.StdinPipe()
	p.ok(err)
	out, err := server.StdoutPipe()
	p.ok(err)
	p.ok(server.Start())
	send := func(id int, method, params string) {
		_, err := io.WriteString(in, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params))
		p.ok(err)
	}
	replies := bufio.NewScanner(out)
	expect := func(id int) {
		if !replies.Scan() || !strings.HasPrefix(replies.Text(), fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":`, id)) {
			p.Fatalf("standard output has %q", replies.Text())
		}
	}
	send(1, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}`)
	expect(1)
	send(2, "tools/call", `{"name":"search","arguments":{"query":"leave"}}`)
	expect(2)
	p.ok(out.Close())
	send(3, "tools/call", `{"name":"search","arguments":{"query":"travel"}}`)
	_ = server.Wait() // it may report the pipe
	p.onlyRun(record.Interrupted)
}
