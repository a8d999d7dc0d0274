package fleet_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

// yard is a real NATS server on loopback, with hosts around it.
type yard struct {
	*testing.T
	fleet.Options
	config server.Options
	server *server.Server
}

func newYard(t *testing.T, config *server.Options) *yard {
	t.Parallel()
	y := &yard{T: t, config: *config.Clone()}
	y.config.Host, y.config.Port, y.config.NoSigs, y.config.JetStream = "127.0.0.1", -1, true, true
	y.startEmpty()
	t.Cleanup(func() { y.stop() })
	return y
}

// startEmpty starts the server with nothing stored.
func (y *yard) startEmpty() {
	config := y.config.Clone()
	config.StoreDir = y.TempDir()
	y.server = must(server.NewServer(config))(y)
	if y.server.Start(); !y.server.ReadyForConnections(time.Minute) {
		y.Fatal("the server did not start")
	}
	y.URL, y.config.Port = y.server.ClientURL(), y.server.Addr().(*net.TCPAddr).Port
}

func (y *yard) stop() {
	y.server.Shutdown()
	y.server.WaitForShutdown()
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// jetStream is the operator's view of the server.
func (y *yard) jetStream() jetstream.JetStream {
	conn := must(nats.Connect(y.URL))(y)
	y.Cleanup(conn.Close)
	return must(jetstream.New(conn))(y)
}

func (y *yard) state(stream string) jetstream.StreamState {
	return must(y.jetStream().Stream(y.Context(), stream))(y).CachedInfo().State
}

func (y *yard) client() *fleet.Client {
	client := must(fleet.Connect(y.Context(), y.Options))(y)
	y.Cleanup(client.Close)
	return client
}

// work starts a worker, and returns what stops it.
func (y *yard) work(do remote.Delegate) (stop func() fleet.Tally) {
	ctx, cancel := context.WithCancel(y.Context())
	options, ready, ended := y.Options, make(chan struct{}), make(chan fleet.Tally, 1)
	announce := sync.OnceFunc(func() { close(ready) })
	options.Notify = func(string) { announce() }
	go func() {
		tally, err := fleet.WorkOn(ctx, options, do)
		if announce(); err != nil {
			y.Error(err)
		}
		ended <- tally
	}()
	<-ready
	stop = sync.OnceValue(func() fleet.Tally { cancel(); return <-ended })
	y.Cleanup(func() { stop() })
	return stop
}

const clerkProject = `
plugins:
  clerk: {path: clerk.wasm}
  echo: {path: echo.wasm}
presets:
  default: {retrievers: [clerk.search], reasoner: clerk.reason, grounding: clerk.check}
`

// machine is a host with a folder and a cache of its own.
type machine struct {
	*host.Host
	dir string
}

func newMachine(t testing.TB, project string, inject ...host.Injected) machine {
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"spanseal.yaml": []byte(project), "key": []byte("the-key-in-" + filepath.Base(dir)), "docs/invoices.txt": []byte("Invoices are kept for seven years."),
		"clerk.wasm": must(os.ReadFile("../testdata/clerk/clerk.wasm"))(t), "echo.wasm": testkit.Module(t, "echo"), "http.wasm": testkit.Module(t, "http"),
	} {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))(t)
		must(0, os.WriteFile(path, content, 0o600))(t)
	}
	return openMachine(t, dir, inject...)
}

func openMachine(t testing.TB, dir string, inject ...host.Injected) machine {
	h := must(host.Open(host.Options{ProjectDir: dir, ArtifactsDir: filepath.Join(dir, "artifacts"), CacheDir: filepath.Join(dir, "cache"), Inject: inject}))(t)
	t.Cleanup(func() { _ = h.Close() })
	return machine{h, dir}
}

// plainWorker has no project to speak of, and allows nothing.
func plainWorker(t testing.TB) remote.Delegate {
	return workerOn(t, fleet.Allowance{}, newMachine(t, "{}").Host)
}

func workerOn(t testing.TB, allowance fleet.Allowance, h *host.Host) remote.Delegate {
	do, runtime, err := fleet.Worker(allowance, h.Options())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { runtime.Close() })
	return do
}

func (m machine) runner(t testing.TB, delegate remote.Delegate) *host.Runner {
	options := host.RunOptions{Corpus: filepath.Join(m.dir, "docs")}
	if delegate != nil {
		options.Workers = delegate
	}
	return must(m.Runner(t.Context(), options))(t)
}

func (m machine) runs() []os.DirEntry {
	runs, _ := os.ReadDir(filepath.Join(m.dir, "artifacts", "runs"))
	return runs
}

func question(t testing.TB, text string) record.Spec { return must(record.NewSpec(text, nil))(t) }

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error()+"\n"+host.Hint(err), part) {
			t.Errorf("got the error %v (%s), want one with %q", err, host.Hint(err), part)
		}
	}
}
