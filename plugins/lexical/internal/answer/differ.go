package answer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
)

// amongDocuments compares a quote with what the other documents say on its point.
// It returns that of the current edition, and those that differ from it.
func (r *Reading) amongDocuments(q Quote, beliefs []float64) (current Quote, differing []Quote) {
	all := []Quote{q}
	for _, unit := range r.likeliestOfOthers(q, beliefs) {
		if !r.samePoint(q, r.quote(unit, unit, beliefs)) {
			continue
		}
		if other := r.answerAt(unit, beliefs); other.stands {
			all = append(all, other)
		}
	}
	current = q
	for _, other := range all {
		if r.outdates(other, current) {
			current = other
		}
	}
	for _, other := range all {
		if other.first == current.first {
			continue
		}
		how := r.compare(current, other)
		if how == differs {
			differing = append(differing, other)
		}
		// An older edition or a repetition is no rival, so its belief adds to ours.
		if how == repeats || r.outdates(current, other) {
			current.belief += other.belief
		} else if how == differs {
			current.against += other.belief
		}
	}
	return current, differing
}

// likeliestOfOthers returns the likeliest unit of each document but a quote's own.
func (r *Reading) likeliestOfOthers(q Quote, beliefs []float64) (units []int) {
	for i := range r.passages {
		p := &r.passages[i]
		best := likeliest(beliefs[p.first:p.end])
		if best < 0 || r.sameDocument(i, q.Evidence) {
			continue
		}
		best += p.first
		switch at := slices.IndexFunc(units, func(u int) bool { return r.sameDocument(i, r.Units[u].Evidence) }); {
		case at < 0:
			units = append(units, best)
		case beliefs[best] > beliefs[units[at]]:
			units[at] = best
		}
	}
	return units
}

func (r *Reading) editionOf(q Quote) search.Edition {
	for _, e := range r.editions {
		if e.DocID == r.in.Evidence[q.Evidence].DocID {
			return e
		}
	}
	return search.Edition{}
}

// outdates reports whether one quote's document is known to be in force rather
// than another's.
func (r *Reading) outdates(q, other Quote) bool {
	a, b := r.editionOf(q), r.editionOf(other)
	return !a.Superseded && (b.Superseded || b.Effective > 0 && a.Effective > b.Effective)
}

// samePoint reports whether another quote has as much to do with the question as
// the best. Of two editions, it is enough that both stand under one heading.
func (r *Reading) samePoint(best, other Quote) bool {
	const nearly = 0.9
	a, b := &r.Units[best.best], &r.Units[other.best]
	for t := range r.stems {
		// The question singles out the first by a name, or by its document's.
		singles := r.stems[t].Salient && present(a.found[t]+a.all[t]) || present(r.passages[a.Evidence].title[t])
		if singles && !present(b.found[t]) && !present(b.all[t]) {
			return false
		}
	}
	editions := r.outdates(best, other) || r.outdates(other, best)
	return b.Rank[coversFramed] >= nearly*a.Rank[coversFramed] || editions && a.section != "" && a.section == b.section && len(b.hits) > 0
}

// relation is how one quote stands to another on the same point.
type relation uint8

const (
	unclear relation = iota
	repeats          // in other words; see [Reading.copies] for the same
	differs
)

// compare says that two quotes differ if they have other figures, or one denies
// what the other says. Unless they are editions or a figure was asked for, most
// of their other words must be the same.
func (r *Reading) compare(q, other Quote) relation {
	const most, nearlyAll = 0.7, 0.9
	one, two := &r.Units[q.best], &r.Units[other.best]
	a, b := gistOf(one.text), gistOf(two.text)
	figures := len(a.figures) > 0 && len(b.figures) > 0 && !nested(a.figures, b.figures)
	alike := float64(shared(a.stems, b.stems)) >= most*float64(max(len(a.stems), len(b.stems)))
	asked := r.wants(question.Amount|question.Duration|question.Money) && two.Rank[covers] >= nearlyAll
	editions := r.outdates(q, other)
	switch {
	case figures && (alike || asked || editions), a.denies != b.denies && (alike || editions):
		return differs
	case editions && len(a.figures)+len(b.figures) == 0 && !nested(a.stems, b.stems):
		return differs
	case alike && len(a.figures) > 0 && slices.Equal(a.figures, b.figures) && !sameWords(one.text, two.text):
		return repeats
	}
	return unclear
}

// gist is what two sentences are compared by.
type gist struct {
	stems, figures []string
	denies         bool
}

var counting = strings.Fields("two three four five six seven eight nine ten eleven twelve")

func gistOf(text string) (g gist) {
	for _, term := range analysis.Terms(text) {
		switch word := term.Word; {
		case slices.Contains(counting, word):
			g.figures = append(g.figures, strconv.Itoa(2+slices.Index(counting, word)))
		case startsWithDigit(word) || question.IsNumeral([]byte(word)):
			g.figures = append(g.figures, word)
		case word == "not" || word == "no" || word == "never" || word == "cannot" || word == "t":
			g.denies = true
		case !question.SignOf(analysis.Hash(word)).Grammar:
			g.stems = append(g.stems, term.Stem)
		}
	}
	return g
}

func shared(a, b []string) (n int) {
	for _, word := range a {
		if slices.Contains(b, word) {
			n++
		}
	}
	return n
}

// nested reports whether one list has all of the other.
func nested(a, b []string) bool { return shared(a, b) == len(a) || shared(b, a) == len(b) }
