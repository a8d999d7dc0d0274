//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

// BenchmarkFleet answers SciFact's queries in a local batch and on two one-core
// workers by turns, with the server and the submitter on the same machine. It
// prints what a run costs each of them. Run it with -benchtime 5x.
func BenchmarkFleet(b *testing.B) {
	p, server := buildProcess(b), testkit.StartNATS(b)
	corpus, queries := filepath.Join(testkit.Data(b, "scifact"), "corpus.jsonl"), readAbstracts(b, "queries.jsonl")
	specs := writeJSONLines(b, func(add func(any) int) {
		for _, query := range queries {
			add(map[string]string{"id": query.ID, "description": query.Text})
		}
	})
	batch := func(args ...string) processCost {
		return p.run(b, append([]string{"batch", specs, "--corpus", corpus, "--json", p.freshSeed()}, args...)...)
	}
	workers := []int{p.startWorker(b, server.URL, "first"), p.startWorker(b, server.URL, "second")}
	batch()
	batch("--nats", server.URL)

	workersCPU, serverCPU := -fleetCPU(b, workers...), -fleetCPU(b, server.Pid())
	disk, stored := -p.diskKiB(b), -folderBytes(b, server.Dir)
	sent := -written(b, workers)
	var local, far processCost
	var shares []float64
	for b.Loop() {
		here, there := batch(), batch("--nats", server.URL)
		local.wall, local.cpu = local.wall+here.wall, local.cpu+here.cpu
		far.wall, far.cpu, far.peakBytes = far.wall+there.wall, far.cpu+there.cpu, max(far.peakBytes, there.peakBytes)
		shares = append(shares, 100*here.wall.Seconds()/there.wall.Seconds())
	}
	workersCPU, serverCPU = workersCPU+fleetCPU(b, workers...), serverCPU+fleetCPU(b, server.Pid())
	disk, stored = disk+p.diskKiB(b), stored+folderBytes(b, server.Dir)

	runs := float64(b.N * len(queries))
	slices.Sort(shares)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(runs/local.wall.Seconds(), "local-runs/s")
	b.ReportMetric(runs/far.wall.Seconds(), "fleet-runs/s")
	b.ReportMetric(shares[len(shares)/2], "%-of-local-rate")
	b.ReportMetric(100*local.cpu.Seconds()/(far.cpu+workersCPU+serverCPU).Seconds(), "%-of-local-by-cpu")
	for part, cpu := range map[string]time.Duration{"local": local.cpu, "submitter": far.cpu, "server": serverCPU, "worker": workersCPU} {
		b.ReportMetric(cpu.Seconds()*1e3/runs, part+"-cpu-ms/run")
	}
	b.ReportMetric(disk*1.024/(2*runs), "submitter-disk-kB/run")
	b.ReportMetric(stored/1e3/runs, "server-disk-kB/run")
	b.ReportMetric((sent+written(b, workers))/1e3/runs, "worker-sent-kB/run")
	b.ReportMetric(folderBytes(b, filepath.Join(p.dir, "first"))/1e6, "worker-disk-MB")
	b.ReportMetric(float64(far.peakBytes)/(1<<20), "submitter-peak-MiB")
	b.ReportMetric(peakMiB(b, server.Pid()), "server-peak-MiB")
	b.ReportMetric(peakMiB(b, workers[0]), "worker-peak-MiB")
}

// startWorker returns the process id of a worker that is ready for jobs.
func (p *process) startWorker(b *testing.B, url, artifacts string) int {
	command := exec.CommandContext(b.Context(), p.binary, "worker", "--nats", url, "--artifacts-dir", artifacts)
	command.Dir, command.Env = p.dir, append(os.Environ(), "SPANSEAL_CACHE=cache", "GOMAXPROCS=1")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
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
	if err != nil {
		b.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(text), marker)
	return strings.Fields(rest)
}

func scanNumber(b *testing.B, text string) (number float64) {
	if _, err := fmt.Sscan(text, &number); err != nil {
		b.Fatal(err)
	}
	return number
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

func folderBytes(b *testing.B, dir string) float64 {
	out, err := exec.Command("du", "-sb", dir).Output()
	if err != nil {
		b.Fatal(err)
	}
	return scanNumber(b, string(out))
}
