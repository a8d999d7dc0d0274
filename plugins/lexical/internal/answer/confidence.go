package answer

import (
	"math"
	"slices"

	"github.com/spanseal/spanseal/plugins/lexical/internal/question"
)

// Features by which a quote is judged to answer the question or not. A stem is
// missed if neither the quote's best unit nor its frame has it.
const (
	bias         = iota
	believed     // the log odds of the quote's share of the belief
	beliefShare  // that share
	scoreLead    // how far its passage's score is ahead of the others
	weightFound  // the weight of the stems that it has
	weightMissed // and of those that it misses
	closeCovers  // it covers the subject within a few words
	pairsShared  // it has the question's pairs of words
	earlyHit     // it has a stem early
	explained    // it has few words that the question lacks
	topicAsked   // the question has the words of its heading, term or first cell
	nameMissed   // its passage lacks a name or number of the question
	missedKnown  // the share that it misses, but other passages have
	corpusLacks  // the share that is nowhere in the corpus
	oneStem      // it has a single stem of several
	swapped      // it has another word in the place of one: "annual leave" for "parental leave"
	lacksFigure  // it has no amount, time or price, and one is wanted
	lacksCount   // it does not count what is to be counted
	lacksName    // it has no new name, and one is wanted
	wantsRuling  // the question asks what may or must be done
	wantsMethod  // it asks how to do something
	inEnglish    // it is in English, whose words are matched more often
	// In a corpus of a few pages, one missing word of a short question mostly means
	// that there is no answer. These features fade as the corpus grows.
	smallMissed      // it misses a stem
	smallThingMissed // and that is no verb
	smallSwapped
	smallLacks
	// An article may tell of an amount in passing, but a rule or a table states it.
	outlinedLacks
	confidenceFeatures
)

// quoteFeatures holds the features of a quote.
type quoteFeatures = [confidenceFeatures]float64

// Features returns the features of a quote's confidence.
func (r *Reading) Features(q Quote) (f [confidenceFeatures]float64) {
	u, said := &r.Units[q.best], r.said(q)
	share, cover := min(max(q.belief, 0.02), 0.98), r.cover(said.found)
	f[bias], f[believed], f[beliefShare] = 1, math.Log(share/(1-share)), share
	f[scoreLead] = r.lead(q)
	f[weightFound], f[weightMissed] = math.Log(1+cover*r.total), math.Log(1+excess(1, cover)*r.total)
	f[closeCovers], f[pairsShared], f[earlyHit], f[explained] = u.Rank[coversClosely], u.Rank[sharesPairs], u.Rank[startsWith], u.named()
	f[wantsRuling], f[wantsMethod] = indicator(r.wants(question.Ruling)), indicator(r.wants(question.Method))
	f[topicAsked], f[inEnglish] = u.Rank[topicNamed], indicator(r.English)
	r.describeLacks(&f, said)
	missed, things, needed := r.describeMisses(&f, u, said.found)

	const tiny, smallBelow, terseBelow = 20.0, 150, 7 // chunks, and stems
	small := min(excess(math.Log(smallBelow), math.Log(float64(max(r.chunks, len(r.passages)))))/math.Log(smallBelow/tiny), 1)
	terse := min(excess(terseBelow, float64(needed))/4, 1) * f[inEnglish]
	f[oneStem] = indicator(missed > 0 && needed-missed <= 1)
	f[smallMissed], f[smallThingMissed] = small*terse*indicator(missed > 0), small*terse*indicator(things > 0)
	f[smallSwapped], f[smallLacks] = small*f[swapped], small*f[lacksFigure]*f[inEnglish]
	f[outlinedLacks] = f[lacksFigure] * f[inEnglish] * indicator(len(r.in.Evidence[q.Evidence].Outline) > 0)
	return f
}

// said returns the words of a quote's best unit with all that it depends on: its
// frame, what it refers back to, and the list that completes it. The words of
// other neighbours do not count, since two sentences may each have half of the
// question and neither answer it.
func (r *Reading) said(q Quote) wording {
	u := &r.Units[q.best]
	w := u.wording
	w.found = r.union(u.all, u.found)
	if q.best > q.first && r.refersBack(u.text) {
		w.include(r.Units[q.best-1].found)
	}
	for i := q.best + 1; i <= q.last && u.leads(); i++ {
		item := &r.Units[i]
		w.include(item.found)
		w.novel, w.gives = w.novel|item.novel, w.gives|item.gives
	}
	return w
}

// lead returns how far a quote's passage scores above those that are as current,
// from -1 to 1. A passage without a rival still might have had one.
func (r *Reading) lead(q Quote) float64 {
	own := r.Units[q.best].Rank[passageScore]
	rival := 0.3 * max(own, 0.01)
	for i := range r.passages {
		if p := &r.passages[i]; i != q.Evidence && p.end > p.first && !r.outdates(q, Quote{Evidence: i}) {
			rival = max(rival, r.Units[p.first].Rank[passageScore])
		}
	}
	return (own - rival) / max(own, rival)
}

func (s *subject) wants(kinds question.Want) bool { return s.Wants&kinds != 0 }

// describeLacks says whether a text has the kind of answer that is wanted.
func (r *Reading) describeLacks(f *quoteFeatures, w wording) {
	lacks := func(kind question.Want) bool { return r.wants(kind) && w.gives&kind == 0 }
	figureless := w.novel&number == 0 && w.gives&r.Wants&question.Duration == 0
	f[lacksFigure] = indicator(r.wants(question.Amount) && figureless ||
		r.wants(question.Date) && figureless && w.gives&(question.Duration|question.Moment) == 0 ||
		lacks(question.Duration) || lacks(question.Money) || lacks(question.Percentage))
	named := slices.ContainsFunc(r.stems, func(s stem) bool { return s.Role == question.Kind })
	f[lacksCount] = indicator(r.wants(question.Amount) && named && !w.counts)
	f[lacksName] = indicator(r.wants(question.Name) && w.novel&capital == 0 ||
		named && !r.wants(question.Amount|question.Date) && w.novel&(capital|number) == 0)
}

// describeMisses counts the stems that an answer needs, those of them that are
// missed, and those of these that are no verbs.
func (r *Reading) describeMisses(f *quoteFeatures, u *Unit, said found) (missed, things, needed int) {
	anywhere, own := r.union(), r.passages[u.Evidence].found
	for i := range r.passages {
		anywhere.include(r.passages[i].found)
	}
	for t := range r.stems {
		stem := &r.stems[t]
		// The answer to "which city" has a city's name, and seldom that word.
		if stem.Light || stem.Role == question.Kind && !present(said[t]) && t+1 < len(r.stems) {
			continue
		}
		needed++
		if present(said[t]) {
			continue
		}
		missed++
		if stem.Role != question.Action {
			things++
		}
		switch {
		case present(own[t]):
		case present(anywhere[t]):
			f[missedKnown] += r.shares[t]
		case r.counts[stem.Stem] == 0:
			f[corpusLacks] += r.shares[t]
		}
		if stem.Salient && !present(own[t]) {
			f[nameMissed] = 1
		}
		if r.English && stem.Role == question.Thing && r.replaces(u, t) {
			f[swapped] = 1
		}
	}
	return missed, things, needed
}

// replaces reports whether a unit has another word where the question has a stem:
// before the same noun, or after the same word and preposition.
func (r *Reading) replaces(u *Unit, t int) bool {
	stem := &r.stems[t]
	qualifies := t+1 < len(r.stems) && r.stems[t+1].Span[0] == stem.Span[1]+1
	if qualifies && slices.ContainsFunc(u.hits, func(h hit) bool { return int(h.stem) == t+1 && h.qualified }) {
		return true
	}
	at := slices.IndexFunc(r.Words, func(w question.Word) bool { return w.Span == stem.Span })
	return at > 0 && r.Words[at-1].Grammar && (u.diverges&u.pairs)>>(at-1)&1 != 0
}
