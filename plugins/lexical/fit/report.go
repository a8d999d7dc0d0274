package main

import (
	"fmt"
	"io"
	"math"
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

// judge returns the outcomes of a set's examples in a setting, in one language or all.
func judge(m *answer.Model, examples []example, set, setting, language string) (outcomes []outcome) {
	for i := range examples {
		e := &examples[i]
		if e.set != set || e.setting != setting || language != "" && e.language != language {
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

// table prints rows whose columns are parted by tabs.
type table struct{ io.Writer }

func (w table) head(name string) {
	fmt.Fprintf(w, "%s\tright\tprecision\tfound\tanswered\tof\tconfidence\n", name)
}

func (w table) row(name string, outcomes []outcome) {
	t := count(outcomes)
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%.0f\t%d\t%s\n", name, tenths(t.rightShare()), tenths(t.precision()), tenths(t.foundShare()),
		t.answered, len(outcomes), tenths(100*t.confidence/t.answered))
}

func tenths(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf("%.1f", x)
}

// report prints figures that each come from a fit which never saw their questions.
func report(out io.Writer, examples []example) {
	w := table{out}
	w.head("left out of the fit")
	var onPolicies, onNotices []outcome
	for _, set := range policies {
		outcomes := judge(fit(examples, set), examples, set, whole, "")
		w.row("policies/"+set, outcomes)
		onPolicies = append(onPolicies, outcomes...)
	}
	w.row("policies", onPolicies)
	onSelQA := judge(fit(examples, selqa), examples, selqa, whole, "")
	w.row(selqa, onSelQA)
	m := fit(examples, "")
	onXQuAD := judge(m, examples, heldOut, whole, "")
	for _, language := range languages {
		w.row("xquad/"+language, judge(m, examples, heldOut, whole, language))
	}
	w.row("xquad", onXQuAD)

	w.head("\nsetting")
	for _, setting := range []string{unnoted, alone, neighbour, stranger} {
		w.row("xquad, "+setting, judge(m, examples, heldOut, setting, ""))
	}
	for _, set := range notices {
		onNotices = append(onNotices, judge(fit(examples, set), examples, set, alone, "")...)
	}
	w.row("notices, "+alone, onNotices)

	fmt.Fprint(w, "\nconfidence\tpolicies\tselqa\txquad\n")
	for _, bin := range [][2]float64{{0.5, 0.79}, {0.8, 0.89}, {0.9, 1}} {
		fmt.Fprintf(w, "up to %.2f", bin[1])
		for _, outcomes := range [][]outcome{onPolicies, onSelQA, onXQuAD} {
			t := count(slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.confidence < bin[0] || o.confidence > bin[1] }))
			fmt.Fprintf(w, "\t%s of %.0f", tenths(t.precision()), t.answered)
		}
		fmt.Fprintln(w)
	}
}
