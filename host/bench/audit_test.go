//go:build unix

package bench

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/record"
)

// BenchmarkAudit100MB times `spanseal verify`, as a whole process, on a run with
// a corpus of 100 MB, beside hashing the run's files once. Verification uses
// every core, so the ratio of processor time is given too.
func BenchmarkAudit100MB(b *testing.B) {
	p := buildProcess(b)
	p.forget(b)
	p.ask(b, writeShuffledCorpus(b, 100e6))
	runs := filepath.Join(p.dir, "artifacts", "runs")
	for b.Loop() {
		best := bestTimes(
			func() float64 { return timed(func() { hashFiles(b, runs) }).Seconds() },
			func() float64 { return p.run(b, "verify", "artifacts").wall.Seconds() },
			func() float64 { before := ownCPU(b); hashFiles(b, runs); return (ownCPU(b) - before).Seconds() },
			func() float64 { return p.run(b, "verify", "artifacts").cpu.Seconds() },
		)
		b.ReportMetric(best[0]*1e3, "sha256-ms")
		b.ReportMetric(best[1]*1e3, "verify-ms")
		b.ReportMetric(best[1]/best[0], "x-sha256")
		b.ReportMetric(best[3]/best[2], "cpu-x-sha256")
	}
	b.ReportMetric(0, "ns/op")
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func hashFiles(b *testing.B, dir string) {
	buffer := make([]byte, 128<<10)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.CopyBuffer(sha256.New(), struct{ io.Reader }{file}, buffer) // hides WriteTo, which ignores buffer
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkAuditThousands checks 2,000 runs with one command.
func BenchmarkAuditThousands(b *testing.B) {
	const runs = 2000
	p := buildProcess(b)
	p.forget(b)
	p.run(b, "batch", "--corpus", p.handbook, writeJSONLines(b, func(add func(any) int) {
		for i := range runs {
			add(map[string]string{"id": strconv.Itoa(i), "description": "How long are invoices kept?"})
		}
	}))
	p.run(b, "export", "artifacts", "-o", "runs.zip", "--with-corpus")
	for _, command := range [][]string{{"verify", "artifacts"}, {"verify", "runs.zip"}, {"replay", "--frozen", "artifacts"}, {"replay", "artifacts"}} {
		b.Run(strings.Join(command, " "), func(b *testing.B) {
			cost := p.repeat(b, func() processCost { return p.run(b, command...) })
			b.ReportMetric(runs/cost.wall.Seconds(), "runs/s")
		})
	}
}

// BenchmarkAuditListing lists a page of 100,000 runs, whose folders are empty
// since a listing reads only the log and the page's specs.
func BenchmarkAuditListing(b *testing.B) {
	p := buildProcess(b)
	log := writeJSONLines(b, func(add func(any) int) {
		for i := range 100_000 {
			digest := record.Sum([]byte(strconv.Itoa(i)))
			id := record.RunIDPrefix + string(digest)
			summary := map[string]any{"mode": record.ModeAsk, "outcome": record.Answered, "modules": []record.Digest{digest}, "corpus": digest}
			add(map[string]any{"time": time.Now(), "event": "sealed", "run_id": id, "summary": summary})
			if err := os.Mkdir(filepath.Join(p.dir, "artifacts", "runs", id), 0o700); err != nil {
				b.Fatal(err)
			}
		}
	})
	if err := os.Rename(log, filepath.Join(p.dir, "artifacts", "log", "runs.jsonl")); err != nil {
		b.Fatal(err)
	}
	b.Run("first page", func(b *testing.B) {
		p.repeat(b, func() processCost { return p.run(b, "runs") })
	})
	b.Run("no match", func(b *testing.B) {
		p.repeat(b, func() processCost { return p.run(b, "runs", "--outcome", "failed") })
	})
}
