package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/record"
)

// withFiles makes the reference filesystem server the project's only plugin, and
// locks it. before goes in front of its command.
func (p *agentProject) withFiles(before string) {
	p.useNode()
	p.ok(os.Mkdir(filepath.Join(p.dir, "papers"), 0o700))
	p.write("papers/lease.txt", "The \"Rent\" is €900 a month.\r\nPets are not allowed.\r\n")
	p.write("spanseal.yaml", fmt.Sprintf("presets: {agent: {}}\nplugins: {files: {mcp: {command: [%s node, %q, papers]}}}",
		before, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"))
	p.Setenv("XDG_DATA_HOME", p.TempDir())
	p.run("spanseal", "lock")
}

func (p *agentProject) filesystemServer() {
	p.withFiles("")
	id := strings.TrimSpace(p.runScript("files.mjs"))
	p.ok(os.Remove(filepath.Join(p.dir, "node_modules")))
	p.ok(os.RemoveAll(filepath.Join(p.dir, "papers")))
	if run := p.onlyRun(record.Answered); run.RunID != id {
		p.Errorf("the agent was told of %s, and the run is %+v", id, run)
	}
	p.run("spanseal", "verify", id, "--pin", "spanseal.lock")
	p.run("spanseal", "report", id, "-o", "report.html")
	report, err := os.ReadFile(filepath.Join(p.dir, "report.html"))
	p.ok(err)
	for view, text := range map[string]string{"show": p.run("spanseal", "show", id), "report": string(report)} {
		if !strings.Contains(text, "ran outside the sandbox, in an MCP server") {
			p.Errorf("%s does not say where the calls ran", view)
		}
		if strings.Contains(text, "confidence 0") || strings.Contains(text, "confidence: 0") {
			p.Errorf("%s speaks of a confidence, which the agent did not give", view)
		}
	}
}

// killedWithServer gives the server a child that heeds no end of input. That holds
// a named pipe open, whose end shows that it has died.
func (p *agentProject) killedWithServer() {
	if runtime.GOOS == "windows" {
		p.Skip("Windows has no shell script or named pipe of this kind")
	}
	p.withFiles(`sh, -c, 'test -p alive && { sleep 120 >alive & }; exec "$@"', sh,`)
	p.run("mkfifo", "alive")
	session, server := p.connect()
	result, err := session.CallTool(p.Context(), &sdk.CallToolParams{Name: "files_read_text_file", Arguments: map[string]string{"path": "lease.txt"}})
	p.ok(err)
	if result.IsError {
		p.Fatal(result.Content[0])
	}
	alive, err := os.Open(filepath.Join(p.dir, "alive"))
	p.ok(err)
	defer alive.Close()
	p.ok(server.Process.Kill())
	killed := time.Now()
	_, err = io.ReadAll(alive)
	p.ok(err)
	if time.Since(killed) > time.Minute {
		p.Error("the server's child outlived spanseal")
	}

	session.Close() // waits for the process
	p.ok(os.Remove(filepath.Join(p.dir, "node_modules")))
	p.run("spanseal", "recover")
	if p.onlyRun(record.Interrupted).Summary.Evidence != 1 {
		p.Error("the run lacks the file that was read")
	}
}
