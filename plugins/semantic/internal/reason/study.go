// Package reason picks what in the evidence answers a question, with the help of
// small neural models.
//
// The likeliest passages are reranked. The best few are read, or else their
// sentences and rows are reranked one by one. As in lexical, one logistic model
// then shares out belief among those units, and the likeliest grows into a quote.
// A referee scores that, and a second model gives the probability that it is right.
package reason

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/passage"
	"github.com/spanseal/spanseal/plugins/lexical/words"
	"github.com/spanseal/spanseal/plugins/semantic/internal/framed"
	"github.com/spanseal/spanseal/plugins/semantic/internal/language"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/plugins/semantic/internal/retrieve"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// What a question may cost: passages that are reranked, those of them that are
// read, and their units that are reranked alone.
const mostReranked, mostRead, mostUnits = 10, 2, 8

// Models are what a question is put to. Reader and Referee may be nil.
type Models struct {
	Reranker Reranker
	Reader   Reader
	// Referee tells a text that answers from one that is only on the subject,
	// which is all that a reranker asks of it.
	Referee Scorer
}

// Scorer says how well each passage answers a question, as a logit.
type Scorer interface {
	Score(question string, passages []string) []float32
}

// Reranker orders passages, in the languages that it knows.
type Reranker interface {
	Scorer
	language.Vocabulary
}

// Reader finds the words of each passage that answer a question.
type Reader interface {
	Read(question string, passages []string) []model.Answer
}

// Study is what words and models make of the evidence.
type Study struct {
	*words.Reading
	// Options are the units that may be the answer.
	Options []Option

	in       abi.ReasonInput
	models   Models
	passages []*candidate
}

// candidate is a passage with its scores.
type candidate struct {
	evidence int
	source   *framed.Source
	span     abi.Span
	text     string
	units    []int
	// prior orders the passages before any model has read them.
	prior, cosine, score float64
	// studied is whether it is among the best. If so, and there is a reader, that
	// prefers the words in one unit to no answer by a margin.
	studied bool
	marked  int
	margin  float64
	answer  string
}

// Option is a unit of the reading, with the features by which it is ranked.
type Option struct {
	Unit int
	Rank [rankFeatures]float64

	passage *candidate
	// score is the reranker's for the unit alone, or else for its passage.
	score float64
}

// Examine studies the evidence. It returns nil if the reranker does not know the
// language of the question or of the best passages.
func Examine(in abi.ReasonInput, models Models) *Study {
	reranker := models.Reranker
	if !language.KnownQuestion(reranker, in.Question) {
		return nil
	}
	s := &Study{Reading: words.Read(in), in: in, models: models}
	s.shortlist()
	if len(s.passages) == 0 {
		return s
	}
	if !language.Known(reranker, strings.Join(texts(s.passages[:min(len(s.passages), mostRead)]), " ")) {
		return nil
	}
	for i, score := range reranker.Score(in.Question, texts(s.passages)) {
		s.passages[i].score = float64(score)
	}
	slices.SortStableFunc(s.passages, func(a, b *candidate) int { return cmp.Compare(b.promise(), a.promise()) })
	best := s.passages[:min(len(s.passages), mostRead)]
	for _, p := range best {
		p.studied = true
	}
	for _, p := range s.passages {
		for _, unit := range p.units {
			s.Options = append(s.Options, Option{Unit: unit, passage: p, score: p.score})
		}
	}
	if models.Reader != nil {
		s.read(best)
	} else {
		s.scoreUnits()
	}
	s.describeOptions()
	return s
}

func (s *Study) read(passages []*candidate) {
	for i, answer := range s.models.Reader.Read(s.in.Question, texts(passages)) {
		p := passages[i]
		p.marked, p.margin, p.answer = s.unitAt(p, answer.Span), float64(answer.Margin), p.text[answer.Span[0]:answer.Span[1]]
	}
}

// promise orders the passages once they are reranked.
func (p *candidate) promise() float64 {
	const priorWeight = 10
	return p.score + priorWeight*p.prior
}

func texts(passages []*candidate) []string {
	all := make([]string, len(passages))
	for i, p := range passages {
		all[i] = p.text
	}
	return all
}

// shortlist cuts the evidence into passages and keeps the likeliest, by the
// retriever's notes if there are any, and by their words.
func (s *Study) shortlist() {
	const coverWeight, placeWeight = 0.15, 0.001
	noted, least := s.noted()
	next := 0 // units and passages are both in the order of the evidence
	for number := range s.in.Evidence {
		source := framed.New(&s.in.Evidence[number])
		for _, span := range source.Passages() {
			p, cover := &candidate{evidence: number, source: source, span: span, marked: -1}, 0.0
			for ; next < len(s.Units) && s.before(next, p); next++ {
				if u := &s.Units[next]; u.Evidence == number && !u.Silent {
					p.units, cover = append(p.units, next), max(cover, u.Cover())
					p.span = abi.Span{min(p.span[0], u.Span[0]), max(p.span[1], u.Span[1])}
				}
			}
			if p.units == nil {
				continue
			}
			p.text = source.Text(p.span)
			note, found := noted[framed.Key(source.Text(span))]
			if !found {
				note = least
			}
			p.cosine, p.prior = note.Cosine, note.Score+coverWeight*cover-placeWeight*float64(number)
			s.passages = append(s.passages, p)
		}
	}
	slices.SortStableFunc(s.passages, func(a, b *candidate) int { return cmp.Compare(b.prior, a.prior) })
	s.passages = s.passages[:min(len(s.passages), mostReranked)]
}

// before reports whether a unit starts before the end of a passage.
func (s *Study) before(unit int, p *candidate) bool {
	u := &s.Units[unit]
	return u.Evidence < p.evidence || u.Evidence == p.evidence && u.Span[0] < p.span[1]
}

// noted returns the passages that the retriever ranked, and what stands for the rest.
func (s *Study) noted() (noted map[uint32]retrieve.Passage, least retrieve.Passage) {
	const usualCosine = 0.45 // of a passage that is worth reranking
	noted, least = map[uint32]retrieve.Passage{}, retrieve.Passage{Cosine: usualCosine}
	for _, raw := range s.in.Notes {
		// Another retriever's notes may be anything.
		var notes retrieve.Notes
		if codec.Unmarshal(raw, &notes) != nil {
			continue
		}
		for _, p := range notes.Passages {
			noted[p.Key], least = p, p
		}
	}
	return noted, least
}

// unitAt returns the unit that holds the middle of a span of a passage's text,
// or -1 if that lies in its frame or a heading.
func (s *Study) unitAt(p *candidate, span abi.Span) int {
	at := (span[0]+span[1])/2 - len(p.source.Frame(p.span))
	for _, unit := range p.units {
		u := &s.Units[unit]
		end := len(p.source.Body(abi.Span{p.span[0], u.Span[1]}))
		if passage.Overlap(abi.Span{end - len(p.source.Body(u.Span)), end}, abi.Span{at, at + 1}) {
			return unit
		}
	}
	return -1
}

// scoreUnits reranks the units of the best passages alone.
func (s *Study) scoreUnits() {
	var alone []int
	for i := range s.Options {
		if p := s.Options[i].passage; p.studied && len(p.units) > 1 && len(alone) < mostUnits {
			alone = append(alone, i)
		}
	}
	unguided, quotes := s.Guide(make([]float64, len(s.Units))), make([]string, len(alone))
	for i, number := range alone {
		o := &s.Options[number]
		quotes[i] = o.passage.source.Text(unguided.Least(o.Unit).Span)
	}
	for i, score := range s.models.Reranker.Score(s.in.Question, quotes) {
		s.Options[alone[i]].score, s.Options[alone[i]].Rank[scoredAlone] = float64(score), 1
	}
}
