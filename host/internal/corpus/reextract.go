package corpus

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// ErrDiffers reports an extraction that did not give its recorded result again.
var ErrDiffers = errors.New("extraction differs from its record")

// Reextract runs the recorded extractions again on the kept originals, and
// names the first that differs as [ErrDiffers]. With [Snapshot.Check], it shows
// that the text and the outlines come from those files. extractors are all that
// the run has, sorted by their plugins' names.
func (s *Snapshot) Reextract(ctx context.Context, extractors []*Extractor) error {
	all, err := s.extractions()
	if err != nil || len(all.Files) == 0 {
		return err
	}
	if all.Format != record.CorpusFormat {
		return s.format1Reextract(ctx, all.Files, extractors)
	}
	encoding, err := formats.EncodingNamed(all.Encoding)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDiffers, err)
	}
	r := replayer{s, all.Files, extractors}
	return parallel.Each(ctx, slices.Values(all.Files), func(file record.Extraction) error {
		if file.Part {
			return nil // it is read with the file that holds it
		}
		chosen, err := r.choose(ctx, file.Path, 0)
		if err != nil {
			return err
		}
		content, err := s.readOriginal(file)
		if err != nil {
			return err
		}
		again := conversion{converter: converter{choose: r.choose, encoding: encoding, linked: r.linked}, keep: r.compare}
		return again.extract(ctx, chosen.extractor, input{Document: formats.Document{ID: file.Path, Text: content}, supplied: file.Supplied})
	})
}

func (s *Snapshot) readOriginal(file record.Extraction) ([]byte, error) {
	kept, err := s.original(file)
	if err != nil {
		return nil, err
	}
	return kept.whole()
}

// replayer holds a [conversion] to a snapshot.
type replayer struct {
	*Snapshot
	files      []record.Extraction
	extractors []*Extractor
}

// choose repeats the recorded choice, which rested on a project that the run does not have.
func (r replayer) choose(_ context.Context, id string, _ int) (choice, error) {
	file, extracted := extractionOf(r.files, id)
	if !extracted {
		if unread := unreadAt(r.listing.Unread, id); len(unread) > 0 {
			return choice{unread: unread[0].Code}, nil
		}
		return choice{unread: record.UnreadUnsupported}, nil
	}
	for _, extractor := range r.extractors {
		if extractor.Function == file.Function && slices.Contains(extractor.Extensions, formats.Extension(id)) {
			return choice{extractor: extractor}, nil
		}
	}
	return choice{}, noExtractor(id)
}

func noExtractor(id string) error { return fmt.Errorf("%w: no plugin extracts %.200q", ErrDiffers, id) }

func differsFrom(id string, page int) error {
	return fmt.Errorf("%w: %.200q from page %d", ErrDiffers, id, page)
}

func (r replayer) compare(again result) error {
	file, extracted := extractionOf(r.files, again.id)
	if extracted && again.extraction != nil {
		return compareExtractions(file, *again.extraction)
	}
	// It is an attachment that needed no extractor, or was not read.
	same := !extracted && reports(r.listing.Unread, again.id, again.unread)
	if same && again.document != nil {
		var err error
		if same, err = r.holdsBare(again.id, again.document.Text); err != nil && !errors.Is(err, ErrNoDocument) {
			return err
		}
	}
	if !same {
		return fmt.Errorf("%w: %.200q", ErrDiffers, again.id)
	}
	return nil
}

// holdsBare reports whether a document has that text, and nothing that only an
// extractor could have given it.
func (r replayer) holdsBare(id string, text []byte) (bool, error) {
	document, err := r.Document(id)
	if err != nil || document.Title != "" || len(document.Sections) > 0 {
		return false, err
	}
	if document.Size > 0 {
		if blocks, err := r.Outline(id, abi.Span{0, document.Size}); err != nil || len(blocks) > 0 {
			return false, err
		}
	}
	digest, err := r.TextDigest(id)
	return digest == record.Sum(text), err
}

func compareExtractions(recorded, again record.Extraction) error {
	if sameJSON(recorded, again) {
		return nil
	}
	// Ranges that agree have the same pages, so the first that differs is in both.
	page := 1
	if first := again.Ranges[0].Output; first != nil && first.Pages <= maxPages {
		inputs := inputsFor(record.CorpusFormat, again.Path, first.Pages)
		for i := range min(len(recorded.Ranges), len(again.Ranges)) {
			if !sameJSON(recorded.Ranges[i], again.Ranges[i]) {
				page = inputs[i].FirstPage
				break
			}
		}
	}
	return differsFrom(again.Path, page)
}
