package main

import (
	"slices"

	"github.com/spanseal/spanseal/plugins/internal/logistic"
	"github.com/spanseal/spanseal/plugins/semantic/internal/reason"
)

// trust scales the ranking's examples down against the penalty on large weights,
// since they are few for so many features.
const trust = 0.3

// fit fits the ranking, then the confidence in what that picks, and then the
// threshold. It sees nothing of the unseen sets, SelQA or XQuAD's held-out half.
func fit(examples []example, unseen ...string) *reason.Weights {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e example) bool {
		return e.study == nil || e.set == selqa || e.set == heldOut || slices.Contains(unseen, e.set)
	})
	w := new(reason.Weights)
	var ranks, confidences []logistic.Choice
	for i := range examples {
		if choice := examples[i].amongOptions(); slices.Contains(choice.Chosen, true) {
			ranks = append(ranks, choice)
		}
	}
	logistic.Solve(w.Rank[:], ranks)
	for i := range examples {
		e := &examples[i]
		if q, _, found := w.Guide(e.study).Best(); found && q.Stands() {
			features := e.study.Features(q)
			confidences = append(confidences, logistic.YesOrNo(features[:], e.answeredBy(q.Evidence, q.Span), e.weight))
		}
	}
	logistic.Solve(w.Confidence[:], confidences)
	w.Threshold = threshold(w, examples)
	return w
}

func (e *example) amongOptions() logistic.Choice {
	choice := logistic.Choice{Weight: trust * e.weight}
	for i := range e.study.Options {
		o := &e.study.Options[i]
		unit := &e.study.Units[o.Unit]
		choice.Options, choice.Chosen = append(choice.Options, o.Rank[:]), append(choice.Chosen, e.answeredBy(unit.Evidence, unit.Span))
	}
	return choice
}

// The percentage of answers that must be right among the examples of a fit. Each
// leaves a margin, above 85 and 90, for questions that it has not seen.
const policyPrecision, xquadPrecision = 87, 92

// leastThreshold holds however well the examples fit, in hundredths.
const leastThreshold = 75

// threshold returns the least confidence, in hundredths, that gives the policies
// and XQuAD their precision, as far as they are among the examples.
func threshold(w *reason.Weights, examples []example) float64 {
	enough := func(t tally, precision float64) bool { return t.answered == 0 || t.precision() >= precision }
	for hundredths := leastThreshold; hundredths < 100; hundredths++ {
		w.Threshold = float64(hundredths) / 100
		if enough(judge(w, examples, "", policies...), policyPrecision) && enough(judge(w, examples, "", tuning), xquadPrecision) {
			return w.Threshold
		}
	}
	return 1
}
