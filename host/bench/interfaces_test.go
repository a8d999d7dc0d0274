//go:build unix

package bench

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

const interfaceRuns, pythonBatch = 31, 100

// BenchmarkInterfaces asks the handbook one question through each interface,
// one run at a time. Each run is new, and durably sealed.
func BenchmarkInterfaces(b *testing.B) {
	t, p := newTable(b, "interface\tmedian"), buildProcess(b)
	measure := func(name string, ask func(seed uint64)) {
		t.row("%s\t%v", name, median(times(interfaceRuns, func() time.Duration {
			p.seed++
			return timed(func() { ask(uint64(p.seed)) })
		})))
	}
	t.row("command line\t%v", repeat(interfaceRuns, func() processCost { return p.ask(b, p.handbook) }).wall)

	h, err := host.Open(host.Options{ProjectDir: p.dir, ArtifactsDir: filepath.Join(p.dir, "artifacts"), CacheDir: filepath.Join(p.dir, "cache")})
	must.OK(b, err)
	defer h.Close()
	answered := func(result *host.Result, err error) {
		if must.OK(b, err); result.Outcome != record.Answered {
			b.Fatal(result.Outcome)
		}
	}
	measure("Go, Host.Ask", func(seed uint64) {
		answered(h.Ask(b.Context(), handbookQuestion, host.RunOptions{Corpus: p.handbook, Seed: seed}))
	})
	runner, err := h.Runner(b.Context(), host.RunOptions{Corpus: p.handbook})
	must.OK(b, err)
	spec, err := record.NewSpec(handbookQuestion, nil)
	must.OK(b, err)
	measure("Go, Runner.Run", func(seed uint64) { answered(runner.WithSeed(seed).Run(b.Context(), spec)) })

	server := p.serve(b, "--corpus", p.handbook)
	defer server.stop(b)
	measure("HTTP", func(seed uint64) {
		if status, reply := server.send("/v1/runs", map[string]any{"spec": map[string]string{"description": handbookQuestion}, "seed": seed}); status != http.StatusOK {
			b.Fatalf("%s", reply)
		}
	})

	agent, _ := p.startMCP(b, "--corpus", p.handbook)
	defer agent.Close()
	measure("MCP: search, claim and finish", func(seed uint64) {
		found := agent.call("search", fmt.Appendf(nil, `{"query": "%s %d"}`, handbookQuestion, seed)).StructuredContent
		id := found.(map[string]any)["evidence"].([]any)[0].(map[string]any)["evidence_id"]
		agent.call("claim", fmt.Appendf(nil, `{"kind": "observed", "statement": %q, "supports": [{"evidence_id": %q, "quote": %[1]q}]}`,
			"Invoices are kept for seven years after the end of the financial year.", id))
		if result := agent.call("finish", []byte("{}")).StructuredContent.(map[string]any); result["outcome"] != string(record.Answered) {
			b.Fatal(result)
		}
	})

	if t.has("python3") {
		local := fmt.Sprintf("Local(%q)", p.binary)
		t.row("Python, Local\t%v", p.timePython(b, local, "ask(question, seed=seed, corpus=corpus)"))
		t.row("Python, Local.batch of %d, for each\t%v", pythonBatch,
			p.timePython(b, local, fmt.Sprintf("batch([question + ' ' * n for n in range(%d)], seed=seed, corpus=corpus)[-1]", pythonBatch))/pythonBatch)
		t.row("Python, Server\t%v", p.timePython(b, fmt.Sprintf("Server(%q, token=%q)", server.URL, serveToken), "ask(question, seed=seed)"))
	}
}

// timePython returns the median time of a call that gives an answered run.
func (p *process) timePython(b *testing.B, client, call string) time.Duration {
	source, err := filepath.Abs("../../sdk/python/src")
	must.OK(b, err)
	script := fmt.Sprintf(`import itertools, spanseal, statistics, timeit
client, seeds, question, corpus = spanseal.%s, itertools.count(%d), %q, %q
def ask(seed): assert client.%s.answer
print(statistics.median(timeit.repeat(lambda: ask(next(seeds)), number=1, repeat=%d)))`, client, p.seed+1, handbookQuestion, p.handbook, call, interfaceRuns)
	p.seed += interfaceRuns
	var out strings.Builder
	command := exec.Command("python3", "-B", "-c", script)
	command.Dir, command.Env, command.Stdout = p.dir, append(os.Environ(), "SPANSEAL_CACHE=cache", "PYTHONPATH="+source), &out
	finish(b, command)
	return time.Duration(scanNumber(b, out.String()) * 1e9)
}

// startMCP connects the official client to `spanseal mcp`, which ends when it is closed.
func (p *process) startMCP(b *testing.B, args ...string) (mcpPeer, *exec.Cmd) {
	command := p.command(b, append([]string{"mcp"}, args...)...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: command}, nil)
	must.OK(b, err)
	return mcpPeer{session, b}, command
}
