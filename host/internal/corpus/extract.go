package corpus

import (
	"context"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// extracted is the record of a file's extraction, with the content that it names.
type extracted struct {
	record.Extraction
	text    []byte
	outline abi.Outline
	// blobs has, for each range, the blobs that its call was handed and then those that it created.
	blobs [][][]byte
}

// extraction is the calls for one file.
type extraction struct {
	extracted
	extractor *Extractor
	file      blob.Blob
	// handed is the file's content and then that of its links, which links numbers.
	handed [][]byte
	links  []abi.Part
}

// extract reads a file, a range of pages at a time. file is content as a blob, and
// linked may be nil.
func extract(ctx context.Context, extractor *Extractor, name string, content []byte, file blob.Blob, linked linker) (extracted, error) {
	e := extraction{extractor: extractor, file: file, handed: [][]byte{content}}
	e.Extraction = record.Extraction{Path: name, File: file.Digest(), Size: len(content), Function: extractor.Function}
	first, blobs, err := e.callFirst(ctx, linked)
	if err != nil {
		return extracted{}, err
	}
	e.Ranges, e.blobs = []record.ExtractedRange{first}, [][][]byte{blobs}
	if first.Fault == nil && first.Output.Pages <= maxPages {
		if err := e.callLater(ctx, inputsFor(record.CorpusFormat, name, first.Output.Pages)[1:]); err != nil {
			return extracted{}, err
		}
	}
	o := interpret(record.CorpusFormat, e.Extraction)
	e.Ranges = e.Ranges[:o.ranges]
	if o.size > 0 {
		e.join()
	}
	return e.extracted, nil
}

// callFirst reads the first range, which tells how many there are. It does so again
// while that asks for files which the corpus has, and counts all as one call.
func (e *extraction) callFirst(ctx context.Context, linked linker) (record.ExtractedRange, [][]byte, error) {
	var fuel uint64
	for round := 0; ; round++ {
		first, blobs, err := e.call(ctx, inputsFor(record.CorpusFormat, e.Path, 0)[0])
		first.Fuel += fuel
		if err != nil || first.Fault != nil || linked == nil || round == maxLinkRounds {
			return first, blobs, err
		}
		if more, err := e.link(first.Output.Links, linked); err != nil || !more {
			return first, blobs, err
		}
		fuel = first.Fuel
	}
}

// callLater makes the calls after the first. It stops once the text or the
// outline must be too large, which is later than [interpret] says.
func (e *extraction) callLater(ctx context.Context, inputs []abi.ExtractInput) error {
	if len(inputs) == 0 {
		return nil
	}
	ranges, blobs := make([]record.ExtractedRange, len(inputs)), make([][][]byte, len(inputs))
	var size atomic.Int64
	made := 0
	wanted := func(yield func(int) bool) {
		for made < len(inputs) && size.Load() <= 2*formats.MaxDocument && yield(made) {
			made++
		}
	}
	err := parallel.Each(ctx, wanted, func(i int) (err error) {
		ranges[i], blobs[i], err = e.call(ctx, inputs[i])
		size.Add(int64(ranges[i].TextSize + ranges[i].Blocks*abi.OutlineRow))
		return err
	})
	e.Ranges, e.blobs = append(e.Ranges, ranges[:made]...), append(e.blobs, blobs[:made]...)
	return err
}

// call returns the record of one call and, if all is valid, the blobs that its
// output numbers.
func (e *extraction) call(ctx context.Context, input abi.ExtractInput) (record.ExtractedRange, [][]byte, error) {
	input.Links = e.links
	request := Request{Input: input, File: e.file, Cheap: formats.Of(e.Path).IsProse()}
	for _, content := range e.handed[1:] {
		request.Links = append(request.Links, blob.Of(content))
	}
	call, result, err := e.extractor.Call(ctx, request)
	r := record.ExtractedRange{Fuel: call.Fuel, Logs: call.Logs, Fault: call.Fault}
	if err != nil || r.Fault != nil {
		return r, nil, err
	}
	invalid := func(why string) (record.ExtractedRange, [][]byte, error) {
		return record.ExtractedRange{Fuel: r.Fuel, Logs: r.Logs, Fault: &abi.Fault{Code: abi.InvalidOutput, Detail: why}}, nil, nil
	}
	blobs := slices.Concat(e.handed, result.Blobs)
	unknown := func(number int) bool { return number != 0 && (number < len(e.handed) || number >= len(blobs)) }
	var output abi.ExtractOutput
	if record.Unmarshal(result.Output, &output) != nil {
		return invalid("it is not an extractor's output")
	}
	if unknown(output.Text) || unknown(output.Outline) || slices.ContainsFunc(output.Parts, func(part abi.Part) bool { return unknown(part.File) }) {
		return invalid("it names a blob that was not created")
	}
	r.Output = &output
	text := blobs[output.Text]
	if output.Text > 0 {
		r.Text, r.TextSize = call.Created[output.Text-len(e.handed)], len(text)
	}
	var outline abi.Outline
	if output.Outline > 0 {
		outline = blobs[output.Outline]
	}
	r.Blocks = outline.Len()
	switch {
	case !utf8.Valid(text):
		return invalid("the text is not UTF-8")
	case !fits(outline, text):
		return invalid("the outline does not fit the text")
	case !answers(r, input, e.Size):
		return invalid("the pages or sections do not fit the text")
	}
	return r, blobs, nil
}

// join puts the text and the outlines of the good ranges together.
func (e *extraction) join() {
	var texts [][]byte
	var outline joiner
	offset := 0
	for i, r := range e.Ranges {
		if r.Fault != nil {
			outline.headings, outline.running = nil, 0 // the lost pages may have closed them
			continue
		}
		if r.Blocks > 0 {
			outline.add(e.blobs[i][r.Output.Outline], offset)
		}
		text := e.blobs[i][r.Output.Text]
		texts, offset = append(texts, text), offset+len(text)
	}
	e.text, e.outline = texts[0], outline.rows
	if len(texts) > 1 {
		e.text = slices.Concat(texts...)
	}
	if len(e.outline) > 0 {
		e.Outline = record.Sum(e.outline)
	}
}
