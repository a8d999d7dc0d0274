package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// ErrDiffers reports an extraction that did not give its recorded result again.
var ErrDiffers = errors.New("extraction differs from its record")

// Extractions returns the recorded calls of each extracted file, by path.
func (s *Snapshot) Extractions() ([]record.Extraction, error) {
	digest := s.listing.Extraction.Record
	if digest == "" {
		return nil, nil
	}
	var all record.Extractions
	if err := readRecord(s.source, digest, "run/extractions", &all); err != nil {
		return nil, err
	}
	if all.Format != s.listing.Format || summarise(digest, all.Files) != s.listing.Extraction {
		return nil, malformed("the extraction record has another format, calls or fuel than the listing")
	}
	previous := ""
	for _, file := range all.Files {
		if file.Path <= previous || len(file.Ranges) == 0 {
			return nil, malformed("the extraction of %.200q is repeated, out of order or empty", file.Path)
		}
		previous = file.Path
	}
	return all.Files, nil
}

func (s *Snapshot) checkExtractions(ctx context.Context, originals int) error {
	files, err := s.Extractions()
	if err != nil {
		return err
	}
	if len(files) != originals {
		return malformed("%d originals are kept for %d extractions", originals, len(files))
	}
	return inParallel(ctx, slices.Values(files), s.checkExtraction)
}

func (s *Snapshot) checkExtraction(file record.Extraction) error {
	if _, err := s.original(file); err != nil {
		return err
	}
	want := interpret(file)
	if len(file.Ranges) != want.ranges {
		return malformed("%.200q has %d recorded extractions, not %d", file.Path, len(file.Ranges), want.ranges)
	}
	for i, r := range file.Ranges {
		if !isCallFor(r.Call, extractInput(file.Path, i)) || !slices.Equal(r.Call.Blobs, file.Ranges[0].Call.Blobs) {
			return malformed("extraction %d of %.200q is not a call for its range of pages", i+1, file.Path)
		}
	}
	slices.SortStableFunc(want.unread, compareUnread)
	if !sameJSON(want.unread, s.unreadAt(file.Path)) {
		return malformed("the listing misreports what was not read of %.200q", file.Path)
	}
	if want.size == 0 {
		return nil
	}
	differs := malformed("document %.200q is not what its extraction gave", file.Path)
	text, err := s.text.find(file.Path)
	if errors.Is(err, ErrNoDocument) {
		return differs
	} else if err != nil {
		return err
	}
	got, err := readDocument(file.Path, text)
	if err != nil {
		return err
	}
	if got.Size != want.size || got.Title != want.title || got.Source != file.Path || !slices.Equal(got.Sections, want.sections) {
		return differs
	}
	for _, piece := range want.pieces {
		if digest, err := blob.Sum(text.reader(piece.span)); err != nil {
			return err
		} else if digest != piece.digest {
			return differs
		}
	}
	return nil
}

// isCallFor reports whether a call has that input, one blob, fuel within its budget, and
// payloads that match their digests.
func isCallFor(call record.Call, want abi.ExtractInput) bool {
	var got abi.ExtractInput
	whole := func(p record.Payload) bool { return len(p.Text) == p.Size && record.Sum([]byte(p.Text)) == p.SHA256 }
	return whole(call.Input) && (call.Output.Text == "" || whole(call.Output)) &&
		record.Unmarshal([]byte(call.Input.Text), &got) == nil && got == want &&
		len(call.Blobs) == 1 && call.Fuel <= call.Budget
}

func (s *Snapshot) unreadAt(path string) []record.Unread {
	unread := s.listing.Unread
	start, _ := slices.BinarySearchFunc(unread, record.Unread{Path: path}, compareUnread)
	end := start
	for end < len(unread) && unread[end].Path == path {
		end++
	}
	return unread[start:end]
}

func (s *Snapshot) original(file record.Extraction) (parts, error) {
	kept, err := s.originals.find(file.Path)
	if errors.Is(err, ErrNoDocument) || err == nil && (kept.size() != file.Size || file.Size > formats.MaxDocument) {
		return nil, malformed("the original of %.200q is missing or has another size", file.Path)
	}
	return kept, err
}

// Reextract runs the recorded extractions again on the kept originals, and
// names the first that differs as [ErrDiffers]. With [Snapshot.Check], it shows
// that the text comes from those files.
func (s *Snapshot) Reextract(ctx context.Context, extractor Extractor) error {
	files, err := s.Extractions()
	if err != nil {
		return err
	}
	return inParallel(ctx, slices.Values(files), func(file record.Extraction) error {
		if extractor == nil || !slices.Contains(extractor.Extensions(), formats.Extension(file.Path)) {
			return fmt.Errorf("%w: no plugin extracts %.200q", ErrDiffers, file.Path)
		}
		kept, err := s.original(file)
		if err != nil {
			return err
		}
		original, err := kept.read(abi.Span{0, file.Size})
		if err != nil {
			return err
		}
		again, _, err := extract(ctx, extractor, file.Path, blob.Of(original))
		if err != nil {
			return fmt.Errorf("extracting %.200q: %w", file.Path, err)
		}
		for i := range max(len(file.Ranges), len(again.Ranges)) {
			if i >= min(len(file.Ranges), len(again.Ranges)) || !sameJSON(file.Ranges[i], again.Ranges[i]) {
				return fmt.Errorf("%w: %.200q from page %d", ErrDiffers, file.Path, extractInput(file.Path, i).FirstPage)
			}
		}
		return nil
	})
}

func sameJSON(a, b any) bool {
	x, errX := record.Marshal(a)
	y, errY := record.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
