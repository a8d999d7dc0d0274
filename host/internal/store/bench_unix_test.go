//go:build unix

package store

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// diskUse counts as du does: blocks, and each file once.
func diskUse(dir string) (total int64) {
	seen := map[uint64]bool{}
	must.Do(filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if stat := info.Sys().(*syscall.Stat_t); !seen[stat.Ino] {
			seen[stat.Ino], total = true, total+stat.Blocks*512
		}
		return err
	}))
	return total
}

// typicalRun has six files beside its manifest, and eight of evidence.
func typicalRun(n int64, blobs []record.Digest) Run {
	run := Run{ID: idFor(strconv.FormatInt(n, 10)), Blobs: blobs, Entry: log.Entry{Outcome: record.Answered}, Files: map[string][]byte{}}
	for name, size := range map[string]int{
		record.SpecFile: 200, record.PlanFile: 2000, record.TraceFile: 16000,
		record.VerifyFile: 2000, record.FingerprintFile: 65, record.MetaFile: 2000,
	} {
		run.Files[name] = make([]byte, size)
	}
	for i := range 8 {
		text := fmt.Appendf(make([]byte, 800), "%d %d", n, i)
		run.Files[record.EvidencePath(record.Sum(text))] = text
	}
	return run
}

func BenchmarkSeal(b *testing.B) {
	for _, c := range []struct {
		name    string
		sealers int
		fresh   bool // as in a process that seals one run
	}{{"lone", 1, true}, {"sealers=1", 1, false}, {"sealers=2", 2, false}, {"sealers=8", 8, false}, {"sealers=32", 32, false}} {
		b.Run(c.name, func(b *testing.B) {
			shared := open(b, b.TempDir())
			blobs := newRun(shared, "", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9").Blobs
			must.Get(shared.Seal(b.Context(), typicalRun(0, blobs), whole))
			var (
				next  atomic.Int64
				group sync.WaitGroup
			)
			space, cpu := diskUse(shared.dir), cpuTime()
			b.ResetTimer()
			for range c.sealers {
				group.Go(func() {
					for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
						s := shared
						if c.fresh {
							s = Open(s.dir)
						}
						if must.Get(s.Seal(b.Context(), typicalRun(n, blobs), whole)); c.fresh {
							must.Do(s.Close())
						}
					}
				})
			}
			group.Wait()
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric((cpuTime()-cpu).Seconds()*1000/float64(b.N), "cpu-ms/run")
			b.ReportMetric(float64(diskUse(shared.dir)-space)/1000/float64(b.N), "disk-KB/run")
		})
	}
}

func BenchmarkHash100MB(b *testing.B) {
	dir := b.TempDir()
	for i := range 25 {
		must.Do(os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), make([]byte, 4e6), 0o600))
	}
	var ours, plain, oursCPU, plainCPU time.Duration
	for b.Loop() {
		start, cpu := time.Now(), cpuTime()
		hashed(new(Hasher), folder(dir))
		ours, oursCPU = ours+time.Since(start), oursCPU+cpuTime()-cpu
		start, cpu = time.Now(), cpuTime()
		for i := range 25 {
			file := must.Get(os.Open(filepath.Join(dir, strconv.Itoa(i))))
			must.Get(io.Copy(sha256.New(), file))
			must.Do(file.Close())
		}
		plain, plainCPU = plain+time.Since(start), plainCPU+cpuTime()-cpu
	}
	b.ReportMetric(ours.Seconds()/plain.Seconds(), "x-sha256")
	b.ReportMetric(oursCPU.Seconds()/plainCPU.Seconds(), "cpu-x-sha256")
}

func BenchmarkHashSmallRun(b *testing.B) {
	s := open(b, b.TempDir())
	run := folder(must.Get(s.Seal(b.Context(), typicalRun(0, newRun(s, "", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9").Blobs), whole)).Dir)
	var hasher Hasher
	for b.Loop() {
		hashed(&hasher, run)
	}
}
