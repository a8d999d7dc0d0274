//go:build unix

package bench

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const entriesADay = 1000

// BenchmarkLog compares a log of a million entries with one of 10,000. All their
// askings repeat one real run, so that no other work hides the log's. It needs
// 1 GB of disk.
func BenchmarkLog(b *testing.B) {
	t, p := newTable(b, "what\t10,000 entries\ta million\tratio\ttarget"), buildProcess(b)
	key := filepath.Join(p.dir, "key")
	must.Get(audit.GenerateKey(key, key+".pub"))
	notary := audit.Notary{Key: must.Get(audit.LoadKey(key, nil))}
	today := time.Now().Truncate(24 * time.Hour)
	small, large := p.growLog(b, 10_000, today), p.growLog(b, 1_000_000, today)
	syscall.Sync()

	compare := func(what string, turns int, measure func(*host.Host) time.Duration) {
		var short, long []time.Duration
		for range turns {
			short, long = append(short, measure(small)), append(long, measure(large))
		}
		t.row("%s\t%v\t%v\t%.2f\t2", what, median(short), median(long), ratio(median(long), median(short)))
	}
	add := func(h *host.Host) time.Duration {
		return timed(func() { must.Get(h.Log().Append(b.Context(), host.LogEntry{Event: host.EventUsers})) })
	}
	compare("a durable append", 301, add)
	compare("a checkpoint", 31, func(h *host.Host) time.Duration {
		add(h)
		return timed(func() { must.Get(notary.Checkpoint(b.Context(), h)) })
	})
	compare("the export of a day's 1,000", 11, func(h *host.Host) time.Duration {
		add(h)
		day := audit.Period{Since: today.Add(-120 * time.Hour), Until: today.Add(-96 * time.Hour), Notary: notary}
		return timed(func() {
			exported := must.Get(audit.ExportPeriod(b.Context(), h, io.Discard, day, audit.ExportOptions{}))
			if exported.Period.Entries != entriesADay || len(exported.Runs) != 1 {
				b.Fatalf("%+v", exported.Period)
			}
		})
	})
	p.compareBatch(b, t)
}

// growLog returns a copy of the artifacts whose log has n entries before end.
func (p *process) growLog(b *testing.B, n int, end time.Time) *host.Host {
	dir := filepath.Join(p.dir, strconv.Itoa(n))
	must.OK(b, os.CopyFS(dir, os.DirFS(filepath.Join(p.dir, "artifacts"))))
	artifacts := store.Open(dir)
	var asking host.LogEntry
	for entry, err := range artifacts.Entries(host.LogQuery{}) {
		asking = must.Get(entry, err)
	}
	must.OK(b, os.RemoveAll(filepath.Join(dir, "log")))
	asking.Imported = true // so that it keeps its time
	day := make([]host.LogEntry, entriesADay)
	for left := n; left > 0; {
		for i := range day {
			asking.Time = end.Add(-time.Duration(left) * (24 * time.Hour / entriesADay))
			day[i], left = asking, left-1
		}
		must.Get(artifacts.Append(day...))
	}
	h := must.Get(host.Open(host.Options{ArtifactsDir: dir, NoProject: true}))
	b.Cleanup(func() { must.OK(b, h.Close()) })
	return h
}

// compareBatch sets batch beside that of the program in $SPANSEAL_BENCH_BEFORE, such
// as a build from before there was a log.
func (p *process) compareBatch(b *testing.B, t table) {
	before := &process{binary: os.Getenv("SPANSEAL_BENCH_BEFORE"), dir: b.TempDir()}
	if before.binary == "" {
		t.lacks("SPANSEAL_BENCH_BEFORE")
		return
	}
	corpus, specs := sciFact(b), writeSpecs(b, readAbstracts(b, "queries.jsonl"))
	batch := func(p *process) processCost {
		return p.run(b, "batch", specs, "--corpus", corpus, "--json", p.freshSeed())
	}
	before.ask(b, corpus)
	p.ask(b, corpus)
	var walls, cpus []float64
	for range 5 {
		old, current := batch(before), batch(p)
		walls, cpus = append(walls, ratio(old.wall, current.wall)), append(cpus, ratio(old.cpu, current.cpu))
	}
	t.row("batch's rate over the earlier program's\t\t\t%.2f\t0.9", median(walls))
	t.row("the same in processor time\t\t\t%.2f\t", median(cpus))
}
