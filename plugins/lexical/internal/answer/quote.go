package answer

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/layout"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// Quote is a run of units in one passage.
type Quote struct {
	Evidence int
	abi.Span
	// first and last are its units, and best the likeliest of them.
	first, last, best int
	// belief is the sum of theirs, and against that of the quotes which differ
	// from it and are as current.
	belief, against float64
	// stands is whether it says something by itself, as an answer must.
	stands bool
}

// A quote's worth is its belief, less a share that grows with its length up to
// these. An answer is kept short, while a closest place may have its surroundings.
const answerCost, placeCost = 0.5, 0.1

// mostSentences is how many an answer has, not counting a list or its qualifiers.
const mostSentences = 3

func (r *Reading) quote(first, last int, beliefs []float64) Quote {
	q := Quote{Evidence: r.Units[first].Evidence, Span: abi.Span{r.Units[first].Span[0], r.Units[last].Span[1]}, first: first, last: last, best: first}
	for i := first; i <= last; i++ {
		q.belief += excess(beliefs[i], 0)
		if beliefs[i] > beliefs[q.best] {
			q.best = i
		}
	}
	return q
}

// Text returns a quote's bytes.
func (r *Reading) Text(q Quote) string { return r.in.Evidence[q.Evidence].Text[q.Span[0]:q.Span[1]] }

func (q Quote) worth(cost float64) float64 {
	return q.belief * (1 - cost*min(float64(q.Len())/layout.LongestQuote, 1))
}

// joins reports whether a quote that starts at first, and has reached the unit
// before next, may take in next. It must stay short enough, and under the frame of
// first, since that is the frame with which it is shown.
func (r *Reading) joins(first, next int) bool {
	from, to := &r.Units[first], &r.Units[next]
	if to.apart || to.Evidence != from.Evidence {
		return false
	}
	p := &r.passages[to.Evidence]
	parent := p.Blocks[to.block].Parent
	return (parent >= from.block || parent == p.Blocks[from.block].Parent) && to.chars[1]-from.chars[0] <= layout.LongestQuote
}

// likeliest returns the unit with the most belief, or -1 if none has any.
func likeliest(beliefs []float64) int {
	best, most := -1, 0.0
	for i, belief := range beliefs {
		if belief > most {
			best, most = i, belief
		}
	}
	return best
}

// leansBack reports whether a run of units needs the one before it, because it
// replies or refers to that, and whether there is room for it.
func (r *Reading) leansBack(first, last int) bool {
	u := &r.Units[first]
	if u.apart || r.governs(first-1) || r.Units[first-1].partial {
		return false
	}
	return (u.replies || !u.opens && r.refersBack(u.text)) && r.joins(first-1, first) && r.joins(first-1, last)
}

// governs reports whether the unit after this one stands under it.
func (r *Reading) governs(unit int) bool {
	p := &r.passages[r.Units[unit].Evidence]
	return unit+1 < p.end && p.Blocks[r.Units[unit+1].block].Parent == r.Units[unit].block
}

// answerAt returns what a person would highlight to answer with a unit.
func (r *Reading) answerAt(unit int, beliefs []float64) Quote {
	u := &r.Units[unit]
	if u.leads() {
		last, whole := r.endOfList(unit, beliefs)
		q := r.quote(unit, last, beliefs)
		q.stands = whole && !u.partial
		return q
	}
	if !u.canEndAnswer() {
		return r.quote(unit, unit, beliefs)
	}
	first, last := unit, unit
	if r.leansBack(unit, unit) && beliefs[unit-1] != shown {
		first--
	}
	// Neighbours come too if they are likely enough to be worth their length.
	best := r.quote(first, last, beliefs)
	for ; first > unit-mostSentences; first-- {
		for last = unit; last < first+mostSentences; last++ {
			if q := r.quote(first, last, beliefs); q.worth(answerCost) > best.worth(answerCost) {
				best = q
			}
			if !r.goesOn(first, last, beliefs) {
				break
			}
		}
		if u := &r.Units[first]; u.opens || u.apart || r.Units[first-1].partial || beliefs[first-1] == shown || !r.joins(first-1, unit) {
			break
		}
	}
	last, stands := r.withQualifiers(best.first, best.last, beliefs)
	best = r.quote(best.first, last, beliefs)
	best.stands = stands && !r.lacksCell(&r.Units[best.best])
	return best
}

// goesOn reports whether an answer can take in the next sentence of its block.
func (r *Reading) goesOn(first, last int, beliefs []float64) bool {
	return !r.Units[last].closes && r.hasRoom(first, last, beliefs) && r.Units[last+1].canEndAnswer()
}

// withQualifiers returns the last unit of a run that takes in the sentences which
// qualify it, as far as there is room. The check has the rest shown beside an
// answer, but a quote that is revoked without saying so cannot stand as one.
func (r *Reading) withQualifiers(first, last int, beliefs []float64) (end int, stands bool) {
	var sequels []sentence.Sequel
	for i := last + 1; i < r.passages[r.Units[last].Evidence].end && len(sequels) < sentence.MaxSequels; i++ {
		u := &r.Units[i]
		if !u.Prose() || u.isTitle() {
			break
		}
		sequels = append(sequels, sentence.Sequel{Text: u.text, Opens: u.opens})
	}
	count, revoked := sentence.Qualifiers(sequels)
	for end = last; end < last+count && r.hasRoom(first, end, beliefs) && r.Units[end+1].canEndAnswer(); {
		end++
	}
	return end, !revoked || end == last+count
}

// endOfList returns the last unit of what a lead-in introduces, as far as that
// can be quoted with it, and whether that is all.
func (r *Reading) endOfList(lead int, beliefs []float64) (last int, whole bool) {
	p, own := &r.passages[r.Units[lead].Evidence], r.Units[lead].block
	for last = lead; last+1 < p.end && p.Blocks[r.Units[last+1].block].Parent >= own && r.Units[last+1].kind != abi.Heading; last++ {
		if !r.hasRoom(lead, last, beliefs) || r.Units[last+1].partial {
			return last, false
		}
	}
	return last, last > lead && p.Blocks[r.Units[last].block].Span[1] <= len(p.Text)
}
