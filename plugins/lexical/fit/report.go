package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spanseal/spanseal/plugins/lexical/internal/answer"
	"github.com/spanseal/spanseal/plugins/lexical/internal/suite"
)

// outcome is what became of an example, as the eval command counts it.
type outcome struct {
	answerable, answered, right bool
	// found is whether the right place is among the first three shown.
	found      bool
	confidence float64
}

// judge returns the outcomes of a set's examples, in one language or all.
func judge(m *answer.Model, examples []example, set, language string) (outcomes []outcome) {
	for i := range examples {
		e := &examples[i]
		if e.set != set || language != "" && e.language != language {
			continue
		}
		out := m.Conclude(e.reading)
		shown := suite.Shown(out)
		o := outcome{answerable: !e.Expected.Abstain, found: slices.ContainsFunc(shown[:min(len(shown), 3)], e.answeredAt)}
		if len(out.Claims) > 0 {
			o.answered, o.right, o.confidence = true, e.answeredAt(shown[0]), out.Claims[0].Confidence
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// tally counts outcomes.
type tally struct{ answerable, answered, right, found, confidence float64 }

func count(outcomes []outcome) (t tally) {
	add := func(sum *float64, holds bool) {
		if holds {
			*sum++
		}
	}
	for _, o := range outcomes {
		add(&t.answerable, o.answerable)
		add(&t.answered, o.answered)
		add(&t.right, o.right)
		add(&t.found, o.found)
		t.confidence += o.confidence
	}
	return t
}

// These are percentages: of the questions that have an answer, but for precision,
// which is of the answers given.

func (t tally) rightShare() float64 { return 100 * t.right / t.answerable }
func (t tally) foundShare() float64 { return 100 * t.found / t.answerable }
func (t tally) precision() float64  { return 100 * t.right / t.answered }

// report prints figures that each come from a fit which never saw their questions.
func report(w io.Writer, examples []example) {
	const layout = "%-30v %6v %10v %6v %8v %11v %10v\n"
	row := func(name string, outcomes []outcome, threshold any) {
		t, tenths := count(outcomes), func(x float64) string { return fmt.Sprintf("%.1f", x) }
		fmt.Fprintf(w, layout, name, tenths(t.rightShare()), tenths(t.precision()), tenths(t.foundShare()),
			t.answered, tenths(100*t.confidence/t.answered), threshold)
	}
	fmt.Fprintf(w, layout, "unseen by its fit", "right", "precision", "found", "answers", "confidence", "threshold")
	var all []outcome
	for _, set := range policies {
		m := fit(examples, set)
		outcomes := judge(m, examples, set, "")
		row("policies/"+set, outcomes, m.Threshold)
		all = append(all, outcomes...)
	}
	row("policies", all, "")
	m := fit(examples, selqa)
	row(selqa, judge(m, examples, selqa, ""), m.Threshold)
	m = fit(examples, "")
	for _, language := range languages {
		row("xquad/"+language+", held-out half", judge(m, examples, heldOut, language), m.Threshold)
	}
	row(heldOut, judge(m, examples, heldOut, ""), m.Threshold)
}
