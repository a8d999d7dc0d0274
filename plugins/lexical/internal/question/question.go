// Package question tells a question's subject from its grammar.
package question

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Want is a set of kinds of answer.
type Want uint16

// Kinds of answer that show on the surface of a text.
const (
	Amount Want = 1 << iota
	Date
	Name
	// The rest are known only in English.
	Duration
	Moment // a time that is no year, as "on Mondays" or "before the trip"
	Money
	Percentage
	Ruling // what may or must be done
	Method
)

// Question is an analysed question or query.
type Question struct {
	// Words are all its terms, in order.
	Words []Word
	Wants Want
	// English is whether no other language fits it better.
	English bool
}

// Word is a term of a question.
type Word struct {
	analysis.Term
	// Grammar is whether it says nothing of the subject, as "what" and "the".
	Grammar bool
	// Light is whether it says little, as "take" and "still".
	Light bool
	// Salient is whether it is written as a name or a number.
	Salient bool
	// Role is known only in English.
	Role Role
	// Synonyms are the stems of other words for it. Phrases are pairs of words
	// for it, between spaces.
	Synonyms, Phrases []string
}

// Role is the part that a word seems to play, going by the one before it.
type Role uint8

// Roles of a word.
const (
	Thing  Role = iota // or anything that is not below
	Action             // "view" in "Can I view it?"
	Kind               // what is asked for: "firm" in "Which firm does it?"
)

// Parse analyses a question. In a language that has no list of grammar words,
// every word counts as subject.
func Parse(text string) Question {
	terms := analysis.Terms(text)
	q := Question{Words: make([]Word, len(terms))}
	var votes [len(spaced)]int
	unspaced, mixedCase := false, strings.ContainsFunc(text, unicode.IsLower)
	for i, term := range terms {
		first, _ := utf8.DecodeRuneInString(text[term.Span[0]:])
		salient := unicode.IsDigit(first) || i > 0 && mixedCase && unicode.IsUpper(first)
		q.Words[i] = Word{Term: term, Grammar: term.Word == "", Salient: salient}
		for set := grammar[term.Word].languages; set != 0; set &= set - 1 {
			votes[bits.TrailingZeros32(set)]++
		}
		unspaced = unspaced || analysis.Unspaced(term.Word)
	}
	// One language's grammar is another's subject ("die", "war", "hat"), so
	// only the list that fits best applies.
	best := 0
	for language, count := range votes {
		if count > votes[best] {
			best = language
		}
	}
	if votes[best] == 1 && !strings.ContainsFunc(text, func(r rune) bool { return r == '?' || r > unicode.MaxASCII }) {
		best = 0 // one word among keywords, as in "war reparations", shows nothing
	}
	q.markSpaced(text, 1<<best, mixedCase)
	q.English = best == 0 && !unspaced
	if q.English {
		q.markEnglish()
	}
	if unspaced {
		q.markUnspaced(text)
	}
	return q
}

// Subject returns the words that are not grammar, one for each stem.
func (q Question) Subject() []Word { return q.distinct(false) }

// Distinct returns one word for each stem, grammar too.
func (q Question) Distinct() []Word { return q.distinct(true) }

func (q Question) distinct(withGrammar bool) []Word {
	words := make([]Word, 0, len(q.Words))
	seen := make(map[string]bool, len(q.Words))
	for _, word := range q.Words {
		if (withGrammar || !word.Grammar) && !seen[word.Stem] {
			words, seen[word.Stem] = append(words, word), true
		}
	}
	return words
}

// lightShare is how much a light word counts beside another that is as rare.
const lightShare = 0.4

// Share returns how much the word counts, apart from its rarity.
func (w Word) Share() float64 {
	if w.Light {
		return lightShare
	}
	return 1
}

func (q *Question) markSpaced(text string, language uint32, mixedCase bool) {
	for i := range q.Words {
		word := &q.Words[i]
		// Capitals make a name of "WHO", "IT" and the "A" of "vitamin A", and
		// dashes make one of the option "-i".
		written := text[word.Span[0]:word.Span[1]]
		if mixedCase && 'A' <= written[len(written)-1] && written[len(written)-1] <= 'Z' &&
			written != "I" && (i > 0 || len(written) > 1) {
			continue
		}
		role, before := grammar[word.Word], text[:word.Span[0]]
		if role.languages&language == 0 || strings.HasSuffix(before, " -") || strings.HasSuffix(before, " --") {
			continue
		}
		word.Grammar = true
		q.Wants |= role.wants(language)
		if i+1 < len(q.Words) {
			if pair := grammar[word.Word+"_"+q.Words[i+1].Word]; pair.languages&language != 0 {
				q.Words[i+1].Grammar = true
				q.Wants |= pair.wants(language)
			}
		}
	}
}

func (q *Question) markUnspaced(text string) {
	for kind, list := range unspaced {
		for phrase := range strings.FieldsSeq(list) {
			start := strings.Index(text, phrase)
			if start < 0 {
				continue
			}
			q.Wants |= wantOf(kind)
			for i, word := range q.Words {
				if word.Span[0] < start+len(phrase) && start < word.Span[1] {
					q.Words[i].Grammar = true
				}
			}
		}
	}
}

// IsNumeral reports whether a folded word spells out a number.
func IsNumeral(word []byte) bool { return grammar[string(word)].numeral }

// IsAnaphor reports whether a folded word stands for something named before.
func IsAnaphor(word []byte) bool { return grammar[string(word)].anaphor }

// role holds sets of languages: those in which a word is grammar, and those in
// which it asks for each kind of answer.
type role struct {
	languages        uint32
	asks             [len(lists{}) - 1]uint32
	numeral, anaphor bool
}

func (r role) wants(language uint32) (wants Want) {
	for i, languages := range r.asks {
		if languages&language != 0 {
			wants |= wantOf(i + 1)
		}
	}
	return wants
}

// wantOf returns what the words in one of a language's lists ask for.
func wantOf(list int) Want { return 1 << list >> 1 }

// grammar holds the words of the spaced languages, folded.
var grammar = func() map[string]role {
	roles := make(map[string]role, 1600)
	var folded []byte
	for language, lists := range spaced {
		for kind, list := range lists {
			folded = analysis.AppendFold(folded[:0], list)
			for word := range strings.SplitSeq(string(folded), " ") {
				r := roles[word]
				r.languages |= 1 << language
				if kind > 0 {
					r.asks[kind-1] |= 1 << language
				}
				roles[word] = r
			}
		}
	}
	for kind, list := range [...]string{numerals, anaphors} {
		for word := range strings.SplitSeq(string(analysis.AppendFold(nil, list)), " ") {
			r := roles[word]
			r.numeral, r.anaphor = r.numeral || kind == 0, kind == 1
			roles[word] = r
		}
	}
	delete(roles, "")
	return roles
}()
