//go:build unix

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

// BenchmarkProcess times the program as a user starts it, with the plugins'
// code cached. Runs are sealed under TMPDIR, which should be on a real disk.
func BenchmarkProcess(b *testing.B) {
	p := buildProcess(b)
	scifact := func(b *testing.B) string { return filepath.Join(testkit.Data(b, "scifact"), "corpus.jsonl") }

	b.Run("version", func(b *testing.B) {
		p.repeat(b, func() processCost { return p.run(b, "--version") })
	})
	b.Run("verify", func(b *testing.B) {
		p.forget(b)
		p.ask(b, p.handbook)
		p.repeat(b, func() processCost { return p.run(b, "verify", "artifacts") })
	})
	b.Run("handbook", func(b *testing.B) {
		p.ask(b, p.handbook)
		p.repeat(b, func() processCost { return p.ask(b, p.handbook) })
	})
	b.Run("scifact/first", func(b *testing.B) {
		corpus := scifact(b)
		p.repeat(b, func() processCost { p.forget(b); return p.ask(b, corpus) })
	})
	b.Run("scifact/later", func(b *testing.B) {
		corpus := scifact(b)
		p.ask(b, corpus)
		p.repeat(b, func() processCost { return p.ask(b, corpus) })
	})
	b.Run("scifact/batch", func(b *testing.B) { p.batch(b, scifact(b)) })
}

// BenchmarkProcessScale asks about corpora of shuffled SciFact sentences. It
// needs 3 GB of disk; run it with -benchtime 1x.
func BenchmarkProcessScale(b *testing.B) {
	p := buildProcess(b)
	for _, megabytes := range []int{100, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			corpus := writeShuffledCorpus(b, megabytes*1e6)
			var later processCost
			first := p.repeat(b, func() processCost {
				p.forget(b)
				defer func() { later = p.ask(b, corpus) }()
				return p.ask(b, corpus)
			})
			b.ReportMetric(float64(megabytes)/first.wall.Seconds(), "MB/s")
			b.ReportMetric(later.wall.Seconds()*1e3, "later-ms")
		})
	}
}

// process is the built program, with a working folder and a cache of its own.
type process struct {
	binary, dir, handbook string
	seed                  int
}

type processCost struct {
	wall, cpu time.Duration
	// peakBytes, on Linux, is never less than the peak of this test's own process.
	peakBytes int64
}

func buildProcess(b *testing.B) *process {
	root := testkit.ModuleDir(b, "github.com/spanseal/spanseal")
	p := &process{binary: filepath.Join(b.TempDir(), "spanseal"), dir: b.TempDir(), handbook: filepath.Join(root, "examples", "handbook")}
	if out, err := exec.Command("go", "build", "-C", root, "-o", p.binary, "./cmd/spanseal").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	p.ask(b, p.handbook)
	return p
}

func (p *process) run(b *testing.B, args ...string) processCost {
	var stderr strings.Builder
	command := exec.Command(p.binary, args...)
	command.Dir, command.Env, command.Stderr = p.dir, append(os.Environ(), "SPANSEAL_CACHE=cache"), &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	state := command.ProcessState
	cost := processCost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		cost.peakBytes <<= 10
	}
	return cost
}

// freshSeed makes each run a new one, which has to be written and flushed.
func (p *process) freshSeed() string {
	p.seed++
	return "--seed=" + strconv.Itoa(p.seed)
}

func (p *process) ask(b *testing.B, corpus string) processCost {
	question := "Does vitamin D deficiency affect birth weight?"
	if corpus == p.handbook {
		question = "How long are invoices kept?"
	}
	return p.run(b, "ask", question, "--corpus", corpus, p.freshSeed())
}

// forget removes every run, snapshot and index, and keeps the compiled code.
func (p *process) forget(b *testing.B) {
	for _, dir := range []string{"artifacts", "cache/corpora", "cache/derived"} {
		if err := os.RemoveAll(filepath.Join(p.dir, dir)); err != nil {
			b.Fatal(err)
		}
	}
}

// repeat reports, and returns, the cost with the median time.
func (p *process) repeat(b *testing.B, once func() processCost) processCost {
	var costs []processCost
	for b.Loop() {
		costs = append(costs, once())
	}
	slices.SortFunc(costs, func(x, y processCost) int { return int(x.wall - y.wall) })
	median := costs[len(costs)/2]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median.wall.Seconds()*1e3, "wall-ms")
	b.ReportMetric(median.cpu.Seconds()*1e3, "cpu-ms")
	b.ReportMetric(float64(median.peakBytes)/(1<<20), "peak-MiB")
	return median
}

// batch answers all of SciFact's queries, and weighs what their runs add.
func (p *process) batch(b *testing.B, corpus string) {
	queries := readAbstracts(b, "queries.jsonl")
	specs := writeJSONLines(b, func(add func(any) int) {
		for _, query := range queries {
			add(map[string]string{"id": query.ID, "description": query.Text})
		}
	})
	p.ask(b, corpus)
	before, runs := p.diskKiB(b), float64(len(queries))
	cost := p.repeat(b, func() processCost { return p.run(b, "batch", specs, "--corpus", corpus, "--json", p.freshSeed()) })
	b.ReportMetric(runs/cost.wall.Seconds(), "runs/s")
	b.ReportMetric(cost.cpu.Seconds()*1e3/runs, "cpu-ms/run")
	b.ReportMetric((p.diskKiB(b)-before)*1.024/runs/float64(b.N), "disk-kB/run")
}

func (p *process) diskKiB(b *testing.B) (size float64) {
	out, err := exec.Command("du", "-sk", filepath.Join(p.dir, "artifacts")).Output()
	if err == nil {
		_, err = fmt.Sscan(string(out), &size)
	}
	if err != nil {
		b.Fatal(err)
	}
	return size
}

// writeShuffledCorpus gives each document a word of its own, so that the
// vocabulary grows with the corpus.
func writeShuffledCorpus(b *testing.B, size int) string {
	var sentences []string
	for _, abstract := range readAbstracts(b, "corpus.jsonl") {
		sentences = append(sentences, strings.SplitAfter(abstract.Text+" ", ". ")...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	return writeJSONLines(b, func(add func(any) int) {
		for id := 0; size > 0; id++ {
			text := fmt.Sprintf("Reference x%x. ", random.Uint32())
			for range 9 {
				text += sentences[random.IntN(len(sentences))]
			}
			size -= add(map[string]any{"id": id, "text": text})
		}
	})
}

// writeJSONLines returns a new file of the values that fill adds. add returns
// the length of the line.
func writeJSONLines(b *testing.B, fill func(add func(any) int)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "lines.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fill(func(value any) int {
		line, err := json.Marshal(value)
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		if err != nil {
			b.Fatal(err)
		}
		return len(line) + 1
	})
	// Left to itself, the writing would slow the flushes that are timed.
	if err := errors.Join(out.Flush(), file.Sync()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
