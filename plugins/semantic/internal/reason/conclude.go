package reason

import (
	"math"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/logistic"
	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// method names how a claim's confidence comes about.
const method = "semantic-logistic-v2"

// unknownLanguage follows lexical's method when the answer is left to words.
const unknownLanguage = " (words alone: the models do not know this language)"

// mostPlaces is how many of the closest places are named.
const mostPlaces = 3

// Weights are those of two logistic models, which the fit command finds.
type Weights struct {
	// Rank scores a unit against the others.
	Rank [rankFeatures]float64
	// Confidence gives the log odds that a quote answers the question.
	Confidence [confidenceFeatures]float64
	// Threshold is the least confidence with which an answer is given.
	Threshold float64
}

// Reason answers a question from its evidence. byWords says that the models were
// not asked, since they do not know the language.
func Reason(in abi.ReasonInput, models Models) (out abi.ReasonOutput, byWords bool) {
	study := Examine(in, models)
	if study == nil {
		out = words.Reason(in)
		for i := range out.Claims {
			out.Claims[i].ConfidenceMethod += unknownLanguage
		}
		return out, true
	}
	weights := rerankerOnly
	if models.Reader != nil {
		weights.Rank = allModels.Rank
	}
	if models.Referee != nil {
		weights.Confidence, weights.Threshold = allModels.Confidence, allModels.Threshold
	}
	out = weights.Conclude(study)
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
	if claim, probability := w.Claim(s, guided, best); probability >= w.Threshold {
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
		beliefs[o.Unit] = math.Exp(logistic.Dot(w.Rank[:], o.Rank[:]))
		sum += beliefs[o.Unit]
	}
	for i := range s.Options {
		beliefs[s.Options[i].Unit] /= sum
	}
	return s.Guide(beliefs)
}

// Claim cites a quote, and returns the probability that it answers the question.
func (w *Weights) Claim(s *Study, guided words.Guided, q words.Quote) (claim abi.Claim, probability float64) {
	claim, stands := guided.Cite(q)
	if !stands {
		return claim, 0
	}
	features := s.Features(q)
	// Of two answers that differ, at most one is right.
	own, against := q.Belief()
	probability = own / (own + against) * sigmoid(logistic.Dot(w.Confidence[:], features[:]))
	claim.Confidence, claim.ConfidenceMethod = math.Round(probability*100)/100, method
	return claim, probability
}
