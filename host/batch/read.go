package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const lineForm = `write one spec a line, such as {"description": "How long are invoices kept?"}`

// Read parses one spec from each line that is not blank, as the lines arrive.
// The text is UTF-8, or UTF-16 with a byte order mark. A bad line is a job with
// an error; so is a failure to read, which ends the sequence.
func Read(r io.Reader) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		for number, line := range specLines(r) {
			job := Job{Line: number, Err: line.err}
			if job.Err == nil {
				job.Spec, job.Err = parse(line.text)
			}
			if !yield(job) {
				return
			}
		}
	}
}

// Count returns how many jobs [Read] would give, without parsing them.
func Count(r io.Reader) (n int) {
	for range specLines(r) {
		n++
	}
	return n
}

type line struct {
	text []byte
	err  error
}

func specLines(r io.Reader) iter.Seq2[int, line] {
	tooLong := hint.Wrap(fmt.Errorf("it is longer than the %d bytes that a spec may have", record.MaxSpecBytes), lineForm)
	return lines(formats.NewReader(r), record.MaxSpecBytes, tooLong)
}

// lines gives those that are not blank, by number, each valid until the next.
func lines(r io.Reader, longest int, tooLong error) iter.Seq2[int, line] {
	return func(yield func(int, line) bool) {
		reader := bufio.NewReaderSize(r, longest+len("\r\n"))
		for number := 1; ; number++ {
			text, err := reader.ReadSlice('\n')
			// Joining files leaves a byte order mark at the start of a line.
			next := line{text: bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))}
			for errors.Is(err, bufio.ErrBufferFull) {
				next.err = tooLong
				_, err = reader.ReadSlice('\n')
			}
			if err != nil && !errors.Is(err, io.EOF) {
				next.err = err
			}
			if (len(next.text) > 0 || next.err != nil) && !yield(number, next) || err != nil {
				return
			}
		}
	}
}

func parse(text []byte) (record.Spec, error) {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return record.Spec{}, hint.Wrap(errors.New("it is not UTF-8 text"), "save the file as UTF-8")
	}
	if text[0] != '{' {
		return record.Spec{}, hint.Wrap(errors.New("it is not a JSON object"), lineForm)
	}
	spec, err := record.ParseSpec(text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = hint.Wrap(fmt.Errorf("malformed JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err), lineForm)
	}
	return spec, err
}
