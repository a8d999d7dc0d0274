package main

import (
	"slices"

	"github.com/spanseal/spanseal/plugins/internal/logistic"
	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
)

// fit fits the ranking, then the confidence in what that picks, and then the
// threshold. It sees nothing of one set, nor of XQuAD's held-out half.
func fit(examples []example, unseen string) *answer.Model {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e example) bool { return e.set == unseen || e.set == heldOut })
	m := new(answer.Model)
	var ranks, confidences []logistic.Choice
	for i := range examples {
		if e := &examples[i]; e.setting == whole && slices.Contains(e.right, true) {
			ranks = append(ranks, e.amongUnits())
		}
	}
	logistic.Solve(m.Rank[:], ranks)
	for i := range examples {
		e := &examples[i]
		if q, ok := m.Best(e.reading); ok {
			features := e.reading.Features(q)
			confidences = append(confidences, logistic.YesOrNo(features[:], e.answeredBy(q.Evidence, q.Span), e.weight))
		}
	}
	logistic.Solve(m.Confidence[:], confidences)
	m.Threshold = max(threshold(m, examples, policyPrecision, policies...), threshold(m, examples, xquadPrecision, tuning))
	return m
}

func (e *example) amongUnits() logistic.Choice {
	c := logistic.Choice{Weight: e.weight}
	for i := range e.reading.Units {
		if u := &e.reading.Units[i]; !u.Silent {
			c.Options, c.Chosen = append(c.Options, u.Rank[:]), append(c.Chosen, e.right[i])
		}
	}
	return c
}

// The percentage of answers that must be right among the examples of a fit. Each
// leaves a margin, above 70 and 90, for questions that it has not seen.
const policyPrecision, xquadPrecision = 80, 92

// threshold returns the least confidence, in hundredths from a half, that gives
// some sets a precision.
func threshold(m *answer.Model, examples []example, precision float64, sets ...string) float64 {
	var outcomes []outcome
	for i := range examples {
		e := &examples[i]
		if !slices.Contains(sets, e.set) || e.setting != whole {
			continue
		}
		if q, ok := m.Best(e.reading); ok {
			outcomes = append(outcomes, outcome{answered: true, confidence: m.Probability(e.reading, q), right: e.answeredBy(q.Evidence, q.Span)})
		}
	}
	for hundredths := 50; hundredths < 100; hundredths++ {
		least := float64(hundredths) / 100
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool { return o.confidence < least })
		if count(outcomes).precision() >= precision {
			return least
		}
	}
	return 1
}
