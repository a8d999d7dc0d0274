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
	// blobs has, for each range, the file and then the blobs that its call created.
	blobs [][][]byte
}

// extraction is the calls for one file.
type extraction struct {
	extracted
	extractor *Extractor
	content   []byte
	file      blob.Blob
}

// extract reads a file, a range of pages at a time. file is content as a blob.
func extract(ctx context.Context, extractor *Extractor, name string, content []byte, file blob.Blob) (extracted, error) {
	e := extraction{extractor: extractor, content: content, file: file}
	e.Extraction = record.Extraction{Path: name, File: file.Digest(), Size: len(content), Function: extractor.Function}
	// The first range tells how many there are.
	first, blobs, err := e.call(ctx, inputsFor(record.CorpusFormat, name, 0)[0])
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
	call, result, err := e.extractor.Call(ctx, Request{Input: input, File: e.file, Cheap: formats.Of(e.Path).IsProse()})
	r := record.ExtractedRange{Fuel: call.Fuel, Logs: call.Logs, Fault: call.Fault}
	if err != nil || r.Fault != nil {
		return r, nil, err
	}
	invalid := func(why string) (record.ExtractedRange, [][]byte, error) {
		return record.ExtractedRange{Fuel: r.Fuel, Logs: r.Logs, Fault: &abi.Fault{Code: abi.InvalidOutput, Detail: why}}, nil, nil
	}
	blobs := append([][]byte{e.content}, result.Blobs...)
	unknown := func(number int) bool { return number < 0 || number >= len(blobs) }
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
		r.Text, r.TextSize = call.Created[output.Text-1], len(text)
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
			outline.headings = nil // the lost pages may have closed them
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

// joiner makes one outline of those of consecutive ranges.
type joiner struct {
	rows abi.Outline
	// headings are the numbers of those that are open, outermost first.
	headings []int
}

// add appends the outline of a text that starts at offset. An extractor cannot
// see the headings of earlier ranges, so those govern what it left without a parent.
func (j *joiner) add(outline abi.Outline, offset int) {
	first := j.rows.Len()
	j.rows = slices.Grow(j.rows, len(outline))
	for i := range outline.Len() {
		block := outline.Block(i)
		block.Span = block.Span.Shift(offset)
		for block.Kind == abi.Heading && len(j.headings) > 0 && j.rows.Block(j.open()).Level >= block.Level {
			j.headings = j.headings[:len(j.headings)-1]
		}
		if block.Parent != abi.NoParent {
			block.Parent += first
		} else if j.open() < first && block.Kind != abi.Furniture && !block.Kind.Inner() {
			block.Parent = j.open()
		}
		if block.Kind == abi.Heading {
			j.headings = append(j.headings, first+i)
		}
		j.rows = j.rows.Append(block)
	}
}

// open returns the innermost open heading.
func (j *joiner) open() int {
	if len(j.headings) == 0 {
		return abi.NoParent
	}
	return j.headings[len(j.headings)-1]
}
