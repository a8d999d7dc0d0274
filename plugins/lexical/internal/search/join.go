package search

// Join turns the scores of a shard's chunks into others, in place. It is given
// BM25 as a share of the most that the query can score.
type Join func(shard int, scores []float32)

func (s *scorer) joined(shard int, join Join) []float32 {
	scores := s.score(shard)
	if join == nil {
		return scores
	}
	if scores == nil {
		scores = make([]float32, s.indexes[shard].Chunks())
	} else {
		most := 0.0
		for _, term := range s.terms {
			most += term.weight * (s.K1 + 1)
		}
		for i := range scores {
			scores[i] /= float32(most)
		}
	}
	join(shard, scores)
	return scores
}
