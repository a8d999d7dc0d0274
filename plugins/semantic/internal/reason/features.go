package reason

import (
	"math"
	"slices"

	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// logitUnit brings the models' logits to about the size of the other features.
const logitUnit = 4

// Features by which units are ranked. Lexical's cues follow them.
const (
	passageScore  = iota // the reranker's score for its passage
	unitScore            // and for the unit alone, beyond that
	bestOfPassage        // no other unit of its passage scores higher
	scoredAlone          // it was reranked alone
	passageCosine        // its passage's embedding is like the question's
	passagePrior         // with the words that they share
	passageUnits         // the units that share its passage's scores
	documentShare        // its document's share of the reranker's belief
	studied              // its passage is among the best
	readerMargin         // the reader finds an answer in its passage
	marked               // and in this unit
	markedSurely         // and is sure of it
	besideMarked         // or in the one before or after
	unitCues
	rankFeatures = unitCues + words.UnitCues
)

func (s *Study) describeOptions() {
	shares := s.documentShares()
	for i := range s.Options {
		o := &s.Options[i]
		f, p := &o.Rank, o.passage
		f[passageScore], f[unitScore] = p.score/logitUnit, (o.score-p.score)/logitUnit
		beaten := slices.ContainsFunc(s.Options, func(other Option) bool { return other.passage == p && other.score > o.score })
		f[bestOfPassage] = f[scoredAlone] * indicator(!beaten)
		f[passageCosine], f[passagePrior] = 5*p.cosine, 5*p.prior
		f[passageUnits] = math.Log(float64(len(p.units)))
		f[documentShare] = shares[s.in.Evidence[p.evidence].DocID]
		f[studied], f[readerMargin] = indicator(p.studied), p.margin/logitUnit
		f[marked] = indicator(p.marked == o.Unit)
		f[markedSurely] = f[marked] * sigmoid(p.margin/logitUnit)
		f[besideMarked] = indicator(slices.ContainsFunc(s.passages, func(other *candidate) bool {
			return other.evidence == p.evidence && other.marked >= 0 && (other.marked == o.Unit-1 || other.marked == o.Unit+1)
		}))
		cues := s.Units[o.Unit].Cues()
		copy(f[unitCues:], cues[:])
	}
}

func (s *Study) documentShares() map[string]float64 {
	shares, sum := map[string]float64{}, 0.0
	for _, p := range s.passages {
		sum += math.Exp(p.score / 2)
	}
	for _, p := range s.passages {
		shares[s.in.Evidence[p.evidence].DocID] += math.Exp(p.score/2) / sum
	}
	return shares
}

// Features by which a quote is judged to answer the question or not. Lexical's
// cues follow them.
const (
	bias         = iota
	believed     // the log odds of the quote's share of the belief
	quoteScore   // the reranker's score for its best unit
	contextScore // and for its passage
	scoreLead    // how far that is ahead of the others
	quoteCosine  // its passage's embedding is like the question's
	refereeScore // the referee finds that the quote answers
	quoteMargin  // the reader finds an answer in its passage
	quoteCues
	confidenceFeatures = quoteCues + words.QuoteCues
)

// Features returns the features of a quote's confidence.
func (s *Study) Features(q words.Quote) (f [confidenceFeatures]float64) {
	own, _ := q.Belief()
	share := min(max(own, 0.02), 0.98)
	f[bias], f[believed] = 1, math.Log(share/(1-share))
	cues := s.Cues(q)
	copy(f[quoteCues:], cues[:])

	o := s.optionOf(q)
	p := o.passage
	f[quoteScore], f[contextScore], f[quoteCosine] = o.score/logitUnit, p.score/logitUnit, 5*p.cosine
	const clearLead = 4 // logits
	lead := float64(clearLead)
	for _, other := range s.passages {
		if other != p {
			lead = min(lead, p.score-other.score)
		}
	}
	f[scoreLead], f[quoteMargin] = lead/logitUnit, p.margin/logitUnit
	if referee := s.models.Referee; referee != nil {
		f[refereeScore] = float64(referee.Score(s.in.Question, []string{p.source.Text(q.Span)})[0]) / logitUnit
	}
	return f
}

// optionOf returns a quote's likeliest unit, which has some belief and so is an option.
func (s *Study) optionOf(q words.Quote) *Option {
	return &s.Options[slices.IndexFunc(s.Options, func(o Option) bool { return o.Unit == q.Unit() })]
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
