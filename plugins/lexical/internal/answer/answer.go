// Package answer picks what in the evidence answers a question, if anything is
// likely to, and the places that come closest.
//
// The evidence is read as units: sentences, rows and blocks of code, each with
// the frame that governs it. One model shares out the belief that the answer is
// among them. The likeliest grows into a quote, and a second model gives the
// probability that this is right.
package answer

import (
	"math"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// method names how a claim's confidence comes about.
const method = "lexical-logistic-v2"

// mostPlaces is how many of the closest places are named.
const mostPlaces = 3

// Reason answers a question from its evidence.
func (m *Model) Reason(in abi.ReasonInput) abi.ReasonOutput { return m.Conclude(Read(in)) }

// Conclude returns the claims that are likely to be right, and the closest places
// beside them.
func (m *Model) Conclude(r *Reading) (out abi.ReasonOutput) {
	beliefs := m.beliefs(r)
	need, left := max(r.in.MinSupports, 1), r.in.MaxCitations
	if left < 1 {
		left = len(r.Units)
	}
	for ; left >= need && likeliest(beliefs) >= 0; left -= need {
		q, others := r.answer(beliefs), []Quote(nil)
		if len(out.Claims) == 0 {
			q, others = r.amongDocuments(q, beliefs)
		}
		claim, ok := m.claim(r, q, need)
		if ok {
			out.Claims = append(out.Claims, claim)
			r.spend(q, beliefs)
		} else if others != nil {
			out.Closest = append(out.Closest, r.show(q, beliefs, false))
		}
		for _, other := range others {
			out.Closest = append(out.Closest, r.show(other, beliefs, true))
		}
		if !ok {
			break
		}
	}
	for len(out.Closest) < mostPlaces {
		q, ok := r.place(beliefs)
		if !ok {
			break
		}
		out.Closest = append(out.Closest, r.show(q, beliefs, false))
	}
	out.Closest = out.Closest[:min(len(out.Closest), mostPlaces)]
	return out
}

// answer returns the quote around the likeliest unit.
func (r *Reading) answer(beliefs []float64) Quote {
	q := r.answerAt(likeliest(beliefs), beliefs)
	// Copies split what is one belief.
	for _, c := range r.copies(q)[1:] {
		q.belief += r.quote(c.first, c.last, beliefs).belief
	}
	return q
}

// spend marks a quote and its copies as shown.
func (r *Reading) spend(q Quote, beliefs []float64) {
	for _, c := range r.copies(q) {
		for i := c.first; i <= c.last; i++ {
			beliefs[i] = shown
		}
	}
}

func (r *Reading) show(q Quote, beliefs []float64, differs bool) abi.Place {
	r.spend(q, beliefs)
	return abi.Place{Ref: r.in.Evidence[q.Evidence].ID, Span: q.Span, Differs: differs}
}

// claim cites a quote if it is likely to be right, with as many other documents
// that say the same as are needed.
func (m *Model) claim(r *Reading, q Quote, need int) (abi.Claim, bool) {
	sure := m.Sure(r, q)
	if !q.stands || sure < m.Threshold || r.editionOf(q).Superseded {
		return abi.Claim{}, false
	}
	claim := abi.Claim{Kind: abi.Observed, Statement: r.Text(q), Confidence: math.Round(sure*100) / 100, ConfidenceMethod: method}
	cited := r.fromEachDocument(r.copies(q))
	if len(cited) < need {
		// An observed claim equals all its quotes, so other words make it derived.
		claim.Kind, cited = abi.Derived, r.fromEachDocument(slices.Concat(cited, r.agreeing(q)))
	}
	if len(cited) < need {
		return abi.Claim{}, false
	}
	for _, c := range cited[:need] {
		claim.Supports = append(claim.Supports, abi.Support{Ref: r.in.Evidence[c.Evidence].ID, Span: &c.Span})
	}
	return claim, true
}
