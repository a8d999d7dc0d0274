//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkFleet answers SciFact's queries in a local batch and on two one-core
// workers by turns, with the server and the submitter on the same machine. It
// prints what a run costs each of them.
func BenchmarkFleet(b *testing.B) {
	const turns = 3
	t := newTable(b, "part\tCPU a run\tdisk a run\tpeak")
	corpus, queries := sciFact(b), readAbstracts(b, "queries.jsonl")
	p, server, specs := buildProcess(b), testkit.StartNATS(b), writeSpecs(b, queries)
	batch := func(args ...string) processCost {
		return p.run(b, append([]string{"batch", specs, "--corpus", corpus, "--json", p.freshSeed()}, args...)...)
	}
	workers := []int{p.startWorker(b, server.URL, "first"), p.startWorker(b, server.URL, "second")}
	batch()
	batch("--nats", server.URL)

	workersCPU, serverCPU := -fleetCPU(b, workers...), -fleetCPU(b, server.Pid())
	disk, stored := -p.diskBytes(b), -folderBytes(b, server.Dir)
	sent := -written(b, workers)
	var local, far processCost
	var shares []float64
	for range turns {
		here, there := batch(), batch("--nats", server.URL)
		local.wall, local.cpu = local.wall+here.wall, local.cpu+here.cpu
		far.wall, far.cpu, far.peakBytes = far.wall+there.wall, far.cpu+there.cpu, max(far.peakBytes, there.peakBytes)
		shares = append(shares, 100*here.wall.Seconds()/there.wall.Seconds())
	}
	workersCPU, serverCPU = workersCPU+fleetCPU(b, workers...), serverCPU+fleetCPU(b, server.Pid())
	disk, stored = disk+p.diskBytes(b), stored+folderBytes(b, server.Dir)

	runs := float64(turns * len(queries))
	each := func(cpu time.Duration) time.Duration { return cpu / time.Duration(runs) }
	t.row("local batch\t%v\t\t", each(local.cpu))
	t.row("submitter\t%v\t%.0f kB\t%d MiB", each(far.cpu), disk/1e3/(2*runs), far.peakBytes>>20)
	t.row("NATS server\t%v\t%.0f kB\t%.0f MiB", each(serverCPU), stored/1e3/runs, peakMiB(b, server.Pid()))
	t.row("workers\t%v\t%.0f MB each, in all\t%.0f MiB", each(workersCPU), folderBytes(b, filepath.Join(p.dir, "first"))/1e6, peakMiB(b, workers[0]))
	t.row("\nworkers send %.0f kB a run", (sent+written(b, workers))/1e3/runs)
	t.row("%.0f runs/s against %.0f locally: %.0f%% (target 70%%)", runs/far.wall.Seconds(), runs/local.wall.Seconds(), median(shares))
}

// BenchmarkCluster has a cluster of three, with messages of at most 64 kB, lose
// each node in turn in the middle of a batch. It fails unless the ids are the local ones.
func BenchmarkCluster(b *testing.B) {
	const jobs = 2000
	t := newTable(b, "node lost\tjobs with the local id\ttime\tlongest pause")
	corpus, queries := sciFact(b), readAbstracts(b, "queries.jsonl")
	p, nodes := buildProcess(b), testkit.StartNATSCluster(b)
	specs := writeJSONLines(b, func(add func(any) int) {
		for i := range jobs {
			add(map[string]string{"id": strconv.Itoa(i), "description": queries[i%len(queries)].Text})
		}
	})
	url := nodes[0].URL + "," + nodes[1].URL + "," + nodes[2].URL
	p.startWorker(b, url, "first")
	p.startWorker(b, url, "second")
	for i, node := range nodes {
		args := []string{"batch", specs, "--corpus", corpus, "--json", p.freshSeed()}
		start := time.Now()
		far, pause := p.batchIDs(b, jobs/2, node.Kill, append(args, "--nats", url)...)
		took := time.Since(start)
		node.Start()
		if local, _ := p.batchIDs(b, 0, nil, append(args, "--artifacts-dir", "local")...); len(far) != jobs || !slices.Equal(far, local) {
			b.Fatalf("without node %d, the fleet's %d runs are not the %d local ones", i+1, len(far), len(local))
		}
		t.row("%d of 3\t%d of %d\t%v\t%v", i+1, len(far), jobs, took, pause)
	}
}

// batchIDs runs a batch, and calls mishap after so many results. It returns their
// ids, and the longest wait between two.
func (p *process) batchIDs(b *testing.B, after int, mishap func(), args ...string) (ids []string, pause time.Duration) {
	var messages strings.Builder
	command := p.command(b, args...)
	command.Stderr = &messages
	out, err := command.StdoutPipe()
	must.OK(b, err)
	must.OK(b, command.Start())
	var last time.Time
	for results := jsontext.NewDecoder(out); results.PeekKind() != 0; last = time.Now() {
		var result struct {
			ID string `json:"run_id"`
		}
		must.OK(b, json.UnmarshalDecode(results, &result))
		if len(ids) > 0 {
			pause = max(pause, time.Since(last))
		}
		if ids = append(ids, result.ID); len(ids) == after {
			mishap()
		}
	}
	if err := command.Wait(); err != nil {
		b.Fatalf("%s: %v\n%.3000s", command, err, &messages)
	}
	return ids, pause
}

// startWorker returns the process id of a worker that is ready for jobs.
func (p *process) startWorker(b *testing.B, url, artifacts string) int {
	command := p.command(b, "worker", "--nats", url, "--artifacts-dir", artifacts)
	command.Env = append(command.Env, "GOMAXPROCS=1")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	must.OK(b, err)
	b.Cleanup(func() { _ = command.Wait() }) // the context has killed it
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "takes jobs") {
		b.Fatalf("the worker says %q", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return command.Process.Pid
}

// procFields returns the words of a process's file that follow a marker.
func procFields(b *testing.B, pid int, file, marker string) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	must.OK(b, err)
	_, rest, _ := strings.Cut(string(text), marker)
	return strings.Fields(rest)
}

// fleetCPU returns the user and system time of live processes.
func fleetCPU(b *testing.B, pids ...int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	for _, pid := range pids {
		stat := procFields(b, pid, "stat", ") ")
		total += time.Duration(scanNumber(b, stat[11])+scanNumber(b, stat[12])) * tick
	}
	return total
}

// written returns the bytes that processes have written, to sockets too.
func written(b *testing.B, pids []int) (total float64) {
	for _, pid := range pids {
		total += scanNumber(b, procFields(b, pid, "io", "wchar:")[0])
	}
	return total
}

func peakMiB(b *testing.B, pid int) float64 {
	return scanNumber(b, procFields(b, pid, "status", "VmHWM:")[0]) / 1024
}
