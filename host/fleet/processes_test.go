//go:build unix

package fleet_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/testkit"
)

// site is the built program beside a nats-server process.
type site struct {
	*testing.T
	nats                    *testkit.NATS
	binary, cache, handbook string
}

// process is a command that has been started.
type process struct {
	*exec.Cmd
	out *bufio.Scanner
	// log is the file of its standard error.
	log string
}

func (s site) start(dir string, args ...string) *process {
	log := must(os.Create(filepath.Join(s.TempDir(), "log")))(s)
	defer log.Close()
	p := &process{Cmd: exec.CommandContext(s.Context(), s.binary, args...), log: log.Name()}
	p.Dir, p.Env, p.Stderr = dir, append(os.Environ(), "SPANSEAL_CACHE="+s.cache, "SPANSEAL_TOKEN="+token), log
	p.out = bufio.NewScanner(must(p.StdoutPipe())(s))
	p.out.Buffer(nil, 64<<20)
	must(0, p.Start())(s)
	s.Cleanup(func() { _ = p.Wait() }) // the test's context has killed it
	return p
}

const token = "a-token-that-is-long-enough-for-serve"

// end returns the rest of a process's output, and its messages.
func (s site) end(p *process, status int) (lines []string, messages string) {
	s.Helper()
	for p.out.Scan() {
		lines = append(lines, p.out.Text())
	}
	_ = p.Wait()
	if messages = string(must(os.ReadFile(p.log))(s)); p.ProcessState.ExitCode() != status {
		s.Fatalf("%s: %s, want status %d\n%.3000s", p, p.ProcessState, status, messages)
	}
	return lines, messages
}

func (s site) worker(dir string, args ...string) *process {
	return s.start(dir, append([]string{"worker", "--json", "--nats", s.nats.URL}, args...)...)
}

func (s site) dismiss(worker *process) (tally fleet.Tally) {
	must(0, worker.Process.Signal(os.Interrupt))(s)
	lines, _ := s.end(worker, 0)
	must(0, json.Unmarshal([]byte(lines[0]), &tally))(s)
	return tally
}

func (s site) field(line, name string) string {
	var object map[string]any
	must(0, json.Unmarshal([]byte(line), &object))(s)
	value, _ := object[name].(string)
	if value == "" {
		s.Fatalf("no %s in %.500s", name, line)
	}
	return value
}

func TestProcesses(t *testing.T) {
	t.Parallel()
	binary, cache := filepath.Join(t.TempDir(), "spanseal"), t.TempDir()
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/spanseal").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, test := range map[string]func(site){
		"2,000 jobs outlive a worker and the server": site.outlive,
		"a killed worker's effects are not repeated": site.killBetweenEffects,
		"serve and replay":                           site.serveAndReplay,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(site{t, testkit.StartNATS(t), binary, cache, must(filepath.Abs("../../examples/handbook"))(t)})
		})
	}
}

func (s site) outlive() {
	const jobs = 2000
	var specs []byte
	for i := range jobs {
		topic := []string{"invoices kept", "passwords changed", "flights booked", "days of leave granted"}[i%4]
		specs = fmt.Appendf(specs, `{"description": "How are %s in case %d?"}`+"\n", topic, i)
	}
	args := []string{"batch", write(s.T, specs), "--corpus", s.handbook, "--json"}
	want, _ := s.end(s.start(s.TempDir(), args...), 0)

	workers := []*process{s.worker(s.TempDir()), s.worker(s.TempDir()), s.worker(s.TempDir())}
	batch := s.start(s.TempDir(), append(args, "--nats", s.nats.URL)...)
	var got []string
	for batch.out.Scan() {
		switch got = append(got, batch.out.Text()); len(got) {
		case 500:
			must(0, workers[0].Process.Kill())(s)
		case 1200:
			s.nats.Kill()
			s.nats.Start()
		}
	}
	if _, messages := s.end(batch, 0); !strings.Contains(messages, "reconnected") {
		s.Errorf("the batch did not meet the restart:\n%s", messages)
	}
	if len(got) != jobs || !slices.EqualFunc(got, want, func(a, b string) bool { return s.field(a, "run_id") == s.field(b, "run_id") }) {
		s.Errorf("the fleet's %d runs are not the %d local ones", len(got), len(want))
	}
	for _, worker := range workers[1:] {
		if tally := s.dismiss(worker); tally.Done == 0 || tally.Refused+tally.Failed > 0 {
			s.Errorf("a worker counts %+v", tally)
		}
	}
	s.end(s.start(batch.Dir, "verify", "artifacts"), 0)
}

func (s site) killBetweenEffects() {
	var requests atomic.Int32
	waiting := make(chan struct{}, 2)
	mock := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		waiting <- struct{}{}
		<-r.Context().Done()
	}))
	s.Cleanup(mock.Close)
	address := must(url.Parse(mock.URL))(s)
	submitter := newMachine(s, fmt.Sprintf(`
plugins:
  clerk: {path: clerk.wasm, grants: {http: [{host: 127.0.0.1, ports: [%s]}]}}
presets:
  default:
    retrievers: []
    steps: [{name: pay, tool: clerk.fetch, input: {url: %q}}]
    reasoner: clerk.reason
    grounding: clerk.check`, address.Port(), mock.URL))

	first := s.worker(s.TempDir(), "--allow-host", address.Host)
	batch := s.start(submitter.dir, "batch", write(s.T, []byte(`{"description": "Is it paid?"}`)), "--nats", s.nats.URL)
	<-waiting
	must(0, first.Process.Kill())(s)
	s.worker(s.TempDir(), "--allow-host", address.Host)
	if _, messages := s.end(batch, 1); !strings.Contains(messages, "may have had effects on worker") || !strings.Contains(messages, fmt.Sprintf(":%d,", first.Process.Pid)) {
		s.Errorf("the first worker is not named:\n%s", messages)
	}
	recovered, _ := s.end(s.start(first.Dir, "recover", "--json"), 0)
	if text := strings.Join(recovered, ""); requests.Load() != 1 || !strings.Contains(text, `"effects":1`) {
		s.Errorf("after %d requests, recover says %s", requests.Load(), text)
	}
}

func (s site) serveAndReplay() {
	worker := s.worker(s.TempDir())
	serve := s.start(s.TempDir(), "serve", "--json", "--addr", "127.0.0.1:0", "--corpus", s.handbook, "--nats", s.nats.URL)
	serve.out.Scan()
	request := must(http.NewRequest(http.MethodPost, s.field(serve.out.Text(), "url")+"/v1/runs", strings.NewReader(`{"spec": {"description": "How long are invoices kept?"}}`)))(s)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response := must(http.DefaultClient.Do(request))(s)
	defer response.Body.Close()
	id := s.field(string(must(io.ReadAll(response.Body))(s)), "run_id")

	s.end(s.start(serve.Dir, "replay", id, "--nats", s.nats.URL), 0)
	if tally := s.dismiss(worker); tally != (fleet.Tally{Done: 2}) {
		s.Errorf("the worker counts %+v", tally)
	}
	if out, _ := s.end(s.start(serve.Dir, "replay", id, "--nats", s.nats.URL, "--nats-wait", "200ms"), 1); !strings.Contains(strings.Join(out, " "), "no worker") {
		s.Errorf("with no worker, replay says %q", out)
	}
	if _, messages := s.end(s.start(serve.Dir, "batch", "-", "--nats", s.nats.URL, "--rate", "1/s"), 1); !strings.Contains(messages, "worker --rate") {
		s.Errorf("with a rate, batch says %q", messages)
	}
}
