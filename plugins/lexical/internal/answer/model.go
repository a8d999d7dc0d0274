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
}

// Judge returns a judgement for each candidate, and the number of the best.
func (m *Model) Judge(candidates []Candidate) (judgements []Judgement, best int) {
	judgements = make([]Judgement, len(candidates))
	for i := range candidates {
		judgements[i] = Judgement{Dot(m.Rank[:], candidates[i].Rank[:]), Dot(m.Bear[:], candidates[i].Bear[:])}
		if judgements[i].Share > judgements[best].Share {
			best = i
		}
	}
	if len(candidates) == 0 {
		return nil, -1
	}
	top, sum := judgements[best].Share, 0.0
	for i := range judgements {
		judgements[i].Share = math.Exp(judgements[i].Share - top)
		sum += judgements[i].Share
	}
	for i := range judgements {
		judgements[i].Share /= sum
	}
	return judgements, best
}

// Features returns what the confidence in a judgement depends on.
func (j Judgement) Features() [confidenceFeatures]float64 {
	share := min(max(j.Share, 0.001), 0.999)
	return [...]float64{1, math.Log(share / (1 - share)), math.Log(Logistic(j.Bearing))}
}

// Sure returns the probability that a judged sentence holds the answer.
func (m *Model) Sure(j Judgement) float64 {
	features := j.Features()
	return Logistic(Dot(m.Confidence[:], features[:]))
}

// Logistic turns log odds into a probability.
func Logistic(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// Dot returns the weighted sum of features.
func Dot(weights, features []float64) float64 {
	sum := 0.0
	for i, weight := range weights {
		sum += weight * features[i]
	}
	return sum
}
