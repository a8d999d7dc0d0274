package execute

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/ledger"
	"github.com/spanseal/spanseal/host/record"
)

// contextBytes is how much of a document on either side of a passage a check
// sees.
const contextBytes = 400

// derive asks the reasoner for its move.
func (s *step) derive(ctx context.Context) error {
	m := s.m
	arg, err := encode(m.reasonInput())
	if err != nil {
		return err
	}
	_, result, err := s.call(ctx, s.node.Functions[0], arg)
	if err != nil || result.Fault != nil {
		return err
	}
	var move abi.ReasonOutput
	if err := json.Unmarshal(result.Output, &move); err != nil {
		return fmt.Errorf("the output of %s: %w", s.node.Functions[0], err)
	}
	s.commit = func() {
		if m.Descriptor.HasAgent() {
			m.history = history{}
		}
		proposed, ids := m.ledger.Propose(move.Claims)
		m.history.move, m.history.proposed, m.history.claims = move, proposed, append(m.history.claims, ids...)
		for i := range proposed {
			m.emit(s.node, record.Event{Type: record.ClaimProposed, Claim: &proposed[i]})
		}
		if !m.graph.Extend(s.node, move) {
			s.failure = record.RoundsExhausted
		}
	}
	return nil
}

// verify puts the reasoner's new claims to every check, and disposes of them.
func (s *step) verify(ctx context.Context) error {
	m := s.m
	var reviews []ledger.Review
	if claims, cited := m.ledger.Checkable(m.history.proposed); len(claims) > 0 {
		input, excerpts, err := CheckInput(m.Spec.Description, m.ledger.Constraints().MinSupports, claims, cited, m.Corpus)
		if err != nil {
			return err
		}
		arg, err := encode(input, excerpts)
		if err != nil {
			return err
		}
		for _, check := range s.node.Functions {
			_, result, err := s.call(ctx, check, arg)
			if err != nil {
				return err
			}
			reviews = append(reviews, ledger.ReadReview(check, result.Output, result.Fault))
		}
	}
	s.commit = func() {
		for _, claim := range m.history.proposed {
			disposition := m.ledger.Dispose(claim.ID, reviews)
			m.emit(s.node, record.Event{Type: record.ClaimDisposed, Disposition: &disposition})
		}
	}
	return nil
}

// CheckInput returns what a check is asked: the claims, and the evidence that
// they cite with the text around it. documents may be nil.
func CheckInput(question string, minSupports int, claims []abi.CheckedClaim, cited []*ledger.Item, documents *corpus.Snapshot) (abi.CheckInput, []record.Excerpt, error) {
	input := abi.CheckInput{Question: question, Claims: claims}
	if minSupports > 1 {
		input.MinSupports = minSupports
	}
	var excerpts []record.Excerpt
	for _, item := range cited {
		described, quoted := describe([]*ledger.Item{item})
		evidence := described[0]
		evidence.Asked = item.Asked()
		if item.Span != nil && documents != nil {
			before, after, err := documents.Around(item.DocID, *item.Span, contextBytes)
			if err != nil {
				return input, nil, err
			}
			for _, side := range []struct {
				span abi.Span
				text *string
			}{{before, &evidence.Before}, {after, &evidence.After}} {
				if *side.text, err = documents.Cut(item.DocID, side.span); err != nil {
					return input, nil, err
				} else if *side.text != "" {
					quoted = append(quoted, record.Excerpt{DocID: item.DocID, Span: side.span, Text: *side.text})
				}
			}
		}
		input.Evidence, excerpts = append(input.Evidence, evidence), append(excerpts, quoted...)
	}
	return input, excerpts, nil
}
