package corpus

import (
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// The first call is made alone, since it tells how many pages there are. So
	// it asks for few. The rest are spread over laterCalls, to keep the cores
	// busy, but mostPages bounds a call's fuel and memory, and what a fault loses.
	fewPages   = 32
	laterCalls = 8
	mostPages  = 256

	maxPages  = 100_000
	maxBlocks = formats.MaxDocument / abi.OutlineRow
)

// inputsFor returns the calls that read a file of so many pages, in a corpus of
// that format. The first is the same for any number.
func inputsFor(format int, name string, pages int) []abi.ExtractInput {
	first, later := fewPages, min(max((pages-fewPages+laterCalls-1)/laterCalls, fewPages), mostPages)
	if format == 1 {
		first, later = format1Pages, format1Pages
	}
	inputs := []abi.ExtractInput{{Extension: formats.Extension(name), FirstPage: 1, MaxPages: first}}
	for page := 1 + first; page <= pages; page += later {
		inputs = append(inputs, abi.ExtractInput{Extension: inputs[0].Extension, FirstPage: page, MaxPages: later})
	}
	return inputs
}

// answers reports whether a range without a fault is a valid answer to an input,
// for a file of that size.
func answers(r record.ExtractedRange, input abi.ExtractInput, fileSize int) bool {
	if r.Output == nil || r.Output.Pages < 0 || r.Blocks < 0 || r.TextSize < 0 || r.TextSize > abi.MaxShardSize {
		return false
	}
	size := r.TextSize
	if r.Output.Text == 0 {
		// A file can be its own text only as a whole.
		size = fileSize
		if input.FirstPage > 1 || r.Output.Pages > input.MaxPages {
			return false
		}
	}
	outside := func(page int) bool { return page < input.FirstPage || page >= input.FirstPage+input.MaxPages }
	return inOrder(r.Output.Sections, size) && !slices.ContainsFunc(r.Output.Unread, outside)
}

// isOwnText reports whether a file became a document just as it is.
func isOwnText(file record.Extraction) bool {
	only := file.Ranges[0]
	return only.Output != nil && only.Output.Text == 0 && file.Size > 0 && only.Blocks <= maxBlocks
}

// keepsOriginal reports whether a file must be stored to be extracted again.
func keepsOriginal(file record.Extraction) bool { return !file.Part && !isOwnText(file) }

// outcome is what the record of an extraction says that the corpus must hold.
type outcome struct {
	// size is zero if there is no document.
	size, blocks int
	title        string
	sections     []abi.Section
	pieces       []piece
	attachments  []attachment
	unread       []record.Unread
	// ranges is how many calls the record must have.
	ranges int
}

// piece is the text that one call gave.
type piece struct {
	span   abi.Span
	digest record.Digest
}

// interpret serves pinning and checking alike, so that the two cannot disagree.
// The extraction has at least one range, and each has a fault or [answers] its input.
func interpret(format int, file record.Extraction) outcome {
	tooLarge := []record.Unread{{Path: file.Path, Code: record.UnreadTooLarge}}
	first := file.Ranges[0]
	if first.Fault != nil {
		return outcome{ranges: 1, unread: []record.Unread{failure(file.Path, first.Fault, nil)}}
	}
	if first.Output.Pages > maxPages {
		return outcome{ranges: 1, unread: tooLarge}
	}
	inputs := inputsFor(format, file.Path, first.Output.Pages)
	o := outcome{title: first.Output.Title, ranges: len(inputs)}
	var scanned []int
	for i, r := range file.Ranges {
		if r.Fault != nil {
			o.unread = append(o.unread, failure(file.Path, r.Fault, pagesOf(inputs[i], first.Output.Pages)))
			continue
		}
		if r.Output.Text == 0 {
			r.Text, r.TextSize = file.File, file.Size
		}
		if r.TextSize > formats.MaxDocument-o.size || r.Blocks > maxBlocks-o.blocks {
			return outcome{ranges: i + 1, unread: tooLarge}
		}
		o.add(i, r)
		scanned = append(scanned, r.Output.Unread...)
	}
	if o.size == 0 && len(o.unread) == 0 && len(o.attachments) == 0 {
		o.unread = []record.Unread{{Path: file.Path, Code: record.UnreadNoText}}
	} else if len(scanned) > 0 {
		slices.Sort(scanned)
		o.unread = append(o.unread, record.Unread{Path: file.Path, Code: record.UnreadNoText, Pages: slices.Compact(scanned)})
	}
	if len(o.attachments) > maxAttachments {
		o.attachments = o.attachments[:maxAttachments]
		o.unread = append(o.unread, record.Unread{Path: file.Path + "/", Code: record.UnreadPartLimit})
	}
	nameAttachments(file.Path, o.attachments)
	return o
}

// add appends what the call with that number gave.
func (o *outcome) add(call int, r record.ExtractedRange) {
	for _, section := range r.Output.Sections {
		section.Start += o.size
		o.sections = append(o.sections, section)
	}
	for _, part := range r.Output.Parts {
		o.attachments = append(o.attachments, attachment{Part: part, call: call})
	}
	o.pieces = append(o.pieces, piece{abi.Span{0, r.TextSize}.Shift(o.size), r.Text})
	o.size, o.blocks = o.size+r.TextSize, o.blocks+r.Blocks
}

// pagesOf lists the pages that an input asks for, in a file that has so many.
func pagesOf(input abi.ExtractInput, total int) (pages []int) {
	for page := input.FirstPage; page <= total && len(pages) < input.MaxPages; page++ {
		pages = append(pages, page)
	}
	return pages
}

func failure(path string, fault *abi.Fault, pages []int) record.Unread {
	detail := string(fault.Code)
	if fault.Detail != "" {
		detail += ": " + fault.Detail
	}
	return record.Unread{Path: path, Code: record.UnreadExtraction, Pages: pages, Detail: detail}
}
