package corrections

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/eval"
)

// Suite returns the JSON Lines of a suite for the corpus of that name, with a case
// for each corrected question. The latest correction that says what is right
// decides, so one that is only [Wrong] makes no case.
func Suite(ctx context.Context, h *host.Host, corpus string) ([]byte, error) {
	listed, err := List(h, Query{Corpus: corpus})
	if err != nil {
		return nil, err
	}
	read, err := Read(ctx, h, slices.DeleteFunc(listed, func(c Logged) bool { return c.Kind == Wrong }))
	if err != nil {
		return nil, err
	}
	var suite bytes.Buffer
	decided := map[string]bool{}
	for _, c := range read {
		if decided[c.Question] {
			continue
		}
		decided[c.Question] = true
		err := json.MarshalWrite(&suite, struct {
			ID          string        `json:"id"`
			Description string        `json:"description"`
			Expected    eval.Expected `json:"expected"`
		}{fmt.Sprint("correction-", c.Entry), c.Question, c.expected()})
		if err != nil {
			return nil, err
		}
		suite.WriteByte('\n')
	}
	return suite.Bytes(), nil
}

// expected prefers a passage's words to its span, which any edit above it would move.
func (l Logged) expected() eval.Expected {
	switch {
	case l.Kind == Unanswerable:
		return eval.Expected{Abstain: true}
	case l.Quote != "":
		return eval.Expected{Contains: l.Quote}
	}
	return eval.Expected{DocID: l.DocID, Span: l.Span}
}
