package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
)

// busyOffice has a project whose every run makes two requests to a mock, one
// after the other, and a batch of such runs.
func busyOffice(t *testing.T, handler http.HandlerFunc) *office {
	mock := httptest.NewServer(handler)
	t.Cleanup(mock.Close)
	address, _ := url.Parse(mock.URL)
	var specs strings.Builder
	for i := range 40 {
		fmt.Fprintf(&specs, `{"description": "Question %d?"}`+"\n", i)
	}
	return newOffice(t, map[string]string{
		"specs.jsonl": specs.String(), "docs/invoices.txt": "Invoices are kept for seven years.",
		"spanseal.yaml": fmt.Sprintf(`
plugins:
  clerk: {path: clerk.wasm, grants: {http: [{host: 127.0.0.1, ports: [%s]}]}}
corpora:
  docs: {path: docs}
presets:
  default:
    retrievers: [clerk.search]
    steps:
      - {name: first, tool: clerk.fetch, input: {url: "%[2]s/first"}}
      - {name: second, tool: clerk.fetch, input: {url: "%[2]s/second?${steps.first.output}"}}
    reasoner: clerk.reason
    grounding: clerk.check`, address.Port(), mock.URL),
	})
}

func answerYes(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "yes") }

// wantWhole requires that every run in the folder passes, the reported among them.
func (o *office) wantWhole(audit string, reported []string) {
	o.t.Helper()
	entries, err := os.ReadDir(filepath.Join(o.dir, "artifacts", "runs"))
	o.ok(err)
	o.wantAll(o.spanseal(0, audit, "artifacts"), fmt.Sprintf(": %d passed\n", len(entries)))
	for _, id := range reported {
		if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == id }) {
			o.t.Errorf("%s was reported, but is not there", id)
		}
	}
}

// killBatch kills one at a random moment, and returns what it had reported.
func (o *office) killBatch(seed int, r *rand.Rand) (string, error) {
	batch := o.command("spanseal", "batch", "specs.jsonl", "--json", "--concurrency", "3", "--seed", strconv.Itoa(seed))
	pipe, err := batch.StdoutPipe()
	if err == nil {
		err = batch.Start()
	}
	if err != nil {
		return "", err
	}
	// Waiting for lines puts most kills among seals, however slow the machine.
	lines, out := bufio.NewReader(pipe), ""
	for range r.IntN(4) {
		line, _ := lines.ReadString('\n')
		out += line
	}
	time.Sleep(time.Duration(r.Int64N(int64(30 * time.Millisecond))))
	_ = batch.Process.Kill() // it may have finished
	rest, err := io.ReadAll(lines)
	if _ = batch.Wait(); batch.ProcessState.Exited() && !batch.ProcessState.Success() && filepath.Separator == '/' {
		err = fmt.Errorf("the batch failed by itself: %s%s", out, rest)
	}
	return out + string(rest) + "\n", err
}

// wantLogged requires an entry of its own for each result, and a log that passes.
func (o *office) wantLogged(results string) {
	o.t.Helper()
	logged := map[int64]string{}
	for line := range strings.Lines(o.spanseal(0, "log", "--json", "--event", "asked")) {
		var entry host.LogEntry
		o.ok(json.Unmarshal([]byte(line), &entry))
		logged[entry.Index] = entry.RunID
	}
	given := regexp.MustCompile(`"run_id":"(\w+)","run_dir":"[^"]*","entry":(\d+),`).FindAllStringSubmatch(results, -1)
	if len(given) == 0 {
		o.t.Error("no result names its entry")
	}
	for _, result := range given {
		index, err := strconv.ParseInt(result[2], 10, 64)
		if err != nil || logged[index] != result[1] {
			o.t.Errorf("%s was given as entry %d, which is %q", result[1], index, logged[index])
		}
		delete(logged, index)
	}
	o.spanseal(0, "keygen", "operator")
	o.spanseal(0, "checkpoint", "--key", "operator.key", "-o", "kept")
	o.wantAll(o.spanseal(0, "verify", "artifacts", "--key", "operator.pub", "--checkpoint", "kept"), "none is left out")
}

func TestKilledBatchesOnOneFolderLeaveEveryRunWholeOrAbsent(t *testing.T) {
	o := busyOffice(t, answerYes)
	kills := 200
	if testing.Short() {
		kills = 20
	}
	// Two at a time make the same runs, while others prune beside them.
	var reported [2]string
	var workers sync.WaitGroup
	for worker := range reported {
		workers.Go(func() {
			r := rand.New(rand.NewPCG(uint64(worker), 0))
			for seed := range kills / 2 {
				out, err := o.killBatch(seed, r)
				if err == nil && seed%10 == 5 {
					err = o.command("spanseal", "prune").Run()
				}
				reported[worker] += out
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	all := runIDs(reported[0] + reported[1])
	if len(all) < kills/2 {
		t.Fatalf("only %d runs were reported", len(all))
	}
	o.wantWhole("verify", all)

	recovered := o.spanseal(0, "recover")
	if strings.Contains(recovered, "Recovered 0 runs") {
		t.Error("no kill fell in the middle of a run")
	}
	o.spanseal(0, "prune")
	o.wantWhole("replay", all)
	o.wantLogged(reported[0] + reported[1])
	t.Logf("%d runs were reported. %s", len(all), recovered[strings.LastIndex(recovered, "Recovered"):])
}

func TestRecoverSealsARunThatWasKilledBetweenEffects(t *testing.T) {
	var requests atomic.Int64
	waiting := make(chan struct{}, 1)
	o := busyOffice(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/second" {
			waiting <- struct{}{}
			<-r.Context().Done()
		}
		answerYes(w, r)
	})
	ask := o.command("spanseal", "ask", "How long are invoices kept?")
	o.ok(ask.Start())
	ended := make(chan error, 1)
	go func() { ended <- ask.Wait() }()
	select {
	case <-waiting:
	case err := <-ended:
		t.Fatalf("the run ended first: %v", err)
	}
	o.wantAll(o.spanseal(0, "recover"), "Recovered 0 runs")
	o.ok(ask.Process.Kill())
	<-ended

	o.spanseal(0, "prune")
	recovered := o.spanseal(0, "recover", "--json")
	o.wantAll(recovered, `"outcome":"interrupted"`, `"code":"crashed"`, `"answer":null`, `"effects":2`)
	o.wantAll(o.spanseal(0, "recover"), "Recovered 0 runs")
	o.wantWhole("replay", nil)
	if n := requests.Load(); n != 2 {
		t.Errorf("the mock saw %d requests, want 2", n)
	}
}
