package answer

import (
	"math"
	"math/bits"

	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// describer holds what the features of all sentences share.
type describer struct {
	*reader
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
func (d *describer) describeEvidence(passages []passage) (c Candidate) {
	for _, f := range [...]*found{&d.shares, &d.rare, &d.apart, &d.earlier, &d.none} {
		*f = d.newFound()
	}
	d.words = float64(min(len(d.Words), maxStems))
	for i, word := range d.Words {
		if word.Grammar {
			d.grammar |= 1 << i
		}
	}
	for i := range d.statements {
		d.rare.add(d.statements[i].found)
	}
	anywhere, rarity := d.newFound(), 0.0
	for _, p := range passages {
		anywhere.include(p.found)
	}
	for t, stem := range d.stems {
		d.rare[t] = math.Log(1 + float64(len(d.statements)+1)/(d.rare[t]+0.5))
		rarity += d.rare[t]
		d.total += stem.weight
	}
	for t, stem := range d.stems {
		d.shares[t], d.rare[t] = stem.weight/d.total, d.rare[t]/rarity
		if stem.chunks <= 0 && !present(anywhere[t]) {
			c.Bear[corpusLacks] += d.shares[t]
		}
		if stem.salient && anywhere[t] < 0.7 {
			c.Bear[nameAbsent] = 1
		}
	}
	c.Bear[bias] = 1
	c.Bear[corpusSize] = math.Log(float64(min(max(d.chunks, len(passages)), largestFitted)))
	c.Bear[unnoted] = indicator(d.chunks == 0) * c.Bear[corpusSize]
	c.Bear[wantsAmount] = indicator(d.Wants&question.Amount != 0)
	c.Bear[small] = excess(1, c.Bear[corpusSize]/math.Log(smallBelow))
	c.Bear[smallLacks] = c.Bear[small] * c.Bear[corpusLacks]
	return c
}

func (d *describer) appendPassage(candidates []Candidate, shared Candidate, p passage) []Candidate {
	d.describePassage(&shared, p)
	clear(d.earlier)
	for i := range p.statements {
		s, previous, next := &p.statements[i], d.none, d.none
		if i > 0 && s.follows && !s.row {
			previous = p.statements[i-1].found
		}
		if i+1 < len(p.statements) && p.statements[i+1].follows && !s.row {
			next = p.statements[i+1].found
		}
		if len(s.hits) > 0 || previous.any() || s.above.any() {
			candidates = append(candidates, shared)
			c := &candidates[len(candidates)-1]
			d.describeCover(c, s, previous, next)
			d.describeForm(c, s)
			d.earlier.include(s.found)
		}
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
	cover := 0.0
	for t, share := range d.shares {
		cover += share * p.found[t]
		c.Bear[passageExact] += share * indicator(p.found[t] == 1)
		c.Bear[rarestFound] += excess(share*d.total*p.found[t], c.Bear[rarestFound])
		c.Bear[passageDwells] += share * indicator(d.apart[t] >= 2)
		d.apart[t] = 1 / max(d.apart[t], 1)
	}
	c.Rank[passageCovers] = cover
	c.Bear[passageFinds] = math.Log(1 + cover*d.total)
	c.Bear[passageMisses] = math.Log(1 + (1-cover)*d.total)
	c.Bear[passageLength] = logCount(words)
	c.Bear[smallLength] = c.Bear[small] * c.Bear[passageLength]
	c.Bear[smallDwells] = c.Bear[small] * c.Bear[passageDwells]
}

func (d *describer) describeCover(c *Candidate, s *statement, previous, next found) {
	f, exact, near, borrowed := &c.Rank, 0, 0, 0.0
	for t, share := range d.shares {
		own, above := s.found[t], s.above[t]
		context := previous[t] + excess(above, previous[t])
		if present(own) || present(context) {
			near++
		}
		if own == 1 || above == 1 {
			exact++
		}
		c.Bear[bearsExactly] += share * indicator(own == 1)
		c.Bear[bearsContext] += share * excess(context, own)
		if above > 0 && above >= own {
			if own < above && !s.direct && !s.row {
				above *= inherited
			}
			borrowed += share * excess(above, own)
			own += excess(above, own)
			f[coversExactly] += share * own * indicator(s.above[t] == 1)
			f[coversFirst] += share * own
			f[coversAlone] += excess(own, f[coversAlone])
		} else if own > 0 {
			f[coversExactly] += share * indicator(own == 1)
			f[coversAlone] += excess(d.apart[t]*own, f[coversAlone])
			f[coversFirst] += share * excess(own, d.earlier[t])
		}
		f[covers] += share * own
		f[coversRare] += d.rare[t] * own
		f[previousAdds] += share * excess(previous[t], own)
		if stem := &d.stems[t]; stem.salient {
			f[earlierNames] += share * excess(d.earlier[t], own) * indicator(!s.row)
			f[coversNumbers] += own * indicator(startsWithDigit(stem.text))
		}
		f[nextAdds] += share * excess(next[t], own)
	}
	c.Bear[bearsClosely] = d.closestCover(s.hits)
	f[coversClosely] = c.Bear[bearsClosely] + borrowed
	if s.term != nil {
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
	f[sharesGrammar] = float64(bits.OnesCount64(s.words&d.grammar)) / d.words
	f[length] = logCount(s.length)
	f[givesNumber] = indicator(d.Wants&question.Date != 0 && s.novel&number != 0)
	f[givesAmount] = indicator(d.Wants&question.Amount != 0 && s.novel&amount != 0)
	if (f[previousAdds] > 0 || d.Wants&question.Name != 0) && d.refersBack(s.text) {
		f[pronounAdds], f[givesPronoun] = f[previousAdds], indicator(d.Wants&question.Name != 0)
	}
	if c.Layout = -layoutOdds * indicator(s.aside); s.term != nil {
		c.Layout += layoutOdds * Dot(d.shares, s.term)
	}
	f[givesYear] = indicator(d.Wants&question.Date != 0 && s.novel&year != 0)
	f[givesName] = indicator(d.Wants&question.Name != 0 && s.novel&capital != 0)
	f[countsSubject] = indicator(d.Wants&question.Amount != 0 && s.counts)
	if len(s.hits) > 0 {
		f[startsWith] = 3 / float64(3+s.hits[0].place)
	}

	c.Bear[bearsStart] = f[startsWith]
	c.Bear[bearsAmount] = f[givesAmount]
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
