package corpus

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// Extractor turns files into text. It must be safe for concurrent use, and is
// asked for nothing unless a file is in none of the host's own formats.
type Extractor interface {
	// Extensions lists what it reads, in lower case with the dot.
	Extensions() []string
	// Identity is a digest of all that decides its results besides the file:
	// profile, names, modules, config and limits. It keys the cache.
	Identity() record.Digest
	// Extract makes one call, whose only blob is file. The call is complete
	// with its result, and the same wherever it is made; the blobs that it
	// names need not be stored. A fault is a result, not an error.
	Extract(ctx context.Context, input abi.ExtractInput, file blob.Blob) (record.Call, abi.Result, error)
}

const (
	// pagesPerCall bounds a call's fuel and memory, and what one fault loses.
	// Each call parses the whole of a PDF, so it is high, but dense pages still
	// take only a quarter of the default fuel.
	pagesPerCall = 256
	maxPages     = 100_000
)

// extractInput asks for the range of pages with that number.
func extractInput(name string, number int) abi.ExtractInput {
	return abi.ExtractInput{Extension: formats.Extension(name), FirstPage: 1 + number*pagesPerCall, MaxPages: pagesPerCall}
}

// extract returns the record of a file's extraction, and the text of its good ranges.
func extract(ctx context.Context, extractor Extractor, name string, file blob.Blob) (record.Extraction, []byte, error) {
	extraction := record.Extraction{Path: name, Size: int(file.Size())}
	var text []byte
	// The first range tells how many there are. The others go in waves, so that
	// little is wasted on a file that proves too large.
	for wanted := 1; len(extraction.Ranges) < wanted; {
		done := len(extraction.Ranges)
		ranges := make([]record.ExtractedRange, min(wanted-done, 2*workers()))
		texts := make([][]byte, len(ranges))
		err := inParallel(ctx, upTo(len(ranges)), func(i int) error {
			call, result, err := extractor.Extract(ctx, extractInput(name, done+i), file)
			ranges[i], texts[i] = recordRange(call, result, extractInput(name, done+i))
			return err
		})
		if err != nil {
			return extraction, nil, err
		}
		for i := range ranges {
			extraction.Ranges, text = append(extraction.Ranges, ranges[i]), append(text, texts[i]...)
			if len(text) > formats.MaxDocument {
				return extraction, nil, nil
			}
		}
		if first, ok := readRange(extraction.Ranges[0], extractInput(name, 0)); ok && first.Pages <= maxPages {
			wanted = rangesFor(first.Pages)
		}
	}
	return extraction, text, nil
}

func rangesFor(pages int) int { return max(1, (pages+pagesPerCall-1)/pagesPerCall) }

// recordRange returns the record of a call, and its text if all is valid.
func recordRange(call record.Call, result abi.Result, input abi.ExtractInput) (record.ExtractedRange, []byte) {
	// Outputs stand in the record, or a corpus would have no bound on its blobs.
	call.Output.Blob = ""
	if utf8.Valid(result.Output) {
		call.Output.Text = string(result.Output)
	}
	if output, ok := readOutput(call); ok && output.Text <= len(result.Blobs) {
		text := result.Blobs[output.Text-1]
		recorded := record.ExtractedRange{Call: call, TextSize: new(len(text))}
		if _, ok := readRange(recorded, input); ok && utf8.Valid(text) {
			return recorded, text
		}
	}
	return record.ExtractedRange{Call: call}, nil
}

// readOutput decodes the output of a call that names a blob which it created.
// Blob zero is the file.
func readOutput(call record.Call) (output abi.ExtractOutput, ok bool) {
	ok = call.Fault == nil && record.Unmarshal([]byte(call.Output.Text), &output) == nil &&
		output.Text >= 1 && output.Text <= len(call.Created) && output.Pages >= 0
	return output, ok
}

// readRange returns the output of a range, if it gave text that the output fits.
func readRange(r record.ExtractedRange, input abi.ExtractInput) (abi.ExtractOutput, bool) {
	output, ok := readOutput(r.Call)
	outside := func(page int) bool { return page < input.FirstPage || page >= input.FirstPage+input.MaxPages }
	return output, ok && r.TextSize != nil && *r.TextSize >= 0 && *r.TextSize <= abi.MaxShardSize &&
		inOrder(output.Sections, *r.TextSize) && !slices.ContainsFunc(output.Unread, outside)
}

// outcome is what the record of an extraction says that the corpus must hold.
type outcome struct {
	// size is zero if there is no document.
	size     int
	title    string
	sections []abi.Section
	pieces   []piece
	unread   []record.Unread
	// ranges is how many calls the record must have.
	ranges int
}

// piece is the text that one call created.
type piece struct {
	span   abi.Span
	digest record.Digest
}

// interpret serves pinning and checking alike, so that the two cannot disagree.
// The extraction has at least one range.
func interpret(extraction record.Extraction) outcome {
	path := extraction.Path
	tooLarge := []record.Unread{{Path: path, Code: record.UnreadTooLarge}}
	first, ok := readRange(extraction.Ranges[0], extractInput(path, 0))
	if !ok {
		return outcome{ranges: 1, unread: []record.Unread{failure(path, extraction.Ranges[0].Call, nil)}}
	}
	if first.Pages > maxPages {
		return outcome{ranges: 1, unread: tooLarge}
	}
	o := outcome{title: first.Title, ranges: rangesFor(first.Pages)}
	var scanned []int
	for i, r := range extraction.Ranges {
		input := extractInput(path, i)
		output, ok := readRange(r, input)
		if !ok {
			var pages []int
			for page := input.FirstPage; page <= first.Pages && len(pages) < input.MaxPages; page++ {
				pages = append(pages, page)
			}
			o.unread = append(o.unread, failure(path, r.Call, pages))
			continue
		}
		if *r.TextSize > formats.MaxDocument-o.size {
			return outcome{ranges: i + 1, unread: tooLarge}
		}
		for _, section := range output.Sections {
			section.Start += o.size
			o.sections = append(o.sections, section)
		}
		o.pieces = append(o.pieces, piece{abi.Span{0, *r.TextSize}.Shift(o.size), r.Call.Created[output.Text-1]})
		o.size += *r.TextSize
		scanned = append(scanned, output.Unread...)
	}
	if o.size == 0 && len(o.unread) == 0 {
		o.unread = []record.Unread{{Path: path, Code: record.UnreadNoText}}
	} else if len(scanned) > 0 {
		slices.Sort(scanned)
		o.unread = append(o.unread, record.Unread{Path: path, Code: record.UnreadNoText, Pages: slices.Compact(scanned)})
	}
	return o
}

func failure(path string, call record.Call, pages []int) record.Unread {
	detail := string(abi.InvalidOutput)
	if fault := call.Fault; fault != nil {
		if detail = string(fault.Code); fault.Detail != "" {
			detail += ": " + fault.Detail
		}
	}
	return record.Unread{Path: path, Code: record.UnreadExtraction, Pages: pages, Detail: detail}
}
