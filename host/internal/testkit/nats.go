package testkit

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// NATS is a nats-server process with JetStream, on loopback.
type NATS struct {
	URL string
	// Dir holds its streams.
	Dir string

	t            testing.TB
	binary, port string
	command      *exec.Cmd
}

// StartNATS builds the nats-server that go.mod pins, and starts it.
func StartNATS(t testing.TB) *NATS {
	t.Helper()
	n := &NATS{t: t, Dir: t.TempDir(), binary: filepath.Join(t.TempDir(), "nats-server.exe"), port: "-1"}
	run(t, exec.Command("go", "build", "-C", ModuleDir(t, "github.com/spanseal/spanseal"), "-o", n.binary, "github.com/nats-io/nats-server/v2"))
	n.Start()
	t.Cleanup(n.Kill)
	return n
}

// Start starts the server again, on its port and its streams.
func (n *NATS) Start() {
	n.t.Helper()
	n.command = exec.Command(n.binary, "--jetstream", "--store_dir", n.Dir, "--addr", "127.0.0.1", "--port", n.port)
	log, err := n.command.StderrPipe()
	if err == nil {
		err = n.command.Start()
	}
	if err != nil {
		n.t.Fatal(err)
	}
	lines, last := bufio.NewScanner(log), ""
	for lines.Scan() {
		last = lines.Text()
		if _, port, found := strings.Cut(last, "client connections on 127.0.0.1:"); found {
			n.port, n.URL = port, "nats://127.0.0.1:"+port
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
	}
	n.t.Fatalf("nats-server did not start: %s", last)
}

// Kill ends the server with no warning.
func (n *NATS) Kill() {
	_ = n.command.Process.Kill() // it may have ended already
	_ = n.command.Wait()
}

// Pid returns the id of the server's process.
func (n *NATS) Pid() int { return n.command.Process.Pid }
