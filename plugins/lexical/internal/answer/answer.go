// Package answer picks the sentences of the evidence that answer a question,
// or none if the evidence does not bear on it.
package answer

import (
	"math"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/grounding"
)

// method names how a claim's confidence comes about.
const method = "lexical-logistic-v1"

// Claims quotes the best sentence, and the best of each other document that
// answers about equally well.
func (m *Model) Claims(in abi.ReasonInput) []abi.Claim {
	candidates := Candidates(in)
	judgements, best := m.Judge(candidates)
	if best < 0 || !m.Admits(judgements[best]) {
		return nil
	}
	rivals := m.rivals(candidates, judgements, best)
	p := picker{in: in, candidates: candidates}
	var claims []abi.Claim
	need, left := max(in.MinSupports, 1), in.MaxCitations
	if left < 1 {
		left = len(candidates)
	}
	for left >= need && len(rivals) > 0 {
		next := rivals[0]
		for _, i := range rivals {
			if judgements[i].Share > judgements[next].Share {
				next = i
			}
		}
		copies := p.copies(next)
		// Copies split what is one belief.
		pooled := judgements[next]
		for _, i := range copies[1:] {
			pooled.Share += judgements[i].Share
		}
		kind, supports := abi.Observed, p.supports(copies, need)
		if len(supports) < need {
			// An observed claim equals all its quotes, so other words make it derived.
			copies = p.appendAgreeing(copies)
			kind, supports = abi.Derived, p.supports(copies, need)
		}
		if len(supports) == need {
			claims = append(claims, abi.Claim{
				Kind: kind, Statement: p.text(next), Supports: supports,
				Confidence: math.Round(m.Sure(pooled)*100) / 100, ConfidenceMethod: method,
			})
			left -= need
		}
		rivals = slices.DeleteFunc(rivals, func(i int) bool {
			return slices.ContainsFunc(copies, func(j int) bool { return p.sameDocument(i, j) })
		})
	}
	return claims
}

// rivals returns the best candidate and those that come close. One that lacks
// part of the subject must cover nearly as much as the best, hold a fair part of
// its share, and bear on the question firmly or no less than it does.
func (m *Model) rivals(candidates []Candidate, judgements []Judgement, best int) []int {
	const nearly, fairPart, firmly = 0.8, 0.1, 1
	var rivals []int
	for i, j := range judgements {
		near := candidates[i].Rank[covers] >= nearly*candidates[best].Rank[covers] &&
			j.Share >= fairPart*judgements[best].Share && j.Bearing >= min(firmly, judgements[best].Bearing)
		if (near || j.Overlap == Complete) && m.Admits(j) {
			rivals = append(rivals, i)
		}
	}
	return rivals
}

// picker finds the supports of a claim.
type picker struct {
	in         abi.ReasonInput
	candidates []Candidate
}

func (p picker) evidence(i int) *abi.Evidence { return &p.in.Evidence[p.candidates[i].Evidence] }

func (p picker) text(i int) string {
	span := p.candidates[i].Span
	return p.evidence(i).Text[span[0]:span[1]]
}

// sameDocument also holds for copies of a document under different ids, as far
// as their passages show it.
func (p picker) sameDocument(i, j int) bool {
	a, b := p.evidence(i), p.evidence(j)
	return a.DocID != "" && a.DocID == b.DocID || a.Text == b.Text
}

// copies returns a candidate, and then those with the same words in other
// passages, one from each.
func (p picker) copies(first int) []int {
	copies, own, words := []int{first}, &p.candidates[first], strings.Fields(p.text(first))
	for i := range p.candidates {
		c := &p.candidates[i]
		if c.Evidence != own.Evidence && c.Evidence != p.candidates[copies[len(copies)-1]].Evidence &&
			c.Rank[length] == own.Rank[length] && slices.Equal(strings.Fields(p.text(i)), words) {
			copies = append(copies, i)
		}
	}
	return copies
}

// appendAgreeing appends the candidates of other documents that say what the
// first copy says.
func (p picker) appendAgreeing(copies []int) []int {
	first := copies[0]
	for i := range p.candidates {
		if c := &p.candidates[i]; c.Rank[covers] > 0 &&
			!slices.ContainsFunc(copies, func(j int) bool { return p.sameDocument(i, j) }) &&
			grounding.Agree(p.evidence(first), p.candidates[first].Span, p.evidence(i), c.Span) {
			copies = append(copies, i)
		}
	}
	return copies
}

// supports cites up to limit copies, each from another document.
func (p picker) supports(copies []int, limit int) []abi.Support {
	var supports []abi.Support
	for n, i := range copies {
		if len(supports) < limit && !slices.ContainsFunc(copies[:n], func(j int) bool { return p.sameDocument(i, j) }) {
			supports = append(supports, abi.Support{Ref: p.evidence(i).ID, Span: &p.candidates[i].Span})
		}
	}
	return supports
}
