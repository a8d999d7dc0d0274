package answer

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// Features by which sentences are ranked. To cover the subject is to have its
// stems, each counting by its weight, and similar words counting in part.
const (
	covers        = iota // the sentence covers the subject
	coversExactly        // it does with the very stems
	coversClosely        // it does within a few words
	coversRare           // it has stems that few sentences of the evidence have
	coversApart          // it has stems that the rest of its passage lacks
	coversFirst          // it is the first of its passage to have them
	surprise             // the weight of all the stems that it has
	previousAdds         // the sentence before has stems that it lacks
	earlierAdds          // any sentence before has
	nextAdds             // the sentence after has
	passageCovers        // its passage covers the subject
	passageScore         // its passage's score as a share of the best
	sharesGrammar        // it has the question's grammar words
	length               // its words
	givesNumber          // it has a new number, and an amount or a date is wanted
	givesYear            // it has a new year, and a date is wanted
	givesName            // it has a new capitalised word, and a name is wanted
	countsSubject        // it has a new number just before a stem, and an amount is wanted
	startsWith           // it has a stem early, and so is about it
	rankFeatures
)

// Features by which a sentence is judged to bear on the question or not. Those
// without a comment repeat a feature above.
const (
	bias = iota
	bearsExactly
	bearsClosely
	bearsSurprise
	bearsContext  // the sentence before, or what it stands under, has stems that it lacks
	bearsPairs    // it has the question's pairs of words, grammar too
	passageFinds  // the weight of the stems that its passage has
	passageMisses // and of those that it lacks
	passageCounts // the share of the stems that it has, whatever their weight
	passageDwells // its cover by stems that it has more than once
	passageLength // its words: a long passage has more by chance
	nameAbsent    // no passage has some name or number of the question
	corpusLacks   // the share of the subject that is nowhere in the corpus
	corpusSize    // a large corpus has more by chance
	unnoted       // the same if no notes give it, and the evidence only hints at it
	rarestFound   // the greatest weight of a stem that its passage has
	bearsRare
	wantsNumber // an amount is wanted
	bearsNumber // and it has one
	// A few pages are mostly on one subject, so that any question put to them
	// has some of their words. These three count as far as the corpus is small.
	small
	smallLacks
	smallDwells
	bearFeatures
)

// inherited is how much a stem counts in a sentence that only stands under it,
// as "Leave" above "It is 25 days." In the first one there, and in a row, it
// counts in full.
const inherited = 0.75

// largestFitted is the most chunks in any corpus that the model was fitted on.
// A larger one counts as that size.
const largestFitted = 6000

// smallBelow is the number of chunks from which a corpus is not small at all.
const smallBelow = 60

// Overlap marks the two cases that need no model.
type Overlap uint8

// How much of the subject a sentence has.
const (
	Partial Overlap = iota
	// Complete is every stem, in it or above it, which bears on a question
	// however common they are.
	Complete
	// Stray does not, however rare its stems. It is one stem, even with its
	// context, out of three or more or beside an unknown name; or it is a row that
	// only its table's head fits, when something else was asked for.
	Stray
)

// Candidate is a sentence of the evidence, as the model sees it.
type Candidate struct {
	Evidence int
	Span     abi.Span
	Overlap  Overlap
	Rank     [rankFeatures]float64
	Bear     [bearFeatures]float64
}

// Candidates describes the sentences of the evidence that have anything in
// common with the question, or follow one that has.
func Candidates(in abi.ReasonInput) []Candidate {
	d := describer{subject: newSubject(in.Question, in.Notes)}
	if len(d.stems) == 0 {
		return nil
	}
	r, passages, bestScore := newReader(d.subject), make([]passage, len(in.Evidence)), 0.0
	for i := range in.Evidence {
		passages[i] = r.read(&in.Evidence[i])
		bestScore = max(bestScore, in.Evidence[i].Score)
	}
	for i := 0; i < len(passages) && r.headed; i++ {
		// Beside the section itself, an echo is its entry in a table of contents.
		passages[i].statements = slices.DeleteFunc(slices.Clone(passages[i].statements), func(s statement) bool { return s.echo })
	}
	d.weigh(passages)
	shared := d.describeEvidence(r, passages)
	candidates := make([]Candidate, 0, len(r.statements))
	for i, p := range passages {
		if shared.Evidence = i; bestScore > 0 {
			shared.Rank[passageScore] = max(in.Evidence[i].Score, 0) / bestScore
		}
		candidates = d.appendPassage(candidates, shared, p)
	}
	return candidates
}

// describer holds what the features of all sentences share.
type describer struct {
	*subject
	// shares are the stems' weights over their total, and rare their rarity
	// among the sentences of the evidence, likewise.
	shares, rare found
	total        float64
	// apart and earlier are for the passage in hand, and none is empty.
	apart, earlier, none found
	// grammar is the set of the question's grammar words, of words in all.
	grammar uint64
	words   float64
}

// describeEvidence returns the features that all its sentences share.
func (d *describer) describeEvidence(r *reader, passages []passage) (c Candidate) {
	d.shares, d.rare, d.apart, d.earlier, d.none = r.newFound(), r.newFound(), r.newFound(), r.newFound(), r.newFound()
	d.words = float64(min(len(d.Words), maxStems))
	for i, word := range d.Words {
		if word.Grammar {
			d.grammar |= 1 << i
		}
	}
	for i := range r.statements {
		d.rare.add(r.statements[i].found)
	}
	anywhere, rarity := r.newFound(), 0.0
	for _, p := range passages {
		anywhere.include(p.found)
	}
	for t, stem := range d.stems {
		d.rare[t] = math.Log(1 + float64(len(r.statements)+1)/(d.rare[t]+0.5))
		rarity += d.rare[t]
		d.total += stem.weight
	}
	for t, stem := range d.stems {
		d.shares[t], d.rare[t] = stem.weight/d.total, d.rare[t]/rarity
		if stem.chunks <= 0 && anywhere[t] == 0 {
			c.Bear[corpusLacks] += d.shares[t]
		}
		if stem.salient && anywhere[t] < 0.7 {
			c.Bear[nameAbsent] = 1
		}
	}
	c.Bear[bias] = 1
	c.Bear[corpusSize] = math.Log(float64(min(max(d.chunks, len(passages)), largestFitted)))
	c.Bear[unnoted] = indicator(d.chunks == 0) * c.Bear[corpusSize]
	c.Bear[wantsNumber] = indicator(d.Wants&question.Amount != 0)
	c.Bear[small] = excess(1, c.Bear[corpusSize]/math.Log(smallBelow))
	c.Bear[smallLacks] = c.Bear[small] * c.Bear[corpusLacks]
	return c
}

func (d *describer) appendPassage(candidates []Candidate, shared Candidate, p passage) []Candidate {
	d.describePassage(&shared, p)
	clear(d.earlier)
	for i := range p.statements {
		s, previous, next := &p.statements[i], d.none, d.none
		if s.depth > 0 && !s.row {
			previous = p.statements[i-1].found
		}
		if i+1 < len(p.statements) && p.statements[i+1].depth > 0 && !s.row {
			next = p.statements[i+1].found
		}
		c := shared
		if d.describeCover(&c, s, previous, next); c.Rank[covers]+c.Rank[previousAdds] > 0 {
			d.describeForm(&c, s)
			candidates = append(candidates, c)
		}
		d.earlier.include(s.found)
	}
	return candidates
}

func (d *describer) describePassage(c *Candidate, p passage) {
	clear(d.apart)
	words := 0
	for i := range p.statements {
		words += p.statements[i].length
		d.apart.add(p.statements[i].found)
	}
	cover, stems := 0.0, float64(len(d.stems))
	for t, share := range d.shares {
		cover += share * p.found[t]
		c.Bear[passageCounts] += p.found[t] / stems
		c.Bear[rarestFound] += excess(share*d.total*p.found[t], c.Bear[rarestFound])
		c.Bear[passageDwells] += share * indicator(d.apart[t] >= 2)
		d.apart[t] = 1 / (stems * max(d.apart[t], 1))
	}
	c.Rank[passageCovers] = cover
	c.Bear[passageFinds] = math.Log(1 + cover*d.total)
	c.Bear[passageMisses] = math.Log(1 + (1-cover)*d.total)
	c.Bear[passageLength] = logCount(words)
	c.Bear[smallDwells] = c.Bear[small] * c.Bear[passageDwells]
}

func (d *describer) describeCover(c *Candidate, s *statement, previous, next found) {
	f, exact, near, borrowed := &c.Rank, 0, 0, 0.0
	for t, share := range d.shares {
		own, above := s.found[t], s.above[t]
		context := previous[t] + excess(above, previous[t])
		if own+context > 0 {
			near++
		}
		if own == 1 || above == 1 {
			exact++
		}
		c.Bear[bearsExactly] += share * indicator(own == 1)
		c.Bear[bearsContext] += share * excess(context, own)
		if above > 0 && above >= own {
			if own < above && s.depth > 0 && !s.row {
				above *= inherited
			}
			borrowed += share * excess(above, own)
			own += excess(above, own)
			f[coversExactly] += share * own * indicator(s.above[t] == 1)
			f[coversApart] += own / float64(len(d.stems))
			f[coversFirst] += share * own
		} else if own > 0 {
			f[coversExactly] += share * indicator(own == 1)
			f[coversApart] += d.apart[t] * own
			f[coversFirst] += share * excess(own, d.earlier[t])
		}
		f[covers] += share * own
		f[coversRare] += d.rare[t] * own
		f[previousAdds] += share * excess(previous[t], own)
		f[earlierAdds] += share * excess(d.earlier[t], own) * indicator(!s.row)
		f[nextAdds] += share * excess(next[t], own)
	}
	c.Bear[bearsClosely] = d.closestCover(s.hits)
	f[coversClosely] = c.Bear[bearsClosely] + borrowed
	if s.named {
		// The section is on what was asked, whatever words its sentences use.
		c.Bear[bearsExactly], c.Bear[bearsClosely] = f[coversExactly], f[coversClosely]
	}
	switch {
	case exact == len(d.stems):
		c.Overlap = Complete
	case near < 2 && (len(d.stems) > 2 || c.Bear[nameAbsent]*c.Bear[corpusLacks] > 0),
		s.row && len(s.hits) == 0 && c.Bear[corpusLacks] > 0:
		c.Overlap = Stray
	}
}

func (d *describer) describeForm(c *Candidate, s *statement) {
	f := &c.Rank
	c.Span = s.Span
	f[surprise] = math.Log(1 + f[covers]*d.total)
	f[sharesGrammar] = float64(bits.OnesCount64(s.words&d.grammar)) / d.words
	f[length] = logCount(s.length)
	f[givesNumber] = indicator(d.Wants&(question.Amount|question.Date) != 0 && s.novel&number != 0)
	f[givesYear] = indicator(d.Wants&question.Date != 0 && s.novel&year != 0)
	f[givesName] = indicator(d.Wants&question.Name != 0 && s.novel&capital != 0)
	f[countsSubject] = indicator(d.Wants&question.Amount != 0 && s.counts)
	if len(s.hits) > 0 {
		f[startsWith] = 3 / float64(3+s.hits[0].place)
	}

	c.Bear[bearsSurprise] = f[surprise]
	c.Bear[bearsRare], c.Bear[bearsNumber] = f[coversRare], c.Bear[wantsNumber]*f[givesNumber]
	c.Bear[bearsPairs] = float64(bits.OnesCount64(s.pairs)) / d.words
}

// closestCover returns the most that any stretch as long as the question covers.
func (d *describer) closestCover(hits []hit) float64 {
	best := 0.0
	for i, first := range hits {
		cover, seen := 0.0, uint64(0)
		for _, h := range hits[i:] {
			if h.place-first.place >= int32(d.words) {
				break
			}
			if seen&(1<<h.stem) == 0 {
				cover += d.shares[h.stem] * h.share()
				seen |= 1 << h.stem
			}
		}
		best += excess(cover, best)
	}
	return best
}

// excess returns how much a exceeds b, if it does. The built-in max is a call
// in a guest, for the sake of NaN.
func excess(a, b float64) float64 {
	if a > b {
		return a - b
	}
	return 0
}

func logCount(n int) float64 { return math.Log(float64(1 + n)) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
