package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/lexical/words/wordstest"
	"github.com/spanseal/spanseal/plugins/semantic/internal/reason"
)

// tally counts what became of examples, as the eval command does. The right
// place is found if it is among the first three shown.
type tally struct{ answerable, unanswerable, answered, right, refused, found float64 }

func (t tally) plus(other tally) tally {
	return tally{
		t.answerable + other.answerable, t.unanswerable + other.unanswerable, t.answered + other.answered,
		t.right + other.right, t.refused + other.refused, t.found + other.found,
	}
}

func (t tally) precision() float64 { return 100 * t.right / t.answered }

func (e *example) conclude(w *reason.Weights) abi.ReasonOutput {
	if e.study == nil {
		return words.Reason(e.ReasonInput)
	}
	return w.Conclude(e.study)
}

// judge counts the examples of some sets, in one language or all.
func judge(w *reason.Weights, examples []example, language string, sets ...string) (t tally) {
	count := func(sum *float64, holds bool) {
		if holds {
			*sum++
		}
	}
	for i := range examples {
		e := &examples[i]
		if !slices.Contains(sets, e.set) || language != "" && e.language != language {
			continue
		}
		out := e.conclude(w)
		shown, answered := wordstest.Shown(out), len(out.Claims) > 0
		count(&t.answerable, !e.Expected.Abstain)
		count(&t.unanswerable, e.Expected.Abstain)
		count(&t.answered, answered)
		count(&t.right, answered && e.answeredAt(shown[0]))
		count(&t.refused, !answered && e.Expected.Abstain)
		count(&t.found, slices.ContainsFunc(shown[:min(len(shown), 3)], e.answeredAt))
	}
	return t
}

// report prints figures that each come from a fit which never saw their questions.
func report(out io.Writer, name string, examples []example) {
	row := func(name string, t tally) {
		if t.answerable > 0 {
			fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.1f\t%.1f\t%.0f\t%.0f\n", name, 100*t.right/t.answerable, t.precision(),
				100*t.found/t.answerable, 100*t.refused/t.unanswerable, t.answered, t.answerable+t.unanswerable)
		}
	}
	fmt.Fprint(out, name+"\tright\tprecision\tfound\trefused\tanswered\tof\n")
	for _, group := range []struct {
		name string
		sets []string
	}{{"policies", policies}, {"notices", notices}, {"paraphrases", paraphrases}} {
		var all tally
		for _, set := range group.sets {
			if !slices.ContainsFunc(examples, func(e example) bool { return e.set == set }) {
				continue
			}
			t := judge(fit(examples, set), examples, "", set)
			row("  "+set, t)
			all = all.plus(t)
		}
		row(group.name, all)
	}
	w := fit(examples)
	row(selqa, judge(w, examples, "", selqa))
	for _, language := range languages {
		row("  "+language, judge(w, examples, language, heldOut))
	}
	row(heldOut, judge(w, examples, "", heldOut))
}
