package host

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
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
	locator  *locate.Locator
}

// Why a run, or a part of it, cannot be read.
var (
	ErrNoRun    = store.ErrNoRun    // a name matches no run
	ErrDamaged  = locate.ErrDamaged // a run or an export is not whole
	ErrWithheld = errors.New("the corpus was left out of the export")
)

// Review opens a run by its folder, its id or the start of that, or its
// export. It refuses one that is [ErrDamaged]. The caller closes the review.
func (h *Host) Review(ctx context.Context, name string) (review *Review, err error) {
	locator := locate.New(h.station)
	defer func() {
		if err != nil {
			locator.Close()
		}
	}()
	run, err := locator.One(name)
	if err != nil {
		return nil, err
	}
	verified, err := run.Intact(ctx, h.station.Verifier)
	if err != nil {
		return nil, err
	}
	result, err := resultOf(verified.Run, verified.Verification, verified.Set, run.Where)
	if err != nil {
		return nil, err
	}
	return &Review{result, verified.Run, run.FS, verified.Manifest, verified, locator}, nil
}

// Close releases the export that the run may lie in.
func (r *Review) Close() { r.locator.Close() }

// Withheld reports whether the run lies in an export that left its corpus out.
func (r *Review) Withheld() bool { return r.verified.Withheld }

// Corpus returns the listing of the run's corpus, if it has one.
func (r *Review) Corpus() (record.Corpus, bool) {
	if r.verified.Set.Corpus == nil {
		return record.Corpus{}, false
	}
	return r.verified.Set.Corpus.Listing(), true
}

// Blob returns one of the run's blobs.
func (r *Review) Blob(digest record.Digest) ([]byte, error) {
	return blob.Reader(r.verified.Set.Blobs).ReadBlob(digest)
}

// Payload returns the exact bytes of an input, an output or an effect's body.
// An input that quotes a withheld corpus is [ErrWithheld].
func (r *Review) Payload(payload record.Payload) ([]byte, error) {
	var documents record.Cutter
	if len(payload.Holes) > 0 {
		if r.verified.Withheld {
			return nil, ErrWithheld
		}
		documents = r.verified.Set.Corpus
	}
	return payload.Bytes(blob.Reader(r.verified.Set.Blobs), documents)
}

// Context returns the evidence on either side of a support's quote, up to n
// bytes of whole characters. It shows no more than the run retrieved.
func (r *Review) Context(support Support, n int) (before, after string) {
	item := r.verified.Ledger.Item(support.EvidenceID)
	if item == nil || support.SnippetSHA256 == "" {
		return "", ""
	}
	around := abi.Span{max(support.Span[0]-n, 0), min(support.Span[1]+n, len(item.Text))}
	return strings.ToValidUTF8(item.Text[around[0]:support.Span[0]], ""), strings.ToValidUTF8(item.Text[support.Span[1]:around[1]], "")
}
