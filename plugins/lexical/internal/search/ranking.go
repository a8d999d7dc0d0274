package search

// match is a chunk with its score.
type match struct {
	score float32
	shard int
	chunk uint32
}

// worse breaks ties by place in the corpus, which is by document id.
func (m match) worse(other match) bool {
	if m.score != other.score {
		return m.score < other.score
	}
	return m.shard > other.shard || m.shard == other.shard && m.chunk > other.chunk
}

// ranking keeps the best matches in a heap, the worst of them at its root.
type ranking struct {
	limit int
	heap  []match
	// floor is the score that a match has to beat.
	floor float32
}

// offer takes the scores of a shard's chunks. Shards come in order.
func (r *ranking) offer(shard int, scores []float32) {
	floor := r.floor
	for chunk, score := range scores {
		if score > floor {
			r.add(match{score, shard, uint32(chunk)})
			floor = r.floor
		}
	}
}

func (r *ranking) add(m match) {
	switch {
	case r.limit < 1:
		return
	case len(r.heap) < r.limit:
		r.heap = append(r.heap, m)
		for i := len(r.heap) - 1; i > 0 && r.heap[i].worse(r.heap[(i-1)/2]); i = (i - 1) / 2 {
			r.heap[i], r.heap[(i-1)/2] = r.heap[(i-1)/2], r.heap[i]
		}
	default:
		r.heap[0] = m
		sink(r.heap)
	}
	if len(r.heap) == r.limit {
		r.floor = r.heap[0].score
	}
}

// sorted ends the ranking, and returns its matches best first.
func (r *ranking) sorted() []match {
	for last := len(r.heap) - 1; last > 0; last-- {
		r.heap[0], r.heap[last] = r.heap[last], r.heap[0]
		sink(r.heap[:last])
	}
	return r.heap
}

// sink moves the root of a heap down to its place.
func sink(heap []match) {
	for i, child := 0, 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].worse(heap[child]) {
			child++
		}
		if !heap[child].worse(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
