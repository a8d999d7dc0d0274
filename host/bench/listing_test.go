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
	"github.com/spanseal/spanseal/host/record"
)

// BenchmarkListing times pages of 50, and searches, among 100,000 runs. Each is a
// stand-in that has just what a listing reads: a real run's line in the log, its
// trace, and a spec and a manifest of its own. It needs 1.4 GB of disk.
func BenchmarkListing(b *testing.B) {
	t, p := newTable(b, "through\tpage\ttime\ttarget"), buildProcess(b)
	middle := p.multiplyRun(b, 100_000)
	t.row("runs\tnewest\t%v\t", repeat(3, func() processCost { return p.run(b, "runs") }).wall)
	t.row("runs\tfirst search, which reads every run\t%v\t", p.run(b, "runs", "--search", "absent").wall)
	t.row("runs\tsearch\t%v\t", repeat(3, func() processCost { return p.run(b, "runs", "--search", "absent") }).wall)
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
	t.row("HTTP\tthe server's first\t%v\t", page("", 50))
	t.row("HTTP\tthe server's first search\t%v\t", page("?q=absent", 0))
	measure := func(name string, once func() time.Duration) {
		t.row("HTTP\t%s\t%v\t100ms", name, median(times(15, once)))
	}
	measure("newest", func() time.Duration { return page("", 50) })
	measure("middle", func() time.Duration { return page("?until="+middle, 50) })
	measure("search, common words", func() time.Duration { return page("?q=invoices+kept", 50) })
	measure("search, only the oldest", func() time.Duration { return page("?q=invoices+kept+case000000", 1) })
	measure("search, 50 far apart", func() time.Duration { return page("?q=team1999", 50) })
	measure("search, no match", func() time.Duration { return page("?q=absent", 0) })
	measure("cites, no match", func() time.Duration { return page("?cites=absent.md&caller=ada", 0) })
	measure("search after a new run", func() time.Duration {
		if status, reply := server.send("/v1/searches", map[string]string{"query": p.freshSeed()}); status != http.StatusOK {
			b.Fatalf("%s", reply)
		}
		return page("?q=absent", 0)
	})
}

// multiplyRun puts n stand-ins in the place of the one run that there is, a second
// apart, and returns the time of the one in the middle.
func (p *process) multiplyRun(b *testing.B, n int) (middle string) {
	runs, logPath := filepath.Join(p.dir, "artifacts", "runs"), filepath.Join(p.dir, "artifacts", "log", "entries.jsonl")
	var entry host.LogEntry
	var spec record.Spec
	var manifest record.Manifest
	must.OK(b, json.Unmarshal(readFile(b, logPath), &entry))
	original := filepath.Join(runs, entry.RunID)
	must.OK(b, json.Unmarshal(readFile(b, filepath.Join(original, record.SpecFile)), &spec))
	must.OK(b, json.Unmarshal(readFile(b, filepath.Join(original, record.ManifestFile)), &manifest))
	trace, shared := readFile(b, filepath.Join(original, record.TraceFile)), ""
	must.OK(b, os.RemoveAll(original))

	var log bytes.Buffer
	start := time.Now().UTC().Add(time.Duration(-n) * time.Second)
	for i := range n {
		spec.Description = fmt.Sprintf("How long are invoices kept, asks team%04d about case%06d?", i%2000, i)
		specText := must.Get(record.Marshal(spec))
		manifest.Files[record.SpecFile] = record.Sum(specText)
		manifestText := must.Get(json.Marshal(manifest))
		entry.Index, entry.Time, entry.Caller = int64(i), start.Add(time.Duration(i)*time.Second), "ada"
		entry.RunID, entry.Manifest = fmt.Sprintf("run_v1_%x", sha256.Sum256(specText)), record.Sum(manifestText)
		dir := filepath.Join(runs, entry.RunID)
		must.OK(b, cmp.Or(json.MarshalWrite(&log, entry), log.WriteByte('\n'), os.Mkdir(dir, 0o700),
			os.WriteFile(filepath.Join(dir, record.SpecFile), specText, 0o600), os.WriteFile(filepath.Join(dir, record.ManifestFile), manifestText, 0o600)))
		// A file can have only so many links.
		if path := filepath.Join(dir, record.TraceFile); os.Link(shared, path) != nil {
			must.OK(b, os.WriteFile(path, trace, 0o600))
			shared = path
		}
	}
	must.OK(b, os.WriteFile(logPath, log.Bytes(), 0o600))
	syscall.Sync()
	return start.Add(time.Duration(n/2) * time.Second).Format(time.RFC3339)
}
