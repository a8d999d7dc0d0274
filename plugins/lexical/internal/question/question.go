// Package question tells a question's subject from its grammar.
package question

import (
	"math/bits"
	"strings"
	"unicode"

	"github.com/spanseal/spanseal/plugins/lexical/internal/analysis"
)

// Want is a set of kinds of answer.
type Want uint8

// Kinds of answer that show on the surface of a text.
const (
	Amount Want = 1 << iota
	Date
	Name
)

// Question is an analysed question or query.
type Question struct {
	// Words are all its terms, in order.
	Words []Word
	Wants Want
}

// Word is a term of a question.
type Word struct {
	analysis.Term
	// Grammar is whether it says nothing of the subject, as "what" and "the".
	Grammar bool
}

// Parse analyses a question. In a language that has no list of grammar words,
// every word counts as subject.
func Parse(text string) Question {
	terms := analysis.Terms(text)
	q := Question{Words: make([]Word, len(terms))}
	var votes [len(spaced)]int
	unspaced := false
	for i, term := range terms {
		q.Words[i] = Word{term, term.Word == ""}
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
	q.markSpaced(text, 1<<best)
	if unspaced {
		q.markUnspaced(text)
	}
	return q
}

// Subject returns the distinct stems of the words that are not grammar.
func (q Question) Subject() []string { return q.stems(false) }

// Stems returns the distinct stems of all the words.
func (q Question) Stems() []string { return q.stems(true) }

func (q Question) stems(withGrammar bool) []string {
	stems := make([]string, 0, len(q.Words))
	seen := make(map[string]bool, len(q.Words))
	for _, word := range q.Words {
		if (withGrammar || !word.Grammar) && !seen[word.Stem] {
			stems, seen[word.Stem] = append(stems, word.Stem), true
		}
	}
	return stems
}

func (q *Question) markSpaced(text string, language uint32) {
	mixedCase := strings.ContainsFunc(text, unicode.IsLower)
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
