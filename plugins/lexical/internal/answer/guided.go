package answer

import (
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// Guided is a reading whose units another reasoner has weighed. It turns those
// beliefs into quotes and places by the same rules as [Model.Conclude].
type Guided struct {
	*Reading
	beliefs []float64
}

// Guide takes each unit's share of the belief that the answer is among them.
func (r *Reading) Guide(beliefs []float64) Guided {
	for i, belief := range beliefs {
		// A place must cover some of the subject. A model may have found that in other
		// words, so each unit that it believes in counts as covering a trace.
		if covered := &r.Units[i].Rank[coversFramed]; belief > 0 && *covered == 0 {
			*covered = math.SmallestNonzeroFloat32
		}
	}
	return Guided{r, beliefs}
}

// Least returns the shortest quote that makes sense of a unit.
func (g Guided) Least(unit int) Quote { return g.answerAt(unit, g.beliefs) }

// Best returns the likeliest quote of a current document, and those that differ
// from it. There is none if nothing is believed in.
func (g Guided) Best() (q Quote, differing []Quote, found bool) {
	if likeliest(g.beliefs) < 0 {
		return Quote{}, nil, false
	}
	q, differing = g.amongDocuments(g.answer(g.beliefs), g.beliefs)
	return g.widen(q), differing, true
}

// wideCost is what a widened quote of the greatest length loses of its worth.
const wideCost = 0.25

// widen takes in the sentences and items around an answer, as far as the
// belief in them is worth their length. A model often finds the right few lines
// without knowing which of them answers.
func (g Guided) widen(q Quote) Quote {
	// Other documents would have to agree with all of a wider quote.
	if !q.stands || g.in.MinSupports > 1 {
		return q
	}
	own := g.quote(q.first, q.last, g.beliefs)
	best := own
	for first := q.first; first == q.first || g.reaches(first, q.last); first-- {
		for last := q.last; ; last++ {
			if wide := g.quote(first, last, g.beliefs); wide.worth(wideCost) > best.worth(wideCost) && g.unambiguous(first, last) {
				best = wide
			}
			if !g.hasRoom(first, last, g.beliefs) || g.Units[last+1].partial {
				break
			}
		}
	}
	if best.first < q.first && g.leansBack(best.first, best.last) {
		best = g.quote(best.first-1, best.last, g.beliefs)
	}
	last, stands := g.withQualifiers(best.first, best.last, g.beliefs)
	if !stands {
		return q
	}
	best = g.quote(best.first, last, g.beliefs)
	// What copies and other documents gave to the quote stays with it.
	q.belief += best.belief - own.belief
	q.Span, q.first, q.last = best.Span, best.first, best.last
	return q
}

// unambiguous reports whether a run of units can be read as one answer. A second
// row or list would give a rival answer, such as another city's limit.
func (g Guided) unambiguous(first, last int) bool {
	lists := 0
	for i := first; i <= last; i++ {
		if g.Units[i].kind == abi.Row {
			return false
		}
		if g.Units[i].leads() {
			lists++
		}
	}
	return lists <= 1 && g.Units[last].canEndAnswer()
}

// reaches reports whether a run of whole units can be quoted as one.
func (g Guided) reaches(first, last int) bool {
	if first < 0 || g.Units[first].partial {
		return false
	}
	for next := first + 1; next <= last; next++ {
		if !g.joins(first, next) {
			return false
		}
	}
	return true
}

// Cite returns the claim that a quote answers the question, without a confidence,
// if the quote can stand as an answer and has all the supports that are needed.
func (g Guided) Cite(q Quote) (abi.Claim, bool) {
	need := max(g.in.MinSupports, 1)
	if 0 < g.in.MaxCitations && g.in.MaxCitations < need {
		return abi.Claim{}, false
	}
	return new(Model).claim(g.Reading, q, need)
}

// Show returns the place of a quote, which is then not offered again.
func (g Guided) Show(q Quote, differs bool) abi.Place { return g.show(q, g.beliefs, differs) }

// Next returns what is most worth reading, among all that has not been shown.
func (g Guided) Next() (Quote, bool) { return g.place(g.beliefs) }

// Unit returns the number of the likeliest of a quote's units.
func (q Quote) Unit() int { return q.best }

// Stands reports whether a quote says something by itself, as an answer must.
func (q Quote) Stands() bool { return q.stands }

// Belief returns the belief in a quote, and in those that differ from it.
func (q Quote) Belief() (own, against float64) { return q.belief, q.against }

// WantsFact reports whether the question asks for an amount, a time or a name.
func (r *Reading) WantsFact() bool { return r.wants(^(question.Ruling | question.Method)) }

// Prose reports whether a unit is a sentence, and no row or code.
func (u *Unit) Prose() bool {
	return u.kind != abi.Row && u.kind != abi.CodeBlock && u.kind != abi.Field
}

// Cover returns the share of the question's subject that a unit has, with its frame.
func (u *Unit) Cover() float64 { return u.Rank[coversFramed] }

// Cues are those of this package's features that the semantic plugin fits beside
// its neural models' scores.
var (
	unitCues = [...]int{
		covers, coversFramed, coversNames, coversNumbers, coversFirst, titleCovers, topicNamed, previousAdds, nextAdds, sharesPairs,
		length, isLabel, isCode, isItem, isLead, hasLink, givesAmount, countsSubject, givesNumber, givesName, givesUnit, givesMoment, givesRuling,
	}
	quoteCues = [...]int{
		weightFound, weightMissed, nameMissed, missedKnown, corpusLacks, swapped, lacksFigure, lacksCount, lacksName, wantsRuling, wantsMethod,
		smallThingMissed, smallSwapped, smallLacks,
	}
)

// The number of cues of a unit, and of a quote.
const (
	UnitCues  = len(unitCues)
	QuoteCues = len(quoteCues)
)

// Cues returns what a unit's words say of its rank.
func (u *Unit) Cues() (cues [UnitCues]float64) {
	for i, feature := range unitCues {
		cues[i] = u.Rank[feature]
	}
	return cues
}

// Cues returns what a quote's words say of whether it answers the question.
func (r *Reading) Cues(q Quote) (cues [QuoteCues]float64) {
	features := r.Features(q)
	for i, feature := range quoteCues {
		cues[i] = features[feature]
	}
	return cues
}
