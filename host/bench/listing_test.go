//go:build unix

package bench

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkListing times pages of 50 among 100,000 runs. Each is a stand-in
// that has just what a listing reads: a real run's line in the log and its spec.
// It needs 1 GB of disk.
func BenchmarkListing(b *testing.B) {
	t, p := newTable(b, "through\tpage\ttime"), buildProcess(b)
	middle := p.multiplyRun(b, 100_000)
	t.row("runs\tnewest\t%v", repeat(5, func() processCost { return p.run(b, "runs") }).wall)
	t.row("runs\tno match\t%v", repeat(5, func() processCost { return p.run(b, "runs", "--outcome", "failed") }).wall)
	server := p.serve(b, "--corpus", p.handbook)
	defer server.stop(b)
	page := func(query string, want int) time.Duration {
		var got struct {
			Runs []struct {
				Question string `json:"question"`
			} `json:"runs"`
		}
		start := time.Now()
		_, reply := server.send("/v1/runs"+query, nil)
		took := time.Since(start)
		if json.Unmarshal(reply, &got) != nil || len(got.Runs) != want || (want > 0 && got.Runs[want-1].Question == "") {
			b.Fatalf("%s: %.300s", query, reply)
		}
		return took
	}
	t.row("HTTP\tthe server's first\t%v", page("", 50))
	measure := func(name string, once func() time.Duration) { t.row("HTTP\t%s\t%v", name, median(times(15, once))) }
	measure("newest", func() time.Duration { return page("", 50) })
	measure("middle", func() time.Duration { return page("?after="+middle, 50) })
	measure("no match", func() time.Duration { return page("?outcome=failed", 0) })
	measure("after a new run", func() time.Duration {
		if status, reply := server.send("/v1/searches", map[string]string{"query": p.freshSeed()}); status != http.StatusOK {
			b.Fatalf("%s", reply)
		}
		return page("", 50)
	})
}

// multiplyRun adds n stand-ins for the one run that there is, a second apart,
// and returns the cursor of the one in the middle.
func (p *process) multiplyRun(b *testing.B, n int) (middle string) {
	runs, logPath := filepath.Join(p.dir, "artifacts", "runs"), filepath.Join(p.dir, "artifacts", "log", "entries.jsonl")
	var event host.LogEntry
	line, err := os.ReadFile(logPath)
	must.OK(b, cmp.Or(err, json.Unmarshal(line, &event)))
	spec, err := os.ReadFile(filepath.Join(runs, event.RunID, "spec.json"))
	var log bytes.Buffer
	for i, now := 0, time.Now().UTC(); i < n && err == nil; i++ {
		id, sealed := fmt.Sprintf("run_v1_%x", sha256.Sum256(fmt.Append(nil, i))), now.Add(time.Duration(i-n)*time.Second)
		event.Index, event.RunID, event.Time = int64(i), id, sealed
		if i == n/2 {
			middle = fmt.Sprintf("%d.%s", sealed.UnixNano(), id)
		}
		err = cmp.Or(json.MarshalWrite(&log, event), log.WriteByte('\n'),
			os.Mkdir(filepath.Join(runs, id), 0o700), os.WriteFile(filepath.Join(runs, id, "spec.json"), spec, 0o600))
	}
	must.OK(b, cmp.Or(err, os.WriteFile(logPath, log.Bytes(), 0o600)))
	syscall.Sync()
	return middle
}
