package audit

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/record"
)

// Period says which part of the log an export holds, and who vouches for it.
type Period struct {
	// Since is the earliest time, and Until the first that is too late. A zero
	// Since is the log's start, and a zero Until is now.
	Since, Until time.Time
	Notary
	// Checkpoints are files that the auditor holds. The export proves that the log
	// continues them, as it does unasked for the kept checkpoints near the period.
	Checkpoints []string
}

// ErrPeriod means that a period ends before it begins, or has too many entries.
var ErrPeriod = log.ErrPeriod

// ExportedPeriod is what an export says of the log.
type ExportedPeriod struct {
	Since      time.Time   `json:"since,omitzero"`
	Until      time.Time   `json:"until"`
	Entries    int         `json:"entries"`
	Checkpoint *Checkpoint `json:"checkpoint"`
}

// ExportPeriod writes every entry of a period, with its proof, a new checkpoint,
// and every run that was asked for. A run that has gone, or is damaged, is a warning
// here, and is named by any audit of the export.
func ExportPeriod(ctx context.Context, h *host.Host, w io.Writer, period Period, options ExportOptions) (*Exported, error) {
	earlier, _, err := readCheckpoints(period.Checkpoints)
	if err != nil {
		return nil, err
	}
	kept, head, err := headOf(h)
	if err != nil {
		return nil, err
	}
	defer head.Close()
	cutting, err := head.Cut(log.Period{Since: period.Since, Until: period.Until})
	if err != nil {
		return nil, err
	}
	// The stamp must follow the head at once, or later entries would seem back-dated.
	signed, err := period.sign(ctx, kept, head)
	if err != nil {
		return nil, err
	}
	locator := locate.New(h.Options().ArtifactsDir)
	defer locator.Close()
	account := newAccount()
	for _, entry := range cutting.Entries {
		account.add(entry, true)
	}
	runs, gone, err := locator.Stored(slices.Sorted(maps.Keys(account.runs)))
	if err != nil {
		return nil, err
	}
	packed, err := pack(ctx, h, runs, options, true)
	if err != nil {
		return nil, err
	}
	if err := explain(cutting, account, packed, gone); err != nil {
		return nil, err
	}
	excerpt, err := cutting.Finish(signed, period.Key.private, earlier)
	if err != nil {
		return nil, err
	}
	// A signature that also names runs of other periods would have those seem missing.
	envelopes, _, err := packed.chooseSignatures()
	if err != nil {
		return nil, err
	}
	exported := packed.Exported
	exported.Signatures = len(envelopes)
	exported.Period = &ExportedPeriod{cutting.Period.Since.UTC(), cutting.Period.Until.UTC(), len(cutting.Entries), describeCheckpoint(signed)}
	exported.Warnings = append(exported.Warnings, gapWarnings(account, gone)...)
	if n := len(packed.damaged); n > 0 {
		exported.Warnings = append(exported.Warnings, fmt.Sprintf("an auditor will see %d of the period's runs as missing, since they are damaged and were left out, such as %s; "+
			"`spanseal verify` says what is wrong, and `spanseal recover` may mend it", n, packed.damaged[0]))
	}
	if until, ahead := head.Ahead(); ahead {
		exported.Warnings = append(exported.Warnings, fmt.Sprintf("the clock has gone back, so every asking since is dated %s, and is in no earlier period; "+
			"if that date is wrong, start a new artifacts folder", until.UTC().Format(time.RFC3339)))
	}
	return &exported, archive.Write(ctx, w, archive.Contents{Runs: packed.runs, Signatures: envelopes, Log: excerpt})
}

// explain adds the later entries that say what became of the period's askings: the
// end of one that was under way, the removal of a run, its being sealed afresh, or
// the withdrawal that took its corpus.
func explain(cutting *log.Cutting, account *account, packed *packing, gone []string) error {
	// unexplained has the manifest of each such run, if it is there.
	unexplained := map[string]record.Digest{}
	for _, run := range packed.subjects {
		if _, logged := account.runs[run.RunID].first(run.Manifest); !logged {
			unexplained[run.RunID] = run.Manifest
		}
	}
	for _, id := range gone {
		if account.runs[id].removal == nil {
			unexplained[id] = ""
		}
	}
	erased := maps.Clone(packed.erased)
	maps.DeleteFunc(erased, func(corpus record.Digest, _ bool) bool { return account.withdrawals[corpus] != nil })
	return cutting.Explain(func(entry log.Entry) bool {
		sought := len(erased)
		for _, corpus := range entry.Corpora {
			delete(erased, corpus)
		}
		manifest, open := unexplained[entry.RunID]
		_, ends := account.unfinished[entry.Asking]
		if !open && len(erased) == sought && (!ends || entry.Event != log.Asked) {
			return false
		}
		// A run that has gone may have been sealed and removed more than once.
		if manifest != "" && entry.Manifest == manifest {
			delete(unexplained, entry.RunID)
		}
		account.add(entry, false)
		return true
	}, func() bool { return len(unexplained)+len(account.unfinished)+len(erased) == 0 })
}

func gapWarnings(account *account, gone []string) (warnings []string) {
	removed := 0
	for _, id := range gone {
		if account.runs[id].removal != nil {
			removed++
		}
	}
	if removed > 0 {
		warnings = append(warnings, fmt.Sprintf("an auditor will see %d of the period's runs as removed", removed))
	}
	if lost := len(gone) - removed; lost > 0 {
		warnings = append(warnings, fmt.Sprintf("an auditor will see %d of the period's runs as missing, since the folder has lost them", lost))
	}
	if n := len(account.unfinished); n > 0 {
		warnings = append(warnings, fmt.Sprintf("an auditor will see %d of the period's askings as unfinished; let them end, or run `spanseal recover`, and export again", n))
	}
	return warnings
}

// ExportPeriodFile is [ExportPeriod] to a file, as [ExportFile] writes one.
func ExportPeriodFile(ctx context.Context, h *host.Host, path string, period Period, options ExportOptions) (*Exported, error) {
	return toFile(path, func(w io.Writer) (*Exported, error) { return ExportPeriod(ctx, h, w, period, options) })
}
