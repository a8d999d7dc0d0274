//go:build unix

package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

var serveTime = flag.Duration("serve-time", time.Minute, "how long BenchmarkServe keeps its clients busy")

const (
	serveClients = 64
	// serveMostRuns bounds the disk that a fast machine fills.
	serveMostRuns = 100_000
	serveSamples  = 10
)

// BenchmarkServe asks a server with the default limits about SciFact from
// 64 clients, and then gives the same specs to batch. Each spec is a new run.
// The clients share the server's cores.
func BenchmarkServe(b *testing.B) {
	t := newTable(b, "what\tfigure\ttarget")
	corpus, p := sciFact(b), buildProcess(b)
	queries := readAbstracts(b, "queries.jsonl")
	spec := func(n int) any {
		return map[string]string{"id": fmt.Sprint("load-", n), "description": queries[n%len(queries)].Text}
	}
	p.ask(b, corpus)
	syscall.Sync()
	server := p.serve(b, "--corpus", corpus)
	got := server.load(b, spec)
	cpu := server.stop(b)
	runs, lost := float64(len(got.ids)), p.missingRuns(got.ids)
	p.run(b, "verify", "artifacts")

	must.OK(b, os.RemoveAll(filepath.Join(p.dir, "artifacts")))
	specs := writeJSONLines(b, func(add func(any) int) {
		for n := range got.ids {
			add(spec(n))
		}
	})
	p.ask(b, corpus)
	syscall.Sync()
	batch := p.run(b, "batch", specs, "--corpus", corpus, "--json")
	if different := p.missingRuns(got.ids); lost > 0 || different > 0 || got.refused > 0 {
		b.Errorf("%d replies were no success, %d runs are lost, and batch did not make %d", got.refused, lost, different)
	}

	slices.Sort(got.waits)
	each := time.Duration(runs)
	t.row("%d clients for %.0f s\t%.0f runs, %.0f a second\t", serveClients, got.wall.Seconds(), runs, runs/got.wall.Seconds())
	t.row("replies with 5xx, and lost runs\t%d, %d\t0, 0", got.faults, lost)
	t.row("rate over batch's on the same work\t%.0f%%\t80%%", 100*ratio(batch.wall, got.wall))
	t.row("CPU a run, and batch's\t%v, %v\t", cpu/each, batch.cpu/each)
	t.row("wait, median and 99th percentile\t%v, %v\t", median(got.waits), got.waits[len(got.waits)*99/100])
	t.row("resident MiB over that time\t%.0f\tlevels off", got.resident)
}

func (p *process) missingRuns(ids []string) (missing int) {
	for _, id := range ids {
		if _, err := os.Stat(filepath.Join(p.dir, "artifacts", "runs", id, "manifest.json")); err != nil {
			missing++
		}
	}
	return missing
}

// serving is `spanseal serve` on a free port of the loopback address.
type serving struct {
	URL     string `json:"url"`
	command *exec.Cmd
	client  *http.Client
}

const serveToken = "benchmark"

func (p *process) serve(b *testing.B, args ...string) *serving {
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	must.OK(b, err)
	defer log.Close()
	s := &serving{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: serveClients + 1}, Timeout: 2 * time.Minute}}
	s.command = p.command(b, append([]string{"serve", "--json", "--addr", "127.0.0.1:0"}, args...)...)
	s.command.Stderr, s.command.Env = log, append(s.command.Env, "SPANSEAL_TOKEN="+serveToken)
	out, err := s.command.StdoutPipe()
	must.OK(b, cmp.Or(err, s.command.Start()))
	if line, _ := bufio.NewReader(out).ReadBytes('\n'); json.Unmarshal(line, s) != nil {
		text, _ := os.ReadFile(log.Name())
		b.Fatalf("the server did not start: %s", text)
	}
	return s
}

// stop returns the processor time that the server took.
func (s *serving) stop(b *testing.B) time.Duration {
	s.client.CloseIdleConnections()
	must.OK(b, cmp.Or(s.command.Process.Signal(syscall.SIGTERM), s.command.Wait()))
	return s.command.ProcessState.UserTime() + s.command.ProcessState.SystemTime()
}

// send posts body if there is one. The status is zero if no whole reply came.
func (s *serving) send(path string, body any) (status int, reply []byte) {
	method, text := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		text, _ = json.Marshal(body) // maps of strings
	}
	request, _ := http.NewRequest(method, s.URL+path, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+serveToken)
	response, err := s.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return 0, []byte(err.Error())
	}
	return response.StatusCode, reply
}

// serveLoad is what the clients saw. refused counts faults too.
type serveLoad struct {
	ids             []string
	waits           []time.Duration
	refused, faults int
	wall            time.Duration
	resident, heap  []float64
}

func (s *serving) load(b *testing.B, spec func(int) any) (got serveLoad) {
	var (
		mu      sync.Mutex
		next    atomic.Int64
		clients sync.WaitGroup
	)
	start := time.Now()
	for range serveClients {
		clients.Go(func() {
			for time.Since(start) < *serveTime {
				n, sent := int(next.Add(1))-1, time.Now()
				if n >= serveMostRuns {
					return
				}
				status, reply := s.send("/v1/runs", map[string]any{"spec": spec(n)})
				var result struct {
					RunID string `json:"run_id"`
				}
				made := status == http.StatusOK && json.Unmarshal(reply, &result) == nil
				mu.Lock()
				if got.waits = append(got.waits, time.Since(sent)); made {
					got.ids = append(got.ids, result.RunID)
				} else if got.refused++; status >= http.StatusInternalServerError {
					got.faults++
				}
				got.wall = time.Since(start)
				mu.Unlock()
			}
		})
	}
	for len(got.resident) < serveSamples && next.Load() < serveMostRuns {
		time.Sleep(time.Until(start.Add(*serveTime * time.Duration(len(got.resident)+1) / serveSamples)))
		_, metrics := s.send("/metrics", nil)
		got.resident = append(got.resident, metricMiB(metrics, "process_resident_memory_bytes"))
		got.heap = append(got.heap, metricMiB(metrics, "go_memstats_next_gc_bytes"))
	}
	clients.Wait()
	if len(got.ids) == 0 {
		b.Fatal("no request succeeded")
	}
	return got
}

// metricMiB is zero on a system that lacks the metric.
func metricMiB(metrics []byte, name string) (size float64) {
	_, value, _ := strings.Cut(string(metrics), "\n"+name+" ")
	_, _ = fmt.Sscan(value, &size)
	return size / (1 << 20)
}
