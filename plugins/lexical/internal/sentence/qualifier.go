package sentence

import (
	"strings"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// A qualifier is a sentence that limits or revokes an earlier one, as "However,
// interns must ask." and "This rule was dropped in 2024." do. A quote that stops
// before its qualifier is exact, and misleads.

// Sequel is a sentence that comes after a quote, with no heading between them.
type Sequel struct {
	Text string
	// Opens is whether it is the first of its block.
	Opens bool
}

// MaxSequels is as many as [Qualifiers] reads.
const MaxSequels = 6

// Qualifiers returns how many of the sentences after a quote must be read with it,
// and whether one of those revokes it.
func Qualifiers(sequels []Sequel) (count int, revoked bool) {
	// Only a sentence that names what it speaks of is taken to reach past others.
	const mostBetween = 2
	for i, s := range sequels[:min(len(sequels), MaxSequels)] {
		switch between, words := i-count, phraseOf(s.Text); {
		case between > mostBetween || Asks(s.Text):
			return count, revoked
		case revokes(words):
			count, revoked = i+1, true
		case between == 0 && limits(words, s.Opens), namesRule(words) && words.has(restrictions):
			count = i + 1
		case s.Opens:
			return count, revoked
		}
	}
	return count, revoked
}

// Lists of folded phrases. One that is missing only leaves a quote as it was, and
// one too many only makes it longer.
var (
	// contrasts open a sentence that goes against the one before it.
	contrasts = listOf("however,but,nevertheless,nonetheless,that said,even so,exception,exceptions,the exception,an exception," +
		"notwithstanding the foregoing,notwithstanding the above," +
		"jedoch,allerdings,aber,ausgenommen,dies gilt nicht,das gilt nicht,toutefois,cependant,neanmoins," +
		"sin embargo,no obstante,tuttavia,no entanto,однако,لكن,ولكن,但,然 然而")
	// conditions do so within a paragraph. At its start they look ahead instead.
	conditions = listOf("except,unless,otherwise,provided that,only if,only when,only where")
	// asides open a sentence without being its subject, and pointers are a subject
	// that stands for what was just said.
	asides   = listOf("however,but,please note that,please note,note that,note,update,warning,important")
	pointers = listOf("this,that,these,those,it,such,the above,the foregoing,none of this")
	// rules are subjects that can only mean what the document has laid down.
	rules = listOf("this is,this was,this has,this does,this no,this only,this applies,that is,that was,that has,that no,the above,the foregoing," +
		"this rule,that rule,the rule,these rules,this policy,that policy,the policy,this clause,this section,this provision," +
		"this requirement,this limit,these limits,this restriction,these restrictions,this benefit,this allowance,this offer,this scheme")

	restrictions = listOf("not apply,t apply,never applies,applies only,only applies,apply only,only apply,no longer")
	exemptions   = listOf("are exempt,is exempt,are excluded,is excluded,not eligible,ineligible,not apply,t apply")
	hedges       = listOf("only,unless,except,subject to,excludes,not include,not cover,not available,not allowed,not permitted,not required")
	revocations  = listOf("withdrawn,revoked,repealed,rescinded,abolished,superseded,discontinued,suspended,cancelled,canceled,obsolete,deprecated," +
		"was dropped,been dropped,been replaced,no longer applies,no longer apply,no longer in,no longer valid,no longer true,no longer the case," +
		"not true,is false,is wrong,is incorrect,a myth")
	possibilities = listOf("if,when,unless,until,may,can,will,not been,not be")
	earlierText   = listOf("the above,the foregoing")
)

func listOf(entries string) []string { return strings.Split(entries, ",") }

// limits takes the sentence just after a quote.
func limits(words phrase, opens bool) bool {
	if words.opensWith(contrasts) || !opens && (words.opensWith(conditions) || words.has(exemptions)) {
		return true
	}
	pointsBack := words.without(asides).opensWith(pointers) || words.has(earlierText) || !opens && words.opensWith(asides)
	return pointsBack && (words.has(restrictions) || words.has(revocations) || !opens && words.has(hedges))
}

func namesRule(words phrase) bool { return words.without(asides).opensWith(rules) }

// revokes tells "This rule was suspended." from "This is suspended if you leave."
func revokes(words phrase) bool {
	return namesRule(words) && words.has(revocations) && !words.has(possibilities)
}

// phrase is the folded words of a text, each with a space on either side.
type phrase string

func phraseOf(text string) phrase {
	const longest = 300 // bytes; a qualifier shows itself early
	text = text[:min(len(text), longest)]
	words := append(make([]byte, 0, len(text)+2), ' ')
	for _, token := range analysis.AppendWords(nil, text) {
		words = append(analysis.AppendFold(words, token.In(text)), ' ')
	}
	return phrase(words)
}

func (p phrase) has(list []string) bool {
	for _, entry := range list {
		if listed(string(p), entry) {
			return true
		}
	}
	return false
}

// without returns what follows the first entry of a list that opens the phrase.
func (p phrase) without(list []string) phrase {
	for _, entry := range list {
		if rest, found := strings.CutPrefix(string(p[1:]), entry); found && rest[0] == ' ' {
			return phrase(rest)
		}
	}
	return p
}

func (p phrase) opensWith(list []string) bool { return p.without(list) != p }
