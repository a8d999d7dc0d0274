package testkit

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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
	flags        []string
	command      *exec.Cmd
}

// StartNATS builds the nats-server that go.mod pins, and starts it.
func StartNATS(t testing.TB) *NATS {
	t.Helper()
	return startNATS(t, buildNATS(t))
}

// StartNATSCluster starts three nodes that take messages of up to 64 kB. Node i is
// called "node-i". They may still be choosing a leader.
func StartNATSCluster(t testing.TB) (nodes []*NATS) {
	t.Helper()
	binary, config := buildNATS(t), filepath.Join(t.TempDir(), "nats.conf")
	if err := os.WriteFile(config, []byte("max_payload: 64KB"), 0o600); err != nil {
		t.Fatal(err)
	}
	routes := freeURLs(t, 3)
	for i, route := range routes {
		nodes = append(nodes, startNATS(t, binary, "--config", config, "--name", "node-"+strconv.Itoa(i),
			"--cluster_name", "fleet", "--cluster", route, "--routes", strings.Join(routes, ",")))
	}
	return nodes
}

// freeURLs finds ports for nodes that must know each other's before they start.
func freeURLs(t testing.TB, n int) (urls []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		urls = append(urls, "nats://"+listener.Addr().String())
	}
	return urls
}

func buildNATS(t testing.TB) string {
	binary := filepath.Join(t.TempDir(), "nats-server.exe")
	run(t, exec.Command("go", "build", "-C", ModuleDir(t, "github.com/spanseal/spanseal"), "-o", binary, "github.com/nats-io/nats-server/v2"))
	return binary
}

func startNATS(t testing.TB, binary string, flags ...string) *NATS {
	n := &NATS{t: t, Dir: t.TempDir(), binary: binary, port: "-1", flags: flags}
	n.Start()
	t.Cleanup(n.Kill)
	return n
}

// Start starts the server again, on its port and its streams.
func (n *NATS) Start() {
	n.t.Helper()
	n.command = exec.Command(n.binary, append(n.flags, "--jetstream", "--store_dir", n.Dir, "--addr", "127.0.0.1", "--port", n.port)...)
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
