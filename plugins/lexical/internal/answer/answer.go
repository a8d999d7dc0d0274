// Package answer picks the sentences of the evidence that answer a question,
// or none if the evidence does not bear on it.
package answer

import (
	"math"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Method names how a claim's confidence comes about.
const Method = "lexical-logistic-v1"

// rivalCover is how much of the best sentence's cover of the question another
// document's needs, to answer about equally well.
const rivalCover = 0.85

// Claims quotes the best sentence, and the best of each other document that
// answers about equally well.
func (m *Model) Claims(in abi.ReasonInput) []abi.Claim {
	candidates := Candidates(in)
	judgements, best := m.Judge(candidates)
	if best < 0 || judgements[best].Bearing < m.Threshold {
		return nil
	}
	var rivals []int
	for i := range candidates {
		if candidates[i].Rank[covers] >= rivalCover*candidates[best].Rank[covers] && judgements[i].Bearing >= m.Threshold {
			rivals = append(rivals, i)
		}
	}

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
		if supports := p.supports(copies, need); len(supports) == need {
			// Overlapping passages and repeated sentences split one belief.
			pooled := Judgement{Bearing: judgements[next].Bearing}
			for _, i := range copies {
				pooled.Share += judgements[i].Share
			}
			claims = append(claims, abi.Claim{
				Kind: abi.Observed, Statement: p.text(next), Supports: supports,
				Confidence: math.Round(m.Sure(pooled)*100) / 100, ConfidenceMethod: Method,
			})
			left -= need
		}
		rivals = slices.DeleteFunc(rivals, func(i int) bool {
			return slices.ContainsFunc(copies, func(j int) bool { return p.sameDocument(i, j) })
		})
	}
	return claims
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

// copies returns a candidate, and then the others with the same words.
func (p picker) copies(first int) []int {
	copies, text := []int{first}, p.text(first)
	for i := range p.candidates {
		if i != first && p.candidates[i].Rank[logLength] == p.candidates[first].Rank[logLength] &&
			p.candidates[i].Rank[coversExactly] == p.candidates[first].Rank[coversExactly] &&
			slices.Equal(strings.Fields(p.text(i)), strings.Fields(text)) {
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
