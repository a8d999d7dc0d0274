package answer

import "math"

//go:generate go run ../../fit -write weights.go

// Model holds the weights of three logistic models, which the fit command finds.
type Model struct {
	// Rank scores a sentence against the others.
	Rank [rankFeatures]float64
	// Bear gives the log odds that a sentence bears on the question. Below
	// Threshold it is not quoted.
	Bear      [bearFeatures]float64
	Threshold float64
	// Confidence gives the log odds that a quoted sentence holds the answer.
	Confidence [confidenceFeatures]float64
}

const confidenceFeatures = 3

// Judgement is what a model makes of a candidate.
type Judgement struct {
	// Share is its part of the belief that the answer is among the candidates.
	Share float64
	// Bearing is the log odds that it bears on the question.
	Bearing float64
	Overlap Overlap
}

// Judge returns a judgement for each candidate, and the number of the best, or
// -1 if there is none.
func (m *Model) Judge(candidates []Candidate) (judgements []Judgement, best int) {
	judgements, best = make([]Judgement, len(candidates)), -1
	sum := 0.0
	for i := range candidates {
		c := &candidates[i]
		belief := math.Exp(Dot(m.Rank[:], c.Rank[:]) + c.Layout)
		judgements[i] = Judgement{belief, Dot(m.Bear[:], c.Bear[:]), c.Overlap}
		if sum += belief; best < 0 || belief > judgements[best].Share {
			best = i
		}
	}
	for i := range judgements {
		judgements[i].Share /= sum
	}
	return judgements, best
}

// Standing is what the threshold is compared with.
func (j Judgement) Standing() float64 {
	switch j.Overlap {
	case Complete:
		return math.Inf(1)
	case Stray:
		return math.Inf(-1)
	}
	return j.Bearing
}

// Admits reports whether a judged sentence may be quoted.
func (m *Model) Admits(j Judgement) bool { return j.Standing() >= m.Threshold }

// Features returns what the confidence in a judgement depends on.
func (j Judgement) Features() [confidenceFeatures]float64 {
	share := min(max(j.Share, 0.001), 0.999)
	return [...]float64{1, math.Log(share / (1 - share)), min(max(j.Bearing, -1), 5)}
}

// Sure returns the probability that a judged sentence holds the answer.
func (m *Model) Sure(j Judgement) float64 {
	features := j.Features()
	return 1 / (1 + math.Exp(-Dot(m.Confidence[:], features[:])))
}

// Dot returns the weighted sum of features.
func Dot(weights, features []float64) float64 {
	sum := 0.0
	for i, weight := range weights {
		sum += weight * features[i]
	}
	return sum
}
