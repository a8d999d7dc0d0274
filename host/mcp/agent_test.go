package mcp_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/mcp"
	"github.com/spanseal/spanseal/host/record"
)

func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"peer"}) {
		runPeer()
		return
	}
	testkit.RunWithCache(m)
}

// openHost opens a project with the plugin trap, those that are injected, and a
// preset of two rounds.
func openHost(t *testing.T, plugins ...host.Injected) *host.Host {
	dir := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(dir, "trap.wasm"), testkit.Module(t, "trap"), 0o600))
	must.OK(t, os.WriteFile(filepath.Join(dir, "spanseal.yaml"), []byte("plugins: {trap: {path: trap.wasm}}\npresets: {brief: {rounds: 2}}"), 0o600))
	h, err := host.Open(host.Options{ArtifactsDir: filepath.Join(dir, "artifacts"), ProjectDir: dir, Inject: plugins})
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, h.Close()) })
	return h
}

// plugin makes each function a tool with that handler.
func plugin(name string, handler host.Handler, functions ...abi.Function) host.Injected {
	injected := host.Injected{Description: abi.Description{Name: name, Version: "1"}, Handlers: map[string]host.Handler{}}
	for _, function := range functions {
		function.Kind, injected.Handlers[function.Name] = abi.KindTool, handler
		injected.Description.Functions = append(injected.Description.Functions, function)
	}
	return injected
}

func echo(_ context.Context, input []byte) ([]byte, error) { return input, nil }

// service is a server on the handbook.
type service struct {
	*mcp.Server
	t      *testing.T
	host   *host.Host
	sealed chan *host.Result
}

func serve(t *testing.T, options mcp.Options, plugins ...host.Injected) *service {
	return serveHost(t, openHost(t, plugins...), options)
}

func serveHost(t *testing.T, h *host.Host, options mcp.Options) *service {
	s := &service{t: t, host: h, sealed: make(chan *host.Result, 10)}
	options.Run.Corpus = "../../examples/handbook"
	options.Ended = func(result *host.Result, err error) {
		if err != nil {
			t.Error(err)
		}
		s.sealed <- result
	}
	var err error
	s.Server, err = mcp.New(t.Context(), s.host, options)
	must.OK(t, err)
	t.Cleanup(func() { must.OK(t, s.Close()) })
	return s
}

// nextRun waits for a run to be sealed, which must end so and then replay.
func (s *service) nextRun(outcome record.Outcome) *host.Result {
	s.t.Helper()
	result := <-s.sealed
	audits, err := audit.Runs(s.t.Context(), s.host, []string{result.RunDir}, audit.Options{Depth: audit.Replay})
	must.OK(s.t, err)
	if audits[0].Verdict != audit.Passed || result.Outcome != outcome {
		s.t.Fatalf("the run is %s and %s %q; want %s", result.Outcome, audits[0].Verdict, audits[0].Reasons, outcome)
	}
	return result
}

// stream returns the client's ends of a session on pipes.
func (s *service) stream() (io.ReadCloser, io.WriteCloser) {
	requests, send := io.Pipe()
	receive, replies := io.Pipe()
	go func() { replies.CloseWithError(s.Serve(context.Background(), requests, replies)) }()
	return receive, send
}

// agent is the official client.
type agent struct {
	*sdk.ClientSession
	t *testing.T
}

func (s *service) agent() agent {
	receive, send := s.stream()
	a, err := connect(s.t, &sdk.IOTransport{Reader: receive, Writer: send})
	must.OK(s.t, err)
	return a
}

func connect(t *testing.T, transport sdk.Transport) (agent, error) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "tester", Version: "7"}, nil).Connect(t.Context(), transport, nil)
	if err == nil {
		t.Cleanup(func() { session.Close() })
	}
	return agent{session, t}, err
}

func (a agent) call(tool, arguments string) *sdk.CallToolResult {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: abi.JSON(arguments)})
	must.OK(a.t, err)
	return result
}

// get makes a call that must succeed, and decodes its structured content.
func get[T any](a agent, tool, arguments string) (value T) {
	a.t.Helper()
	result := a.call(tool, arguments)
	if result.IsError {
		a.t.Fatalf("%s: %s", tool, textOf(result))
	}
	text, err := json.Marshal(result.StructuredContent)
	must.OK(a.t, err)
	must.OK(a.t, json.Unmarshal(text, &value))
	return value
}

// refused makes a call that must be an error whose text has all the parts.
func (a agent) refused(tool, arguments string, parts ...string) {
	a.t.Helper()
	result := a.call(tool, arguments)
	for _, part := range parts {
		if !result.IsError || result.StructuredContent != nil || !strings.Contains(textOf(result), part) {
			a.t.Errorf("%s %.80s gave %q, %v; want an error with %q", tool, arguments, textOf(result), result.StructuredContent, part)
		}
	}
}

func textOf(result *sdk.CallToolResult) string {
	var lines []string
	for _, content := range result.Content {
		lines = append(lines, content.(*sdk.TextContent).Text)
	}
	return strings.Join(lines, "\n")
}

type found struct {
	Evidence []host.Hit `json:"evidence"`
}

type judged struct {
	ClaimID  string           `json:"claim_id"`
	Status   record.Status    `json:"status"`
	Findings []record.Finding `json:"findings"`
}

// claim takes pairs of an id and a quote.
func (a agent) claim(kind, statement string, pairs ...string) judged {
	a.t.Helper()
	var supports []map[string]string
	for ; len(pairs) > 0; pairs = pairs[2:] {
		supports = append(supports, map[string]string{"evidence_id": pairs[0], "quote": pairs[1]})
	}
	arguments, err := json.Marshal(map[string]any{"kind": kind, "statement": statement, "supports": supports})
	must.OK(a.t, err)
	return get[judged](a, "claim", string(arguments))
}
