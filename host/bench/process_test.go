//go:build unix

package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const processColumns = "what\ttime\tCPU\tpeak\ttarget"

// BenchmarkProcess times the program as a user starts it. Runs are sealed under
// TMPDIR, which should be on a real disk.
func BenchmarkProcess(b *testing.B) {
	t, p := newTable(b, processColumns), buildProcess(b)
	t.cost("version", "15ms", repeat(51, func() processCost { return p.run(b, "version") }))
	t.cost("verify a small run", "20ms", repeat(31, func() processCost { return p.run(b, "verify", "artifacts") }))
	t.cost("replay it", "", repeat(11, func() processCost { return p.run(b, "replay", "artifacts") }))
	t.cost("ask the handbook, first use", "2s", repeat(3, func() processCost { p.remove(b, "artifacts", "cache"); return p.ask(b, p.handbook) }))
	t.cost("ask the handbook again", "35ms", repeat(31, func() processCost { return p.ask(b, p.handbook) }))

	corpus, queries := sciFact(b), readAbstracts(b, "queries.jsonl")
	t.cost("ask SciFact, with the code cached", "500ms", repeat(5, func() processCost { p.forget(b); return p.ask(b, corpus) }))
	t.cost("ask SciFact again", "120ms", repeat(15, func() processCost { return p.ask(b, corpus) }))

	const batches = 3
	specs, before, runs := writeSpecs(b, queries), p.diskBytes(b), float64(len(queries))
	batch := repeat(batches, func() processCost { return p.run(b, "batch", specs, "--corpus", corpus, "--json", p.freshSeed()) })
	t.cost(fmt.Sprintf("batch of %.0f: %.0f runs/s", runs, runs/batch.wall.Seconds()), "700 runs/s", batch)
	t.row("disk for each further run: %.0f kB\t\t\t\t100 kB", (p.diskBytes(b)-before)/1e3/runs/batches)
	t.row("the program, stripped: %.1f MB\t\t\t\t", megabytes(b, p.binary))
}

// BenchmarkScale asks about corpora of shuffled SciFact sentences. It needs 3 GB
// of disk.
func BenchmarkScale(b *testing.B) {
	t, p := newTable(b, processColumns), buildProcess(b)
	for _, size := range []int{100, 1000} {
		corpus := writeShuffledCorpus(b, size*1e6)
		p.forget(b)
		first := p.ask(b, corpus)
		t.cost(fmt.Sprintf("%d MB, first ask: %.1f MB/s", size, float64(size)/first.wall.Seconds()), "linear; 1024 MiB", first)
		before := p.diskBytes(b)
		t.cost(fmt.Sprintf("%d MB, again", size), "", repeat(3, func() processCost { return p.ask(b, corpus) }))
		t.row("disk for each further run: %.0f kB\t\t\t\t100 kB", (p.diskBytes(b)-before)/3e3)
	}
}

func (t table) cost(what, target string, c processCost) {
	t.row("%s\t%v\t%v\t%d MiB\t%s", what, c.wall, c.cpu, c.peakBytes>>20, target)
}

const handbookQuestion = "How long are invoices kept?"

// process is the built program, with a working folder and a cache of its own.
type process struct {
	binary, dir, handbook string
	seed                  int
}

type processCost struct {
	wall, cpu time.Duration
	// peakBytes, on Linux, is never less than what the benchmark itself holds.
	peakBytes int64
}

// buildProcess builds the program as a release is built, and has it make one run.
func buildProcess(b *testing.B) *process {
	root := testkit.ModuleDir(b, "github.com/spanseal/spanseal")
	p := &process{binary: filepath.Join(b.TempDir(), "spanseal"), dir: b.TempDir(), handbook: filepath.Join(root, "examples", "handbook")}
	build := exec.Command("go", "build", "-C", root, "-trimpath", "-ldflags=-s -w", "-o", p.binary, "./cmd/spanseal")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	syscall.Sync() // or the first flush that is timed would write what went before
	p.ask(b, p.handbook)
	return p
}

// command returns the program, ready to start in its folder.
func (p *process) command(b *testing.B, args ...string) *exec.Cmd {
	// Linux starts a child's peak at its parent's, so this makes ours least.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)

	command := exec.CommandContext(b.Context(), p.binary, args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), "SPANSEAL_CACHE=cache")
	return command
}

func (p *process) run(b *testing.B, args ...string) processCost {
	return finish(b, p.command(b, args...))
}

// decode runs the program, and reads its result.
func (p *process) decode(b *testing.B, into any, args ...string) {
	var out bytes.Buffer
	command := p.command(b, append(args, "--json")...)
	command.Stdout = &out
	finish(b, command)
	must.OK(b, json.Unmarshal(out.Bytes(), into))
}

func finish(b *testing.B, command *exec.Cmd) processCost {
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return costOf(command.ProcessState, time.Since(start))
}

func costOf(state *os.ProcessState, wall time.Duration) processCost {
	cost := processCost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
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
		question = handbookQuestion
	}
	return p.run(b, "ask", question, "--corpus", corpus, p.freshSeed())
}

// forget removes every run, snapshot and index, and keeps the compiled code.
func (p *process) forget(b *testing.B) { p.remove(b, "artifacts", "cache/corpora", "cache/derived") }

func (p *process) remove(b *testing.B, folders ...string) {
	for _, folder := range folders {
		must.OK(b, os.RemoveAll(filepath.Join(p.dir, folder)))
	}
	syscall.Sync()
}

// repeat returns the cost with the median time.
func repeat(n int, once func() processCost) processCost {
	costs := times(n, once)
	slices.SortFunc(costs, func(x, y processCost) int { return int(x.wall - y.wall) })
	return costs[n/2]
}

// diskBytes returns the blocks that the artifacts take.
func (p *process) diskBytes(b *testing.B) float64 {
	return folderBytes(b, filepath.Join(p.dir, "artifacts"))
}

func folderBytes(b *testing.B, dir string) float64 {
	out, err := exec.Command("du", "-sk", dir).Output()
	must.OK(b, err)
	return 1024 * scanNumber(b, string(out))
}

func megabytes(b *testing.B, file string) float64 {
	info, err := os.Stat(file)
	must.OK(b, err)
	return float64(info.Size()) / 1e6
}

func scanNumber(b *testing.B, text string) (number float64) {
	_, err := fmt.Sscan(text, &number)
	must.OK(b, err)
	return number
}

func sciFact(b *testing.B) string { return filepath.Join(testkit.Data(b, "scifact"), "corpus.jsonl") }

func writeSpecs(b *testing.B, queries []abstract) string {
	return writeJSONLines(b, func(add func(any) int) {
		for _, query := range queries {
			add(map[string]string{"id": query.ID, "description": query.Text})
		}
	})
}

// shuffledProse returns a source of paragraphs of so many of SciFact's sentences.
func shuffledProse(b *testing.B) func(count int) string {
	var sentences []string
	for _, abstract := range readAbstracts(b, "corpus.jsonl") {
		sentences = append(sentences, strings.SplitAfter(abstract.Text+" ", ". ")...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	return func(count int) string {
		// A word of its own makes the vocabulary grow with the corpus.
		text := fmt.Sprintf("Reference x%x. ", random.Uint32())
		for range count {
			text += sentences[random.IntN(len(sentences))]
		}
		return text
	}
}

func writeShuffledCorpus(b *testing.B, size int) string {
	paragraph := shuffledProse(b)
	return writeJSONLines(b, func(add func(any) int) {
		for id := 0; size > 0; id++ {
			size -= add(map[string]any{"id": id, "text": paragraph(9)})
		}
	})
}

// writeJSONLines returns a new file of the values that fill adds. add returns
// the length of the line.
func writeJSONLines(b *testing.B, fill func(add func(any) int)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "lines.jsonl"))
	must.OK(b, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	fill(func(value any) int {
		line, err := json.Marshal(value)
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
		must.OK(b, err)
		return len(line) + 1
	})
	// Left to itself, the writing would slow the flushes that are timed.
	must.OK(b, errors.Join(out.Flush(), file.Sync()))
	return file.Name()
}
