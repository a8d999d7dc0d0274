package rules

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/record"
)

// contextBytes is how much of a document on either side of a passage a check
// sees.
const contextBytes = 400

// Show returns evidence as a plugin sees it, with its outline if that is asked for,
// and the document text in that.
func Show(items []*Item, outline bool) (evidence []abi.Evidence, excerpts []record.Excerpt) {
	for _, item := range items {
		shown := abi.Evidence{ID: item.ID, DocID: item.DocID, Title: item.Title, Score: item.Score, Text: item.Text}
		if outline {
			shown.Outline = item.Outline
		}
		evidence = append(evidence, shown)
		if item.Span != nil {
			excerpts = append(excerpts, record.Excerpt{DocID: item.DocID, Span: *item.Span, Text: item.Text})
		}
	}
	return evidence, excerpts
}

// CheckInput returns what a check is asked about claims: those that are worth its
// time, and the evidence that they cite with the text around it. documents may be nil.
func (l *Ledger) CheckInput(question string, claims []record.Claim, documents *corpus.Snapshot, outline bool) (abi.CheckInput, []record.Excerpt, error) {
	checkable, cited := l.Checkable(claims)
	input := abi.CheckInput{Question: question, Claims: checkable}
	if l.constraints.MinSupports > 1 {
		input.MinSupports = l.constraints.MinSupports
	}
	var excerpts []record.Excerpt
	for _, item := range cited {
		shown, quoted := Show([]*Item{item}, outline)
		evidence := shown[0]
		evidence.Asked = item.Asked()
		if item.Span != nil && documents != nil {
			context, err := addContext(&evidence, item, documents)
			if err != nil {
				return input, nil, err
			}
			quoted = append(quoted, context...)
		}
		input.Evidence, excerpts = append(input.Evidence, evidence), append(excerpts, quoted...)
	}
	return input, excerpts, nil
}

// addContext gives evidence the text on either side of it, and returns that.
func addContext(evidence *abi.Evidence, item *Item, documents *corpus.Snapshot) (excerpts []record.Excerpt, err error) {
	before, after, err := documents.Around(item.DocID, *item.Span, contextBytes)
	if err != nil {
		return nil, err
	}
	for _, side := range []struct {
		span abi.Span
		text *string
	}{{before, &evidence.Before}, {after, &evidence.After}} {
		if *side.text, err = documents.Cut(item.DocID, side.span); err != nil {
			return nil, err
		}
		if *side.text != "" {
			excerpts = append(excerpts, record.Excerpt{DocID: item.DocID, Span: side.span, Text: *side.text})
		}
	}
	return excerpts, nil
}
