package verify

import (
	"errors"
	"fmt"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

var errWithheld = errors.New("the corpus is withheld")

type passage struct {
	docID string
	span  abi.Span
}

// retrieved stands in for a withheld corpus with the run's own evidence. It
// can show that claims cite that evidence, but not where the evidence is from.
type retrieved map[passage]rules.Item

func retrievedBy(run *record.Run) retrieved {
	passages := retrieved{}
	for _, event := range run.Trace.Events {
		if evidence := event.Evidence; evidence != nil && evidence.Span != nil {
			passages[passage{evidence.DocID, *evidence.Span}] = rules.Item{Evidence: *evidence, Text: run.Texts[evidence.SHA256]}
		}
	}
	return passages
}

func (r retrieved) Passage(docID string, span abi.Span, _ bool) (*rules.Item, error) {
	item, ok := r[passage{docID, span}]
	if !ok || len(item.Text) != span.Len() {
		return nil, fmt.Errorf("%w: the run kept no such passage", rules.ErrInvalidHit)
	}
	return &item, nil
}

func (retrieved) Has(string) (bool, error) { return false, nil }

// Size is asked only of a check's sources, each of which is one passage.
func (r retrieved) Size(docID string) (size int, err error) {
	for kept := range r {
		if kept.docID == docID {
			size = max(size, kept.span[1])
		}
	}
	return size, nil
}

func (r retrieved) Cut(docID string, span abi.Span) (string, error) {
	if item, ok := r[passage{docID, span}]; ok {
		return item.Text, nil
	}
	return "", errWithheld
}
