package answer

import "math"

//go:generate go run ../../fit -write weights.go

// Model holds the weights of two logistic models, which the fit command finds.
type Model struct {
	// Rank scores a unit against the others.
	Rank [rankFeatures]float64
	// Confidence gives the log odds that a quote answers the question.
	Confidence [confidenceFeatures]float64
	// Threshold is the least confidence with which an answer is given.
	Threshold float64
}

// beliefs returns each unit's share of the belief that the answer is among them.
func (m *Model) beliefs(r *Reading) []float64 {
	beliefs, sum := make([]float64, len(r.Units)), 0.0
	for i := range r.Units {
		// A passage with nothing of the subject is not even close.
		if u := &r.Units[i]; u.Rank[passageCovers] > 0 && !u.Silent {
			beliefs[i] = math.Exp(Dot(m.Rank[:], u.Rank[:]))
			sum += beliefs[i]
		}
	}
	for i := range beliefs {
		if beliefs[i] > 0 {
			beliefs[i] /= sum
		}
	}
	return beliefs
}

// Probability returns how likely it is that a quote answers the question.
func (m *Model) Probability(r *Reading, q Quote) float64 {
	features := r.Features(q)
	// Of two answers that differ, at most one is right.
	return q.belief / (q.belief + q.against) / (1 + math.Exp(-Dot(m.Confidence[:], features[:])))
}

// Best returns the likeliest answer, however unlikely, if there is one to quote.
func (m *Model) Best(r *Reading) (Quote, bool) {
	beliefs := m.beliefs(r)
	if likeliest(beliefs) < 0 {
		return Quote{}, false
	}
	q := r.answer(beliefs)
	return q, q.stands
}

// Dot returns the weighted sum of features.
func Dot(weights, features []float64) float64 {
	sum := 0.0
	for i, weight := range weights {
		sum += weight * features[i]
	}
	return sum
}
