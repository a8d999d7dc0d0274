package execute

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/rules"
	"github.com/spanseal/spanseal/host/record"
)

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
		proposed, ids := m.ledger.Propose(move)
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
	var verdicts []rules.Verdicts
	for _, check := range s.node.Functions {
		input, excerpts, err := m.ledger.CheckInput(m.Spec.Description, m.history.proposed, m.Materials.Corpus, m.Materials.Contracts.Function(check).Outline)
		if err != nil {
			return err
		}
		if len(input.Claims) == 0 {
			break
		}
		m.ledger.MarkSettled(input.Claims, verdicts)
		arg, err := encode(input, excerpts)
		if err != nil {
			return err
		}
		_, result, err := s.call(ctx, check, arg)
		if err != nil {
			return err
		}
		verdicts = append(verdicts, rules.ReadVerdicts(check, result.Output, result.Fault))
	}
	s.commit = func() {
		for _, claim := range m.history.proposed {
			disposition := m.ledger.Dispose(claim.ID, verdicts)
			m.emit(s.node, record.Event{Type: record.ClaimDisposed, Disposition: &disposition})
		}
	}
	return nil
}
