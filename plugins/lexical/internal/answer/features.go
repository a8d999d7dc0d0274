package answer

import (
	"math"
	"math/bits"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// Features by which sentences are ranked. To cover the subject is to have its
// stems, each counting by its weight.
const (
	covers        = iota // the sentence covers the subject, similar words counting in part
	coversExactly        // it does with the very stems
	coversApart          // it has stems that the rest of its passage lacks
	coversRare           // it has stems that few sentences of the evidence have
	coversClosely        // it covers the subject within a few words
	countsStems          // it has many of the stems, whatever their weight
	previousAdds         // the sentence before has stems that it lacks
	nextAdds             // the sentence after does
	passageCovers        // its passage covers the subject
	passageScore         // its passage's score as a share of the best
	sharesPairs          // it has the question's pairs of words
	sharesGrammar        // it has the question's grammar words
	opensSection         // it is the first under its title or heading
	logLength
	givesAmount // it has a new number, and the question asks for an amount
	givesDate
	givesName
	rankFeatures
)

// Features by which a sentence is judged to bear on the question or not.
const (
	bias = iota
	bearsCovers
	bearsExactly
	bearsClosely
	bearsNearby
	bearsPassage
	bearsPairs
	bearsFound
	bearsPassageFound
	bearsMissing
	bearsSalientMissing
	bearsUnknown
	bearsStems
	bearsCorpus
	bearsLead
	bearsNoNotes
	bearsGives
	bearsPassageLength
	bearFeatures
)

// inherited is how much a stem counts in a sentence that only stands under it,
// as "Leave" above "It is 25 days."
const inherited = 0.6

// Candidate is a sentence of the evidence, as the model sees it.
type Candidate struct {
	Evidence int
	Span     abi.Span
	Rank     [rankFeatures]float64
	Bear     [bearFeatures]float64
}

// Candidates describes the sentences of the evidence that have anything in
// common with the question, or stand next to one that has.
func Candidates(in abi.ReasonInput) []Candidate {
	d := describer{subject: newSubject(in.Question, in.Notes), passages: make([]passage, len(in.Evidence))}
	if len(d.stems) == 0 {
		return nil
	}
	r := newReader(d.subject)
	for i, evidence := range in.Evidence {
		d.passages[i] = r.read(evidence)
		d.bestScore = max(d.bestScore, evidence.Score)
	}
	d.weigh(d.passages)
	d.prepare(r)
	candidates := make([]Candidate, 0, len(r.statements))
	for i, evidence := range in.Evidence {
		candidates = d.appendPassage(candidates, i, evidence.Score)
	}
	return candidates
}

// describer holds what the features of all sentences share.
type describer struct {
	*subject
	passages  []passage
	bestScore float64
	// shares are the stems' weights and rare their rarity among the sentences,
	// each summing to one. apart is for the passage in hand.
	shares, rare, apart, none found
	total, unknown, typical   float64
	grammar                   uint64
}

func (d *describer) prepare(r *reader) {
	d.shares, d.rare, d.apart, d.none = r.newFound(), r.newFound(), r.newFound(), r.newFound()
	for _, s := range r.statements {
		for t, likeness := range s.found {
			d.rare[t] += likeness
		}
	}
	rarity := 0.0
	for t, stem := range d.stems {
		d.rare[t] = math.Log(1 + float64(len(r.statements)+1)/(d.rare[t]+0.5))
		rarity += d.rare[t]
		d.total += stem.weight
	}
	for t, stem := range d.stems {
		d.shares[t], d.rare[t] = stem.weight/d.total, d.rare[t]/rarity
		if stem.chunks == 0 {
			d.unknown += d.shares[t]
		}
	}
	for i, word := range d.Words {
		if word.Grammar {
			d.grammar |= 1 << i
		}
	}
}

func (d *describer) appendPassage(candidates []Candidate, number int, score float64) []Candidate {
	p := d.passages[number]
	shared := Candidate{Evidence: number}
	if d.bestScore > 0 {
		shared.Rank[passageScore] = max(score, 0) / d.bestScore
	}
	d.describePassage(&shared, p)
	for i := range p.statements {
		s, previous, next := &p.statements[i], d.none, d.none
		if !s.opens {
			previous = p.statements[i-1].found
		}
		if i+1 < len(p.statements) && !p.statements[i+1].opens {
			next = p.statements[i+1].found
		}
		candidates = append(candidates, shared)
		c := &candidates[len(candidates)-1]
		if d.describeCover(c, s, previous, next); c.Rank[covers]+c.Rank[previousAdds] == 0 {
			candidates = candidates[:len(candidates)-1]
			continue
		}
		d.describeForm(c, s)
	}
	return candidates
}

func (d *describer) describePassage(c *Candidate, p passage) {
	clear(d.apart)
	length := 0
	for _, s := range p.statements {
		length += s.length
		for t, likeness := range s.found {
			d.apart[t] += likeness
		}
	}
	cover := 0.0
	for t, share := range d.shares {
		d.apart[t] = share / max(d.apart[t], 1)
		cover += share * p.found[t]
		if d.stems[t].salient {
			c.Bear[bearsSalientMissing] += share * (1 - p.found[t])
		}
	}
	c.Rank[passageCovers] = cover
	c.Bear[bias] = 1
	c.Bear[bearsPassage] = cover
	c.Bear[bearsPassageFound] = math.Log1p(cover * d.total)
	c.Bear[bearsMissing] = math.Log1p(max(1-cover, 0) * d.total)
	c.Bear[bearsUnknown] = d.unknown
	c.Bear[bearsStems] = math.Log(float64(len(d.stems)))
	c.Bear[bearsCorpus] = math.Log(float64(max(d.chunks, len(d.passages))))
	c.Bear[bearsPassageLength] = math.Log1p(float64(length))
	if d.chunks == 0 {
		c.Bear[bearsNoNotes] = 1
	}
}

func (d *describer) describeCover(c *Candidate, s *statement, previous, next found) {
	f := &c.Rank
	for t, share := range d.shares {
		own := s.found[t]
		if own == 1 {
			f[coversExactly] += share
		}
		f[coversApart] += d.apart[t] * own
		if above := inherited * s.above[t]; above > own {
			own = above
		}
		f[covers] += share * own
		f[coversRare] += d.rare[t] * own
		f[countsStems] += own / float64(len(d.shares))
		if previous[t] > own {
			f[previousAdds] += share * (previous[t] - own)
		}
		if next[t] > own {
			f[nextAdds] += share * (next[t] - own)
		}
	}
}

func (d *describer) describeForm(c *Candidate, s *statement) {
	f := &c.Rank
	c.Span = s.Span
	f[coversClosely] = d.closestCover(s.hits)
	f[sharesPairs] = float64(bits.OnesCount64(s.pairs)) / float64(min(len(d.Words), maxStems))
	f[sharesGrammar] = float64(bits.OnesCount64(s.words&d.grammar)) / float64(min(len(d.Words), maxStems))
	f[opensSection] = indicator(s.opens)
	f[logLength] = math.Log1p(float64(s.length))
	f[givesAmount] = indicator(d.Wants&question.Amount != 0 && s.novel&number != 0)
	f[givesDate] = indicator(d.Wants&question.Date != 0 && s.novel&year != 0)
	f[givesName] = indicator(d.Wants&question.Name != 0 && s.novel&capital != 0)

	c.Bear[bearsCovers] = f[covers]
	c.Bear[bearsExactly] = f[coversExactly]
	c.Bear[bearsClosely] = f[coversClosely]
	c.Bear[bearsNearby] = f[previousAdds]
	c.Bear[bearsPairs] = f[sharesPairs]
	c.Bear[bearsFound] = math.Log1p(f[covers] * d.total)
	c.Bear[bearsGives] = f[givesAmount] + f[givesDate]
}

// closestCover returns the most that any stretch as long as the question covers.
func (d *describer) closestCover(hits []hit) float64 {
	best, width := 0.0, int32(min(len(d.Words), maxStems))
	for i, first := range hits {
		cover, seen := 0.0, uint64(0)
		for _, h := range hits[i:] {
			if h.place-first.place >= width {
				break
			}
			if seen&(1<<h.stem) == 0 {
				cover += d.shares[h.stem] * float64(h.likeness)
				seen |= 1 << h.stem
			}
		}
		if cover > best {
			best = cover
		}
	}
	return best
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
