package eval

import (
	"maps"
	"math"
	"slices"

	"github.com/spanseal/spanseal/host"
)

// cutoff is how many documents of a ranking are scored.
const cutoff = 10

// documents ranks the first documents by their best passage.
func documents(hits []host.Hit) (ids []string) {
	for _, hit := range hits {
		if len(ids) < cutoff && !slices.Contains(ids, hit.DocID) {
			ids = append(ids, hit.DocID)
		}
	}
	return ids
}

// Scores measure the first ten documents of a ranking, as trec_eval does: a
// document's gain is its grade, and it is relevant if that is above zero.
type Scores struct {
	NDCG   float64 `json:"ndcg_at_10"`
	Recall float64 `json:"recall_at_10"`
	// MRR is, for one query, the reciprocal rank of the first relevant document.
	MRR float64 `json:"mrr_at_10"`
}

func score(ranking []string, grades map[string]int) (s Scores) {
	ideal := slices.DeleteFunc(slices.Sorted(maps.Values(grades)), func(grade int) bool { return grade <= 0 })
	slices.Reverse(ideal)
	gains, found := make([]int, len(ranking)), 0
	for i, id := range ranking {
		gains[i] = max(grades[id], 0)
		if gains[i] > 0 {
			found++
			s.MRR = max(s.MRR, 1/float64(i+1))
		}
	}
	if found > 0 {
		s.NDCG = discounted(gains) / discounted(ideal[:min(len(ideal), cutoff)])
		s.Recall = float64(found) / float64(len(ideal))
	}
	return s
}

func discounted(gains []int) (sum float64) {
	for i, gain := range gains {
		sum += float64(gain) / math.Log2(float64(i+2))
	}
	return sum
}
