package corpus

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// This file has all that sets a corpus of format 1 apart. None is written any
// more, but each is checked and replayed by these rules for ever. It has no
// outlines and no attachments, and records every call in full.

const format1Pages = 256

type format1Record struct {
	Format int           `json:"format"`
	Files  []format1File `json:"files"`
}

type format1File struct {
	Path   string         `json:"path"`
	Size   int            `json:"size"`
	Ranges []format1Range `json:"ranges"`
}

type format1Range struct {
	Call record.Call `json:"call"`
	// TextSize is absent if the call created no valid text.
	TextSize *int `json:"text_size,omitzero"`
}

// fitsFormat1 reports whether a listing has that format, and nothing that came later.
func fitsFormat1(listing record.Corpus) bool {
	later := func(unread record.Unread) bool {
		return unread.Code == record.UnreadNotPinned || unread.Code == record.UnreadExcluded || unread.Code == record.UnreadPartLimit
	}
	return listing.Format == 1 && listing.Outlines.Slots == 0 && listing.Outlines.Bytes == 0 && listing.Outlines.Shards == nil &&
		listing.Extractors == nil && !slices.ContainsFunc(listing.Unread, later)
}

func (s *Snapshot) format1Record() (all format1Record, err error) {
	if digest := s.listing.Extraction.Record; digest != "" {
		err = readRecord(s.source, digest, "run/extractions-1", &all)
	}
	return all, err
}

func (s *Snapshot) format1Extractors() (functions []record.Ref, err error) {
	all, err := s.format1Record()
	for _, file := range all.Files {
		for _, r := range file.Ranges {
			functions = append(functions, r.Call.Function)
		}
	}
	slices.Sort(functions)
	return slices.Compact(functions), err
}

// format1Extractions returns the record in today's form, having checked what
// that form leaves out.
func (s *Snapshot) format1Extractions() (record.Extractions, error) {
	old, err := s.format1Record()
	all := record.Extractions{Format: old.Format}
	if err != nil {
		return all, err
	}
	for _, file := range old.Files {
		converted := record.Extraction{Path: file.Path, Size: file.Size}
		for i, r := range file.Ranges {
			input := format1Input(file.Path, i)
			if !isCallFor(r.Call, input) || !slices.Equal(r.Call.Blobs, file.Ranges[0].Call.Blobs) {
				return all, malformed("extraction %d of %.200q is not a call for its range of pages", i+1, file.Path)
			}
			converted.File, converted.Function = r.Call.Blobs[0], r.Call.Function
			converted.Ranges = append(converted.Ranges, r.convert(input))
		}
		all.Files = append(all.Files, converted)
	}
	return all, nil
}

func format1Input(name string, number int) abi.ExtractInput {
	return abi.ExtractInput{Extension: formats.Extension(name), FirstPage: 1 + number*format1Pages, MaxPages: format1Pages}
}

// isCallFor reports whether a call has that input, one blob, fuel within its budget, and
// payloads that match their digests.
func isCallFor(call record.Call, want abi.ExtractInput) bool {
	var got abi.ExtractInput
	whole := func(p record.Payload) bool { return len(p.Text) == p.Size && record.Sum([]byte(p.Text)) == p.SHA256 }
	return whole(call.Input) && (call.Output.Text == "" || whole(call.Output)) &&
		record.Unmarshal([]byte(call.Input.Text), &got) == nil && reflect.DeepEqual(got, want) &&
		len(call.Blobs) == 1 && call.Fuel <= call.Budget
}

// format1Output decodes the output of a call whose text is a blob that it created.
func format1Output(call record.Call) (output abi.ExtractOutput, ok bool) {
	later := func(s abi.Section) bool { return s.Label != "" || s.Slide != 0 || s.Sheet != "" }
	ok = call.Fault == nil && record.Unmarshal([]byte(call.Output.Text), &output) == nil &&
		output.Text >= 1 && output.Text <= len(call.Created) &&
		output.Outline == 0 && output.Parts == nil && !slices.ContainsFunc(output.Sections, later)
	return output, ok
}

func (r format1Range) convert(input abi.ExtractInput) record.ExtractedRange {
	if output, ok := format1Output(r.Call); ok && r.TextSize != nil {
		good := record.ExtractedRange{Fuel: r.Call.Fuel, Logs: r.Call.Logs, Output: &output, Text: r.Call.Created[output.Text-1], TextSize: *r.TextSize}
		if answers(good, input, 0) {
			return good
		}
	}
	failed := record.ExtractedRange{Fuel: r.Call.Fuel, Logs: r.Call.Logs, Fault: r.Call.Fault}
	if failed.Fault == nil {
		failed.Fault = &abi.Fault{Code: abi.InvalidOutput}
	}
	return failed
}

func newFormat1Range(call record.Call, result abi.Result, input abi.ExtractInput) format1Range {
	call.Output.Blob = ""
	if utf8.Valid(result.Output) {
		call.Output.Text = string(result.Output)
	}
	if output, ok := format1Output(call); ok {
		text := result.Blobs[output.Text-1]
		if r := (format1Range{call, new(len(text))}); utf8.Valid(text) && r.convert(input).Fault == nil {
			return r
		}
	}
	return format1Range{Call: call}
}

// format1Choice returns the first extractor that reads a file, or else nil. The
// plugin "extract" comes last.
func format1Choice(extractors []*Extractor, name string) (chosen *Extractor) {
	for _, extractor := range extractors {
		if slices.Contains(extractor.Extensions, formats.Extension(name)) && (chosen == nil || chosen.Function.Plugin() == "extract") {
			chosen = extractor
		}
	}
	return chosen
}

// format1Reextract makes each recorded call again. files is the record in today's form.
func (s *Snapshot) format1Reextract(ctx context.Context, files []record.Extraction, extractors []*Extractor) error {
	old, err := s.format1Record()
	if err != nil {
		return err
	}
	return parallel.Each(ctx, parallel.UpTo(len(files)), func(number int) error {
		file := old.Files[number]
		extractor := format1Choice(extractors, file.Path)
		if extractor == nil {
			return noExtractor(file.Path)
		}
		content, err := s.readOriginal(files[number])
		if err != nil {
			return err
		}
		original := blob.Of(content)
		return parallel.Each(ctx, parallel.UpTo(len(file.Ranges)), func(i int) error {
			input := format1Input(file.Path, i)
			call, result, err := extractor.Call(ctx, Request{Input: input, File: original})
			if err != nil {
				return fmt.Errorf("extracting %.200q: %w", file.Path, err)
			}
			if !sameJSON(file.Ranges[i], newFormat1Range(call, result, input)) {
				return differsFrom(file.Path, input.FirstPage)
			}
			return nil
		})
	})
}
