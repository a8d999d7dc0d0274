package batch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// maxAnswerJSON leaves room for the largest sources with every character escaped.
const maxAnswerJSON = 16 << 20

const answerForm = `write {"question": "…", "answer": "…", "sources": [{"doc_id": "…", "text": "…"}]}, or one such object on each line`

// Check is [Run] for answers that were written elsewhere. r has one [host.Answer]
// in JSON, or one on each line, in UTF-8 or in UTF-16 with a byte order mark.
func Check(ctx context.Context, r io.Reader, runner *host.Runner, options Options, report func(Job) error) (Summary, error) {
	jobs := func(yield func(Job) bool) {
		for number, line := range objects(r) {
			job := Job{Line: number, Err: line.err}
			var answer host.Answer
			if job.Err == nil {
				job.Err = parseAnswer(line.text, &answer)
			}
			if job.Err == nil {
				job.Spec, _, job.Err = answer.Spec()
			}
			job.run = func(ctx context.Context, _ record.Spec) (*host.Result, error) { return runner.Check(ctx, answer) }
			if !yield(job) {
				return
			}
		}
	}
	return Run(ctx, jobs, nil, options, report)
}

// objects gives each line, unless the first opens an object and does not close
// it. Then the whole text is one.
func objects(r io.Reader) iter.Seq2[int, line] {
	text := bufio.NewReader(formats.NewReader(r))
	var first []byte
	var err error
	for err == nil && len(bytes.TrimSpace(first)) == 0 {
		var next []byte
		next, err = text.ReadBytes('\n')
		first = append(first, next...)
	}
	all := io.MultiReader(bytes.NewReader(first), text)
	if _, err := jsontext.NewDecoder(bytes.NewReader(first)).ReadValue(); !errors.Is(err, io.ErrUnexpectedEOF) {
		return lines(all, maxAnswerJSON, errLongAnswer)
	}
	return func(yield func(int, line) bool) {
		whole, err := io.ReadAll(io.LimitReader(all, maxAnswerJSON+1))
		if len(whole) > maxAnswerJSON {
			err = errLongAnswer
		}
		yield(1, line{whole, err})
	}
}

var errLongAnswer = fmt.Errorf("it is longer than the %d bytes that an answer and its sources may have", maxAnswerJSON)

func parseAnswer(text []byte, answer *host.Answer) error {
	err := json.Unmarshal(text, answer, json.RejectUnknownMembers(true))
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	semantic, mistaken := errors.AsType[*json.SemanticError](err)
	switch {
	case malformed:
		err = fmt.Errorf("malformed JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	case mistaken && errors.Is(err, json.ErrUnknownName):
		err = fmt.Errorf("it has the unknown member %.200s", semantic.JSONPointer)
	case mistaken && semantic.JSONPointer != "":
		err = fmt.Errorf("%.200s has the wrong type", semantic.JSONPointer)
	case mistaken:
		err = errors.New("it is not a JSON object")
	case err == nil:
		return nil
	}
	return hint.Wrap(err, answerForm)
}
