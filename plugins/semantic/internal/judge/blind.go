package judge

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/words"
)

// The lists are English, as the model is.
var (
	// overlooked words change what a sentence means, and the model takes little
	// notice when a claim brings one in. Bounds do so before a number.
	overlooked = set("or either before after because due led leads caused causes always")
	bounds     = set("above below over under more less fewer least most")

	// qualifiers make a sentence conditional or uncertain.
	qualifiers = set("if unless except provided when may could can")
	exceptions = set("unless except excluding")
	hedges     = set("might perhaps possibly probably likely allegedly reportedly")

	// entitlements are the verbs before which "may" grants something, and is no hedge.
	entitlements = set("take claim use request receive")

	permissions = set("may can allowed permitted entitled")
	obligations = set("must shall should required requires require need needs needed obliged mandatory")

	// directions tell a change from a level: "by 5%", "to 5%".
	directions = set("by to from")

	pronouns = set("it its they their he his she her this these")
	copulas  = set("is are was were be been being")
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
func (c claim) isBlind() bool {
	said, shown, closest := c.terms, c.premise.terms(), c.premise[:1].terms()
	return slices.ContainsFunc(c.missing, func(term words.Term) bool { return term.IsFact }) ||
		slices.ContainsFunc(c.premise, isDisowned) ||
		addsOverlooked(said, shown) || redirectsNumber(said, shown) ||
		movesAgent(said, shown) || movesAgent(shown, said) ||
		len(c.missing) <= 1 && swapsRoles(said, c.premise[0].Terms) ||
		hasAny(closest, hedges) && !hasAny(said, hedges) && !isQualified(said)
}

// changesForce reports whether a claim is firmer than its rule, or makes a duty of
// a right or a right of a duty.
func (c claim) changesForce() bool {
	said, rule := c.terms, c.premise[:1].terms()
	return isQualified(rule) && !isQualified(said) && !hasAny(said, hedges) && !hasAny(said, permissions) ||
		hasAny(rule, exceptions) && !hasAny(said, exceptions) ||
		turnsInto(rule, said, permissions, obligations) || turnsInto(rule, said, obligations, permissions)
}

// isDisowned finds a sentence under a heading such as "Myths".
func isDisowned(s *words.Source) bool {
	return slices.ContainsFunc(s.Frame[:s.Headings], words.Disowns)
}

func addsOverlooked(said, shown []words.Term) bool {
	for i, term := range said {
		beforeNumber := slices.ContainsFunc(said[i:min(i+3, len(said))], func(next words.Term) bool { return next.IsNumber || next.Text == "once" })
		if (overlooked[term.Text] || bounds[term.Text] && beforeNumber) && !hasKey(shown, term) {
			return true
		}
	}
	return false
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
		if 0 <= verb && verb < agent && !isNoun(active[verb]) && !hasKey(active[verb:agent], passive[i]) {
			return true
		}
	}
	return false
}

// isNoun finds "approval", which shares its key with "approved".
func isNoun(term words.Term) bool {
	return slices.ContainsFunc([]string{"al", "ion", "ment"}, func(ending string) bool { return strings.HasSuffix(term.Text, ending) })
}

func contentAndBy(terms []words.Term) []words.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(term words.Term) bool { return !term.IsContent() && term.Text != "by" })
}

// swapsRoles reports whether each text opens with what the other has further on,
// with no change of voice to account for it.
func swapsRoles(said, shown []words.Term) bool {
	one, other := subjectOnwards(said), subjectOnwards(shown)
	// "You" is a subject, although it is no content word.
	if len(one) > 0 && len(shown) > 0 && shown[0].Text == "you" && !hasKey(said, shown[0]) && !isPassive(said) && hasKey(shown, one[0]) {
		return true
	}
	const subject = 2 // words, among which the order is free
	return len(one) > subject && len(other) > subject && isPassive(said) == isPassive(shown) &&
		hasKey(other[subject:], one[0]) && !hasKey(other[:subject], one[0]) &&
		hasKey(one[subject:], other[0]) && !hasKey(one[:subject], other[0])
}

// subjectOnwards returns the content words, less numbers, which may stand anywhere.
func subjectOnwards(terms []words.Term) []words.Term {
	return slices.DeleteFunc(words.Content(terms), func(term words.Term) bool { return term.IsNumber })
}

func isPassive(terms []words.Term) bool {
	for i := 1; i < len(terms); i++ {
		if terms[i].Text == "by" || copulas[terms[i-1].Text] && isPastForm(terms[i]) {
			return true
		}
	}
	return false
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

// turnsInto reports whether a source has only one kind of modal, and a claim only
// the other. A ban can be worded with either: "must not", "not allowed".
func turnsInto(shown, said []words.Term, from, to map[string]bool) bool {
	return hasAny(shown, from) && !hasAny(shown, to) && hasAny(said, to) && !hasAny(said, from) && (!bans(shown) || !bans(said))
}

func bans(terms []words.Term) bool {
	for i := 1; i < len(terms); i++ {
		first, second := terms[i-1].Text, terms[i].Text
		if first == "not" && permissions[second] || second == "not" && first != "need" && (permissions[first] || obligations[first]) {
			return true
		}
	}
	return false
}

func hasAny(terms []words.Term, list map[string]bool) bool {
	return slices.ContainsFunc(terms, func(term words.Term) bool { return list[term.Text] && !term.IsFact })
}

func hasKey(terms []words.Term, wanted words.Term) bool {
	return slices.ContainsFunc(terms, sharesKey(wanted))
}

func sharesKey(wanted words.Term) func(words.Term) bool {
	return func(term words.Term) bool { return term.Key == wanted.Key }
}
