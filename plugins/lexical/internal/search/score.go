package search

import (
	"math"

	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
)

// whole is the weight of a query's own stem. Weights are integers so that
// their sums do not depend on the order in which a shard lists its terms.
const whole = 64

// weight returns how much an occurrence of a related stem counts.
func weight(kinship float64) uint32 {
	if kinship == 1 {
		return whole
	}
	return uint32(whole / 2 * kinship * kinship)
}

// scorer scores the chunks of one shard after another. A stem and its kin
// count as one term, with weighted occurrences.
type scorer struct {
	parameters
	indexes []*index.Reader
	notes   Notes
	// lists holds the postings of every stem in every shard, those of stem t in
	// shard s from starts[s*len(stems)+t].
	lists      []index.List
	starts     []int
	meanLength float64

	lengths, counts []uint32
	scores          []float32
	postings        []index.Posting
}

func newScorer(p parameters, stems []string, indexes []*index.Reader) *scorer {
	s := &scorer{
		parameters: p, indexes: indexes,
		lists: make([]index.List, 0, 4*len(stems)*len(indexes)), starts: make([]int, 1, 1+len(stems)*len(indexes)),
	}
	weighted := make([]int, len(stems))
	terms, mostChunks, mostPostings := 0, 0, 0
	for _, shard := range indexes {
		s.notes.Chunks += shard.Chunks()
		terms += shard.Terms()
		mostChunks = max(mostChunks, shard.Chunks())
		for t, stem := range stems {
			start, postings := len(s.lists), 0
			s.lists = shard.AppendKin(s.lists, stem)
			s.starts = append(s.starts, len(s.lists))
			for _, list := range s.lists[start:] {
				weighted[t] += int(weight(list.Kinship)) * int(list.Chunks)
				postings += int(list.Chunks)
			}
			mostPostings = max(mostPostings, postings)
		}
	}
	s.notes.Stems = make([]Stem, len(stems))
	for t, stem := range stems {
		s.notes.Stems[t] = Stem{stem, min((weighted[t]+whole-1)/whole, s.notes.Chunks)}
	}
	s.meanLength = float64(max(terms, 1)) / float64(max(s.notes.Chunks, 1))
	s.lengths, s.counts = make([]uint32, mostChunks), make([]uint32, mostChunks)
	s.scores, s.postings = make([]float32, mostChunks), make([]index.Posting, mostPostings)
	return s
}

// score returns the score of each chunk of a shard, until the next call.
func (s *scorer) score(shard int) []float32 {
	reader, stems := s.indexes[shard], s.notes.Stems
	starts := s.starts[shard*len(stems):]
	if starts[0] == starts[len(stems)] {
		return nil
	}
	lengths, scores := reader.Lengths(s.lengths), s.scores[:reader.Chunks()]
	clear(scores)
	base, slope := float32(whole*s.K1*(1-s.B)), float32(whole*s.K1*s.B/s.meanLength)
	for t, stem := range stems {
		read := 0
		for _, list := range s.lists[starts[t]:starts[t+1]] {
			postings := s.postings[read : read+int(list.Chunks)]
			reader.Postings(postings, list)
			count(s.counts, postings, weight(list.Kinship))
			read += len(postings)
		}
		rarity := math.Log(1 + (float64(s.notes.Chunks-stem.Chunks)+0.5)/(float64(stem.Chunks)+0.5))
		saturate(scores, s.counts, lengths, s.postings[:read], float32(rarity*(s.K1+1)), base, slope)
	}
	return scores
}

// count adds weighted occurrences to counts.
func count(counts []uint32, postings []index.Posting, weight uint32) {
	for _, p := range postings {
		counts[p.Chunk()] += weight * p.Count()
	}
}

// saturate moves a term's counts into scores, by BM25's formula.
func saturate(scores []float32, counts, lengths []uint32, postings []index.Posting, most, base, slope float32) {
	for _, p := range postings {
		chunk := p.Chunk()
		if count := float32(counts[chunk]); count > 0 {
			scores[chunk] += most * count / (count + base + slope*float32(lengths[chunk]))
			counts[chunk] = 0
		}
	}
}
