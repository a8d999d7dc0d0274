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

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkAudit times an auditor's commands, as whole processes.
func BenchmarkAudit(b *testing.B) {
	t, p := newTable(b, "what\tfigure\ttarget"), buildProcess(b)
	auditThousands(b, t, p)

	// Verification uses every core, so the ratio of processor time is given too.
	p.forget(b)
	p.ask(b, writeShuffledCorpus(b, 100e6))
	runs := filepath.Join(p.dir, "artifacts", "runs")
	best := bestTimes(5,
		func() time.Duration { return timed(func() { hashFiles(b, runs) }) },
		func() time.Duration { return p.run(b, "verify", "artifacts").wall },
		func() time.Duration { before := ownCPU(b); hashFiles(b, runs); return ownCPU(b) - before },
		func() time.Duration { return p.run(b, "verify", "artifacts").cpu },
	)
	t.row("verify a run on a 100 MB corpus\t%v\t", best[1])
	t.row("over hashing its files once\t%.2f\t1.5", ratio(best[1], best[0]))
	t.row("the same in processor time\t%.2f\t", ratio(best[3], best[2]))
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must.OK(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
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
	must.OK(b, err)
}

func auditThousands(b *testing.B, t table, p *process) {
	const runs = 2000
	p.forget(b)
	p.run(b, "batch", "--corpus", p.handbook, writeJSONLines(b, func(add func(any) int) {
		for i := range runs {
			add(map[string]string{"id": strconv.Itoa(i), "description": handbookQuestion})
		}
	}))
	for _, command := range []string{"verify artifacts", "export artifacts -o runs.zip --with-corpus", "verify runs.zip", "replay --frozen artifacts", "replay artifacts"} {
		t.row("%d runs: %s\t%.0f runs/s\t", runs, command, runs/p.run(b, strings.Fields(command)...).wall.Seconds())
	}
}
