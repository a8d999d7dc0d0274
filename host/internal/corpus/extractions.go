package corpus

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// Extractors lists, sorted, the functions that read the corpus's files.
func (s *Snapshot) Extractors() ([]record.Ref, error) {
	if s.listing.Format == record.CorpusFormat {
		return s.listing.Extractors, nil
	}
	return s.format1Extractors()
}

// Extractions returns the recorded calls of each extracted file, by path.
func (s *Snapshot) Extractions() ([]record.Extraction, error) {
	all, err := s.extractions()
	return all.Files, err
}

func (s *Snapshot) extractions() (all record.Extractions, err error) {
	digest := s.listing.Extraction.Record
	switch {
	case digest == "":
		return all, nil
	case s.listing.Format == record.CorpusFormat:
		err = readRecord(s.source, digest, "run/extractions", &all)
	default:
		all, err = s.format1Extractions()
	}
	if err != nil {
		return record.Extractions{}, err
	}
	if all.Format != s.listing.Format || summarise(digest, all.Files) != s.listing.Extraction {
		return record.Extractions{}, malformed("the extraction record has another format, calls or fuel than the listing")
	}
	previous := ""
	for _, file := range all.Files {
		if file.Path <= previous || !isComplete(all.Format, file) {
			return record.Extractions{}, malformed("the extraction of %.200q is repeated, out of order, or does not fit its pages", file.Path)
		}
		previous = file.Path
	}
	return all, nil
}

// isComplete reports whether a file has the calls that its pages need, and each
// has a fault or a valid output.
func isComplete(format int, file record.Extraction) bool {
	if len(file.Ranges) == 0 || file.Size < 0 || file.Size > formats.MaxDocument {
		return false
	}
	pages := 0
	if first := file.Ranges[0].Output; first != nil && first.Pages <= maxPages {
		pages = first.Pages
	}
	inputs := inputsFor(format, file.Path, pages)
	for i, r := range file.Ranges {
		if i == len(inputs) || (r.Fault == nil) != (r.Output != nil) || r.Fault == nil && !answers(r, inputs[i], file.Size) {
			return false
		}
	}
	return len(file.Ranges) == interpret(format, file).ranges
}

func summarise(digest record.Digest, files []record.Extraction) record.ExtractionSummary {
	summary := record.ExtractionSummary{Record: digest}
	for _, file := range files {
		for _, pages := range file.Ranges {
			summary.Calls++
			summary.Fuel += pages.Fuel
		}
	}
	return summary
}

func extractorsOf(files []record.Extraction) []record.Ref {
	functions := make([]record.Ref, len(files))
	for i, file := range files {
		functions[i] = file.Function
	}
	slices.Sort(functions)
	return slices.Compact(functions)
}

// extractionOf searches files that are sorted by path.
func extractionOf(files []record.Extraction, path string) (record.Extraction, bool) {
	i, found := slices.BinarySearchFunc(files, path, func(file record.Extraction, path string) int { return strings.Compare(file.Path, path) })
	if !found {
		return record.Extraction{}, false
	}
	return files[i], true
}

func (s *Snapshot) checkExtractions(ctx context.Context, originals int) error {
	files, err := s.Extractions()
	if err != nil {
		return err
	}
	if s.listing.Format == record.CorpusFormat && !slices.Equal(s.listing.Extractors, extractorsOf(files)) {
		return malformed("the listing names other extractors than the extraction record")
	}
	sheets, err := s.checkSheets(files)
	if err != nil {
		return err
	}
	// stray is the extractions of attachments, less those that a file leads to.
	var stray, kept atomic.Int64
	err = parallel.Each(ctx, slices.Values(files), func(file record.Extraction) error {
		if file.Part {
			stray.Add(1)
		}
		if keepsOriginal(file) {
			kept.Add(1)
			if _, err := s.original(file); err != nil {
				return err
			}
		}
		want := interpret(s.listing.Format, file)
		for _, a := range want.attachments {
			if read, ok := extractionOf(files, a.id); ok && read.Part {
				stray.Add(-1)
			} else if err := s.checkNamed(a.id); err != nil {
				return err
			}
		}
		return s.checkExtraction(file, want)
	})
	if err == nil && (stray.Load() != 0 || kept.Load() != int64(originals-sheets)) {
		return malformed("an original or the extraction of an attachment belongs to no file")
	}
	return err
}

// checkNamed requires an attachment that no extractor read to be a document or unread.
func (s *Snapshot) checkNamed(id string) error {
	if len(unreadAt(s.listing.Unread, id)) > 0 {
		return nil
	}
	_, err := s.text.find(id)
	if errors.Is(err, ErrNoDocument) {
		return malformed("the attachment %.200q is neither read nor listed as unread", id)
	}
	return err
}

func (s *Snapshot) checkExtraction(file record.Extraction, want outcome) error {
	if !reports(s.listing.Unread, file.Path, want.unread) {
		return malformed("the listing misreports what was not read of %.200q", file.Path)
	}
	if want.size == 0 {
		return nil
	}
	differs := func() error { return malformed("document %.200q is not what its extraction gave", file.Path) }
	text, err := s.text.find(file.Path)
	if errors.Is(err, ErrNoDocument) {
		return differs()
	} else if err != nil {
		return err
	}
	got, err := readDocument(file.Path, text)
	if err != nil {
		return err
	}
	if got.Size != want.size || !slices.Equal(got.Sections, want.sections) || !file.Supplied && (got.Title != want.title || got.Source != file.Path) {
		return differs()
	}
	for _, piece := range want.pieces {
		if digest, err := blob.Sum(text.reader(piece.span)); err != nil {
			return err
		} else if digest != piece.digest {
			return differs()
		}
	}
	outline, err := s.wholeOutline(file.Path, text)
	if err == nil && (outline.Len() != want.blocks || want.blocks > 0 && record.Sum(outline) != file.Outline) {
		return differs()
	}
	return err
}

// reports tells whether a sorted list says just what is wanted of a file, and
// of the attachments of which it has too many.
func reports(unread []record.Unread, path string, want []record.Unread) bool {
	slices.SortStableFunc(want, compareUnread)
	got := slices.Concat(unreadAt(unread, path), unreadAt(unread, path+"/"))
	return slices.EqualFunc(got, want, func(a, b record.Unread) bool { return sameJSON(a, b) })
}

func unreadAt(unread []record.Unread, path string) []record.Unread {
	start, _ := slices.BinarySearchFunc(unread, record.Unread{Path: path}, compareUnread)
	end := start
	for end < len(unread) && unread[end].Path == path {
		end++
	}
	return unread[start:end]
}

// original finds the bytes that an extractor was handed, unless they were an attachment.
func (s *Snapshot) original(file record.Extraction) (parts, error) {
	set := s.originals
	if isOwnText(file) {
		set = s.text
	}
	kept, err := set.find(file.Path)
	if errors.Is(err, ErrNoDocument) || err == nil && kept.size() != file.Size {
		return nil, malformed("the original of %.200q is missing or has another size", file.Path)
	}
	return kept, err
}

func sameJSON(a, b any) bool {
	x, errX := record.Marshal(a)
	y, errY := record.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
