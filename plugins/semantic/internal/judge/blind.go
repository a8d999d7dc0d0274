package judge

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// The lists are English, as the model is.
var (
	// grammar says nothing of a claim's subject.
	grammar = set("a an the this that these those of in on at to for from by with as into about and or if than then so " +
		"is are was were be been being am do does did has have had can could may might must shall should will would " +
		"i me my we our you your he him his she her it its they them their there s any some also per " +
		"which who whom whose where when while but after before during")

	// overlooked words change what a sentence means, and the model takes little
	// notice when a claim brings one in.
	overlooked = set("or either above below over under more less fewer before after because due led leads caused causes")

	// qualifiers make a sentence conditional or uncertain, or disown it.
	qualifiers = set("if unless except provided when may might could can perhaps possibly probably likely allegedly reportedly " +
		"myth myths misconception misconceptions")

	// entitlements are the verbs before which "may" grants something, and is no hedge.
	entitlements = set("take claim use request receive")

	// directions tell a change from a level: "by 5%", "to 5%".
	directions = set("by to from")
)

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

// isBlind reports whether a claim is of a kind that the model accepts whether
// or not it is true.
func isBlind(said []words.Term, p premise) bool {
	var shown []words.Term
	for _, s := range p {
		shown = append(shown, s.framed()...)
	}
	return !hasOwnWord(said, shown) || hasForeignFact(said, shown, p[0].Evidence.Title) ||
		addsOverlooked(said, shown) || redirectsNumber(said, shown) ||
		movesAgent(said, shown) || movesAgent(shown, said) ||
		isQualified(p[0].framed()) && !isQualified(said)
}

// hasOwnWord is false for a claim that only rearranges or drops its source's words.
func hasOwnWord(said, shown []words.Term) bool {
	return slices.ContainsFunc(said, func(term words.Term) bool {
		return !grammar[term.Text] && !term.IsFact && !slices.ContainsFunc(shown, func(other words.Term) bool {
			return strings.TrimSuffix(other.Text, "s") == strings.TrimSuffix(term.Text, "s")
		})
	})
}

// hasForeignFact reports whether a claim has a name or number that its source lacks.
func hasForeignFact(said, shown []words.Term, title string) bool {
	known := slices.Concat(shown, words.Terms(title))
	return slices.ContainsFunc(said, func(term words.Term) bool { return term.IsFact && !hasKey(known, term) })
}

func addsOverlooked(said, shown []words.Term) bool {
	return slices.ContainsFunc(said, func(term words.Term) bool { return overlooked[term.Text] && !hasKey(shown, term) })
}

// redirectsNumber reports whether a fact has one direction in the claim, and only
// others in its source.
func redirectsNumber(said, shown []words.Term) bool {
	for i := 1; i < len(said); i++ {
		if !said[i].IsFact || !directions[said[i-1].Text] {
			continue
		}
		var stated []string
		for j := 1; j < len(shown); j++ {
			if shown[j].Key == said[i].Key && directions[shown[j-1].Text] {
				stated = append(stated, shown[j-1].Text)
			}
		}
		if len(stated) > 0 && !slices.Contains(stated, said[i-1].Text) {
			return true
		}
	}
	return false
}

// movesAgent reports whether one text has "paid by the landlord" where the other
// has "pays the landlord".
func movesAgent(passive, active []words.Term) bool {
	passive, active = contentAndBy(passive), contentAndBy(active)
	for i := 1; i+1 < len(passive); i++ {
		if passive[i].Text != "by" {
			continue
		}
		verb := slices.IndexFunc(active, sharesKey(passive[i-1]))
		agent := slices.IndexFunc(active, sharesKey(passive[i+1]))
		if 0 <= verb && verb < agent && !hasKey(active[verb:agent], passive[i]) {
			return true
		}
	}
	return false
}

func contentAndBy(terms []words.Term) []words.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(term words.Term) bool { return grammar[term.Text] && term.Text != "by" })
}

func isQualified(terms []words.Term) bool {
	for i, term := range terms {
		grants := i+1 < len(terms) && entitlements[terms[i+1].Text] && (term.Text == "may" || term.Text == "can")
		if qualifiers[term.Text] && !term.IsFact && !grants {
			return true
		}
	}
	return false
}

func hasKey(terms []words.Term, wanted words.Term) bool {
	return slices.ContainsFunc(terms, sharesKey(wanted))
}

func sharesKey(wanted words.Term) func(words.Term) bool {
	return func(term words.Term) bool { return term.Key == wanted.Key }
}
