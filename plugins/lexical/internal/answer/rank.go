package answer

import (
	"math"
	"math/bits"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
	"github.com/spanseal/spanseal/plugins/lexical/internal/sentence"
)

// Features by which units are ranked. To cover the subject is to have its stems,
// each counting by its weight, and similar words and synonyms counting in part.
const (
	covers        = iota // the unit covers the subject
	coversFramed         // it does with its frame
	coversExactly        // it does so with the very stems
	coversEvenly         // it does so if all stems weigh the same
	coversNames          // it has the question's names and numbers, with its frame
	coversNumbers        // it has the numbers
	coversActions        // it has the verbs, which are the likeliest to be put in other words
	coversEnds           // it has the first and the last stem
	coversClosely        // it covers the subject within a few words
	coversRare           // it has stems that few units of the evidence have
	coversAlone          // it has a stem that the rest of its passage lacks
	coversFirst          // it is the first of its passage to have them
	titleCovers          // its document's name covers the subject
	leadAdds             // its lead-in or the like has stems that it lacks
	topicNamed           // the question has the words of its heading, term or first cell
	previousAdds         // the unit before has stems that it lacks
	pronounAdds          // and it opens with a pronoun
	nextAdds             // the unit after has stems that it lacks
	earlierNames         // any unit before has names that it lacks
	blockCovers          // its block covers the subject, with its frame
	passageCovers        // its passage does
	passageScore         // its passage's score as a share of the best
	documentScore        // its document's share of all the scores
	sharesGrammar        // it has the question's grammar words
	sharesPairs          // it has the question's pairs of words
	startsWith           // it has a stem early, and so is about it
	length               // its words
	isLabel              // it is a few words without a stop
	isCode               // it is a block of code
	isItem               // it is in an item of a list
	isLead               // it ends in a colon
	hasLink              // it points elsewhere
	givesAmount          // it has a new number that is no year, and an amount is wanted
	countsSubject        // it has a new number just before a stem, and an amount is wanted
	givesNumber          // it has a new number, and a date is wanted
	givesYear            // it has a new year, and a date is wanted
	givesName            // it has a new capitalised word, and a name is wanted
	givesUnit            // it has a unit of time or money, or a percentage, as wanted
	givesMoment          // it has a word of time, and the question asks when
	givesRuling          // it has "may", "must" or the like, and so has the question
	rankFeatures
)

// ranker holds what the features of all units share.
type ranker struct {
	*Reading
	// rare holds the stems' shares by their rarity among the units.
	rare found
	// holders counts the units of the passage in hand that have each stem, and
	// earlier is what those before the unit in hand have.
	holders, earlier, none found
	// grammar is the set of the question's grammar words, of words in all.
	grammar uint64
	words   float64
}

func (r *Reading) describeUnits() {
	k := ranker{Reading: r, rare: r.union(), holders: r.union(), earlier: r.union(), none: r.union()}
	k.words = float64(min(len(r.Words), maxStems))
	for i, word := range r.Words {
		if word.Grammar {
			k.grammar |= 1 << i
		}
	}
	k.count(k.rare, r.Units)
	sum := 0.0
	for t := range k.rare {
		k.rare[t] = r.stems[t].Share() * math.Log(1+float64(len(r.Units)+1)/(k.rare[t]+0.5))
		sum += k.rare[t]
	}
	for t := range k.rare {
		k.rare[t] /= sum
	}
	for i := range r.passages {
		k.describePassage(i)
	}
}

// count sets dst to the sum of what each unit has.
func (k *ranker) count(dst found, units []Unit) {
	clear(dst)
	for i := range units {
		for t, likeness := range units[i].found {
			dst[t] += likeness
		}
	}
}

// scores returns a passage's score as a share of the best, and its document's
// share of all.
func (r *Reading) scores(number int) (own, document float64) {
	best, all, evidence := 0.0, 0.0, r.in.Evidence
	for i := range evidence {
		score := excess(evidence[i].Score, 0)
		best, all = best+excess(score, best), all+score
		if evidence[i].DocID == evidence[number].DocID {
			document += score
		}
	}
	if best == 0 {
		return 1, 1
	}
	return excess(evidence[number].Score, 0) / best, document / all
}

func (k *ranker) describePassage(number int) {
	p := &k.passages[number]
	units := k.Units[p.first:p.end]
	k.count(k.holders, units)
	clear(k.earlier)
	var shared [rankFeatures]float64
	shared[passageCovers], shared[titleCovers] = k.cover(p.found), k.cover(p.title)
	shared[passageScore], shared[documentScore] = k.scores(number)
	for i := range units {
		u, previous, next := &units[i], k.none, k.none
		// The rows of a table say nothing of each other.
		if i > 0 && u.kind != abi.Row {
			previous = units[i-1].found
		}
		if i+1 < len(units) && u.kind != abi.Row {
			next = units[i+1].found
		}
		u.Rank = shared
		k.describeCover(u, p.blocks[u.block].found, previous, next)
		k.describeForm(u)
		k.describeAnswer(u)
		if u.kind != abi.Heading {
			k.earlier.include(u.found)
		}
	}
}

func (k *ranker) describeCover(u *Unit, block, previous, next found) {
	f := &u.Rank
	for t, share := range k.shares {
		own := u.found[t]
		framed := own + excess(u.all[t], own)
		f[covers] += share * own
		f[coversFramed] += share * framed
		f[coversExactly] += share * indicator(framed == 1)
		f[coversRare] += k.rare[t] * own
		f[coversEvenly] += framed / float64(len(k.shares))
		f[coversAlone] += excess(own/(1+excess(k.holders[t], 1)), f[coversAlone])
		f[coversFirst] += share * excess(own, k.earlier[t])
		f[leadAdds] += share * excess(u.lead[t], own)
		f[previousAdds] += share * excess(previous[t], framed)
		f[nextAdds] += share * excess(next[t], framed)
		f[blockCovers] += share * (framed + excess(block[t], framed))
		if stem := &k.stems[t]; stem.Salient {
			f[earlierNames] += share * excess(k.earlier[t], framed) * indicator(u.kind != abi.Row)
			f[coversNumbers] += framed * indicator(startsWithDigit(stem.Stem))
			f[coversNames] += share * framed
		}
		f[coversActions] += share * framed * indicator(k.stems[t].Role == question.Action)
		f[coversEnds] += framed * indicator(t == 0 || t == len(k.shares)-1)
	}
	f[coversClosely] = k.closestCover(u.hits)
	if u.topic != nil {
		f[topicNamed] = u.topic.named() * k.cover(u.topic.found)
	}
}

func (k *ranker) describeForm(u *Unit) {
	f, text := &u.Rank, u.text
	f[sharesGrammar] = float64(bits.OnesCount64(u.words&k.grammar)) / k.words
	f[sharesPairs] = float64(bits.OnesCount64(u.pairs)) / k.words
	if len(u.hits) > 0 {
		f[startsWith] = 3 / float64(3+u.hits[0].place)
	}
	f[length] = logCount(u.length)
	f[isLabel] = indicator(u.length <= longestLabel && !sentence.Stopped(text))
	f[isCode], f[isItem], f[isLead] = indicator(u.kind == abi.CodeBlock), indicator(u.kind == abi.Item), indicator(u.leads())
	f[hasLink] = indicator(u.kind != abi.Row && strings.Contains(text, "]("))
	f[pronounAdds] = f[previousAdds] * indicator(f[previousAdds] > 0 && k.refersBack(text))
}

func (k *ranker) describeAnswer(u *Unit) {
	f, given := &u.Rank, k.Wants&u.gives
	wants := func(kind question.Want) bool { return k.Wants&kind != 0 }
	f[givesAmount] = indicator(wants(question.Amount) && u.novel&amount != 0)
	f[countsSubject] = indicator(wants(question.Amount) && u.counts)
	f[givesNumber] = indicator(wants(question.Date) && u.novel&number != 0)
	f[givesYear] = indicator(wants(question.Date) && u.novel&year != 0)
	f[givesName] = indicator(wants(question.Name) && u.novel&capital != 0)
	f[givesUnit] = indicator(given&(question.Duration|question.Money|question.Percentage) != 0)
	f[givesRuling] = indicator(given&question.Ruling != 0)
	f[givesMoment] = indicator(wants(question.Moment) && u.gives&(question.Moment|question.Duration) != 0)
}

// closestCover returns the most that any stretch as long as the question covers.
func (k *ranker) closestCover(hits []hit) float64 {
	best := 0.0
	for i, first := range hits {
		cover, seen := 0.0, uint64(0)
		for _, h := range hits[i:] {
			if h.place-first.place >= int32(k.words) {
				break
			}
			if seen&(1<<h.stem) == 0 {
				cover += k.shares[h.stem] * h.share()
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
