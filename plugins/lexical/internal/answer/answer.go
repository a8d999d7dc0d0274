// Package answer picks what in the evidence answers a question, if anything is
// likely to, and the places that come closest.
//
// The evidence is read as units: sentences, rows and blocks of code, each with
// the frame (headings, lead-in, table head) that governs it. Units are compared
// with the question's subject, which is the stems of its words less its grammar.
// For "How long are invoices kept?" that is "long", "invoic" and "keep".
//
// One logistic model gives each unit a belief: the probability that it is the
// answer, if any unit is. The likeliest grows into a quote. A second model gives
// the probability that this quote does answer, which becomes the claim's
// confidence. Command fit finds the weights of both.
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
			r.markShown(q, beliefs)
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
	// The same words in two places share the belief that either would have alone.
	for _, c := range r.copies(q)[1:] {
		q.belief += r.quote(c.first, c.last, beliefs).belief
	}
	return q
}

// markShown keeps a quote and its copies from being offered again.
func (r *Reading) markShown(q Quote, beliefs []float64) {
	for _, c := range r.copies(q) {
		for i := c.first; i <= c.last; i++ {
			beliefs[i] = shown
		}
	}
}

func (r *Reading) show(q Quote, beliefs []float64, differs bool) abi.Place {
	r.markShown(q, beliefs)
	return abi.Place{Ref: r.in.Evidence[q.Evidence].ID, Span: q.Span, Differs: differs}
}

// claim cites a quote if it is likely to be right, with as many other documents
// that say the same as are needed.
func (m *Model) claim(r *Reading, q Quote, need int) (abi.Claim, bool) {
	probability := m.Probability(r, q)
	if !q.stands || probability < m.Threshold || r.editionOf(q).Superseded {
		return abi.Claim{}, false
	}
	claim := abi.Claim{Kind: abi.Observed, Statement: r.Text(q), Confidence: math.Round(probability*100) / 100, ConfidenceMethod: method}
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
