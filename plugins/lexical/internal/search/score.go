package search

import (
	"math"

	"github.com/spanseal/spanseal/plugins/lexical/internal/index"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// whole is the weight of a query's own stem. Weights are integers so that
// their sums do not depend on the order in which a shard lists its terms.
const whole = 64

// synonymShare is the most that an occurrence of a synonym counts.
const synonymShare = 0.35

// shortList is a number of postings that costs next to nothing to read.
const shortList = 256

// kinShare returns how much an occurrence of a related stem counts.
func kinShare(kinship float64) float64 {
	if kinship == 1 {
		return 1
	}
	return kinship * kinship / 2
}

// form is a stem of the query, or a synonym of one.
type form struct {
	stem    string
	synonym bool
	// weighted sums the chunks of its lists in all shards, by their weights.
	weighted int
	// share is how much an occurrence counts.
	share float64
}

func (f *form) chunks() int { return (f.weighted + whole - 1) / whole }

// term is a word of the query. Its stem, kin and synonyms count as one, with
// weighted occurrences.
type term struct {
	// first and end give its forms, of which the first is its own stem.
	first, end int
	weight     float64
}

// scorer scores the chunks of one shard after another.
type scorer struct {
	parameters
	indexes []*index.Reader
	terms   []term
	forms   []form
	// lists holds the postings of every form in every shard, those of form f in
	// shard s from starts[s*len(forms)+f].
	lists      []index.List
	starts     []int
	chunks     int
	meanLength float64

	lengths, counts []uint32
	scores          []float32
	postings        []index.Posting
}

func newScorer(p parameters, words []question.Word, indexes []*index.Reader) *scorer {
	s := &scorer{parameters: p, indexes: indexes, terms: make([]term, len(words))}
	for t, word := range words {
		first := len(s.forms)
		s.forms = append(s.forms, form{stem: word.Stem, share: 1})
		for _, stem := range word.Synonyms {
			s.forms = append(s.forms, form{stem: stem, synonym: true})
		}
		s.terms[t] = term{first, len(s.forms), word.Share()}
	}
	s.lookUp()
	for t := range s.terms {
		term := &s.terms[t]
		own := s.rarity(&s.forms[term.first])
		term.weight *= own
		for f := term.first + 1; f < term.end; f++ {
			// A common word says little of a rare one, and has the longest lists.
			if ratio := min(1, s.rarity(&s.forms[f])/own); ratio > 0.5 || s.forms[f].chunks() < shortList {
				s.forms[f].share = synonymShare * ratio
			}
		}
	}
	return s
}

// lookUp finds the lists of every form, and makes room to score them.
func (s *scorer) lookUp() {
	s.lists = make([]index.List, 0, (len(s.forms)+2*len(s.terms))*len(s.indexes))
	s.starts = make([]int, 1, 1+len(s.forms)*len(s.indexes))
	length, mostChunks, mostPostings := 0, 0, 0
	for _, shard := range s.indexes {
		s.chunks += shard.Chunks()
		length += shard.Terms()
		mostChunks = max(mostChunks, shard.Chunks())
		postings := 0
		for f := range s.forms {
			form, start := &s.forms[f], len(s.lists)
			if form.synonym {
				s.lists = shard.AppendOwn(s.lists, form.stem)
			} else {
				s.lists, postings = shard.AppendKin(s.lists, form.stem), 0
			}
			s.starts = append(s.starts, len(s.lists))
			for _, list := range s.lists[start:] {
				form.weighted += int(whole*kinShare(list.Kinship)) * int(list.Chunks)
				postings += int(list.Chunks)
			}
			mostPostings = max(mostPostings, postings)
		}
	}
	s.meanLength = float64(max(length, 1)) / float64(max(s.chunks, 1))
	s.lengths, s.counts = make([]uint32, mostChunks), make([]uint32, mostChunks)
	s.scores, s.postings = make([]float32, mostChunks), make([]index.Posting, mostPostings)
}

func (s *scorer) rarity(f *form) float64 {
	have := float64(min(f.chunks(), s.chunks))
	return math.Log(1 + (float64(s.chunks)-have+0.5)/(have+0.5))
}

func (s *scorer) notes() Notes {
	n := Notes{Chunks: s.chunks, Stems: make([]Stem, 0, len(s.forms))}
	for f := range s.forms {
		if form := &s.forms[f]; !form.synonym || form.weighted > 0 {
			n.Stems = append(n.Stems, Stem{form.stem, min(form.chunks(), s.chunks)})
		}
	}
	return n
}

// score returns the score of each chunk of a shard, until the next call.
func (s *scorer) score(shard int) []float32 {
	reader, starts := s.indexes[shard], s.starts[shard*len(s.forms):]
	if starts[0] == starts[len(s.forms)] {
		return nil
	}
	lengths, scores := reader.Lengths(s.lengths), s.scores[:reader.Chunks()]
	clear(scores)
	base, slope := float32(whole*s.K1*(1-s.B)), float32(whole*s.K1*s.B/s.meanLength)
	for _, term := range s.terms {
		read := 0
		for f := term.first; f < term.end; f++ {
			for i := starts[f]; i < starts[f+1] && s.forms[f].share > 0; i++ {
				list := s.lists[i]
				postings := s.postings[read : read+int(list.Chunks)]
				reader.Postings(postings, list)
				count(s.counts, postings, uint32(whole*s.forms[f].share*kinShare(list.Kinship)))
				read += len(postings)
			}
		}
		saturate(scores, s.counts, lengths, s.postings[:read], float32(term.weight*(s.K1+1)), base, slope)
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
