package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// ExportOptions say what an export holds.
type ExportOptions struct {
	// WithCorpus includes every document, which a replay needs. Without it an
	// export has only the passages that its runs retrieved.
	WithCorpus bool
	// WithContext allows, without the corpus, a run in which a check repeated
	// the text around a passage, as one does that puts it to a model.
	WithContext bool
}

// ErrUnretrieved means that a run holds more of its corpus than an export
// without the corpus may.
var ErrUnretrieved = errors.New("the export would hold more than the retrieved passages")

// Exported is what went into an export.
type Exported struct {
	Runs       []string `json:"runs"`
	WithCorpus bool     `json:"with_corpus"`
	Signatures int      `json:"signatures"`
	// Warnings are what the sender should know before sending it.
	Warnings []string `json:"warnings"`
}

// Export writes runs, named as for [Runs], and their signatures as one
// reproducible archive. It writes nothing until all have been verified.
func Export(ctx context.Context, h *host.Host, w io.Writer, names []string, options ExportOptions) (*Exported, error) {
	locator := locate.New(h.Options().ArtifactsDir)
	defer locator.Close()
	runs, err := locator.All(names)
	if err != nil {
		return nil, err
	}
	packed, subjects := make([]archive.Run, len(runs)), make([]sign.Subject, len(runs))
	err = verifyEach(ctx, h, runs, func(i int, verified verify.Result) error {
		id := verified.Run.Meta.RunID
		packed[i], subjects[i] = archive.Run{ID: id, FS: runs[i].FS}, sign.Subject{RunID: id, Manifest: verified.Manifest}
		var err error
		packed[i].Withheld, err = options.withhold(verified)
		return err
	})
	if err != nil {
		return nil, err
	}
	exported := &Exported{WithCorpus: options.WithCorpus}
	for _, run := range packed {
		exported.Runs = append(exported.Runs, run.ID)
	}
	slices.Sort(exported.Runs)
	exported.Runs = slices.Compact(exported.Runs)
	envelopes, err := exported.chooseSignatures(locate.ShelvesOf(runs), subjects)
	if err == nil {
		err = archive.Write(ctx, w, packed, envelopes)
	}
	if err != nil {
		return nil, err
	}
	return exported, nil
}

// withhold returns the blobs of a run that stay out of the export.
func (o ExportOptions) withhold(verified verify.Result) ([]record.Digest, error) {
	id := verified.Run.Meta.RunID
	switch {
	case o.WithCorpus && verified.Withheld:
		return nil, fmt.Errorf("%s: %w that it came in", id, host.ErrWithheld)
	case o.WithCorpus:
		return nil, nil
	case !o.WithContext:
		check, docID, err := verified.RepeatedContext()
		if err != nil {
			return nil, err
		}
		if check != "" {
			return nil, hint.Wrap(fmt.Errorf("%w: in %s, %s repeated text of %q that lies next to a retrieved passage", ErrUnretrieved, id, check, docID),
				"that is part of the sealed trace; hand it over too with ExportOptions.WithContext")
		}
	}
	return verified.Materials.Confidential(), nil
}

func (e *Exported) chooseSignatures(shelves []*locate.Shelf, runs []sign.Subject) ([]*sign.Envelope, error) {
	var kept []*sign.Envelope
	for _, shelf := range shelves {
		envelopes, err := shelf.Signatures()
		if err != nil {
			return nil, err
		}
		kept = append(kept, envelopes...)
	}
	for _, envelope := range kept {
		if envelope.Err != nil {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s is unreadable, and was left out: %v", envelope.Name, envelope.Err))
		}
	}
	complete, partial := sign.Choose(kept, runs)
	for _, envelope := range partial {
		e.Warnings = append(e.Warnings, fmt.Sprintf("the signature %.12s also names runs that are not in the export, which an auditor with the key will see as missing; "+
			"sign just these runs, and export them again", envelope.FileName()))
	}
	e.Signatures = len(complete) + len(partial)
	return append(complete, partial...), nil
}

// ExportFile is [Export] to a file that only its owner can read. The file
// appears whole, or stays as it was. It replaces only a zip file or an empty one.
func ExportFile(ctx context.Context, h *host.Host, path string, names []string, options ExportOptions) (*Exported, error) {
	if err := (locate.Format{Name: "a zip file", Example: "runs.zip", Magic: "PK"}).CheckOutput(path); err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, ".spanseal-export-*")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	exported, err := Export(ctx, h, draft, names, options)
	var syncer disk.Syncer
	if err = cmp.Or(err, disk.Finish(draft)); err == nil {
		err = syncer.Sync(draft.Name())
	}
	if err == nil {
		err = disk.Replace(draft.Name(), path)
	}
	if err != nil {
		return nil, err
	}
	return exported, syncer.Sync(dir)
}
