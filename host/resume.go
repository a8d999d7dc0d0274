package host

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// finishedRuns holds the folders of each job's finished runs, newest first. It
// says only where to look: a run is verified before it stands for its job.
type finishedRuns map[record.Digest][]string

func (h *Host) finishedRuns() (finishedRuns, error) {
	entries, err := h.runtime.Store.List()
	finished := finishedRuns{}
	for _, entry := range entries {
		var summary log.Entry
		if json.Unmarshal(entry.Summary, &summary) != nil || summary.Job == "" {
			// Its process may have died between sealing and logging it.
			summary = summariseFolder(entry.Dir)
		}
		if summary.Outcome.Done() {
			finished[summary.Job] = append(finished[summary.Job], entry.Dir)
		}
	}
	return finished, err
}

// summariseFolder returns no outcome for a folder that is not a run.
func summariseFolder(dir string) log.Entry {
	folder, err := store.OpenDir(dir)
	if err != nil {
		return log.Entry{}
	}
	run, err := record.ReadRun(folder)
	if err != nil {
		return log.Entry{}
	}
	return execute.Summarise(run)
}

// find returns the newest intact run that finished the job, if there is one.
func (f finishedRuns) find(ctx context.Context, h *Host, ready execute.Ready) (*Result, error) {
	if len(f) == 0 {
		return nil, nil
	}
	job := execute.JobDigest(ready.Setup)
	for _, dir := range f[job] {
		folder, err := store.OpenDir(dir)
		if err != nil {
			continue
		}
		verified, err := h.runtime.Verifier.Verify(ctx, verify.Stored{FS: folder, ID: filepath.Base(dir)})
		if err != nil {
			return nil, fmt.Errorf("resuming from %s: %w", dir, err)
		}
		if run := verified.Run; !verified.Damaged() && run.Meta.Outcome.Done() && execute.Summarise(run).Job == job {
			verified.Verification = run.Verification // as when it was made
			entry := ready.Entry(log.Asked)
			entry.Outcome, entry.Repeat = run.Meta.Outcome, true
			logged, err := h.runtime.Store.LogAsking(run.Meta.RunID, entry)
			result, err := present(execute.Sealed{Result: verified, Sealed: logged}, err)
			if err == nil {
				result.Resumed = true
			}
			return result, err
		}
	}
	return nil, nil
}
