package judge

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/words"
)

var (
	pastTense    = set("was were had did")
	presentTense = set("is are has have does do will")
	pastForms    = set("became began went took made said won left got gave came wrote bought sold built paid kept held rose fell grew broke led found")

	// restrictions open a phrase that may say when, where or for whom a rule holds.
	restrictions = set("on in at for from with without after before during until within under over who that")
)

// isEvent reports whether a claim tells what happened, rather than what holds.
func (c claim) isEvent() bool {
	isYear := func(term words.Term) bool {
		return term.IsNumber && len(term.Text) == 4 && "1000" <= term.Text && term.Text < "2100"
	}
	switch closest := c.premise[0].Terms; {
	case hasAny(c.terms, permissions) || hasAny(c.terms, obligations):
		return false
	case hasAny(c.terms, pastTense) || slices.ContainsFunc(c.terms, isYear):
		return true
	default:
		// What looks like a past tense may be a participle of the rule's: "orders placed".
		return !hasAny(c.terms, presentTense) && !hasAny(closest, obligations) && slices.ContainsFunc(c.terms, func(term words.Term) bool {
			isParticiple := hasAny(closest, presentTense) && slices.ContainsFunc(closest, func(other words.Term) bool { return other.Text == term.Text })
			return isPastForm(term) && !isParticiple && !strings.HasPrefix(term.Text, "un")
		})
	}
}

func isPastForm(term words.Term) bool {
	return !term.IsFact && (pastForms[term.Text] || strings.HasSuffix(term.Text, "ed") && !strings.HasSuffix(term.Text, "eed"))
}

// borrowsFrom reports whether the claim has a fact that only other sentences have,
// or several words of one: it may then be half of each rule.
func (c claim) borrowsFrom(others premise) bool {
	for _, other := range others {
		shared := slices.DeleteFunc(words.Content(c.terms), func(term words.Term) bool { return !hasKey(other.Terms, term) })
		if len(shared) > 1 || len(shared) == 1 && shared[0].IsFact {
			return true
		}
	}
	return false
}

// dropsCondition reports whether a claim lacks the first words of a rule's subject,
// as in "Full-time staff", or all of a phrase such as "on Sundays". It may leave
// out one side of an "and".
func dropsCondition(rule, said []words.Term) bool {
	isKept := func(term words.Term) bool { return term.IsContent() && hasKey(said, term) }
	subject := phraseAt(rule)
	if len(subject) > 1 && !isKept(subject[0]) {
		return true
	}
	for len(rule) > 0 {
		end := slices.IndexFunc(rule, func(term words.Term) bool { return term.Text == "and" })
		if end < 0 {
			end = len(rule)
		}
		side := rule[:end]
		for i, term := range side {
			phrase := phraseAt(side[i+1:])
			if restrictions[term.Text] && len(phrase) > 0 && !slices.ContainsFunc(phrase, isKept) && slices.ContainsFunc(side, isKept) {
				return true
			}
		}
		rule = rule[min(end+1, len(rule)):]
	}
	return false
}

// phraseAt returns the first run of content words.
func phraseAt(terms []words.Term) []words.Term {
	start := slices.IndexFunc(terms, words.Term.IsContent)
	if start < 0 {
		return nil
	}
	end := start
	for end < len(terms) && terms[end].IsContent() {
		end++
	}
	return terms[start:end]
}
