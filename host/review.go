package host

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Review is a sealed run that has just been verified, open for reading.
type Review struct {
	*Result
	Run *record.Run
	// Files are the run's own, and Manifest is the digest of its manifest.
	Files    fs.FS
	Manifest record.Digest

	verified verify.Result
	runtime  *execute.Runtime
	// shelf is where the run was found, if it was found by name.
	shelf *locate.Shelf
	close func()
}

// Why a run, or a part of it, cannot be read.
var (
	ErrNoRun    = store.ErrNoRun    // a name matches no run
	ErrDamaged  = locate.ErrDamaged // a run or an export is not whole
	ErrWithheld = errors.New("the corpus was left out of the export, or erased before it")
)

// DamagedError is [ErrDamaged], with all that verification found.
type DamagedError struct{ record.Verification }

func (e *DamagedError) Unwrap() error { return ErrDamaged }

func (e *DamagedError) Error() string {
	damage, _ := e.FirstDamage()
	return ErrDamaged.Error() + ": " + damage.Message
}

// Review opens a run by its folder, its id or the start of that, or its
// export. It refuses one that is [ErrDamaged]. The caller closes the review.
func (h *Host) Review(ctx context.Context, name string) (review *Review, err error) {
	locator := locate.New(h.options.ArtifactsDir)
	defer func() {
		if err != nil {
			locator.Close()
		}
	}()
	run, err := locator.One(name)
	if err != nil {
		return nil, err
	}
	verified, err := run.Intact(ctx, h.runtime.Verifier)
	if err != nil {
		return nil, err
	}
	if review, err = h.review(verified, run.FS); err != nil {
		return nil, err
	}
	review.RunDir, review.shelf, review.close = run.Where, run.Shelf, locator.Close
	return review, nil
}

// ReviewFiles is [Host.Review] for a run's folder wherever it is kept. Its files
// must be [io.ReaderAt]. id, if not empty, is the one that the run is filed under,
// and withheld lists the blobs that an export left out. Damage is a [*DamagedError].
func (h *Host) ReviewFiles(ctx context.Context, files fs.FS, id string, withheld ...record.Digest) (*Review, error) {
	verified, err := h.runtime.Verifier.Verify(ctx, verify.Stored{FS: files, ID: id, Withheld: withheld})
	if err != nil {
		return nil, err
	}
	if verified.Damaged() {
		return nil, &DamagedError{verified.Verification}
	}
	return h.review(verified, files)
}

func (h *Host) review(verified verify.Result, files fs.FS) (*Review, error) {
	result, err := answer.Of(verified)
	if err != nil {
		return nil, err
	}
	return &Review{result, verified.Run, files, verified.Manifest, verified, h.runtime, nil, func() {}}, nil
}

// Close releases the export that the run may lie in.
func (r *Review) Close() { r.close() }

// Entries returns what the log of its artifacts folder or its export has of the run,
// oldest first: each time that it was asked for, and each correction. Without a log
// there are none.
func (r *Review) Entries() (entries []LogEntry, err error) {
	if r.shelf == nil || !r.shelf.HasLog() {
		return nil, nil
	}
	for entry, err := range r.shelf.Entries(LogQuery{RunID: r.RunID}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Withheld reports whether the run is without its corpus: an export left that out,
// or it was erased because a document in it was withdrawn.
func (r *Review) Withheld() bool { return r.verified.Withheld }

// Erased reports whether the corpus is withheld for good, after a withdrawal.
func (r *Review) Erased() bool { return r.verified.Erasure != nil }

func (r *Review) whyWithheld() error {
	if r.Erased() {
		return erasedError{}
	}
	return ErrWithheld
}

// erasedError is [ErrWithheld], in the words of a withdrawal.
type erasedError struct{}

func (erasedError) Error() string { return "its corpus was erased when a document in it was withdrawn" }
func (erasedError) Unwrap() error { return ErrWithheld }

// Corpus returns the listing of the run's corpus, if it has one.
func (r *Review) Corpus() (record.Corpus, bool) {
	if r.verified.Materials.Corpus == nil {
		return record.Corpus{}, false
	}
	return r.verified.Materials.Corpus.Listing(), true
}

// Blob returns one of the run's blobs.
func (r *Review) Blob(digest record.Digest) ([]byte, error) {
	return blob.Reader(r.verified.Materials.Blobs).ReadBlob(digest)
}

// Payload returns the exact bytes of an input, an output or an effect's body.
// An input that quotes a withheld corpus is [ErrWithheld].
func (r *Review) Payload(payload record.Payload) ([]byte, error) {
	var documents record.Cutter
	if len(payload.Holes) > 0 {
		if r.verified.Withheld {
			return nil, r.whyWithheld()
		}
		documents = r.verified.Materials.Corpus
	}
	return payload.Bytes(blob.Reader(r.verified.Materials.Blobs), documents)
}

// Context returns the evidence on either side of a support's quote, up to n
// bytes of whole characters. It shows no more than the run retrieved, and nothing
// that is withdrawn.
func (r *Review) Context(support Support, n int) (before, after string) {
	item := r.verified.Ledger.Item(support.EvidenceID)
	if item == nil || support.SnippetSHA256 == "" {
		return "", ""
	}
	before = item.Visible(abi.Span{max(support.Span[0]-n, 0), support.Span[0]})
	return before, item.Visible(abi.Span{support.Span[1], support.Span[1] + n})
}
