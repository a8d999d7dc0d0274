package answer

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/plugins/lexical/internal/search"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// maxStems lets a set of stems, or of a question's words, be one integer. Of a
// longer question the rarest stems are kept.
const maxStems = 64

// subject is what a question asks about, with what the retriever's notes say.
type subject struct {
	question.Question
	stems []stem
	// chunks is the size of the corpus, or zero if no notes gave it, and counts
	// says how many of them have a stem.
	chunks   int
	counts   map[string]int
	editions []search.Edition
	// total is the sum of the stems' weights, and shares are their parts of it.
	total  float64
	shares []float64
}

// stem is a word of the subject.
type stem struct {
	question.Word
	root string
	// option is how the word is written if it is a command's option, as "-C".
	option string
	// weight is how surprising it is to find in a chunk, in nats.
	weight float64
}

func newSubject(text string, notes []abi.JSON) *subject {
	s := &subject{Question: question.Parse(text), counts: map[string]int{}}
	for _, raw := range notes {
		// Another retriever's notes may be anything.
		var n search.Notes
		if codec.Unmarshal(raw, &n) != nil || n.Chunks < 1 {
			continue
		}
		s.chunks, s.editions = n.Chunks, append(s.editions, n.Editions...)
		for _, noted := range n.Stems {
			s.counts[noted.Stem] = max(0, min(noted.Chunks, n.Chunks))
		}
	}
	for _, word := range s.Subject() {
		next := stem{Word: word, root: analysis.Root(word.Stem)}
		if strings.HasSuffix(text[:word.Span[0]], " -") {
			next.option = text[word.Span[0]-1 : word.Span[1]]
		}
		s.add(next)
	}
	return s
}

func (s *subject) add(next stem) {
	if len(s.stems) < maxStems {
		s.stems = append(s.stems, next)
		return
	}
	commonest := &s.stems[0]
	for i := range s.stems {
		if s.counts[s.stems[i].Stem] > s.counts[commonest.Stem] {
			commonest = &s.stems[i]
		}
	}
	if s.counts[next.Stem] < s.counts[commonest.Stem] {
		*commonest = next
	}
}

// find returns the number of a stem, or -1.
func (s *subject) find(text string) int {
	for t := range s.stems {
		if s.stems[t].Stem == text {
			return t
		}
	}
	return -1
}

// largestFitted is the most chunks in any corpus that the model was fitted on.
// A larger one counts as that size.
const largestFitted = 6000

// surprise returns the weight of a stem that so many chunks have. A small corpus
// says little of that, so the share is drawn towards a guess from the stem's
// length: in every language, short words are the common ones.
func surprise(stem string, salient bool, have, of float64) float64 {
	const guessChunks = 20 // what the guess is worth
	length := float64(utf8.RuneCountInString(stem))
	if analysis.Unspaced(stem) {
		length = float64(min(len(stem), 6)) * 2 / 3
	}
	if salient {
		length += 2
	}
	guess := 0.6 * math.Exp(-0.6*min(length, 7))
	return -math.Log(min(max((have+guessChunks*guess+0.25)/(of+guessChunks), 0.25/largestFitted), 0.9))
}

// A synonym is at most so like its word, and makes that so much more common.
const synonymLikeness, synonymSpread = 0.8, 0.25

// spread returns how many chunks have a stem, its synonyms counting in part.
func (s *subject) spread(stem *stem) float64 {
	have := float64(s.counts[stem.Stem])
	for _, synonym := range stem.Synonyms {
		have += synonymSpread * float64(s.counts[synonym])
	}
	return have
}

// standsFor returns how far a synonym stands for a stem. A common word says less
// than a rare one.
func (s *subject) standsFor(stem *stem, synonym string) float64 {
	of := float64(s.chunks)
	own := surprise(stem.Stem, false, s.spread(stem), of)
	return synonymLikeness * min(1, surprise(stem.Stem, false, float64(s.counts[synonym]), of)/own)
}

// weigh sets each stem's weight. Without notes, the passages stand in for the corpus.
func (s *subject) weigh(passages []passage) {
	for t := range s.stems {
		stem := &s.stems[t]
		have, of := s.spread(stem), float64(s.chunks)
		if _, noted := s.counts[stem.Stem]; !noted {
			have, of = 0, float64(len(passages))
			for i := range passages {
				have += passages[i].found[t]
			}
		}
		stem.weight = stem.Share() * surprise(stem.Stem, stem.Salient, have, of)
		s.total += stem.weight
	}
	s.shares = make([]float64, len(s.stems))
	for t := range s.stems {
		s.shares[t] = s.stems[t].weight / s.total
	}
}

// cover returns the share of the subject that has been found.
func (s *subject) cover(f found) float64 { return Dot(s.shares, f) }
