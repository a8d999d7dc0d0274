package host

import (
	"context"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/library"
)

// A pinned corpus, as people read it.
type (
	// Library lists the documents of a pinned corpus, and cuts excerpts from them.
	Library = library.Library
	// Excerpt is a stretch of a document, in blocks such as headings and rows.
	Excerpt = library.Excerpt
)

// Why a [Library] has nothing to show.
var (
	ErrNoDocument   = library.ErrNoDocument // the corpus lacks it, or there is no corpus
	ErrSpan         = library.ErrSpan       // a span is out of range, or cuts a character
	ErrNotRetrieved = library.ErrWithheld   // it lies outside [Review.Passages]
)

// Library opens the documents as they were when the run was made.
func (r *Review) Library() (*Library, error) {
	if r.verified.Withheld {
		return nil, r.whyWithheld()
	}
	if r.verified.Materials.Corpus == nil {
		return nil, ErrNoDocument
	}
	return library.New(r.verified.Materials.Corpus), nil
}

// Passages is [Review.Library] for a reader who may see only what the run retrieved.
func (r *Review) Passages() (*Library, error) {
	if _, err := r.Library(); err != nil {
		return nil, err
	}
	passages := map[string][]abi.Span{}
	for _, item := range r.verified.Ledger.Items() {
		if item.Span != nil {
			passages[item.DocID] = append(passages[item.DocID], *item.Span)
		}
	}
	return library.OfPassages(r.verified.Materials.Corpus, passages), nil
}

// Library opens the documents that a run would search now.
func (r *Runner) Library(ctx context.Context) (*Library, error) {
	source, err := r.corpora.choose("")
	if err != nil {
		return nil, err
	}
	if !source.given() {
		return nil, ErrNoDocument
	}
	pinned, err := r.corpora.pin(ctx, source)
	if err != nil {
		return nil, err
	}
	return library.New(pinned.Snapshot), nil
}
