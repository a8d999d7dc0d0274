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
	"sync"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/archive"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/library"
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
	// WithHidden allows a corpus whose files hold what its documents do not show:
	// an excluded attachment, or text that a PDF only covers.
	WithHidden bool
	// WithContext allows, without the corpus, a run in which a check repeated
	// the text around a passage, as one does that puts it to a model.
	WithContext bool
	// Discreet leaves out the signatures that name other runs too, for a reader who
	// must not learn of those.
	Discreet bool
}

// ErrUnretrieved means that a run holds more of its corpus than an export
// without the corpus may.
var ErrUnretrieved = errors.New("the export would hold more than the retrieved passages")

// ErrHidden means that a corpus needs [ExportOptions.WithHidden].
var ErrHidden = errors.New("the export would hold what the corpus hides")

// Exported is what went into an export.
type Exported struct {
	Runs       []string `json:"runs"`
	WithCorpus bool     `json:"with_corpus"`
	Signatures int      `json:"signatures"`
	// Period is nil unless the export is of one.
	Period *ExportedPeriod `json:"period,omitzero"`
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
	packed, err := pack(ctx, h, runs, options, false)
	if err != nil {
		return nil, err
	}
	complete, partial, err := packed.chooseSignatures()
	if err != nil {
		return nil, err
	}
	if options.Discreet {
		partial = nil
	}
	exported := packed.Exported
	exported.Signatures = len(complete) + len(partial)
	for _, envelope := range partial {
		exported.Warnings = append(exported.Warnings, fmt.Sprintf("the signature %.12s also names runs that are not in the export, which an auditor with the key will see as missing; "+
			"sign just these runs, and export them again", envelope.FileName()))
	}
	if err := archive.Write(ctx, w, archive.Contents{Runs: packed.runs, Signatures: append(complete, partial...)}); err != nil {
		return nil, err
	}
	return &exported, nil
}

// packing holds runs that have been verified for an export.
type packing struct {
	Exported
	runs     []archive.Run
	subjects []sign.Subject
	shelves  []*locate.Shelf
	// damaged are the ids of the runs that were left out, and erased the corpora
	// that some of the others have lost.
	damaged []string
	erased  map[record.Digest]bool
}

// pack fails at a damaged run, unless it is to leave those out.
func pack(ctx context.Context, h *host.Host, runs []locate.Run, options ExportOptions, leaveOutDamaged bool) (*packing, error) {
	p := &packing{Exported: Exported{WithCorpus: options.WithCorpus}, shelves: locate.ShelvesOf(runs), erased: map[record.Digest]bool{}}
	var mu sync.Mutex
	examined := map[record.Digest]bool{}
	err := verifyEach(ctx, h, runs, func(i int, verified verify.Result, err error) error {
		run := archive.Run{ID: runs[i].ID, FS: runs[i].FS}
		if err == nil {
			run.ID = verified.Run.Meta.RunID
			run.Withheld, err = options.withhold(verified)
		}
		mu.Lock()
		defer mu.Unlock()
		if leaveOutDamaged && errors.Is(err, host.ErrDamaged) {
			p.damaged = append(p.damaged, run.ID)
			return nil
		} else if err != nil {
			return err
		}
		if verified.Erasure != nil {
			run.Erased, p.erased[verified.Run.Meta.Descriptor.Corpus] = verified.Erasure.Blobs, true
		} else if corpus := verified.Materials.Corpus; corpus != nil && !examined[corpus.Digest()] {
			examined[corpus.Digest()] = true
			if err := options.refuseHidden(library.New(corpus)); err != nil {
				return err
			}
		}
		p.runs, p.subjects = append(p.runs, run), append(p.subjects, sign.Subject{RunID: run.ID, Manifest: verified.Manifest})
		return nil
	})
	slices.Sort(p.damaged)
	slices.SortFunc(p.subjects, func(a, b sign.Subject) int { return cmp.Compare(a.RunID, b.RunID) })
	erased := 0
	for _, run := range p.runs {
		p.Runs, erased = append(p.Runs, run.ID), erased+min(len(run.Erased), 1)
	}
	if erased > 0 && options.WithCorpus {
		p.Warnings = append(p.Warnings, fmt.Sprintf("a withdrawal erased the corpus of %d of the runs, so those can be verified but not replayed", erased))
	}
	slices.Sort(p.Runs)
	p.Runs = slices.Compact(p.Runs)
	return p, err
}

func (o ExportOptions) refuseHidden(corpus *library.Library) error {
	if !o.WithCorpus || o.WithHidden {
		return nil
	}
	hidden, err := corpus.Hidden()
	if hidden == "" {
		return err
	}
	return hint.Wrap(fmt.Errorf("%w, such as %s", ErrHidden, hidden),
		"a replay needs the whole file; export without the corpus, or hand that over too with ExportOptions.WithHidden")
}

// withhold returns the blobs of a run that stay out of the export.
func (o ExportOptions) withhold(verified verify.Result) ([]record.Digest, error) {
	id := verified.Run.Meta.RunID
	switch {
	case o.WithCorpus && verified.Withheld && verified.Erasure == nil:
		return nil, fmt.Errorf("%s came in an export: %w", id, host.ErrWithheld)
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

// chooseSignatures returns those that name only the packed runs, and those that
// are needed although they name others too.
func (p *packing) chooseSignatures() (complete, partial []*sign.Envelope, err error) {
	var kept []*sign.Envelope
	for _, shelf := range p.shelves {
		envelopes, err := shelf.Signatures()
		if err != nil {
			return nil, nil, err
		}
		kept = append(kept, envelopes...)
	}
	for _, envelope := range kept {
		if envelope.Err != nil {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s is unreadable, and was left out: %v", envelope.Name, envelope.Err))
		}
	}
	complete, partial = sign.Choose(kept, p.subjects)
	return complete, partial, nil
}

// ExportFile is [Export] to a file that only its owner can read. The file
// appears whole, or stays as it was. It replaces only a zip file or an empty one.
func ExportFile(ctx context.Context, h *host.Host, path string, names []string, options ExportOptions) (*Exported, error) {
	return toFile(path, func(w io.Writer) (*Exported, error) { return Export(ctx, h, w, names, options) })
}

func toFile(path string, export func(io.Writer) (*Exported, error)) (*Exported, error) {
	if err := (locate.Format{Name: "a zip file", Example: "runs.zip", Magic: "PK"}).CheckOutput(path); err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, ".spanseal-export-*")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	exported, err := export(draft)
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
