package reason

import (
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/logistic"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// method names how a claim's confidence comes about.
const method = "semantic-logistic-v1"

// unknownLanguage follows lexical's method when the answer is left to words.
const unknownLanguage = " (words alone: the models do not know this language)"

// mostPlaces is how many of the closest places are named.
const mostPlaces = 3

// sharpness is below 1 so that a quote more often takes in a likely neighbour.
const sharpness = 0.7

// Weights are those of two logistic models, which the fit command finds.
type Weights struct {
	// Rank scores a unit against the others.
	Rank [rankFeatures]float64
	// Confidence gives the log odds that a quote answers the question.
	Confidence [confidenceFeatures]float64
	// Threshold is the least confidence with which an answer is given.
	Threshold float64
}

// Reason answers a question from its evidence. The reader may be nil. byWords
// says that the models were not asked, since they do not know the language.
func Reason(in abi.ReasonInput, reranker Reranker, reader Reader) (out abi.ReasonOutput, byWords bool) {
	study := Examine(in, reranker, reader)
	switch {
	case study == nil:
		out = words.Reason(in)
		for i := range out.Claims {
			out.Claims[i].ConfidenceMethod += unknownLanguage
		}
		return out, true
	case reader == nil:
		return withoutReader.Conclude(study), false
	}
	out = withReader.Conclude(study)
	for i := range out.Claims {
		study.mark(&out.Claims[i])
	}
	return out, false
}

// Conclude returns the answer if it is likely to be right, and the closest places.
func (w *Weights) Conclude(s *Study) (out abi.ReasonOutput) {
	guided := w.Guide(s)
	best, differing, found := guided.Best()
	if !found {
		return out
	}
	claim, stands := guided.Cite(best)
	if sure := w.Sure(s, best); stands && sure >= w.Threshold {
		claim.Confidence, claim.ConfidenceMethod = math.Round(sure*100)/100, method
		out.Claims = []abi.Claim{claim}
		guided.Show(best, false)
	} else if differing != nil {
		out.Closest = append(out.Closest, guided.Show(best, false))
	}
	for _, other := range differing {
		out.Closest = append(out.Closest, guided.Show(other, true))
	}
	for len(out.Closest) < mostPlaces {
		next, found := guided.Next()
		if !found {
			break
		}
		out.Closest = append(out.Closest, guided.Show(next, false))
	}
	out.Closest = out.Closest[:min(len(out.Closest), mostPlaces)]
	return out
}

// Guide shares out the belief that the answer is among the options.
func (w *Weights) Guide(s *Study) words.Guided {
	beliefs, sum := make([]float64, len(s.Units)), 0.0
	for i := range s.Options {
		o := &s.Options[i]
		beliefs[o.Unit] = math.Exp(sharpness * logistic.Dot(w.Rank[:], o.Rank[:]))
		sum += beliefs[o.Unit]
	}
	for i := range s.Options {
		beliefs[s.Options[i].Unit] /= sum
	}
	return s.Guide(beliefs)
}

// Sure returns the probability that a quote answers the question.
func (w *Weights) Sure(s *Study, q words.Quote) float64 {
	signs := s.Signs(q)
	// Of two answers that differ, at most one is right.
	own, against := q.Belief()
	return own / (own + against) * sigmoid(logistic.Dot(w.Confidence[:], signs[:]))
}
