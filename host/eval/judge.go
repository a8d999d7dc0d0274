package eval

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// longestQuote keeps a whole document from passing as an answer.
	longestQuote = 500
	// cutoff is how many documents of a ranking are scored.
	cutoff = 10
)

// judgeAnswer gives a verdict on a run that is done.
func judgeAnswer(expected Expected, result *host.Result) Verdict {
	switch {
	case result.Answer == nil:
		return Abstained
	case expected.Contains != "" && strings.Contains(*result.Answer, expected.Contains):
		return Right
	case expected.Span != nil:
		cited := bestSupport(result)
		if cited != nil && cited.DocID == expected.DocID && cited.DocSpan != nil &&
			cited.DocSpan[0] <= expected.Span[0] && expected.Span[1] <= cited.DocSpan[1] && quoteLength(cited.Quote) <= longestQuote {
			return Right
		}
	}
	return Wrong
}

// bestSupport returns the first support of the best validated claim, if any.
func bestSupport(result *host.Result) *host.Support {
	if claims := result.Claims; len(claims) > 0 && claims[0].Status == record.Validated && len(claims[0].Supports) > 0 {
		return &claims[0].Supports[0]
	}
	return nil
}

// quoteLength counts characters. A Han character says about as much as three
// of an alphabet.
func quoteLength(quote string) (length int) {
	for _, r := range quote {
		if length++; unicode.Is(unicode.Han, r) {
			length += 2
		}
	}
	return length
}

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
		if gains[i] = max(grades[id], 0); gains[i] > 0 {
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
