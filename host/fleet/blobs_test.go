package fleet_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/fleet"
	"github.com/spanseal/spanseal/host/internal/remote"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/record"
)

// downloads counts how often a worker fetches each blob.
type downloads struct {
	sync.Mutex
	counts map[record.Digest]int
}

func (d *downloads) of(work remote.Delegate) remote.Delegate {
	d.counts = map[record.Digest]int{}
	return func(ctx context.Context, job remote.Job) ([]byte, error) {
		open := job.Open
		job.Open = func(ctx context.Context, digest record.Digest) (io.ReadCloser, error) {
			d.Lock()
			d.counts[digest]++
			d.Unlock()
			return open(ctx, digest)
		}
		return work(ctx, job)
	}
}

func (d *downloads) wantEachOnce(t *testing.T) {
	t.Helper()
	for digest, n := range d.counts {
		if n != 1 {
			t.Errorf("%s was fetched %d times", digest, n)
		}
	}
}

func (m machine) keptBytes(t *testing.T) (total int64) {
	for _, entry := range must(os.ReadDir(filepath.Join(m.dir, "artifacts", "blobs", "sha256")))(t) {
		total += must(entry.Info())(t).Size()
	}
	return total
}

func TestAWorkerWithNoModelsIsSentEachOnce(t *testing.T) {
	y := newYard(t, &server.Options{MaxPayload: 64 << 10})
	worker, fetched := newMachine(t, "{}"), new(downloads)
	y.work(fetched.of(workerOn(t, fleet.Allowance{}, worker.Host)))
	client, options := y.client(), newMachine(t, "{}").Options()
	options.ModelsDir, options.CacheDir = testkit.Models(t), worker.Options().CacheDir // to compile the plugins once
	submitter := must(host.Open(options))(t)
	defer submitter.Close()

	// Jobs on different corpora, at the same time, have only their plugins in common.
	var jobs sync.WaitGroup
	for _, text := range []string{"Invoices are kept for seven years.", "Invoices are kept for ten years."} {
		corpus := t.TempDir()
		must(0, os.WriteFile(filepath.Join(corpus, "records.txt"), []byte(text), 0o600))(t)
		jobs.Go(func() {
			const asked = "How long are invoices kept?"
			far, farErr := submitter.Ask(t.Context(), asked, host.RunOptions{Preset: "semantic", Corpus: corpus, Workers: client})
			near, nearErr := submitter.Ask(t.Context(), asked, host.RunOptions{Preset: "semantic", Corpus: corpus})
			if farErr != nil || nearErr != nil || far.RunID != near.RunID || far.Outcome != record.Answered {
				t.Errorf("the worker gives %+v (%v), and this host %+v (%v)", far, farErr, near, nearErr)
			}
		})
	}
	jobs.Wait()
	fetched.wantEachOnce(t)
	kept, sent := worker.keptBytes(t), int64(y.state("OBJ_SPANSEAL_BLOBS").Bytes)
	if kept < 20<<20 || sent > kept+kept/10 {
		t.Errorf("the worker has %d bytes, and the server %d", kept, sent)
	}
}

func TestAWorkerKeepsWhatWasUsedLastWithinItsBound(t *testing.T) {
	t.Parallel()
	const bound = 1 << 20
	worker, submitter, fetched := newMachine(t, "{}"), newMachine(t, clerkProject), new(downloads)
	call := func(work remote.Delegate, filler byte, size int) {
		t.Helper()
		result := must(submitter.runner(t, work).Call(t.Context(), host.Call{Plugin: "echo", Function: "run", Input: bytes.Repeat([]byte{filler}, size)}))(t)
		if kept := worker.keptBytes(t); !result.Call.OK || kept < int64(size) || kept > int64(max(bound, size+bound/8)) {
			t.Fatalf("after %d bytes of %q the worker keeps %d: %+v", size, filler, kept, result.Call)
		}
	}
	work, first, err := fleet.Worker(fleet.Allowance{Kept: bound}, worker.Options())
	must(0, err)(t)
	work = fetched.of(work)
	for _, filler := range []byte("abcdefgha") {
		call(work, filler, bound/4)
	}
	call(work, 'x', 2*bound)
	fetched.wantEachOnce(t) // the module, which every job needs

	must(0, first.Close())(t)
	call(workerOn(t, fleet.Allowance{Kept: bound}, worker.Host), 'y', bound/4)
}
