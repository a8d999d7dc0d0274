package server

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/runs"
)

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

const (
	testToken = "a-token-for-tests"
	invoices  = `{"spec": {"description": "How long are invoices kept?"}}`
	holdCall  = `{"plugin": "hold", "function": "run", "input": {}}`
)

var projectFiles = map[string]string{
	"spanseal.yaml": `
plugins:
  echo: {path: echo.wasm}
  trap: {path: trap.wasm}
corpora:
  default: {path: policies}
  ships: {path: ships.jsonl}
presets:
  brief: {top_k: 1}
  assistant: {reasoner: agent.reason}
`,
	"policies/records.md": "# Records\n\nInvoices are kept for seven years. Contracts are kept for ten years.\n",
	"policies/payroll.md": "Salaries leave the bank on each month's last Friday.\n",
	"ships.jsonl":         `{"doc_id": "ferry", "text": "The ferry sails at dawn."}` + "\n",
}

// site is a server on a port of its own. It holds every reply to the OpenAPI
// document, and fails the test if one names a path of the host.
type site struct {
	*testing.T
	*Server
	dir, url string
	log      lockedBuffer
	client   *http.Client
	// stop begins the graceful stop, and stopped waits for its end.
	stop    func()
	stopped func() error
	// A call of the plugin hold sends on held, and then waits for release.
	held, release chan struct{}
}

func newSite(t *testing.T, options Options, inject ...host.Injected) *site {
	t.Helper()
	return newSiteOf(t, projectFiles, options, inject...)
}

func newSiteOf(t *testing.T, files map[string]string, options Options, inject ...host.Injected) *site {
	t.Helper()
	s := &site{T: t, dir: t.TempDir(), held: make(chan struct{}, 64), release: make(chan struct{})}
	for name, content := range files {
		s.write(name, content)
	}
	for _, name := range []string{"echo", "trap"} {
		s.write(name+".wasm", string(testkit.Module(t, name)))
	}
	h, err := host.Open(host.Options{ArtifactsDir: s.path("artifacts"), ProjectDir: s.dir, Inject: append(inject, s.holdPlugin())})
	s.ok(err)
	options.Token, options.Log = testToken, slog.New(slog.NewJSONHandler(&s.log, nil))
	s.Server, err = New(t.Context(), h, options)
	s.ok(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.ok(err)
	s.url = "http://" + listener.Addr().String()
	s.client = &http.Client{Transport: auditingTransport{s, new(http.Transport)}}

	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	s.stop, s.stopped = stop, sync.OnceValue(func() error { return <-served })
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		s.stop()
		s.ok(s.stopped())
		s.ok(h.Close())
		if strings.Contains(s.log.String(), testToken) {
			t.Errorf("the log has the token:\n%s", s.log.String())
		}
	})
	return s
}

func (s *site) holdPlugin() host.Injected {
	return host.Injected{
		Description: abi.Description{Name: "hold", Version: "1", Functions: []abi.Function{{Name: "run", Kind: abi.KindTool}}},
		Handlers: map[string]host.Handler{"run": func(ctx context.Context, input []byte) ([]byte, error) {
			s.held <- struct{}{}
			select {
			case <-s.release:
				return input, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}},
	}
}

func (s *site) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

func (s *site) write(name, content string) {
	s.Helper()
	s.ok(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.ok(os.WriteFile(s.path(name), []byte(content), 0o600))
}

// until waits for what another goroutine is about to do.
func (s *site) until(what string, done func() bool) {
	s.Helper()
	for start := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *site) sealedRuns() []runs.Entry {
	listed, _, err := runs.List(s.Context(), s.host, runs.Query{})
	s.ok(err)
	return listed
}

type reply struct {
	*http.Response
	site *site
	body string
}

// request takes a line such as "GET /health".
func (s *site) request(line string, body io.Reader) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, body)
	s.ok(err)
	request.Header.Set("Authorization", "Bearer "+testToken)
	return request
}

func (s *site) do(request *http.Request) reply {
	s.Helper()
	response, err := s.client.Do(request)
	if err != nil {
		s.Error(err)
		return reply{&http.Response{}, s, ""}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the transport has read it already
	return reply{response, s, string(body)}
}

func (s *site) send(line, body string) reply {
	s.Helper()
	return s.do(s.request(line, strings.NewReader(body)))
}

func (s *site) sendLater(line, body string) <-chan reply {
	replied := make(chan reply, 1)
	go func() { replied <- s.send(line, body) }()
	return replied
}

// as decodes a success.
func as[T any](r reply) (value T) {
	r.site.Helper()
	if r.StatusCode != http.StatusOK {
		r.site.Fatalf("status %d: %s", r.StatusCode, r.body)
	}
	r.site.ok(json.Unmarshal([]byte(r.body), &value))
	return value
}

func (r reply) result() host.Result {
	r.site.Helper()
	return as[host.Result](r)
}

func (r reply) refused(status int, code string) {
	r.site.Helper()
	var got problem
	if json.Unmarshal([]byte(r.body), &got) != nil || r.StatusCode != status || got.Status != status || got.Code != code {
		r.site.Errorf("got %d %.400s; want %d %s", r.StatusCode, r.body, status, code)
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
