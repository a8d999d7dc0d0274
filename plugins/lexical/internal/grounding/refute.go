package grounding

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// refute rejects a statement whose numbers, dates, names or negation are not
// its source's, and otherwise abstains.
func refute(said []word, cited []citation, question string) abi.Verdict {
	var sentences [][]word // each after its frame
	var near []word
	stated, mentioned := quantities{}, mentions{}
	for _, c := range cited {
		for _, touched := range c.touched() {
			sentence := append(c.frame(touched.block), read(c.cut(touched.span))...)
			sentences = append(sentences, sentence)
			stated.add(sentence)
			mentioned.add(sentence)
		}
		near = append(near, read(c.surroundings())...)
		mentioned.add(read(c.Title + "\n" + c.DocID))
	}
	mentioned.add(near)
	mentioned.add(read(question[:min(len(question), maxBytes)]))

	if negation := flipped(said, sentences); negation != "" {
		return reject(negationDiffers, "the statement and the cited sentence differ by "+quoted(negation)+"; quote the whole sentence")
	}
	english := isEnglish(said) && isEnglish(near)
	places := placesIn(sentences, countNegatives(said))
	for _, f := range factsOf(said) {
		first := f.words[0]
		other, replaced := places[f.place]
		switch {
		case slices.ContainsFunc(sentences, first.isConvertedIn):
		// One thing may have two names, but not two values.
		case replaced && first.kind != name && stated[first.key] == nil:
			return f.reject("stands where the cited text has " + quoted(other.text()))
		case replaced && stated.givesOtherUnit(first):
			return reject(unsupportedUnit, quoted(first.text)+" stands where the cited text has "+quoted(other.text()))
		case english && !mentioned.has(f) && f.isFirm():
			return f.reject("is not in the cited text")
		}
	}
	return abstain
}

// fact is a number, a month, or the words of a name.
type fact struct {
	words []word
	place place
}

// place is a kind of fact with the keys of two words on either side. Two facts
// in one place fill the same gap in the same phrase.
type place struct {
	kind          kind
	before, after [2]string
}

func factsOf(sentence []word) (facts []fact) {
	words := make([]word, 0, len(sentence))
	for i, w := range sentence {
		// Any word has a capital at the start of a sentence or a quotation.
		if (w.kind == name || w.key == "May") && (i == 0 || opensSentence(sentence[i-1]) || w.text == "I") {
			w.kind = plain
		}
		if w.kind != mark && !fillers[w.key] || w.key == "." {
			words = append(words, w)
		}
	}
	key := func(i int) string {
		if i < 0 || i >= len(words) || words[i].key == "." {
			return ""
		}
		return words[i].key
	}
	for start, end := 0, 1; start < len(words); start, end = end, end+1 {
		kind := words[start].kind
		for kind == name && end < len(words) && words[end].kind == name {
			end++
		}
		at := place{kind, [2]string{key(start - 2), key(start - 1)}, [2]string{key(end), key(end + 1)}}
		if kind != plain && kind != mark {
			facts = append(facts, fact{words[start:end], at})
		}
	}
	return facts
}

func opensSentence(before word) bool {
	return before.kind == mark && strings.Contains(`.!?:"`, before.key)
}

// placesIn indexes the facts of those sentences that have so many negatives:
// "not kept for 3 years" does not contradict "kept for 7 years".
func placesIn(sentences [][]word, negatives int) map[place]fact {
	places := map[place]fact{}
	for _, sentence := range sentences {
		if countNegatives(sentence) != negatives {
			continue
		}
		for _, f := range factsOf(sentence) {
			places[f.place] = f
			// A shorter statement may end with the fact.
			if f.place.before[0] != "" {
				places[place{kind: f.place.kind, before: f.place.before}] = f
			}
		}
	}
	return places
}

// isFirm reports whether a faithful statement could not have brought the fact
// in by rounding, by counting, or by writing "one" for "a".
func (f fact) isFirm() bool {
	w := f.words[0]
	counted := w.unit == "" && !strings.ContainsAny(w.text, "0123456789") || root(w) == "1"
	return w.kind != number || !counted && !approximations[f.place.before[1]]
}

func (f fact) text() string {
	texts := make([]string, len(f.words))
	for i, w := range f.words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func (f fact) reject(why string) abi.Verdict {
	code := map[kind]string{number: unsupportedNumber, month: unsupportedDate, name: unsupportedName}[f.place.kind]
	return reject(code, quoted(f.text())+" "+why+"; correct it, or cite where it comes from")
}
